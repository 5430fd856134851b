"""What a plugin supplies for a file of rules that a team keeps at the root of its repository."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from recall_core.base.public import public

if TYPE_CHECKING:
    from pathlib import Path

    from recall_core.base.memory import Memory
    from recall_core.base.project import Project
    from recall_core.base.settings import Settings
    from recall_core.store.reader import Store


@public("name", "project", "store", "settings", "cache", "lines", "unstored", "notices")
class TeamFile:
    """One checkout's file, as one call of a hook, a tool or a command sees it.

    A team's rule is a memory of origin `repo` whose metadata has its name under `team_rule`. It may also
    have the `rule_file` whose line it stands for, and under `repeats` the checksum of a rule of the user's
    that says the same in other words.
    """

    #: The file's name. In a checkout that has no such file, the plugin is not asked or imported.
    name: ClassVar[str]

    def __init__(self, project: Project, store: Store, settings: Settings, cache: Path) -> None:
        self.project, self.store, self.settings, self.cache = project, store, settings, cache

    def lines(self) -> Mapping[str, int]:
        """Return the line of each stored rule that holds here, by id, the most important first.

        A team's rule that no file lists is neither delivered nor enforced.
        """
        return {}

    def unstored(self) -> Sequence[Memory]:
        """Return the rules that hold here before they are stored, each with a `line` in its metadata.

        Every tool call asks, so be quick when there are none. A session's start wakes the worker for them.
        """
        return ()

    def notices(self) -> Mapping[str, str]:
        """Return lines for the user, each under a key. A line is shown if one of its keys never has been."""
        return {}
