"""`recall share` and `recall unshare`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated

import typer

from recall_core import Memory, RecallError, Scope, Selection, Store, TeamRules, run_git, scoped
from recall_team import FILE_NAME, health, sharing, sources
from recall_team.entries import Entry
from recall_team.offers import Offers, is_adopted
from recall_team.sharing import Sharing, Update
from recall_team.trust_command import revealed
from recall_team.wording import tidied

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]

commands = typer.Typer()


@commands.command(rich_help_panel="Your team")
@scoped
def share(
    scope: Scope,
    ids: Annotated[list[str] | None, typer.Argument(help="Rules of yours, from `recall list`.")] = None,
    adopted: Annotated[bool, typer.Option("--adopted", help="The guards of the adopted rule files.")] = False,
    text: Annotated[str, typer.Option(help="Share one rule in these words. Yours stays as it is.")] = "",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Write rules of yours, with their guards, to this repository's recall.toml."""
    scope.recall.require_user("share rules")
    if bool(ids) == adopted:
        raise RecallError("Give the ids of rules, as `recall list` shows them, or else --adopted.")
    if text and len(ids or ()) != 1:
        raise RecallError("--text goes with one id.")
    asks = sys.stdin.isatty() and not (yes or dry_run or scope.as_json)
    with scope.recall.read() as store:
        run = _Run(scope, store)
        if adopted:
            run.follow_rule_files(asks=asks)
        else:
            run.choose(ids or (), text, asks=asks)
    _finish(scope, run.updates, run.removed, dry_run=dry_run)


@commands.command(rich_help_panel="Your team")
@scoped
def unshare(
    scope: Scope,
    rules: Annotated[list[str], typer.Argument(help="Names in the file, or ids from `recall list`.")],
    dry_run: DryRun = False,
) -> None:
    """Take rules out of this repository's recall.toml. Your own copy of one stays."""
    scope.recall.require_user("unshare rules")
    with scope.recall.read() as store:
        file = Sharing(store, scope.project)
        removed = list({entry.name: entry for entry in map(file.named, rules)}.values())
    for entry in removed:
        _show(scope, [f"{entry.name}: {revealed(entry.text)}"])
        if entry.source:
            _show(scope, [f"  `recall share --adopted` adds it again while {entry.source} has its line."])
    _finish(scope, [], removed, dry_run=dry_run)


class _Run:
    """Gathers what one `recall share` changes, showing each change as it goes."""

    def __init__(self, scope: Scope, store: Store) -> None:
        self._scope, self._store, self._project = scope, store, scope.project
        self._file, self._offers = Sharing(store, scope.project), Offers(scope.recall, store, scope.project)
        self.updates: list[Update] = []
        self.removed: list[Entry] = []

    def choose(self, ids: Sequence[str], wording: str, *, asks: bool) -> None:
        memories = list({memory.id: memory for memory in map(self._store.get, ids)}.values())
        for memory in memories:
            self._offers.require_shareable(memory)
            if is_adopted(memory) and (
                reason := "only its file can reword it" if wording else self._local(memory)
            ):
                raise RecallError(f"{memory.short_id} cannot be shared: {reason}.")
        for memory in memories:
            if not asks:
                self._take(self._shown(memory, wording))
            elif update := self._agreed(memory, wording):
                self._take(update)

    def follow_rule_files(self, *, asks: bool) -> None:
        """Take in each adopted line that has a guard, and drop the entries whose lines have gone."""
        rules = self._store.memories(Selection(project=self._project, adopted=True))
        present = list(self._file.entries.values())
        if not (rules or any(each.source for each in present)):
            raise RecallError("No line of a rule file has a guard here. Run `recall adopt` first.")
        self.removed = sources.lapsed(present, self._project.worktree)
        _show(self._scope, [f"{each.name} goes, as {each.source} no longer has it." for each in self.removed])
        # Another worktree's files, or an earlier version of these, may have left rules in the store.
        lines = [Entry(rule.id, rule.text, source=rule.source) for rule in rules]
        absent = {each.name for each in sources.lapsed(lines, self._project.worktree)}
        local = {rule.source: self._local(rule) for rule in {rule.source: rule for rule in rules}.values()}
        for source, reason in local.items():
            if reason:
                self._scope.warn(f"{source} is left out: {reason}.")
        for rule in sorted(rules, key=lambda each: (each.source, (each.metadata or {}).get("line", 0))):
            if not (rule.id in absent or local[rule.source] or rule.has_expired):
                self._take_line(rule)
        has_changes = self.removed or any(each.action != "unchanged" for each in self.updates)
        if asks and has_changes and _answer(f"Write this to {FILE_NAME}?", "yes", "no") == "no":
            self.updates, self.removed = [], []

    def _take_line(self, rule: Memory) -> None:
        place = f"{rule.source}:{(rule.metadata or {}).get('line')}"
        try:
            offer = self._offers.of(rule)
        except RecallError as error:
            self._scope.warn(f"{place} is left out. {error}")
            return
        if not offer.entry.guards:  # the rule file has its words already
            self._scope.warn(f"{place} is left out, as it has no guard in force.")
            return
        update = self._file.update_for(offer)
        if update.action != "unchanged":
            _show(self._scope, self._described(update))
        self._take(update)

    def _local(self, rule: Memory) -> str | None:
        """Say why a teammate's clone will not have an adopted rule's line."""
        if ".local." in (source := rule.source or "") or _is_ignored(self._scope, source):
            return "that file is yours alone"
        return None

    def _take(self, update: Update) -> None:
        # Two rules that have become one entry would each overwrite the other.
        if all(each.new.name != update.new.name for each in self.updates):
            self._file.reserve(update)
            self.updates.append(update)

    def _shown(self, memory: Memory, wording: str) -> Update:
        update = self._file.update_for(self._offers.of(memory, wording), is_reworded=bool(wording))
        _show(self._scope, self._described(update))
        return update

    def _agreed(self, memory: Memory, wording: str) -> Update | None:
        """Show a rule and ask, until the user takes a wording or passes it over."""
        rewordings = () if is_adopted(memory) else ("edit",)
        while True:
            try:
                update = self._shown(memory, wording)
            except RecallError as error:
                _show(self._scope, [str(error)])
                if not rewordings or _answer("Reword it?", "edit", "no") == "no":
                    return None
                wording = _typed(wording or memory.text)
                continue
            if update.action == "unchanged":
                return update
            neat = tidied(update.new.text)
            offers_tidy = rewordings and not wording and neat != update.new.text
            _show(self._scope, [f"  Tidied:  {revealed(neat)}"] if offers_tidy else [])
            answer = _answer("Share it?", *(["tidied"] if offers_tidy else []), "yes", *rewordings, "no")
            if answer == "tidied":
                return self._file.update_for(self._offers.of(memory, neat), is_reworded=True)
            if answer != "edit":
                return update if answer == "yes" else None
            wording = _typed(update.new.text)

    def _described(self, update: Update) -> Iterator[str]:
        entry, rule = update.new, self._offers.admitted(update.new)
        details = [
            ("Rule", entry.text),
            ("Was", update.old.text if update.old and update.old.text != entry.text else None),
            ("From", entry.source),
            ("Holds", rule.scope and f"only {rule.scope}"),
            *(("Guard", line) for line in TeamRules(self._store, self._project).describe(rule)),
            ("Mode", entry.mode if entry.mode != "ask" else None),
            *(("Note", note) for note in update.offer.notes),
            ("Note", None if update.is_trusted else "Its edits by hand stay, and wait for `recall trust`."),
        ]
        yield f"{entry.name} ({'new' if update.action == 'added' else update.action})"
        yield from (f"  {label + ':':<9}{revealed(value)}" for label, value in details if value)


def _finish(scope: Scope, updates: Sequence[Update], removed: Sequence[Entry], *, dry_run: bool) -> None:
    if not dry_run and (updates or removed):
        before = health.conflicts(scope.recall, scope.project)
        for warning in sharing.save(scope.recall, scope.project, updates, removed):
            scope.warn(warning)
        for pair, line in health.conflicts(scope.recall, scope.project).items():
            if pair not in before:
                scope.warn(revealed(line))
    names = {
        action: [each.new.name for each in updates if each.action == action]
        for action in ("added", "updated", "unchanged")
    } | {"removed": [each.name for each in removed]}
    counts = ", ".join(f"{len(found):,} {action}" for action, found in names.items() if found)
    if not (names["added"] or names["updated"] or removed):
        summary = f"{FILE_NAME} was not changed."
    elif dry_run:
        summary = f"{FILE_NAME} would have {counts}. Nothing was changed."
    else:
        next_step = ", and teammates run `recall trust`" if updates else ""
        summary = f"{FILE_NAME}: {counts}. Commit it{next_step}."
        if _is_ignored(scope, FILE_NAME):
            scope.warn(f"Git ignores {FILE_NAME}, so no teammate will get it. Change your .gitignore.")
    notes = {each.new.name: each.offer.notes for each in updates if each.offer.notes}
    scope.report({**names, "notes": notes, "dry_run": dry_run}, [summary])


def _show(scope: Scope, lines: Iterable[str]) -> None:
    if not scope.as_json:
        scope.report(None, lines)


def _is_ignored(scope: Scope, path: str) -> bool:
    try:
        return bool(run_git(scope.project.worktree, "check-ignore", "--", path))
    except RecallError:  # it exits 1 for a path that is not ignored
        return False


def _answer(question: str, *choices: str) -> str:
    """Ask until the answer is a choice or its start. The first choice is the default."""
    while True:
        typed = typer.prompt(f"{question} {', '.join(choices)}", default=choices[0]).strip().lower()
        if chosen := next((each for each in choices if typed and each.startswith(typed)), None):
            return chosen


def _typed(default: str) -> str:
    return str(typer.prompt("New wording", default=default, show_default=False))
