"""The two backends that belong to no host."""

from __future__ import annotations

import importlib.util
import shlex
import sys
from collections.abc import Mapping

from recall_core.base.errors import ModelError
from recall_core.base.settings import Settings
from recall_core.llm.backend import ModelBackend, ModelRequest
from recall_core.llm.ledger import Result
from recall_core.llm.process import run_in_thread

API_KEY = "ANTHROPIC_API_KEY"
# A batch of guards is a long answer, and a model may think first. No hook waits for it.
TIMEOUT_MS = 180_000
MAX_ANSWER_TOKENS = 16_000
_UNFINISHED: dict[str | None, Result] = {
    "max_tokens": "cut off",
    "model_context_window_exceeded": "cut off",
    "refusal": "refused",
}


class UnfinishedReplyError(ModelError):
    """The model stopped before the end of its reply. `text` is what it had written by then."""

    def __init__(self, outcome: Result, text: str) -> None:
        super().__init__(outcome)
        self.outcome, self.text = outcome, text


class CommandBackend(ModelBackend):
    name = "command"

    def missing(self, settings: Settings, environ: Mapping[str, str]) -> str | None:
        return None if settings.llm_command else "llm_command is not set"

    def complete(self, request: ModelRequest) -> str:
        argv = _through_the_shell(request.settings.llm_command)
        timeout_ms = request.settings.llm_timeout_ms or TIMEOUT_MS
        return request.run(argv, timeout_ms, stdin=f"{request.instructions}\n\n{request.text}\n").answer()


def _through_the_shell(command: str) -> list[str]:
    if sys.platform == "win32":  # in words, since `subprocess` escapes quotes in a way that cmd does not read
        return ["cmd", "/c", *(word.strip('"') for word in shlex.split(command, posix=False))]
    return ["/bin/sh", "-c", command]


class ApiBackend(ModelBackend):
    name = "api"

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._key, self._address = environ.get(API_KEY), environ.get("ANTHROPIC_BASE_URL") or None

    def missing(self, settings: Settings, environ: Mapping[str, str]) -> str | None:
        if not settings.prefer_api_key:
            return "prefer_api_key is off"
        if not self._key:
            return f"{API_KEY} is not set"
        is_installed = importlib.util.find_spec("anthropic")
        return None if is_installed else "the anthropic package is not installed in Recall's environment"

    def complete(self, request: ModelRequest) -> str:
        import anthropic

        seconds = (request.settings.llm_timeout_ms or TIMEOUT_MS) / 1000

        def call() -> anthropic.types.Message:
            # The client's limit is on each read, so it serves only to end a call that has been abandoned.
            with anthropic.Anthropic(
                api_key=self._key, base_url=self._address, timeout=seconds + 1, max_retries=0
            ) as client:
                return client.messages.create(
                    model=request.settings.api_model,
                    max_tokens=MAX_ANSWER_TOKENS,
                    system=request.instructions,
                    messages=[{"role": "user", "content": request.text}],
                )

        try:
            reply = run_in_thread(call, seconds)
        except anthropic.APIError as error:
            is_signed_out = isinstance(error, anthropic.AuthenticationError | anthropic.PermissionDeniedError)
            raise ModelError(error.message, signed_out=is_signed_out) from None
        text = "".join(block.text for block in reply.content if block.type == "text")
        if outcome := _UNFINISHED.get(reply.stop_reason):
            raise UnfinishedReplyError(outcome, text)
        return text
