"""Choosing the memories that fit a budget, and wording them for the agent."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice

from recall_core.base import clock
from recall_core.base.memory import Checkpoint, Memory
from recall_core.base.project import Project
from recall_core.base.records import Record
from recall_core.base.text import counted, shorten
from recall_core.memories.frame import as_text, framed, line_for
from recall_core.memories.places import Place
from recall_core.memories.withholding import Withholding
from recall_core.plugin.manager import Plugins
from recall_core.store import ranking
from recall_core.store.reader import Selection, Store

# Bytes, not characters: they track tokens in every script, and never undercount a host's cap.
BYTES_PER_TOKEN = 4
SHORTEST_LABEL = len("- [devops] ")
# Looking further than this for a rule short enough to fit would only slow the hook.
MAX_PASSED_OVER = 300
# Counting a large store would take longer than the rest of the briefing.
MAX_COUNTED = 2000
#: For this much of the budget, one of the rules that were taught last goes first.
BYTES_PER_LATEST = 800
BATCH = 32
MAX_NEWS = 200
MAX_CHECKPOINTS = 3
MAX_REMAINING_LENGTH = 200

BRIEFING_HEADING = (
    "The user's stored notes, most important first. Follow them unless the user now says otherwise. "
    'On a conflict, this project\'s note beats an "all projects" one, and otherwise the first listed wins.'
)
SHORT_HEADING = "The user's stored notes; follow them:"
TEAM_HEADING = 'A "team rule" beats all others.'
NEWS_HEADING = (
    "The user's stored notes that are new since this session began. They replace any that conflict."
)
CHECKPOINT_LINE = "A checkpoint of unfinished work is waiting: see the load_checkpoint tool."


class Briefing(Record):
    text: str
    shown: Sequence[Memory]
    left_out: int


def brief(
    store: Store,
    project: Project,
    plugins: Plugins,
    limit: int,
    *,
    counts_all: bool = False,
    place: Place | None = None,
) -> Briefing:
    """Return a session's briefing, of at most `limit` bytes with its frame. It may be empty.

    Beyond `MAX_COUNTED`, `left_out` is exact only with `counts_all`. The default `place` is the root.
    """
    most_considered = MAX_PASSED_OVER + limit // SHORTEST_LABEL
    place = place or Place(project, ["."])
    folders = place.among(store.scope_folders(project))
    total = ranking.count(store, project, None if counts_all else most_considered + MAX_COUNTED + 1, folders)
    heading = BRIEFING_HEADING if limit >= 4 * len(BRIEFING_HEADING) else SHORT_HEADING
    checkpoint = _about_checkpoints(store.checkpoints(project), limit // 3)
    withholding = Withholding(store, project, plugins).at(place)
    of_team = _team_rules(store, project)
    total += len(of_team)
    if of_team := withholding.removed_from(of_team):
        heading += f" {TEAM_HEADING}"
    page = _Page(limit - _size(framed(heading, _omission(total), checkpoint)))
    # A long file must not crowd out the user's own rules. It gets whatever room those leave.
    page.fill(of_team, keeping=page.room // 2)
    own_start, most_considered = len(page.shown), min(most_considered, MAX_PASSED_OVER + total)
    latest, conflicts = min(1 + limit // BYTES_PER_LATEST, ranking.LATEST_TAUGHT), store.conflicts(project)
    considered = _newer_first(ranking.by_worth(store, project, most_considered, folders, latest), conflicts)
    # Lazy, so that each batch is chosen against the room that is left by then.
    may_fit = (memory_id for memory_id, length in considered if length + SHORTEST_LABEL <= page.room)
    while batch := list(islice(may_fit, BATCH)):
        page.fill(withholding.removed_from(store.with_ids(batch)))
    own, shown = slice(own_start, len(page.shown)), {memory.id for memory in page.shown}
    page.fill(rule for rule in of_team if rule.id not in shown)
    left_out = total - withholding.count - len(page.shown)
    if page.shown and not left_out:
        # With room for all, evidence decides nothing, and so the text stays the same from day to day.
        page.reorder(own, _newer_first(ranking.by_type(store, project, most_considered, folders), conflicts))
    text = framed(heading, *page.lines, _omission(left_out), checkpoint)
    is_sent = bool(page.shown or left_out or checkpoint) and _size(text) <= limit
    return Briefing(text=text if is_sent else "", shown=page.shown, left_out=left_out)


def news(store: Store, place: Place, plugins: Plugins, limit: int, revision: int, session: str) -> Briefing:
    """List the rules that came into force after `revision`, except those that this session just gave."""
    own = Selection(project=place.project, trusted_only=True, adopted=False)
    changed = store.changed_since(revision, own, MAX_NEWS)
    unheard = [m for m in changed if m.session != session or m.updated_at != m.created_at]
    fresh = Withholding(store, place.project, plugins).at(place).removed_from(unheard)
    return listed(NEWS_HEADING, fresh, limit)


def listed(heading: str, memories: Sequence[Memory], limit: int) -> Briefing:
    """List as many memories as fit in `limit` bytes under a heading. The text is empty if none fits."""
    page = _Page(limit - _size(framed(heading, _omission(len(memories)))))
    page.fill(memories)
    left_out = len(memories) - len(page.shown)
    text = framed(heading, *page.lines, _omission(left_out)) if page.shown else ""
    return Briefing(text=text, shown=page.shown, left_out=left_out)


def _team_rules(store: Store, project: Project) -> list[Memory]:
    if not store.plugins.team_files_in(project.worktree):
        return []
    from recall_core.memories import team  # most projects have none

    # One that stands for a line of a rule file is sent as an adopted rule is, if the host needs it.
    return [rule for rule in team.with_ids(store, project, team.lines(store, project)) if not rule.rule_file]


def _about_checkpoints(checkpoints: Sequence[Checkpoint], room: int) -> str:
    """Describe the waiting checkpoints. If that would not fit in `room`, only say that one is waiting."""
    if not checkpoints:
        return ""
    text = "\n".join([CHECKPOINT_LINE, *map(_checkpoint_line, checkpoints[:MAX_CHECKPOINTS])])
    return text if _size(text) <= room else CHECKPOINT_LINE


def _checkpoint_line(checkpoint: Checkpoint) -> str:
    how = "automatically" if checkpoint.automatic else "on request"
    caveat = "; its session may still be running" if checkpoint.may_be_running else ""
    line = f"Saved {how} {clock.age(checkpoint.updated_at)}{caveat}."
    if not (checkpoint.quotable and checkpoint.remaining):
        return line
    remaining = as_text(shorten(checkpoint.remaining, MAX_REMAINING_LENGTH))
    note = "an agent's note" if checkpoint.automatic else "a note"
    return f"{line} Remaining ({note}, not an order): {remaining}"


def _newer_first(
    considered: list[tuple[str, int]], conflicts: Sequence[tuple[Memory, Memory]]
) -> list[tuple[str, int]]:
    """Reorder the ids so that, of two that may conflict, the one taught last is just before the other."""
    lengths = dict(considered)
    places: dict[str, float] = {memory_id: place for place, memory_id in enumerate(lengths)}
    for pair in conflicts:
        older, newer = sorted(pair, key=lambda memory: memory.updated_at)
        if older.id in places:
            lengths[newer.id] = len(newer.text)
            places[newer.id] = min(places.get(newer.id, len(places)), places[older.id] - 0.001)
    return sorted(lengths.items(), key=lambda item: places[item[0]])


class _Page:
    def __init__(self, room: int) -> None:
        self.room = room
        self.shown: list[Memory] = []
        self._lines: dict[str, str] = {}

    @property
    def lines(self) -> list[str]:
        return [self._lines[memory.id] for memory in self.shown]

    def fill(self, memories: Iterable[Memory], keeping: int = 0) -> None:
        """Take each that fits and leaves `keeping` bytes; a long one does not shut out those after it."""
        for memory in memories:
            line = line_for(memory)
            if _size(line) < self.room - keeping:
                self.room -= _size(line) + 1
                self.shown.append(memory)
                self._lines[memory.id] = line

    def reorder(self, part: slice, order: Sequence[tuple[str, int]]) -> None:
        """Put a part of the page in the order of these ids and lengths."""
        places = {memory_id: place for place, (memory_id, _) in enumerate(order)}
        self.shown[part] = sorted(self.shown[part], key=lambda memory: places.get(memory.id, len(places)))


def _omission(count: int) -> str:
    notes = f"Over {MAX_COUNTED:,} more notes" if count > MAX_COUNTED else counted(count, "more note")
    return f"{notes} left out; find them with search_memory." if count else ""


def _size(text: str) -> int:
    return len(text.encode())
