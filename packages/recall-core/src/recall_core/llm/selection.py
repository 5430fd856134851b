"""Which backend a session's settings and environment allow."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recall_core.base.errors import RecallError
from recall_core.base.settings import Settings
from recall_core.llm import ledger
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


def backends_to_try(recall: Recall, name: str | None = None) -> list[ModelBackend]:
    """Return the backends for work that the user has asked for by a command, best first.

    With `auto` that includes the installed hosts, unless `llm_command` is set: it may be what keeps text on
    this machine. One that was lately signed out comes last.
    """
    settings = recall.settings.replace(llm=name or recall.settings.llm)
    if recall.settings.llm.lower() == "off":
        return []
    chosen = backend_for(recall, settings, None)
    if settings.llm.lower() != "auto" or isinstance(chosen, CommandBackend):
        return [chosen] if chosen else []
    usable = [each for each in every_backend(recall).values() if not each.missing(settings, recall.environ)]
    usable.sort(
        key=lambda each: (each.name == ApiBackend.name, recall.log.last_call(each.name) or ""), reverse=True
    )
    with recall.read() as store:
        pauses = {each.name: ledger.pause_of(store, each.name) for each in usable}
    signed_out = {name for name, pause in pauses.items() if pause and pause.outcome == "signed out"}
    return sorted(usable, key=lambda each: each.name in signed_out)


def every_backend(recall: Recall) -> dict[str, ModelBackend]:
    backends: list[ModelBackend] = [CommandBackend(), ApiBackend(recall.environ)]
    for runtime in recall.runtimes.values():
        with recall.plugins.isolated(runtime.name, "model_backend"):
            backends += filter(None, [runtime.model_backend()])
    return {backend.name: backend for backend in backends}
