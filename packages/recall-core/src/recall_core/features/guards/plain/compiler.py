"""Putting a rule together: each ban, as the clauses around it limit it."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence

from recall_core.base.errors import RecallError
from recall_core.base.guard import Guard, guard_from
from recall_core.features.guards.plain.bans import Ban, ban_in, qualifier_of, scope_of_choice
from recall_core.features.guards.plain.clauses import Clause, clauses_of, starting, without
from recall_core.features.guards.plain.commands import command_at
from recall_core.features.guards.plain.exemptions import permitting, sparing
from recall_core.features.guards.plain.names import path_in
from recall_core.features.guards.plain.places import in_its_language, places_at
from recall_core.features.guards.plain.references import antecedent, implied_deed
from recall_core.features.guards.plain.scopes import narrowed, significant
from recall_core.features.guards.plain.targets import Context, guards_against
from recall_core.features.guards.plain.verbs import renamed
from recall_core.features.guards.plain.words import LIBRARIES

# Each ban is held against every other clause. A longer text is a document, and not a rule.
MAX_CLAUSES = 24
MAX_CLAUSE_WORDS = 40
MAX_WORD_LENGTH = 150

_CONDITION = (
    r"if|when|whenever|while|during|until|till|before|after|once|on|in|inside|within|under|for|from|at|to"
    r"|with|without|where|wherever|against|as long as|so long as|provided|assuming|today|tonight|there|then"
    r"|else|otherwise|elsewhere|now|sometimes|usually|generally|mostly|ideally|preferably|maybe|locally"
)
_EXCEPTION = (
    r"except|unless|apart from|other than|outside|aside from|besides|save for|excluding"
    r"|only (?:in|on|for|if|when)"
)
_PERMISSION = re.compile(
    r"\b(?:fine|ok|okay|(?<!not )allowed|permitted|acceptable|exempt\w*|harmless|fair game"
    r"|doesn't matter|don't (?:mind|care)|all (?:you|they) (?:like|want)|go ahead|freely"
    r"|feel free|(?<!it )(?<!they )(?<!that )(?<!which )(?<!only )(?<!\bi )(?:can|may)"
    r" (?:still|use|run|edit|do|keep|stay|have|call|go|push|commit|ignore|skip|be (?:run|\w+ed))"
    r"|^(?:can|may)(?!'t| not| only| never)|anything goes|appl(?:y|ies) (?:to|only|in)"
    r"|will do|(?:is|are) different|^this is (?:about|for|just|only)|yet$|not (?:until|before|while)"
    r"|(?:one|only|sole|is the|are the|is an|are an|with the) exceptions?|^(?:the )?exceptions?"
    r"|only applies|last resort|sparingly|(?:must|have to|need to|possible|may|can)$|still (?:uses?|needs?)"
    r"|(?<!i'll )(?<!\bi )(?:use|run|do|edit|change) (?:it|them|so)|unless|except|do(?:es)?n't count)\b",
    re.I,
)
_WITHDRAWAL = re.compile(
    r"\b(?:says|told (?!you)\w+|used to|(?:old|previous|that|this) rule|kidding|temporar\w+|myth|never mind"
    r"|(?:forget|ignore|scratch) (?:that|this|what|the)|no longer (?:true|applies|holds)"
    r"|then back|was a mistake|for now|for today|this (?:week|time|task)"
    r"|lifted|(?:just|only) a (?:preference|suggestion|guideline)|not a (?:hard|strict) rule)\b",
    re.I,
)
_RECOMMENDING = re.compile(
    r"(?:^|\s)(?:uses?|using|prefer|always|via|through|stick (?:to|with)|(?:fall|go) back to|switch to)\s(.+)"
    r"|^(?:then |only |instead )?(?:run|try|call|edit|change|pass|add|write|put|\w+(?: \w+){0,3} with)\s(.+)"
    r"|(.+) (?:instead|only)$",
    re.I,
)


def guards_for(text: str) -> list[Guard]:
    clauses = clauses_of(text)
    sizes = [[len(word) for word in clause.text.split()] for clause in clauses]
    is_long = any(len(each) > MAX_CLAUSE_WORDS or max(each) > MAX_WORD_LENGTH for each in sizes)
    if is_long or len(clauses) > MAX_CLAUSES:
        return []
    bans = [_ban(clauses, at) for at in range(len(clauses))]
    if not any(bans) or _WITHDRAWAL.search(text):
        return []
    guards = []
    for guard in (guard for at in range(len(clauses)) for guard in _guards(clauses, bans, at)):
        with contextlib.suppress(RecallError):  # too long or too many for the language
            guards.append(guard_from(in_its_language(guard, text).as_data()))
    return list(dict.fromkeys(guards))


def _ban(clauses: Sequence[Clause], at: int) -> Ban | None:
    if clauses[at].is_question:
        return None
    text = without("but", clauses[at].text)
    stated = ban_in(_split_scope(text)[1], _split_scope(_previous(clauses, at))[1])
    others = [clause.text for other, clause in enumerate(clauses) if other != at]
    return stated or ((deed := implied_deed(clauses[at].text, others)) and Ban(deed=deed)) or None


def _previous(clauses: Sequence[Clause], at: int) -> str:
    """The clause before this one in its sentence."""
    is_continued = 0 < at < len(clauses) and clauses[at - 1].sentence == clauses[at].sentence
    return clauses[at - 1].text if is_continued else ""


def _split_scope(text: str) -> tuple[str, str]:
    """The scope in "in apps/web use ...", which has no comma after it, and the rest."""
    found = starting(r"((?:in|under) \S+)(?= (?:use|never|don't|always|no) )", text)
    return (found[0][1], found[1]) if found else ("", text)


def _guards(clauses: Sequence[Clause], bans: Sequence[Ban | None], at: int) -> list[Guard]:
    if not (ban := bans[at]):
        return []
    recommended = list(_recommended(clauses, bans))
    context = Context(
        earlier=antecedent([clause.text for clause in clauses[:at]]),
        replacement=ban.replacement or next(iter(recommended), ""),
        commands=tuple(_commands_in([*(clause.text for clause in clauses[:at]), ban.replacement])),
        is_about_libraries=bool(recommended) or any(map(_names_a_library, clauses)),
        may_be_english=not starting("but never", clauses[at].text),
    )
    guards = guards_against(ban.deed, context)
    if not guards and (aside := next((each for each in clauses[at + 1 : at + 2] if each.is_aside), None)):
        guards = guards_against(renamed(ban.deed, aside.text), context)
    opener = clauses[at - 1].text if ban.spans_previous else ""
    for scope in (ban.scope, _split_scope(clauses[at].text)[0], _split_scope(opener)[0]):
        guards = [each for guard in guards for each in narrowed(guard, scope)]
    for other in range(len(clauses)):
        if other != at and not (opener and other == at - 1):
            guards = [each for guard in guards for each in _beside(guard, clauses, other, at, bans[other])]
    for text in recommended:
        guards = [each for guard in guards for each in sparing(guard, text)]
    # "A bare `cargo update`" is one without something, and only a recommendation can say what.
    if re.search(r"\b(?:bare|plain)\b", ban.deed, re.I):
        return [guard for guard in guards if guard.kind != "command" or _is_replaced(guard, ban)]
    return guards


def _names_a_library(clause: Clause) -> bool:
    words = {*clause.text.lower().split()}
    return bool(
        words & LIBRARIES
        or re.search(r"^(?:already )?have |librar|dependenc|package|bundle|stdlib", clause.text)
    )


def _is_replaced(guard: Guard, ban: Ban) -> bool:
    return bool(guard.unless or (ban.replacement and not guard.subcommand))


def _beside(guard: Guard, clauses: Sequence[Clause], other: int, at: int, ban: Ban | None) -> list[Guard]:
    """The guard from the clause `at`, given what the `other` clause says."""
    clause = clauses[other]
    text = without("but|at least|though|however", clause.text)
    is_same_sentence = clause.sentence == clauses[at].sentence
    if starting(_EXCEPTION, significant(text)):
        return narrowed(guard, without("only", text))
    if guard.kind == "path" and other > at and re.match(r"(?:add|put|edit) .* there\b", text, re.I):
        return []
    if starting(r"(?:ask|check with)(?: me)?(?: first)?$", text):
        return [guard.replace(asks=True)]
    if ban and not starting("not (?:until|before|while)|(?:i )?don't (?:mind|care)", text):
        introduces = clause.is_label and is_same_sentence and other < at
        return narrowed(guard, qualifier_of(ban.deed)) if introduces else [guard]
    is_a_step = text.endswith(" first") and not starting("it", text)
    # "Name the package" allows the same command with an operand, which no guard can tell apart.
    is_bare = guard.subcommand[-1:] in (("update",), ("upgrade",)) and not (guard.flags or guard.arguments)
    wants_operand = is_bare and " -" not in text and re.search(r"(?i)\b(?:name|one|single|specific)\b", text)
    if guard.kind == "command" and other > at and (is_a_step or wants_operand):
        return []
    if guard.kind == "command" and is_same_sentence and other < at and (scope := scope_of_choice(text)):
        return narrowed(guard, scope)
    if starting(r"let (?:the )?\S+ (?:do|handle|manage|update) (?:it|them|that)$", text):
        return [guard]
    if _PERMISSION.search(text) or ((place := places_at(text)) and starting("can|may", place[1])):
        return permitting(guard, text)
    if (only := re.fullmatch(r"(.+) only", text)) and not command_at(only[1], is_run=False):
        return narrowed(guard, f"in {only[1]}") if is_same_sentence or other > at else [guard]
    is_alone = sum(each.sentence == clause.sentence for each in clauses) == 1
    # A condition that follows the ban and opens something else belongs to that.
    opens_another = other > at and starting("if|when", text) and _previous(clauses, other + 1)
    is_reason = other > at and starting(r"otherwise|there|elsewhere", text) and len(text.split()) > 2
    is_heading = other < at and (clause.is_question or clause.is_label)
    is_near = is_same_sentence or is_heading or (is_alone and len(text.split()) < 6)
    is_condition = starting(_CONDITION, significant(text)) or clause.is_question
    if is_near and is_condition and not (opens_another or is_reason):
        return narrowed(guard, text)
    if clause.is_label and other < at and len(text.split()) < 4 and not starting("keep", text):
        return narrowed(guard, f"in {text}") if path_in(text) or not _RECOMMENDING.search(text) else [guard]
    # What follows "but" takes something back.
    return [] if other > at and text != clause.text else [guard]


def _recommended(clauses: Sequence[Clause], bans: Sequence[Ban | None]) -> Iterator[str]:
    yield from (ban.replacement for ban in bans if ban and ban.replacement)
    for at, (clause, ban) in enumerate(zip(clauses, bans, strict=True)):
        if not ban and (found := _RECOMMENDING.search(clause.text)):
            yield found[1] or found[2] or found[3]
        elif not ban and starting("if|when", _previous(clauses, at)):
            yield clause.text


def _commands_in(texts: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for words in map(str.split, texts):
        commands = (command_at(" ".join(words[at:]), is_run=False) for at in range(len(words)))
        if command := next(filter(None, commands), None):
            yield tuple(command[0])
