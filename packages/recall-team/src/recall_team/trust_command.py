"""`recall trust`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import typer

from recall_core import Memory, RecallError, Scope, TeamRules, looks_planted, scoped
from recall_team import FILE_NAME, entries, health, readings, stored, trusting
from recall_team.entries import Entry
from recall_team.in_force import RecallToml
from recall_team.wording import counted

# These count as printable, and show nothing: variation selectors, fillers and blanks.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_MODES = {"ask": "", "always": " (you cannot override this)", "off": " (off: only advice)"}

commands = typer.Typer()


@commands.command(rich_help_panel="Your team")
@scoped
def trust(
    scope: Scope,
    names: Annotated[list[str] | None, typer.Argument(help="Only these rules of the file.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    status: Annotated[bool, typer.Option("--status", help="Only list the rules and their states.")] = False,
    off: Annotated[bool, typer.Option("--off", help="Turn the named rules off, for you alone.")] = False,
    on: Annotated[bool, typer.Option("--on", help="Turn the named rules on again.")] = False,
    revoke: Annotated[
        bool, typer.Option("--revoke", help="Take trust back, from all if none is named.")
    ] = False,
) -> None:
    """Show the rules that wait in this repository's recall.toml, and put them in force."""
    recall, project, names = scope.recall, scope.project, names or []
    if status + off + on + revoke > 1:
        raise RecallError("Give only one of --status, --off, --on and --revoke.")
    if status:
        _list(scope, names)
    elif revoke:
        count = trusting.revoke(recall, project, names)
        scope.report(
            {"revoked": count}, [f"Took trust back from {counted(count, 'rule')}. {FILE_NAME} is unchanged."]
        )
    elif off or on:
        if not names:
            raise RecallError("Name a rule. `recall trust --status` lists them.")
        trusting.turn(recall, project, names, is_on=on)
        state, later = ("on", "") if on else ("off", ", also if it changes")
        scope.report({state: names}, (f"{revealed(name)} is {state} for you{later}." for name in names))
    else:
        _trust(scope, names, asks=not yes)


def revealed(text: str) -> str:
    """Return a text on one line, with each character that a terminal would hide or obey spelled out."""

    def shown(character: str) -> str:
        is_hidden = not character.isprintable() or _BLANK.match(character)
        return f"<U+{ord(character):04X}>" if is_hidden else character

    return "".join(map(shown, re.sub(r"[ \t\n]+", " ", text)))


def _trust(scope: Scope, names: Sequence[str], *, asks: bool) -> None:
    recall, project = scope.recall, scope.project
    recall.require_user("trust a team's rules")
    if asks and scope.as_json:
        raise RecallError("JSON leaves no room for a question. Add --yes, or --status only to look.")
    with recall.read() as store:
        offered = trusting.offers(store, project, _named(_entries(scope), names))
        earlier = stored.latest_by_name(stored.rules(store, project))
        team = TeamRules(store, project)
        shown = [line for each in offered for line in _described(each, team, earlier)]
    before = health.conflicts(recall, project)
    sound = [each for each in offered if each.rule]
    if not scope.as_json:
        scope.report(None, shown)
    if sound and asks and not _confirm(f"Trust {counted(len(sound), 'rule')}?"):
        raise RecallError("Nothing was trusted. Answer yes, or pass --yes.")
    trusting.accept(recall, project, sound)
    conflicts = [line for pair, line in health.conflicts(recall, project).items() if pair not in before]
    faults = [each.fault for each in offered if each.fault]
    done = f"Trusted {counted(len(sound), 'rule')}." if offered else f"Nothing waits in {FILE_NAME}."
    data = {"trusted": [each.entry.name for each in sound], "refused": faults, "conflicts": conflicts}
    scope.report(data, [done, *map(revealed, conflicts)])
    if faults:
        raise RecallError(f"{counted(len(faults), 'rule')} cannot be trusted. {revealed(faults[0])}")


def _described(offer: trusting.Offer, team: TeamRules, earlier: dict[str, Memory]) -> Iterator[str]:
    entry, rule = offer.entry, offer.rule
    old = earlier.get(entry.name)
    is_changed = old and old.source_hash != entry.fingerprint
    yield f"{revealed(entry.name)} ({FILE_NAME}:{entry.line}{', changed' if is_changed else ''})"
    if not rule:
        yield from (f"  Cannot be trusted: {revealed(offer.fault)}", "")
        return
    guards = team.describe(rule)
    details = [
        ("Rule", rule.text),
        ("Was", old.text if old and is_changed and old.text != rule.text else ""),
        ("From", entry.source),
        ("Holds", rule.scope and f"only {rule.scope}"),
        *(("Guard", line + _MODES[rule.guard_mode]) for line in guards),
        ("Guard", "" if guards else "none, so it is advice and stops nothing"),
        ("Note", "you turned it off, and it stays off" if old and old.state != "active" else ""),
    ]
    if looks_planted(rule.text):
        details.append(("Careful", "it has hidden characters, or reads like planted instructions"))
    yield from (f"  {label + ':':<9}{revealed(value)}" for label, value in details if value)
    yield ""


def _list(scope: Scope, names: Sequence[str]) -> None:
    recall, project = scope.recall, scope.project
    try:
        recall.require_user("see rules that wait")
    except RecallError:
        is_agent = True
    else:
        is_agent = False
    with recall.read() as store:
        file = RecallToml(project, store, recall.settings, recall.home.cache)
        rules = {rule.id: rule for rule in stored.rules(store, project)}
        waiting, lines = set(file.waiting), file.lines()
    if file.reading.error:
        scope.warn(f"{file.reading.place_of_error} has a mistake. These are the rules that you last trusted.")
        rows = [_row(stored.name_of(rules[key]), line, rules[key], "trusted") for key, line in lines.items()]
    else:
        rows = []
        for entry in _named(_entries(scope), names):
            row = file.rows.get(entry.fingerprint)
            state = "trusted" if row and row.is_trusted else "by variable"
            if entry.fingerprint in waiting or entry.fingerprint in file.reading.lapsed:
                row, state = None, "waiting" if entry.fingerprint in waiting else "lapsed"
            rule = rules[row.memory_id] if row else None
            # An agent must not read what the user has not trusted, and a name can change without that.
            name = (stored.name_of(rule) if rule else None) if is_agent else entry.name
            rows.append(_row(name, entry.line, rule, state))
    table = (
        f"{row['state']:<12}{row['id'] or '':<10.8}{FILE_NAME}:{row['line']:<6}"
        + revealed(": ".join(filter(None, (row["name"], row["text"]))))
        for row in rows
    )
    counts = ", ".join(f"{count:,} {state}" for state, count in Counter(row["state"] for row in rows).items())
    scope.report(rows, [*table, f"{counts}." if rows else f"{FILE_NAME} has no rules."])


def _row(name: str | None, line: int, rule: Memory | None, state: str) -> dict[str, Any]:
    state = "off" if rule and rule.state != "active" else state
    return {"name": name, "line": line, "state": state, "id": rule and rule.id, "text": rule and rule.text}


def _entries(scope: Scope) -> list[Entry]:
    worktree = scope.project.worktree
    try:
        if entries.read(worktree) is not None:
            return readings.entries_in(worktree)
    except RecallError as error:
        raise RecallError(f"{revealed(str(error))} The rules that you last trusted stay in force.") from None
    raise RecallError(f"{worktree} has no {FILE_NAME}. `recall share ID` starts one.")


def _named(found: list[Entry], names: Sequence[str]) -> list[Entry]:
    if unknown := set(names) - {entry.name for entry in found}:
        raise RecallError(f"{FILE_NAME} has no rule named {min(unknown)!r}. See `recall trust --status`.")
    return [entry for entry in found if entry.name in names or not names]


def _confirm(question: str) -> bool:
    try:
        return typer.confirm(question)
    except typer.Abort:  # stdin is closed
        print()
        return False
