"""Which backend a session's settings and environment allow."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recall_core.base.errors import RecallError
from recall_core.base.settings import Settings
from recall_core.llm.backend import ModelBackend
from recall_core.llm.own_backends import ApiBackend, CommandBackend

if TYPE_CHECKING:
    from recall_core.app import Recall


def backend_for(recall: Recall, settings: Settings, host: str | None) -> ModelBackend | None:
    """Choose the backend, or None. Raises if the settings name one that cannot be used.

    `auto` never picks a host other than the one that saw the text.
    """
    name = settings.llm.lower()
    if name == "off":
        return None
    backends = every_backend(recall)
    if name == "auto":
        wanted = (
            backends[each] for each in (CommandBackend.name, ApiBackend.name, host or "") if each in backends
        )
        return next((each for each in wanted if not each.missing(settings, recall.environ)), None)
    if name not in backends:
        raise RecallError(f"llm is {name}, which is not one of: auto, off, {', '.join(backends)}.")
    if lack := backends[name].missing(settings, recall.environ):
        raise RecallError(f"llm is {name}, but {lack}.")
    return backends[name]


def every_backend(recall: Recall) -> dict[str, ModelBackend]:
    backends: list[ModelBackend] = [CommandBackend(), ApiBackend(recall.environ)]
    for runtime in recall.runtimes.values():
        with recall.plugins.isolated(runtime.name, "model_backend"):
            backends += filter(None, [runtime.model_backend()])
    return {backend.name: backend for backend in backends}
