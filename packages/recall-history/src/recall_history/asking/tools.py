"""The agent's two tools. An answer has a budget, and quotes sessions in a frame that they cannot close."""

import json
from bisect import bisect_right
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from recall_core import Recall, RecallError, Tool, as_text
from recall_history import search
from recall_history.asking import reading, wording
from recall_history.asking.answers import Excerpt, Summary, summary_of
from recall_history.asking.finding import Match, find
from recall_history.asking.reach import asking
from recall_history.asking.reading import Line

#: The most that an answer costs, at four bytes a token.
BUDGET_TOKENS = 2000
MAX_RESULTS = 50

# The rest is for the frame and the answer's other fields.
_ROOM = 4 * BUDGET_TOKENS - 500
_ROOM_FOR_A_SESSION = 700
#: Of the entries before the one that was asked for, how many are shown and how much of each.
_LEAD_IN, _ROOM_FOR_LEAD_IN = 3, 400
#: Less of a text than this says nothing.
_LEAST_ROOM = 60
_FILES_NAMED = 5
#: A cut moves at most this far to fall between words.
_LONGEST_WORD = 20
_INDENT = "  "
_READ_MORE = "For more, call read_history with a session's id, and a #number as around."


def search_history(
    recall: Recall,
    query: Annotated[str, Field(description="Key words, or an error. Empty lists the latest sessions.")],
    limit: int = 5,
    since: Annotated[str, Field(description='A date, "yesterday", "last week", "3 days ago".')] = "",
    until: str = "",
    agent: str = "",
    file: Annotated[str, Field(description="A path that the session changed.")] = "",
    all_projects: Annotated[bool, Field(description="Only if the user has allowed it.")] = False,
) -> dict[str, Any]:
    """Search this project's past sessions, of every agent, for what was decided, tried or fixed, and why."""
    typed = {"since": since, "until": until, "agent": agent, "file": file}
    with asking(recall, is_agent=True) as asker:
        project = None if all_projects else recall.project()
        found = find(asker, project, query, typed, min(max(limit, 1), MAX_RESULTS))
    if not found.sessions:
        return {"results": found.note or "No past session matches.", "count": 0}
    lines, room = list[str](), _ROOM
    for place, match in enumerate(found.sessions):
        share = min(room // (len(found.sessions) - place), _ROOM_FOR_A_SESSION)
        described = _match_lines(match, share, with_folder=all_projects)
        lines += described
        room -= _cost(*described)
    return {
        "results": "\n".join(wording.framed(lines)),
        "count": len(found.sessions),
        "note": f"{found.note} {_READ_MORE}".strip(),
    }


def read_history(
    recall: Recall,
    session: Annotated[str, Field(description="An id from search_history.")],
    around: Annotated[int, Field(description="A hit's #number.")] = 1,
    cursor: Annotated[str, Field(description="The last answer's, to read on.")] = "",
) -> dict[str, Any]:
    """Read a part of a past session."""
    start, offset = _place_of(cursor) if cursor else (max(around, 1), 0)
    with asking(recall, is_agent=True) as asker:
        found = reading.session_named(asker, session)
        reading.check_entry(found, start)
        summary = summary_of(asker.db, found, search.changed_paths(asker.db, found))
        before, after = 0 if cursor else _LEAD_IN, _ROOM // _LEAST_ROOM
        entries = search.entries_around(asker.db, found, start, before, after)
    lines = _session_lines(summary, is_brief=bool(cursor))
    place: tuple[int, int] | None = None
    for entry in reading.lines_of(entries):
        number, room = entry["entry"], _ROOM - _cost(*lines)
        if number < start:
            lines += _entry_lines(entry, 0, _ROOM_FOR_LEAD_IN)[0]
            continue
        quoted, cut_at = _entry_lines(entry, offset if number == start else 0, room)
        if cut_at is not None and number > start:  # It may fit whole in the next answer.
            break
        lines += quoted
        place = (number + 1, 0) if cut_at is None else (number, cut_at)
        if cut_at is not None:
            break
    answer = {"results": "\n".join(wording.framed(lines))}
    return answer | {"cursor": f"{place[0]}:{place[1]}"} if place and place[0] <= found.entries else answer


def _place_of(cursor: str) -> tuple[int, int]:
    """Return the number of an entry, and an offset into its text."""
    number, _, offset = cursor.partition(":")
    if not (number.isdecimal() and (offset or "0").isdecimal() and len(cursor) < 40):
        raise RecallError("That is no cursor. Give the one that read_history returned, or leave it out.")
    return int(number), int(offset or 0)


def _match_lines(match: Match, room: int, *, with_folder: bool) -> list[str]:
    """Describe a session in `room` bytes. With little room, all but its hit is left out."""
    hit, changed = match["hit"], match["changed"]
    when = wording.moment(hit["at"] if hit else match["ended"])
    lines = [_fitted(f"{match['short_id']} {match['agent']} {when}", room)]
    # From the fullest to the shortest, for which room is kept back unless the hit would be too short.
    counts = range(min(len(changed), _FILES_NAMED), -1, -1) if changed else ()
    lists = [f"{_INDENT}changed: {as_text(wording.files(changed, most))}" for most in counts]
    left = room - _cost(*lines, _INDENT)
    left = max(left - _cost(*lists[-1:]), min(left, _LEAST_ROOM))
    title = f"about: {match['title']}"
    lines.append(_INDENT + _fitted(_quoted_hit(hit, left) if hit else title, left))
    lines += [line for line in lists if _cost(*lines, line) <= room][:1]
    extras = [f"in: {match['folder']}"] if with_folder else []
    if hit and not match["title"].startswith(hit["text"][:_LEAST_ROOM]):
        extras.append(title)
    for text in extras:
        if (left := room - _cost(*lines, _INDENT)) >= _LEAST_ROOM:
            lines.append(_INDENT + _fitted(text, min(left, 2 * _LEAST_ROOM)))
    return lines


def _quoted_hit(hit: Excerpt, room: int) -> str:
    """Return a hit with its label. If it will be cut, it starts shortly before the first match."""
    label, text = f"{wording.label(hit)}: ", hit["text"]
    if not hit["highlights"] or _cost(label, text) <= room:
        return label + text
    start = max(0, hit["highlights"][0][0] - room // 10)
    return f"{label}{'…' if start else ''}{text[start:]}"


def _session_lines(summary: Summary, *, is_brief: bool) -> list[str]:
    lines = [f"{summary['short_id']} {summary['agent']} {wording.span(summary)}, {summary['length']} entries"]
    if not is_brief:
        lines.append(f"about: {summary['title']}")
        lines += [f"changed: {wording.files(summary['changed'], _FILES_NAMED)}"] if summary["changed"] else []
    return [_fitted(line, _ROOM_FOR_A_SESSION) for line in lines]


def _entry_lines(entry: Line, offset: int, room: int) -> tuple[list[str], int | None]:
    """Quote an entry from an offset on. Also return the offset at which the room ran out, if it did."""
    text = "\n".join(filter(None, [entry["text"], entry["error"] and f"error: {entry['error']}"]))[offset:]
    heading = as_text(f"{wording.label(entry)}, {'continued' if offset else wording.moment(entry['at'])}")

    def quoted(length: int) -> list[str]:
        part = text[:length] + ("…" if length < len(text) else "")
        return [heading, *(f"> {line}" for line in map(as_text, part.splitlines()) if line)]

    length = _longest(text, quoted, room)
    return quoted(length), offset + length if length < len(text) else None


def _fitted(text: str, room: int) -> str:
    """Return a text as one harmless line, cut to cost no more than `room`."""

    def cut(length: int) -> list[str]:
        return [as_text(text[:length] + ("…" if length < len(text) else ""))]

    return cut(_longest(text, cut, room))[0]


def _longest(text: str, worded: Callable[[int], list[str]], room: int) -> int:
    """Return the greatest length of the text whose wording fits, if possible ending between words."""
    if len(text) <= room and _cost(*worded(len(text))) <= room:
        return len(text)
    lengths = range(min(len(text), room))
    length = max(0, bisect_right(lengths, room, key=lambda length: _cost(*worded(length))) - 1)
    space = text.rfind(" ", max(0, length - _LONGEST_WORD), length + 1)
    return space if space > 0 else length


def _cost(*lines: str) -> int:
    """Return the bytes that lines take in an answer's JSON. Two quotes cost what a line break does."""
    return sum(len(json.dumps(line, ensure_ascii=False).encode(errors="replace")) for line in lines)


TOOLS = [Tool(function=each, read_only=True, idempotent=True) for each in (search_history, read_history)]
