"""The one JavaScript file that a host loads: this installation's paths, the bridge, and the host's part."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

from recall_core.base.checks import Check
from recall_core.base.payload import Payload
from recall_core.base.public import public
from recall_core.hosts.installer import Target
from recall_core.hosts.wiring.edits import OwnFile

# Files that earlier releases installed have this line too.
_PATHS_LINE = re.compile(r"^const PATHS = (.*);$", re.MULTILINE)


@public("__init__", "installed_text", "hook_commands", "check")
class Extension(OwnFile):
    """A file that needs nothing but `node:` modules, so it still loads after Recall has been removed.

    `source` is the host's part. It can use `Bridge` and `safely`, and finds `paths` in `PATHS`.
    """

    def __init__(
        self, path: Path, target: Target, source: str, paths: Mapping[str, Path] | None = None
    ) -> None:
        name = target.runtime_name
        all_paths = {"hook": target.hook_program, **(paths or {})}
        header = (
            f"// {self.MARK}: `recall {name} setup` replaces this file,"
            f" and `recall {name} uninstall` removes it.\n"
            f"const RUNTIME = {json.dumps(name)};\n"
            f"const PATHS = {json.dumps(all_paths, default=str)};\n"
        )
        bridge = resources.files(__package__).joinpath("bridge.js").read_text(encoding="utf-8")
        super().__init__(path, "the extension", "\n".join([header, bridge, source]))
        self._target = target

    def installed_text(self) -> str:
        """Return what the file holds now, or an empty string if it cannot be read."""
        try:
            return self.path.read_text(encoding="utf-8", errors="replace")
        except OSError:
            return ""

    def installed_program(self) -> str:
        """Return the hook that the installed file runs, whichever installation wrote it, or ""."""
        line = _PATHS_LINE.search(self.installed_text())
        try:
            return Payload(json.loads(line[1])).text("hook") if line else ""
        except (ValueError, TypeError):
            return ""

    def hook_commands(self) -> list[str]:
        """Return the command that the installed file runs, if there is one."""
        program = self.installed_program()
        return [shlex.join([program, self._target.runtime_name])] if program else []

    def check(self) -> Check:
        """Tell doctor whether the installed file is the one that setup would write."""
        text, advice = self.installed_text(), self._target.setup_advice
        if not text:
            return Check(subject="extension", status="fault", detail=f"{self.path} is missing. {advice}")
        if text != self.installed(None):
            detail = f"It is not this installation's, or has been edited. {advice}"
            return Check(subject="extension", status="warning", detail=detail)
        return Check(subject="extension", status="ok", detail=str(self.path))
