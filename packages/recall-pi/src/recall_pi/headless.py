"""Asking Pi's model through `pi -p`, on the user's own login."""

from __future__ import annotations

from recall_core import ModelBackend, ModelRequest
from recall_pi.settings import MODEL, TIMEOUT_MS

_SEALED = (
    *("--no-session", "--no-tools", "--no-extensions", "--no-skills", "--no-prompt-templates"),
    *("--no-themes", "--no-context-files", "--offline"),
    *("--append-system-prompt", ""),  # or the user's APPEND_SYSTEM.md would be sent
)


class HeadlessPi(ModelBackend):
    name = "pi"
    program = "pi"

    def complete(self, request: ModelRequest) -> str:
        # Pi's default model may be with a provider that this session's words were never meant for.
        model = request.settings.value_of(MODEL) or (request.event and request.event.model)
        argv = [self.program, "-p", *_SEALED, "--thinking", "off", "--system-prompt", request.instructions]
        argv += ["--model", model] if model else []
        return request.run(argv, request.settings.value_of(TIMEOUT_MS), stdin=request.text).answer()
