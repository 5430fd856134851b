"""Putting the extension and its skill in Pi's user folder, and the project on its list."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from importlib import resources
from pathlib import Path

from recall_core import Check, Document, Edit, Extension, Installer, JsonEdit, Skill, Target
from recall_pi import enabled
from recall_pi.tool_calls import OWN_PREFIX


class PiInstaller(Installer):
    def is_present(self, target: Target) -> bool:
        on_path = shutil.which("pi", path=target.environ.get("PATH", ""))
        return bool(on_path) or enabled.agent_folder(target.environ).is_dir()

    def edits(self, target: Target) -> Sequence[Edit]:
        return [_extension(target), _skill(target), _listing(target)]

    def removals(self, target: Target) -> Sequence[Edit]:
        """The extension stays while any other project uses it."""
        is_shared = any(root != _entry(target) for root in enabled.enabled_roots(target.environ))
        return [_listing(target)] if is_shared else self.edits(target)

    def config_files(self, target: Target) -> Sequence[tuple[Path, Sequence[str]]]:
        local = Path(target.project.worktree, ".pi")
        folder = enabled.agent_folder(target.environ) if target.is_global else local
        return [(folder / "settings.json", ()), (enabled.list_file(target.environ), ())]

    def hook_commands(self, target: Target) -> Sequence[str]:
        is_on = enabled.is_enabled(target.project, target.environ)
        return _extension(target).hook_commands() if is_on else []

    def checks(self, target: Target) -> Sequence[Check]:
        extension = _extension(target)
        check = extension.check()
        if check.status == "warning" and "canContinue" not in extension.installed_text():
            loss = "Until then it cannot send the agent back at the end of a turn."
            return [check.replace(detail=f"{check.detail} {loss}")]
        return [check]

    def next_step(self, target: Target) -> str:
        return "Start Pi here, or type /reload in it."


def _entry(target: Target) -> str:
    return enabled.EVERYWHERE if target.is_global else target.project.root


def _listing(target: Target) -> JsonEdit:
    def add(listed: Document) -> None:
        if _entry(target) not in (roots := JsonEdit.array(listed, "projects")):
            roots.append(_entry(target))

    def remove(listed: Document) -> None:
        JsonEdit.discard(listed, ["projects"], [_entry(target)])

    summary = "the entry for every project" if target.is_global else "this project's entry"
    return JsonEdit(enabled.list_file(target.environ), summary, add, remove)


def _skill(target: Target) -> Skill:
    # Not in Pi's own skills folder: the extension offers it only where Recall is on.
    return Skill(enabled.extension_folder(target.environ) / "skills", OWN_PREFIX, target=target)


def _extension(target: Target) -> Extension:
    folder = enabled.extension_folder(target.environ)
    source = resources.files("recall_pi").joinpath("extension.js").read_text(encoding="utf-8")
    return Extension(folder / "index.js", target, source, {"skills": folder / "skills"})
