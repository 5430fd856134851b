"""Finding the deleted file that a new one was renamed from. Git does not do that for an untracked file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from recall_core.features.guards.checkout.commits import ChangedFile

#: A line that more deleted files have, such as `}`, says nothing of where a file came from.
MAX_SHARING = 20


def pair_renames(files: Sequence[ChangedFile]) -> None:
    """Set the `origin` of each new file that has the content of a deleted one, or half of its lines."""
    deleted: dict[str, list[ChangedFile]] = {}
    for each in files:
        if each.access == "delete" and each.blobs[0]:
            deleted.setdefault(each.blobs[0], []).append(each)
    created = [each for each in files if each.access == "create" and deleted]
    for each in created:
        if alike := deleted.get(each.blobs[1]):
            each.origin = alike.pop(0)
    unpaired = {each: _lines(each.before) for alike in deleted.values() for each in alike}
    holders: dict[str, list[ChangedFile]] = {}
    for each, lines in unpaired.items():
        for line in lines:
            holders.setdefault(line, []).append(each)
    for each in (each for each in created if unpaired and not each.origin):
        lines = _lines(each.after)
        telling = (holders[line] for line in lines & holders.keys() if len(holders[line]) <= MAX_SHARING)
        votes = Counter(old for olds in telling for old in olds if old in unpaired)
        best = max(votes, key=lambda old: (votes[old], old.path), default=None)
        if best and 2 * len(lines & unpaired[best]) >= max(len(lines), len(unpaired[best])):
            each.origin = best
            del unpaired[best]


def _lines(text: str | None) -> set[str]:
    return set(map(str.strip, (text or "").split("\n"))) - {""}
