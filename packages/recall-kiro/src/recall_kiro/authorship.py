"""Whether a person typed a prompt. Kiro does not say, but two kinds that may be a model's leave signs."""

from __future__ import annotations

import time

from recall_core import HookCall, SessionState, checksum
from recall_kiro.gaps import prompt_of

# A turn that is interrupted has no Stop to end its delegation.
DELEGATION_SECONDS = 1800
_OPENING_KEY = "opening prompt"
_DELEGATION_KEY = "delegation"


def is_typed(call: HookCall, session: str, cwd: str) -> bool:
    if call.session_state(session).get(_OPENING_KEY) == checksum(prompt_of(call)):
        return False
    parent, since = _folder_state(call, cwd).get(_DELEGATION_KEY, (session, 0))
    return bool(parent == session or abs(time.time() - since) > DELEGATION_SECONDS)


def note_opening_prompt(call: HookCall, session: str) -> None:
    """A headless run's start carries the prompt that is about to be submitted."""
    state = call.session_state(session)
    if prompt := prompt_of(call):
        state.set(_OPENING_KEY, checksum(prompt))
    else:
        state.forget(_OPENING_KEY)


def begin_delegation(call: HookCall, session: str, cwd: str) -> None:
    """A sub-agent's task arrives as a prompt of a new session, so doubt those until this turn ends."""
    _folder_state(call, cwd).set(_DELEGATION_KEY, (session, time.time()))


def end_delegation(call: HookCall, session: str, cwd: str) -> None:
    state = _folder_state(call, cwd)
    if state.get(_DELEGATION_KEY, [None])[0] == session:
        state.forget(_DELEGATION_KEY)


def _folder_state(call: HookCall, cwd: str) -> SessionState:
    return call.session_state(f"folder:{cwd}")
