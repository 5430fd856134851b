"""Cutting a handoff to its budget, which holds for the prompt and for the JSON alike."""

from dataclasses import asdict, replace

from recall_core import RecallError
from recall_repo.handoff.pack import BYTES_PER_TOKEN, Pack, json_text, tokens_in
from recall_repo.handoff.wording import HEADINGS, Entry, line_of, prompt_of

#: What each list is sure of, so that none crowds out the rest. Room that is left goes to them in this order.
SHARES = {
    "required_reads": 0.2,
    "rules": 0.3,
    "changed_files": 0.15,
    "facts": 0.15,
    "tests": 0.06,
    "affected_symbols": 0.06,
    "changed_symbols": 0.05,
    "affected_files": 0.03,
}
CHECKPOINT_SHARE = 0.3
_ENTRY_INDENT = len("    ")


def fitted(whole: Pack, budget: int) -> Pack:
    limit = budget * BYTES_PER_TOKEN
    if size_of(whole) <= limit:
        return whole
    totals = {name: len(getattr(whole, name)) + whole.left_out.get(name, 0) for name in HEADINGS}
    # The counts begin at their highest, so there is room for whatever they come to.
    pack = replace(whole, left_out={name: total for name, total in totals.items() if total})
    for name in HEADINGS:
        setattr(pack, name, [])
    pack = _with_shorter_checkpoint(pack, limit)
    if (room := limit - size_of(pack)) < 0:
        raise RecallError(
            f"A budget of {budget:,} tokens cannot hold even this handoff's outline. "
            f"Give at least {tokens_in(size_of(pack)):,}."
        )
    kept: dict[str, set[int]] = {name: set() for name in SHARES}
    allowances = [(name, int(room * share)) for name, share in SHARES.items()]
    for name, allowance in [*allowances, *((name, room) for name in SHARES)]:
        room -= _take(getattr(whole, name), kept[name], HEADINGS[name], min(allowance, room))
    for name, places in kept.items():
        setattr(pack, name, [getattr(whole, name)[place] for place in sorted(places)])
    pack.left_out = {name: rest for name, total in totals.items() if (rest := total - len(kept[name]))}
    return pack


def size_of(pack: Pack) -> int:
    """In bytes, with the line end that printing adds."""
    return max(len(prompt_of(pack).encode()), len(json_text(pack.as_json()).encode())) + 1


def _take(entries: list[Entry], kept: set[int], heading: str, allowance: int) -> int:
    """Keep each entry that still fits, so a long one does not shut out the next. Returns the bytes used."""
    used = 0
    for place, entry in enumerate(entries):
        if place not in kept:
            cost = _cost_of(entry) + (0 if kept else len(f"\n\n{heading}"))
            if used + cost <= allowance:
                used += cost
                kept.add(place)
    return used


def _cost_of(entry: Entry) -> int:
    lines = json_text(entry if isinstance(entry, str) else asdict(entry)).encode().split(b"\n")
    in_json = sum(_ENTRY_INDENT + len(line) + len(b"\n") for line in lines) + len(b",")
    return max(in_json, len(line_of(entry).encode()) + len(b"\n"))


def _with_shorter_checkpoint(pack: Pack, limit: int) -> Pack:
    caveats = [*pack.caveats, "Part of the checkpoint: see `recall checkpoint load`."]
    bare = replace(pack, checkpoint={}, caveats=caveats)
    allowed = min(limit, size_of(bare) + int(limit * CHECKPOINT_SHARE))
    shorter, length = pack, max(map(len, pack.checkpoint.values()), default=0)
    while shorter.checkpoint and size_of(shorter) > allowed:
        length = length * 3 // 4
        parts = {
            part: text if len(text) <= length else text[:length] + "…"
            for part, text in pack.checkpoint.items()
        }
        shorter = replace(bare, checkpoint=parts if length else {})
    return shorter
