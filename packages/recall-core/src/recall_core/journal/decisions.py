"""The prompts `recall keep` and `recall drop`: reading one, and what it means without an id.

The hook journals such a prompt like any other, and the worker carries it out. Between them, a session keeps
a log of the ids that were announced in it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from recall_core import journal
from recall_core.base import turns
from recall_core.base.events import Prompt
from recall_core.base.home import Home
from recall_core.base.sessions import SessionState

MAX_LENGTH = 2000
#: After this many turns, a memory is no longer one that was just announced.
RECENT_TURNS = 3

# A mistyped id counts if it has a digit. "recall keep going" is left to the agent.
_ID = r"[0-9a-f]+|[a-z]*\d\w*"
_OFFER = r"(?:undo|keep it|arm it|retire that): recall (?:keep|drop)((?: [0-9a-f]{8})+)"
_ANNOUNCED_KEY = "announced"


class Decision(NamedTuple):
    #: "keep" or "drop".
    verb: str
    #: The starts of ids, as typed. Without any, it is about what was just announced.
    ids: Sequence[str]

    def __str__(self) -> str:
        return " ".join(["recall", self.verb, *self.ids])


def read(text: str) -> Decision | None:
    """Return the decision, if the whole text is one."""
    if len(text) > MAX_LENGTH:
        return None
    words = re.sub("[`,]", " ", text.lower()).strip().removesuffix(".").split()
    if words[:2] not in (["recall", "keep"], ["recall", "drop"]):
        return None
    rest = words[2:]
    ids = [word for word in rest[:-1] if word != "and"] + rest[-1:]  # A last "and" is a sentence cut short.
    return Decision(words[1], ids) if all(re.fullmatch(_ID, each) for each in ids) else None


def is_users(prompt: Prompt) -> bool:
    """True if a person typed this, and nothing else with it. `capture_headless` does not widen that."""
    return prompt.author == "person" and not (prompt.subagent or prompt.is_partial)


def offered_in(notice: str) -> list[str]:
    """Return the ids that a notice offers to keep or drop. The offer follows any words that it quotes."""
    offers: list[str] = re.findall(_OFFER, notice)
    return offers[-1].split() if offers else []


def note_announced(session: SessionState, at: str, ids: Sequence[str]) -> None:
    """Log that these memories came before the user at this time. With none, earlier ones stop counting."""
    session.append(_ANNOUNCED_KEY, [" ".join([at, str(turns.number(session)), *ids])])


def just_announced(session: SessionState, before: str) -> list[str]:
    """Return the ids that were last announced before this time, unless that was many turns ago."""
    rows = (re.fullmatch(r"(\S+) (\d+)((?: \w{8})*)", line) for line in session.lines(_ANNOUNCED_KEY))
    log = [(row[1], int(row[2]), row[3].split()) for row in rows if row and row[1] < before]
    latest, oldest_turn = max((at for at, _, _ in log), default=""), turns.number(session) - RECENT_TURNS
    ids = (each for at, turn, ids in log if at == latest and turn >= oldest_turn for each in ids)
    return list(dict.fromkeys(ids))


def is_waiting(home: Home, made_at: float) -> bool:
    """True if the worker has yet to reach a decision that was journalled by this time."""
    return any(journal.written_at(path) <= made_at for path in journal.due(home))
