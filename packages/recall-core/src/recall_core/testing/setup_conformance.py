"""What every adapter's setup and uninstall must do with the user's files, as tests to inherit."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import pytest

from recall_core.testing.sandbox import Sandbox

SCOPES = pytest.mark.parametrize("scope", [[], ["--global"]], ids=["project", "global"])


class SetupConformance:
    """The part of `AdapterConformance` that runs only the adapter's commands."""

    #: The runtime's name.
    runtime: ClassVar[str]
    #: Files that setup touches or sits beside, as someone else wrote them: `~/...`, or in the project.
    others_config: ClassVar[Mapping[str, str]]
    #: Set it to False if setup writes only its own files. Otherwise setup must change one of those above.
    merges_into_config: ClassVar[bool] = True

    @SCOPES
    def test_setup_twice_then_uninstall_leaves_no_trace(
        self, recall_sandbox: Sandbox, scope: Sequence[str]
    ) -> None:
        before = recall_sandbox.files()
        recall_sandbox.recall(self.runtime, "doctor", exits=1)
        recall_sandbox.recall(self.runtime, "setup", "--dry-run", *scope)
        assert recall_sandbox.files() == before

        recall_sandbox.recall(self.runtime, "setup", *scope)

        wired = recall_sandbox.files()
        assert recall_sandbox.git("status", "--porcelain") == ""
        assert "came back" in recall_sandbox.recall(self.runtime, "doctor").stdout
        recall_sandbox.recall(self.runtime, "setup", *scope)
        assert recall_sandbox.files() == wired
        recall_sandbox.recall(self.runtime, "uninstall", *scope)
        assert recall_sandbox.files() == before

    @SCOPES
    def test_others_config_is_kept(self, recall_sandbox: Sandbox, scope: Sequence[str]) -> None:
        theirs = self._write_others_config(recall_sandbox)
        before = recall_sandbox.files()

        recall_sandbox.recall(self.runtime, "setup", *scope)

        wired = {path: path.read_text(encoding="utf-8") for path in theirs}
        assert (wired != theirs) == self.merges_into_config, "list a file that setup changes at this scope"
        assert [path for path in theirs if not _keeps(path, theirs[path], wired[path])] == []
        recall_sandbox.recall(self.runtime, "uninstall", *scope)
        assert recall_sandbox.files() == before

    def test_uninstall_works_on_files_that_have_changed_since(self, recall_sandbox: Sandbox) -> None:
        theirs = self._write_others_config(recall_sandbox)
        recall_sandbox.recall(self.runtime, "setup")
        for path in theirs:
            path.write_bytes(path.read_bytes() + b"\n")

        recall_sandbox.recall(self.runtime, "uninstall")

        assert {path: _unspaced(path.read_text(encoding="utf-8")) for path in theirs} == {
            path: _unspaced(text) for path, text in theirs.items()
        }

    def _write_others_config(self, sandbox: Sandbox) -> dict[Path, str]:
        assert self.others_config
        written = {}
        for name, text in self.others_config.items():
            path = sandbox.user / name[2:] if name.startswith("~/") else sandbox.project / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            written[path] = text
        return written


def _keeps(path: Path, before: str, after: str) -> bool:
    """True if everything in `before` is still in `after`, in order, and still means the same."""
    remaining = iter(after)
    parsers: dict[str, Callable[[str], Any]] = {".json": json.loads, ".toml": tomllib.loads}
    parse = parsers.get(path.suffix)
    is_in_order = all(character in remaining for character in _unspaced(before))
    return is_in_order and (parse is None or _contains(parse(after), parse(before)))


def _contains(whole: Any, part: Any) -> bool:
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(
            key in whole and _contains(whole[key], part[key]) for key in part
        )
    if isinstance(part, list):
        return isinstance(whole, list) and all(any(_contains(each, item) for each in whole) for item in part)
    return bool(whole == part)


def _unspaced(text: str) -> str:
    return "".join(text.split())
