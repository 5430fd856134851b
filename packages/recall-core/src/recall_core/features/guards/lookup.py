"""Finding the guards that a call breaks.

Guards are indexed by words that a call must have to break them, so most calls are never parsed.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.records import Record
from recall_core.features.guards.held import state_of
from recall_core.features.guards.kinds.tool_names import words_in
from recall_core.features.guards.matcher import breach
from recall_core.store import projects
from recall_core.store.derived import Derived, has_any_key, look_up, with_numbers
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.features.guards.kinds.history import Check, History
    from recall_core.shell.action import Action

    #: Gives the history of the checkout that a call is in.
    Histories = Callable[[Action], History]
    #: Guards of one rule, each with the part of a call that it stops. A `requires` guard has none yet.
    Matches = list[tuple[Guard, str | None]]

#: The kind of derived data that holds each rule's guards.
KIND = "guards"
MAX_PER_KEY = 500
MAX_TEXT_LENGTH = 256 * 1024

# Keys that are no word of a call. These two find the guards for any call, and for any call that adds text.
_ANY_CALL, ANY_CONTENT = "any call", "any content"
# Finds the path guards, for a call that deletes the whole checkout and so need name none of their files.
_EVERY_FILE = "every file"
#: Finds the guards that are checked when a turn ends.
AT_TURN_END = "turn end"
#: Finds the guards that need a record of what calls have done.
NEEDS_HISTORY = "needs history"
WATCHING_KEYS = (ANY_CONTENT, AT_TURN_END, NEEDS_HISTORY)
# Before a word, finds the guards whose check a call with that word may make.
_CHECKED_BY = "checked by "
# Before a name, finds the guards of that plugin's kind.
_OF_KIND = "of kind "
# A call that writes such a text has one of these words, in its command or its tool's name.
_MESSAGE_WORDS = {
    "commit": "commit merge describe file files",
    "subject": "commit merge describe file files",
    "pr_title": "pr mr request",
    "pr_body": "pr mr request",
    "branch": "checkout switch branch worktree",
}
_WORD = re.compile(r"\w+")
_UNQUOTED = str.maketrans("", "", "'\"\\")


class Breach(Record):
    """A rule that a call breaks."""

    memory: Memory
    guard: Guard
    #: The part of the call that breaks it.
    part: str
    #: What the agent has to do about it, unless that is just to leave the call.
    advice: str = ""
    #: The project that the call acts in, if that is not the session's.
    elsewhere: Project | None = None

    @property
    def is_held(self) -> bool:
        """True if the guard only warns."""
        return state_of(self.memory, self.guard) != "armed"


def keys_of(guard: Guard) -> Iterator[str]:
    """Yield the keys to index the guard under. Every call that breaks it has one of them."""
    if not guard.is_built_in:
        yield from (_OF_KIND + guard.kind, ANY_CONTENT, AT_TURN_END)
    elif guard.kind == "content":
        yield ANY_CONTENT
    elif guard.kind != "finish":
        for each in guard.before or (guard,):
            yield from _call_keys(each)
    if guard.kind in ("content", "finish") or (guard.kind == "path" and guard.access != ("read",)):
        yield AT_TURN_END
    if guard.needs or (guard.kind == "finish" and guard.paths):
        yield NEEDS_HISTORY
    for need in guard.needs:
        yield from (_CHECKED_BY + key for key in _call_keys(need) if need.kind != "path")


def keys_in_use(store: Store, project: Project, keys: Collection[str]) -> Collection[str]:
    """Return those of the keys that some guard of the project has."""
    stored = look_up(store, KIND, project, keys, per_key=1, limit=0)[1].keys()
    guards = (guard for each in _unstored_guards(store, project).values() for guard in each)
    return stored | {key for guard in guards for key in keys_of(guard) if key in keys}


def any_is_watching(store: Store, project: Project) -> bool:
    """True if a guard of this project or of another may need to know what calls have done."""
    return has_any_key(store, KIND, WATCHING_KEYS) or bool(_unstored_guards(store, project))


def rules_with(store: Store, project: Project, keys: Collection[str]) -> list[Derived]:
    """Return the project's rules that have a guard under one of these keys, the newest first."""
    stored = with_numbers(store, KIND, _guards_under(store, project, keys))
    return [
        *_unstored_with(store, project, lambda guard: any(key in keys for key in keys_of(guard))),
        *stored,
    ]


def checks_made_by(store: Store, action: Action, words: set[str] | None = None) -> list[Check]:
    """Return the `needs` of the project's guards that the call may meet, judged only by its words."""
    words = words or words_of(action)
    rules = rules_with(store, action.project, [_CHECKED_BY + word for word in words])
    guards = (Guard.from_data(each) for rule in rules for each in rule.data)
    return [guard.needs for guard in guards if any(_has_words(need, words) for need in guard.needs)]


def breaches(store: Store, action: Action, histories: Histories | None = None) -> list[Breach]:
    """Return each rule that the call breaks, the newest first, even if its guards are off.

    The session's rules hold for the whole call. Then come those of each other project that it acts in.
    Without `histories`, no `requires` guard is checked.
    """
    from recall_core.features.guards.other_projects import parts_elsewhere  # it loads the shell's modules

    words = words_of(action) | _kinds_for(store, action)
    found = {each.memory.id: each for each in _breaches_in_project(store, action, words, histories)}
    for part in parts_elsewhere(action):
        # A plain folder that Recall does not know, such as /tmp, is nobody's project.
        stored = projects.find(store, part.project)
        if (stored or part.project.git_dir) and not (stored and stored.paused_at):
            for each in _breaches_in_project(store, part, words, histories):
                found.setdefault(each.memory.id, each.replace(elsewhere=part.project))
    return list(found.values())


def breaches_among(
    store: Store,
    rules: Iterable[Derived],
    action: Action,
    words: set[str] | None = None,
    histories: Histories | None = None,
) -> Iterator[Breach]:
    """Yield a breach for each of these rules that the call breaks. `words` saves splitting the call again."""
    words = words or words_of(action) | _kinds_for(store, action)
    matched = ((rule.memory, _matches(store, rule.data, action, words)) for rule in rules)
    return _confirmed(store, matched, action, histories)


def _guards_under(store: Store, project: Project, keys: Collection[str]) -> dict[int, Any]:
    """Return the data of each rule that has a guard under one of these keys, by the rule's number."""
    return look_up(store, KIND, project, keys, per_key=MAX_PER_KEY, limit=4 * MAX_PER_KEY)[0]


def _breaches_in_project(
    store: Store, action: Action, words: set[str], histories: Histories | None
) -> Iterator[Breach]:
    """Yield the breaches of the rules of the action's project.

    Any edit finds all content guards, so a rule's row is read only once one of its guards has matched.
    """
    found = _guards_under(store, action.project, words)
    matches = {number: _matches(store, data, action, words) for number, data in found.items()}
    rules = with_numbers(store, KIND, [number for number in matches if matches[number]])
    yield from _confirmed(store, ((rule.memory, matches[rule.number]) for rule in rules), action, histories)
    unstored = _unstored_with(store, action.project, lambda guard: may_break(guard, action, words))
    yield from breaches_among(store, unstored, action, words, histories)


def _unstored_guards(store: Store, project: Project) -> dict[str, list[Guard]]:
    if not store.plugins.team_files_in(project.worktree):
        return {}
    from recall_core.features.guards.unstored import guards_by_id  # most projects have no such file

    return guards_by_id(store, project)


def _unstored_with(store: Store, project: Project, is_wanted: Callable[[Guard], bool]) -> list[Derived]:
    """Return the team's rules that are not stored yet and have such a guard."""
    guards = {
        key: each for key, each in _unstored_guards(store, project).items() if any(map(is_wanted, each))
    }
    if not guards:
        return []
    from recall_core.memories import team

    return [
        Derived(memory=rule, data=[guard.as_data() for guard in guards[rule.id]], is_from_model=False)
        for rule in team.with_ids(store, project, guards)
    ]


def _matches(store: Store, data: Iterable[Any], action: Action, words: set[str]) -> Matches:
    # A guard that stops the call comes before one that only asks.
    guards = sorted(map(Guard.from_data, data), key=lambda guard: guard.asks)
    tried = ((each, breach(each, action, store.plugins)) for each in guards if may_break(each, action, words))
    return [(guard, part) for guard, part in tried if part or guard.kind == "requires"]


def _confirmed(
    store: Store, rules: Iterable[tuple[Memory, Matches]], action: Action, histories: Histories | None
) -> Iterator[Breach]:
    """Yield a breach for each rule with a match inside its scope, or with a check that is still owed."""
    history = None
    for rule, matches in rules:
        armed = [match for match in matches if state_of(rule, match[0]) == "armed"]
        # A held guard must not hide the breach of an armed one.
        for group in (armed, [match for match in matches if match not in armed]):
            found = _first_in_scope(store, rule, group, action)
            waiting = [guard for guard, _ in group if guard.kind == "requires"]
            if waiting and histories and not found:
                history = history or histories(action)
                found = next(_too_early(store, rule, waiting, action, history), None)
            if found:
                yield found
                break


def _first_in_scope(store: Store, rule: Memory, matches: Matches, action: Action) -> Breach | None:
    for guard, part in matches:
        if part:
            from recall_core.features.guards.scopes import GuardScope  # few calls get this far

            if narrowed := GuardScope(store, rule, guard, action).narrowed(part):
                return Breach(memory=rule, guard=guard, part=narrowed)
    return None


def _too_early(
    store: Store, rule: Memory, guards: list[Guard], action: Action, history: History
) -> Iterator[Breach]:
    """Yield one breach that names each check which the call has to wait for."""
    from recall_core.features.guards.kinds import checks  # few calls get this far
    from recall_core.features.guards.scopes import GuardScope

    found = []
    for guard in guards:
        scope = GuardScope(store, rule, guard, action)
        if (owed := checks.breach(guard, scope.action, history)) and scope.awaits_check(history):
            found.append((guard, *owed))
    if found:
        advice = " ".join(dict.fromkeys(owed for _, _, owed in found))
        yield Breach(memory=rule, guard=found[0][0], part=found[0][1], advice=advice)


def may_break(guard: Guard, action: Action, words: set[str]) -> bool:
    """True if the call has the words that it takes to break the guard. This spares the matcher."""
    if not guard.is_built_in:
        return _OF_KIND + guard.kind in words
    if guard.kind == "content":
        return ANY_CONTENT in words and _may_add(guard, action)
    return guard.kind != "finish" and any(_has_words(each, words) for each in guard.before or (guard,))


def _has_words(guard: Guard, words: set[str]) -> bool:
    return all(words & one_of for one_of in _required_words(guard))


def _call_keys(guard: Guard) -> Iterable[str]:
    required = _required_words(guard)
    return required[-1] if required else [_ANY_CALL]


def words_of(action: Action) -> set[str]:
    """Return the keys that a call has. Its parts in other projects have the same."""
    line = action.call.command[:MAX_TEXT_LENGTH]
    paths = " ".join({touch.path for touch in action.skimmed_touches})
    words = set(_WORD.findall(f"{line} {line.translate(_UNQUOTED)} {action.folder} {paths}".lower()))
    words.update((_ANY_CALL, *words_in(action.call.name)))
    if _added_texts(action):
        words.add(ANY_CONTENT)
    if any(
        each.access == "delete" and action.is_all_of_checkout(each.path) for each in action.skimmed_touches
    ):
        words.add(_EVERY_FILE)
    return words


def _kinds_for(store: Store, action: Action) -> set[str]:
    """Return the keys of the plugins' kinds that may have something to say about the call."""
    changes_files = any(touch.access != "read" for touch in action.skimmed_touches)
    kinds = store.plugins.guard_kinds
    return {_OF_KIND + name for name, needs_changes in kinds.items() if changes_files or not needs_changes}


def _added_texts(action: Action) -> list[str]:
    """Return the texts that hold all that the call may add to files."""
    line = action.call.command
    if ">" in line or "tee" in line:
        return [line]
    return [file.added for file in action.call.files if file.added or file.removed]


def _may_add(guard: Guard, action: Action) -> bool:
    """True if an added text has all the words of one of the guard's patterns, or there is no telling."""
    if guard.regexes or guard.required:
        return True
    fold = str.lower if guard.ignore_case else str
    return any(
        all(word in text for word in _WORD.findall(fold(pattern)))
        for text in map(fold, _added_texts(action))
        for pattern in guard.patterns
    )


def _required_words(guard: Guard) -> list[set[str]]:
    """Return sets of words. A call that breaks the guard has a word from each. The rarest set comes last."""
    if guard.kind == "message":
        return [{word for part in guard.parts for word in _MESSAGE_WORDS[part].split()}]
    if guard.kind == "tool":
        names = [
            _whole_words(" ".join(words_in(each))) for pattern in guard.tools for each in pattern.split("|")
        ]
        return [set().union(*names)] if all(names) else []
    # The call must fit one pattern of each part.
    parts = (
        [guard.paths] if guard.kind == "path" else [guard.programs, *((each,) for each in guard.subcommand)]
    )
    if guard.programs == ("*",):
        parts += ((each,) for each in guard.arguments)
    required: list[set[str]] = []
    for patterns in parts:
        alternatives = [_whole_words(each) for pattern in patterns for each in pattern.split("|")]
        if alternatives and all(alternatives):  # an alternative such as `*` needs no word
            required.append(set().union(*alternatives))
    if guard.kind == "path" and "delete" in guard.access:
        return [words | {_EVERY_FILE} for words in required]
    return required


def _whole_words(pattern: str) -> set[str]:
    return {word for word in re.findall(r"[\w*]+", pattern.lower()) if "*" not in word}
