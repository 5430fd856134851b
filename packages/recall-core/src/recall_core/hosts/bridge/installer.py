"""Wiring a host with one extension in the user's folder, and a list of the projects in which it is on."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from recall_core.base.checks import Check
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.hosts.bridge.extension import Extension
from recall_core.hosts.installer import Installer, Target
from recall_core.hosts.skill import Skill
from recall_core.hosts.wiring.documents import Document
from recall_core.hosts.wiring.edits import Edit, JsonEdit

_EVERYWHERE = "*"


@public("tool_prefix", "own_folder", "extension")
class ExtensionInstaller(Installer):
    """It writes nothing in a repository. Both scopes share one file, so no event comes twice."""

    #: What the extension puts before the name of each memory tool.
    tool_prefix = "recall_"

    @abstractmethod
    def own_folder(self, environ: Mapping[str, str]) -> Path:
        """Return the folder for `projects.json` and for `skills`, which the host must not find by itself."""

    @abstractmethod
    def extension(self, target: Target) -> Extension:
        """Return the file that the host loads in every project."""

    def is_enabled(self, project: Project, environ: Mapping[str, str]) -> bool:
        """True if setup has been run for this project, or for every project."""
        return any(root in (_EVERYWHERE, project.root) for root in self._roots(environ))

    def edits(self, target: Target) -> Sequence[Edit]:
        skill = Skill(self.own_folder(target.environ) / "skills", self.tool_prefix, target=target)
        return [self.extension(target), skill, self._listing(target)]

    def removals(self, target: Target) -> Sequence[Edit]:
        """The extension stays while any other project uses it."""
        is_shared = any(root != _entry(target) for root in self._roots(target.environ))
        return [self._listing(target)] if is_shared else self.edits(target)

    def hook_commands(self, target: Target) -> Sequence[str]:
        is_on = self.is_enabled(target.project, target.environ)
        return self.extension(target).hook_commands() if is_on else []

    def checks(self, target: Target) -> Sequence[Check]:
        return [self.extension(target).check()]

    def _list_file(self, environ: Mapping[str, str]) -> Path:
        return self.own_folder(environ) / "projects.json"

    def _roots(self, environ: Mapping[str, str]) -> list[str]:
        roots = JsonEdit.read(self._list_file(environ)).get("projects")
        return roots if isinstance(roots, list) else []

    def _listing(self, target: Target) -> JsonEdit:
        def add(listed: Document) -> None:
            if _entry(target) not in (roots := JsonEdit.array(listed, "projects")):
                roots.append(_entry(target))

        def remove(listed: Document) -> None:
            JsonEdit.discard(listed, ["projects"], [_entry(target)])

        summary = "the entry for every project" if target.is_global else "this project's entry"
        return JsonEdit(self._list_file(target.environ), summary, add, remove)


def _entry(target: Target) -> str:
    return _EVERYWHERE if target.is_global else target.project.root
