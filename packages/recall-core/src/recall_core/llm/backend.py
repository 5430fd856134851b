"""What a model backend is given, and what it must do."""

from __future__ import annotations

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from recall_core.base.errors import ModelError
from recall_core.base.events import Event
from recall_core.base.public import public
from recall_core.base.records import Record
from recall_core.base.settings import Settings
from recall_core.llm.process import Finished, run_in_own_group


@public("run", "link_login")
class ModelRequest(Record):
    """One question for a model."""

    #: The system prompt. It holds nothing of the user's.
    instructions: str
    #: A JSON object with each `@` escaped, so that no host takes it for a command or attaches a file.
    text: str
    #: The JSON Schema of the answer, in the strict form. `instructions` gives the shape too.
    schema: Mapping[str, Any]
    settings: Settings
    #: What caused the call, if that was in a session of this backend's own host.
    event: Event | None
    #: The session's, without ANTHROPIC_API_KEY or the marks of an agent, and with the recursion guard.
    environ: Mapping[str, str]
    #: Where programs run: a folder of Recall's, the same for each call.
    folder: Path
    #: For this call's files. It is removed afterwards.
    scratch: Path
    #: False if the answer is shorter and safer without `schema` being enforced. A backend still may do so.
    wants_schema: bool = True

    def run(
        self,
        argv: Sequence[str],
        timeout_ms: int,
        *,
        stdin: str = "",
        variables: Mapping[str, str | None] | None = None,
    ) -> Finished:
        """Run a program, and leave nothing of its process group. A variable given as None is removed."""
        environ = {
            name: value for name, value in {**self.environ, **(variables or {})}.items() if value is not None
        }
        return run_in_own_group(argv, stdin, self.folder, environ, timeout_ms / 1000)

    def link_login(self, folder: Path, names: Sequence[str], into: str) -> Path:
        """Make the folder `into` in `scratch`, with links to these files of the host's, and return it.

        So a host can sign in without the user's other config, and Recall never reads or copies a credential.
        """
        stand_in = self.scratch / into
        link = os.link if os.name == "nt" else os.symlink  # There, a symbolic link takes a privilege.
        try:
            stand_in.mkdir()
            for name in names:
                if (folder / name).is_file():
                    link((folder / name).absolute(), stand_in / name)
        except OSError as error:
            raise ModelError(f"its login in {folder} could not be linked to: {error.strerror}") from None
        return stand_in


@public("name", "program", "complete")
class ModelBackend(ABC):
    """A way to ask a model. Core words the question, keeps the budget and checks the answer."""

    #: What `RECALL_LLM` calls it: for an adapter's, the runtime's name.
    name: str
    #: Without this on PATH, the backend is not used.
    program: str | None = None

    def missing(self, settings: Settings, environ: Mapping[str, str]) -> str | None:
        """Say what the backend lacks to be used here, or return None. This must not call the model."""
        if self.program and not shutil.which(self.program, path=environ.get("PATH", os.defpath)):
            return f"{self.program} is not on PATH"
        return None

    @abstractmethod
    def complete(self, request: ModelRequest) -> str:
        """Return the model's reply, which may have other text around its JSON. Raises `ModelError`."""
