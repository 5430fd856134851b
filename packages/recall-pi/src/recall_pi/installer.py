"""Wiring Pi, which loads an extension reliably only from the user's folder."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path

from recall_core import Check, Extension, ExtensionInstaller, Target
from recall_pi.locations import agent_folder


class PiInstaller(ExtensionInstaller):
    def is_present(self, target: Target) -> bool:
        on_path = shutil.which("pi", path=target.environ.get("PATH", ""))
        return bool(on_path) or agent_folder(target.environ).is_dir()

    def own_folder(self, environ: Mapping[str, str]) -> Path:
        return agent_folder(environ) / "extensions" / "recall"

    def extension(self, target: Target) -> Extension:
        folder = self.own_folder(target.environ)
        source = resources.files("recall_pi").joinpath("extension.js").read_text(encoding="utf-8")
        return Extension(folder / "index.js", target, source, {"skills": folder / "skills"})

    def config_files(self, target: Target) -> Sequence[tuple[Path, Sequence[str]]]:
        folder = agent_folder(target.environ) if target.is_global else Path(target.project.worktree, ".pi")
        return [(folder / "settings.json", ()), *super().config_files(target)]

    def checks(self, target: Target) -> Sequence[Check]:
        extension = self.extension(target)
        check = extension.check()
        if check.status == "warning" and "canContinue" not in extension.installed_text():
            loss = "Until then it cannot send the agent back at the end of a turn."
            return [check.replace(detail=f"{check.detail} {loss}")]
        return [check]

    def next_step(self, target: Target) -> str:
        return "Start Pi here, or type /reload in it."
