"""Making guards of the sentences that ask for checks, unless the rest of the rule may limit them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from recall_core.base.guard import Guard
from recall_core.features.guards.kinds import jobs
from recall_core.features.guards.plain.clauses import sentences_of, without_lead_in
from recall_core.features.guards.plain.compiler import is_withdrawn, makes_exception, validated
from recall_core.features.guards.plain.labels import MAX_PLACE_WORDS
from recall_core.features.guards.plain.order import needs
from recall_core.features.guards.plain.order.checks import TEST_CHANGE
from recall_core.features.guards.plain.order.events import DELIVERIES, EVERY_FILE
from recall_core.features.guards.plain.order.findings import Check, Findings
from recall_core.features.guards.plain.order.grammar import DOCUMENTS, readings_of, says_it_has_to_pass
from recall_core.features.guards.plain.reading import GLUE, match_start, quoted, unquoted
from recall_core.language import headings
from recall_core.language.negation import is_negative

MAX_SENTENCES = 8
MAX_WORDS = 60

# Rust is left out, since it keeps its tests inside the files that they test.
_TESTED_CODE = (
    "*.py|*.js|*.jsx|*.ts|*.tsx|*.vue|*.svelte|*.go|*.rb|*.php|*.java|*.kt|*.scala|*.cs|*.swift|*.dart|*.ex",
    "*.c|*.cc|*.cpp",
)
_NOT_TESTED = (*DOCUMENTS, "*.rs|*.config.*|*.d.ts")

# Signs that other words of the rule say when it does not hold.
_LIMITING = re.compile(
    r"\b(?:only(?! (?:takes|costs) )|optional\w*|(?<!never )(?<!don't )skip\w*"
    r"|no need|not (?:needed|necessary|required)|needn't"
    r"|unnecessary|don't (?:need|have to|bother)|ideally|but|however|though|alternatively|instead|enough"
    r"|suffic\w+|applies|unless|except)\b",
    re.I,
)
_CONDITION = r"if|when|whenever|while|during|until|on|in|inside|within|under|for|from|at|with|where|or|not"
_REASON = (
    r"(?:[,;(] )?(?:so|because|since|as(?= (?:it|they|the|ci)\b)|otherwise|or (?:else|it|ci|the|you)"
    r"|(?<=, )which(?= \w+s\b))"
)
# What follows one of these is another statement, and no part of the one before.
_NEW_STATEMENT = (
    r";|, (?=(?:and|it|it's|they|i|we|you|that|this|ci|never|don't|no|last|even)\b)"
    r"|and (?=(?:never|don't)\b)|\( (?=(?:it|takes|see|ci|this)\b)"
)
# How the statements on either side of a joint start, if the second is an order that stands by itself.
_EARLIER_STATEMENT = (
    r"use|always|never|don't|keep|stop|since|because|you keep"
    r"|(?:i(?:'ve)?|you|it|that) (?:\w+[^e]ed|broke|told)"
)
_ORDER = r"run|always|never|don't|before|after|read|update|\S+ first"
_LABEL = re.compile(r"((?:[^\s,;:`]+ ){1,8})[:;] ")


def guards_for(text: str) -> list[Guard]:
    """Return a guard for each check that a rule asks for, and each occasion on which it is due."""
    sentences = [words for sentence in sentences_of(_on_one_line(text)) if (words := _spaced(sentence))]
    if not 0 < len(sentences) <= MAX_SENTENCES or any(each.count(" ") > MAX_WORDS for each in sentences):
        return []
    sentences[0], files = _without_headings(sentences[0])
    readings = [_reading_of(sentence) for sentence in sentences]
    if not readings[0] and (found := _reading_under_label(sentences[0])):
        readings[0] = found
    if not any(readings) or is_withdrawn(text) or (not readings[0] and _has_scope(sentences[0])):
        return []
    if files:  # under "Python", only changes to Python call for the check
        readings = [each and each._replace(changed=each.changed or files) for each in readings]
    others = [sentence for sentence, reading in zip(sentences, readings, strict=True) if not reading]
    if any(map(_may_limit, others)):
        return []
    must_pass = any(map(says_it_has_to_pass, others))
    guards: list[Guard] = []
    for found in filter(None, readings):
        checks = tuple(_with_named_commands(check, others) for check in found.checks)
        guards += _guards_of(found._replace(checks=checks, must_pass=found.must_pass or must_pass))
    return list(dict.fromkeys(validated(guards)))


def _without_headings(sentence: str) -> tuple[str, tuple[str, ...]]:
    """Take off the labels that name a topic or a language. Returns the rest, and that language's files."""
    files: tuple[str, ...] = ()
    sentence = re.sub(r"^(?:[^\w`\s]+ )+", "", sentence)
    while (label := _LABEL.match(sentence)) and _is_topic(headings.without_files(label[1])):
        sentence, files = sentence[label.end() :], headings.language_files(label[1]) or files
    return sentence, files


def _is_topic(heading: str) -> bool:
    # "Never:" and "Before committing:" start the statement itself.
    return headings.is_topic(heading) and not (headings.is_limiting(heading) or is_negative(heading))


def _reading_under_label(sentence: str) -> Findings | None:
    """Read a sentence without its label, if it names its own files, so that the label cannot limit it."""
    label = _LABEL.match(sentence)
    if not label or headings.is_limiting(label[1]) or is_negative(label[1]) or _may_limit(label[1].strip()):
        return None
    found = _reading_of(sentence[label.end() :])
    names_files = found and found.changed and all("/" in each or "*" not in each for each in found.changed)
    return found if names_files else None


def _has_scope(sentence: str) -> bool:
    """True if the sentence has a label such as "Backend:", which may say where the whole rule holds."""
    label, colon, _ = sentence.partition(" : ")
    return bool(colon) and (label.count(" ") < MAX_PLACE_WORDS or bool(match_start(_CONDITION, label)))


def _on_one_line(text: str) -> str:
    """Join a list to the line with a colon that introduces it."""
    if re.search(r":\**\n", text):
        text = re.sub(r"\n[ \t]{0,9}(?:[-*•]|\d\.) ", ", ", text)
    return text


def _spaced(sentence: str) -> str:
    """Return the sentence with each mark as a word of its own, and a dash as a semicolon."""
    words: list[str] = []
    for word in re.sub(r" (?:-|->|=>) | ?[—–] ?", "; ", sentence.strip().lstrip("-*•# ")).split():
        parts = re.fullmatch(r"(\(?)\**(.*?)\**(\)?)([,:;]?),?\**", word)
        words += [part for part in parts.groups() if part] if parts else [word]
    text = " ".join(words).removesuffix("!")
    # Beside Terraform, "a plan" and "applying" are its commands.
    if tool := re.search(r"\b(?:terraform|tofu|terragrunt)\b", text, re.I):
        name = tool[0].lower()
        bare = rf"(?i)(?<![\w`{GLUE}-])(?:{name} |an? (?:fresh )?)?(plan|apply)(?:n?ing)?(?![\w`{GLUE}-])"
        text = re.sub(bare, lambda word: quoted([name, word[1].lower()]), text)
    return text


def _reading_of(sentence: str) -> Findings | None:
    """Return what the sentence asks for, if it has a statement of a known form that nothing else limits."""
    if sentence.endswith("?"):
        return None
    for statement in _statements(sentence):
        for found in readings_of(statement):
            if _is_beside_the_point(found.rest):
                return found
    return None


def _statements(sentence: str) -> Iterator[str]:
    """Yield the sentence from each point at which a statement may start."""
    yield sentence
    for _ in range(3):
        shorter, files = _without_headings(without_lead_in(sentence).lstrip(",:; "))
        if shorter != sentence and not files:
            yield (sentence := shorter)
    for joint in re.finditer(r" (?:, and|, so|[,;:]|and(?= (?:always|never) )) ", sentence):
        earlier = sentence[: joint.start()]
        later = without_lead_in(sentence[joint.end() :])
        is_unlimited = not (_may_limit(earlier) or re.search(r"(?i) (?:if|when|while|in|for|on) ", earlier))
        # Whatever comes before "so" is a reason.
        is_statement = match_start(_EARLIER_STATEMENT, earlier) or (
            joint[0] == " , so " and not match_start(_CONDITION, earlier)
        )
        if is_statement and match_start(_ORDER, later) and is_unlimited:
            yield later


def _is_beside_the_point(rest: str) -> bool:
    """True if the words after a statement are none, its reason, or another statement."""
    if not rest:
        return True
    if reason := match_start(_REASON, rest):
        return not makes_exception(reason.rest)
    other = re.match(_NEW_STATEMENT, rest, re.I)
    later = rest[other.end() :].strip().removeprefix("and ") if other else ""
    return bool(other) and not _may_limit(later) and not match_start(_CONDITION, later)


def _may_limit(statement: str) -> bool:
    """True if a statement beside the one that asks for a check may say when that does not hold."""
    is_fragment = statement.count(" ") < 5 and match_start(_CONDITION, statement)
    is_heading = statement.endswith(":")
    return bool(is_fragment or is_heading or _LIMITING.search(statement) or makes_exception(statement))


def _with_named_commands(check: Check, others: Sequence[str]) -> Check:
    """Let a command in another sentence count as "the tests", since it may be saying how they are run."""
    lines = (unquoted(word) for sentence in others for word in sentence.split() if word.startswith("`"))
    named = (need for line in lines for each in needs.checks_in(line) for need in each.needs)
    return check._replace(needs=(*check.needs, *named)) if jobs.title_of(check.needs) else check


def _guards_of(found: Findings) -> Iterator[Guard]:
    for check in found.checks:
        if check.words and needs.runs(DELIVERIES, check):  # no guard should make an agent push or deploy
            continue
        guard = Guard(kind="finish", needs=check.needs, must=_must(found, check))
        if found.is_at_end and check.needs[0].access != ("read",):
            yield _after_changes(guard.replace(access=found.access), found, check)
        if found.before:
            yield from _waiting(_after_changes(guard.replace(kind="requires"), found, check), found, check)


def _must(found: Findings, check: Check) -> tuple[str, ...]:
    """Return the guard's `must`: whether the check has to run, to pass, or only not to have failed."""
    if found.is_about_failure:
        return ("not_fail",)
    if found.must_pass or check.needs[0].kind == "path":
        return ("pass",)
    # These are run to be looked at, and `diff` fails whenever it has something to show.
    is_a_look = "diff" in check.words or check.words[:2] in (("git", "status"), ("git", "log"))
    return ("run",) if is_a_look else ("run", "not_fail")


def _after_changes(guard: Guard, found: Findings, check: Check) -> Guard:
    """Limit the guard to the changes that call for its check."""
    if check == TEST_CHANGE:
        return guard.replace(paths=found.changed or _TESTED_CODE, except_paths=_NOT_TESTED)
    # A file that has to be updated may have been, in a session that has since committed it.
    is_update = check.needs[0].kind == "path" and check.needs[0].access != ("read",)
    if not found.changed and guard.kind == "requires" and (found.changed == () or found.exempt or is_update):
        return guard.replace(paths=EVERY_FILE, except_paths=DOCUMENTS)
    return guard.replace(paths=found.changed or (), except_paths=found.exempt)


def _waiting(guard: Guard, found: Findings, check: Check) -> Iterator[Guard]:
    """Yield the guard with the calls that wait for its check, unless the check could then never be made."""
    before = found.before
    is_before_editing = any(call.kind == "path" for call in before)
    if check.needs[0].kind == "path":
        if check.needs[0].access == ("read",) or not is_before_editing:
            yield guard.replace(before=before)
        return
    if check.words and needs.runs(before, check):  # as with `rsync --list-only` before `rsync`
        guard = guard.replace(needs=needs.with_its_flags(check).needs)
        before = tuple(call.replace(unless=(*call.unless, *guard.needs[0].flags)) for call in before)
        if not guard.needs[0].flags:
            return
    if is_before_editing or not _is_outdated_by_changes(check, before):
        if guard.paths:
            return
        guard = guard.replace(except_paths=EVERY_FILE)  # once is enough: no change calls for it again
    if is_before_editing:  # one runs the tests first to see how things stand
        guard = guard.replace(must=("run",))
    yield guard.replace(before=before)


def _is_outdated_by_changes(check: Check, before: tuple[Guard, ...]) -> bool:
    """True if an edit makes the check due again, unlike a set-up step: `npm install` before `pytest`."""
    is_delivery = any(call.replace(arguments=()) in DELIVERIES or call in DELIVERIES for call in before)
    is_preview = not {"plan", "diff", "preview", "validate"}.isdisjoint(check.words)
    return is_delivery or is_preview or not check.words or needs.runs(jobs.calls_for("test"), check)
