"""The two backends that belong to no host."""

from __future__ import annotations

import importlib.util
import shlex
import sys
from collections.abc import Mapping

from recall_core.base.errors import ModelError
from recall_core.base.settings import Settings
from recall_core.llm.backend import ModelBackend, ModelRequest

API_KEY = "ANTHROPIC_API_KEY"
COMMAND_TIMEOUT_MS = 30_000
API_TIMEOUT_MS = 5000
MAX_ANSWER_TOKENS = 2048


class CommandBackend(ModelBackend):
    name = "command"

    def missing(self, settings: Settings, environ: Mapping[str, str]) -> str | None:
        return None if settings.llm_command else "llm_command is not set"

    def complete(self, request: ModelRequest) -> str:
        argv = _through_the_shell(request.settings.llm_command)
        timeout_ms = request.settings.llm_timeout_ms or COMMAND_TIMEOUT_MS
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

        seconds = (request.settings.llm_timeout_ms or API_TIMEOUT_MS) / 1000
        try:
            with anthropic.Anthropic(
                api_key=self._key, base_url=self._address, timeout=seconds, max_retries=0
            ) as client:
                reply = client.messages.create(
                    model=request.settings.api_model,
                    max_tokens=MAX_ANSWER_TOKENS,
                    system=request.instructions,
                    messages=[{"role": "user", "content": request.text}],
                )
        except anthropic.APIError as error:
            is_signed_out = isinstance(error, anthropic.AuthenticationError | anthropic.PermissionDeniedError)
            raise ModelError(error.message, signed_out=is_signed_out) from None
        return "".join(block.text for block in reply.content if block.type == "text")
