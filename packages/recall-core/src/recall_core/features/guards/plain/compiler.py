"""Compiling a whole rule: the guards for each ban, as the rule's other clauses limit them."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from recall_core.base.errors import RecallError
from recall_core.base.guard import Guard, guard_from
from recall_core.base.records import Record
from recall_core.features.guards.plain.bans import Ban, ban_in, qualifier_of, scope_of_choice
from recall_core.features.guards.plain.clauses import Clause, clauses_of
from recall_core.features.guards.plain.commands import command_at
from recall_core.features.guards.plain.exemptions import permitting, sparing
from recall_core.features.guards.plain.labels import MAX_PLACE_WORDS, under_label, with_listed_ban
from recall_core.features.guards.plain.names import path_in
from recall_core.features.guards.plain.new_files import file_demand, sparing_components
from recall_core.features.guards.plain.places import in_its_language, places_at
from recall_core.features.guards.plain.reading import match_start, strip_start
from recall_core.features.guards.plain.references import antecedent, implied_act, opening_path
from recall_core.features.guards.plain.scopes import narrowed, without_harmless
from recall_core.features.guards.plain.targets import Context, guards_against
from recall_core.features.guards.plain.texts import fitting_samples, names_only_a_surface, text_guards
from recall_core.features.guards.plain.verbs import with_object
from recall_core.features.guards.plain.words import LIBRARIES
from recall_core.language.headings import is_topic, names_files

# Each ban is compared with every other clause, so the size is limited. A longer text is a document.
MAX_CLAUSES = 24
MAX_CLAUSE_WORDS = 40
MAX_WORD_LENGTH = 150
# In a longer text, "`a`, not `b`" with no verb explains a design.
MAX_TERSE_WORDS = 35

_CALLS = ("command", "tool")

# A clause that starts with one of these says where or when the rule holds.
_CONDITION = (
    r"if|when|whenever|while|during|until|till|before|after|once|on|in|inside|within|under|for|from|at|to"
    r"|with|without|where|wherever|against|as long as|so long as|provided|assuming|today|tonight|there|then"
    r"|else|otherwise|elsewhere|now|sometimes|usually|generally|mostly|ideally|preferably|maybe|locally"
)
_REASON = "as|because|since|so|which"
_EXCEPTION = (
    r"except|unless|apart from|other than|outside|aside from|besides|save for|excluding"
    r"|only (?:in|on|for|if|when)"
)
# Signs that a clause allows something.
_PERMISSION = re.compile(
    r"\b(?:fine|ok|okay|(?<!not )allowed|permitted|acceptable|exempt\w*|harmless|fair game"
    r"|doesn't matter|don't (?:mind|care)|all (?:you|they) (?:like|want)|go ahead|freely"
    r"|feel free|(?<!it )(?<!they )(?<!that )(?<!which )(?<!only )(?<!\bi )(?:can|may)"
    r" (?:still|use|run|edit|do|keep|stay|have|call|go|push|commit|ignore|skip|be (?:run|\w+ed))"
    r"|^(?:can|may)(?!'t| not| only| never)|anything goes|appl(?:y|ies) (?:to|only|in)"
    r"|will do|(?:is|are) different|^this is (?:about|for|just|only)|yet$|not (?:until|before|while)"
    r"|(?:one|only|sole|is the|are the|is an|are an|with the) exceptions?|^(?:the )?exceptions?"
    r"|^the \w+ exceptions?(?= is| are|$)"
    r"|only applies|last resort|sparingly|unavoidable"
    r"|(?:must|have to|need to|possible|(?-i:may)|can)$|still (?:uses?|needs?)"
    r"|(?<!i'll )(?<!\bi )(?:use|run|do|(?<!^to )(?:edit|change)) (?:it|them|so)"
    r"|unless|except|do(?:es)?n't count)\b",
    re.I,
)
# Signs that the rule is quoted, taken back or only for now. Such a rule gets no guards.
_WITHDRAWAL = re.compile(
    r"\b(?:says|told (?!you)\w+|used to|(?:old|previous|that|this) rule|kidding|temporar\w+|myth|never mind"
    r"|(?:forget|ignore|scratch) (?:that|this|what|the)|no longer (?:true|applies|holds)"
    r"|then back|was a mistake|for now|for today|this (?:week|time|task)"
    r"|lifted|(?:just|only) a (?:preference|suggestion|guideline)|not a (?:hard|strict) rule)\b",
    re.I,
)
_SAMPLE = re.compile(r"\b(?:like|such as) `|`\W?(?:my[-_A-Z]|My[A-Z]|[Ff]oo)")
# One of its groups holds what a clause recommends.
_RECOMMENDING = re.compile(
    r"(?:^|\s)(?:uses?|using|prefer|always|via|through|stick (?:to|with)|(?:fall|go) back to|switch to)\s(.+)"
    r"|^(?:then |only |instead )?(?:run|try|call|edit|change|pass|add|write|put|\w+(?: \w+){0,3} with)\s(.+)"
    r"|(.+) (?:instead|only)$",
    re.I,
)


class Compiled(NamedTuple):
    """One clause of a rule, with what it forbids and the guards for that."""

    clause: Clause
    ban: Ban | None
    guards: list[Guard]


def guards_for(text: str) -> list[Guard]:
    """Return the guards for all the bans of a rule, each once."""
    return list(dict.fromkeys(guard for each in by_clause(text) for guard in each.guards))


def by_clause(text: str) -> list[Compiled]:
    """Compile each clause of a rule. A text that is too long to be one has no clauses."""
    clauses = clauses_of(text)
    if len(clauses) > MAX_CLAUSES or any(map(_is_too_long, clauses)):
        return []
    clauses = with_listed_ban(clauses)
    bans = [_ban_at(clauses, at) for at in range(len(clauses))]
    compiled = [Compiled(clause, ban, []) for clause, ban in zip(clauses, bans, strict=True)]
    if any(bans) and not _WITHDRAWAL.search(text):
        for at, each in enumerate(compiled):
            guards = (in_its_language(guard, text) for guard in _guards_at(clauses, bans, at))
            each.guards.extend(validated(guards))
    return compiled


def validated(guards: Iterable[Guard]) -> Iterator[Guard]:
    """Yield the guards as they would be stored, without those that have too many or too long patterns."""
    for guard in guards:
        with contextlib.suppress(RecallError):
            yield guard_from(guard.as_data())


def makes_exception(text: str) -> bool:
    """True if a clause of the rule exempts or allows something."""
    clauses = (strip_start("but", clause.text) for clause in clauses_of(text))
    return any(match_start(_EXCEPTION, clause) or _PERMISSION.search(clause) for clause in clauses)


def is_withdrawn(text: str) -> bool:
    """True if the rule is quoted, taken back or only for now."""
    return bool(_WITHDRAWAL.search(text))


def _is_too_long(clause: Clause) -> bool:
    words = clause.text.split()
    return len(words) > MAX_CLAUSE_WORDS or max(map(len, words)) > MAX_WORD_LENGTH


def _ban_at(clauses: Sequence[Clause], at: int) -> Ban | None:
    """Return the ban that a clause states or implies."""
    if clauses[at].is_question:
        return None
    _, text = _split_scope(strip_start("but", clauses[at].text))
    _, previous = _split_scope(_previous(clauses, at))
    if guards := text_guards(text, clauses[:at]) or file_demand(text, previous):
        return Ban(act=text, guards=tuple(guards))
    if stated := ban_in(text, previous):
        return None if _only_describes(stated, clauses, at) else stated
    others = [clause.text for other, clause in enumerate(clauses) if other != at]
    act = implied_act(clauses[at].text, others)
    return Ban(act=act) if act else None


def _only_describes(ban: Ban, clauses: Sequence[Clause], at: int) -> bool:
    """True if a contrast or a "no" is part of an example or of a description."""
    clause, previous = clauses[at], _previous(clauses, at)
    if match_start("no", clause.text):
        is_about_thing = clause.is_aside and match_start("the|it|this|they|there", previous)
        return bool(is_about_thing or re.search(r"\b(?:ha[sd]|have|with|is|are) no\b", previous))
    if ban.replacement and (clause.is_example or _SAMPLE.search(f"{previous} {clause.text}")):
        return True
    # With no verb of its own, a contrast illustrates the label or the ban before it.
    labels = (each.text for each in clauses[:at] if each.is_label and each.sentence == clause.sentence)
    shows_label = any(" " in each and not (is_topic(each) or names_files(each)) for each in labels)
    shows_ban = clause.sentence > 0 and match_start("never|don't|avoid", clauses[0].text)
    is_in_aside = clause.is_aside and not ban.spans_previous
    is_long = sum(len(each.text.split()) for each in clauses) > MAX_TERSE_WORDS
    return ban.is_terse and bool(shows_label or shows_ban or is_in_aside or is_long)


def _previous(clauses: Sequence[Clause], at: int) -> str:
    """Return the clause before this one in its sentence, or an empty string."""
    is_continued = 0 < at < len(clauses) and clauses[at - 1].sentence == clauses[at].sentence
    return clauses[at - 1].text if is_continued else ""


def _split_scope(text: str) -> tuple[str, str]:
    """Split "in apps/web use ...", which has no comma, into its scope and the rest."""
    found = match_start(r"((?:in|under) \S+)(?= (?:use|never|don't|always|no) )", text)
    return (found.match[1], found.rest) if found else ("", text)


def _guards_at(clauses: Sequence[Clause], bans: Sequence[Ban | None], at: int) -> list[Guard]:
    """Return the guards for the ban in one clause, narrowed by all the rest of the rule."""
    if not (ban := bans[at]):
        return []
    recommended = list(_recommendations(clauses, bans))
    guards = list(ban.guards) or _guards_of_act(ban, clauses, at, recommended)
    own_clauses = [at, at - 1] if ban.spans_previous else [at]
    for scope in (ban.scope, *(_split_scope(clauses[own].text)[0] for own in own_clauses)):
        guards = [each for guard in guards for each in narrowed(guard, scope)]
    for other in range(len(clauses)):
        if other in own_clauses:
            continue
        neighbour = _neighbour(clauses, bans, at, other)
        guards = [each for guard in guards for each in _limited_by(neighbour, guard)]
        if not match_start("not|never|no|don't", clauses[other].text):
            offered = clauses[other].text
            if clauses[other].is_label and other > at:  # its colon may belong to a prefix such as "fix:"
                offered += ":"
            guards = [each for guard in guards for each in fitting_samples(guard, offered)]
            guards = [sparing_components(guard, offered) for guard in guards]
    for text in recommended:
        guards = [each for guard in guards for each in sparing(guard, text)]
    # "A bare `cargo update`" is one that lacks something, and only a recommendation can say what.
    if re.search(r"\b(?:bare|plain)\b", ban.act, re.I):
        return [guard for guard in guards if _tells_bare_apart(guard, ban)]
    return guards


def _guards_of_act(ban: Ban, clauses: Sequence[Clause], at: int, recommended: Sequence[str]) -> list[Guard]:
    """Return the guards against a ban's act, before the other clauses limit them."""
    earlier = [clause.text for clause in clauses[:at]]
    context = Context(
        earlier=antecedent(earlier),
        subject=opening_path(earlier),
        replacement=ban.replacement or next(iter(recommended), ""),
        commands=tuple(_commands_in([*earlier, ban.replacement])),
        is_about_libraries=bool(recommended) or any(map(_is_about_libraries, clauses)),
        may_be_english=not match_start("but never", clauses[at].text),
    )
    guards = guards_against(ban.act, context)
    following = clauses[at + 1] if at + 1 < len(clauses) else None
    if not guards and following and (following.is_aside or following.is_example):  # "the client (src/gen/)"
        names = strip_start("like|such as", following.text)
        return guards_against(with_object(ban.act, names), context)
    return guards


def _is_about_libraries(clause: Clause) -> bool:
    if not LIBRARIES.isdisjoint(clause.text.lower().split()):
        return True
    return bool(re.search(r"^(?:already )?have |librar|dependenc|package|bundle|stdlib", clause.text))


def _tells_bare_apart(guard: Guard, ban: Ban) -> bool:
    """True if the guard lets some form of the thing through, or the rule names another program."""
    if guard.kind != "command":
        return not re.fullmatch("[a-z]+", "".join(guard.patterns))
    return bool(guard.unless or (ban.replacement and not guard.subcommand))


class _Neighbour(Record):
    """Another clause of the rule, as seen from the clause with a ban."""

    clause: Clause
    #: Its text without a leading "but".
    text: str
    #: Its own ban, if it has one.
    ban: Ban | None
    is_later: bool
    is_in_same_sentence: bool
    #: It is a whole sentence.
    is_alone: bool
    #: If it is a condition, it may be that of the clause after it.
    may_lead_next: bool
    #: The ban may only say what not to run in place of this clause's command.
    may_be_replaced: bool


def _neighbour(clauses: Sequence[Clause], bans: Sequence[Ban | None], at: int, other: int) -> _Neighbour:
    clause, ban = clauses[other], bans[at]
    following = clauses[other + 1] if _previous(clauses, other + 1) else None
    resumes = other == at + 1 and clauses[at].is_aside  # as in "use X (not Y) when ..."
    return _Neighbour(
        clause=clause,
        text=strip_start("but|at least|though|however", clause.text),
        ban=bans[other],
        is_later=other > at,
        is_in_same_sentence=clause.sentence == clauses[at].sentence,
        is_alone=sum(each.sentence == clause.sentence for each in clauses) == 1,
        may_lead_next=bool(following and not (resumes or match_start(_REASON, following.text))),
        may_be_replaced=bool(ban and match_start(r"(?:run|use|call)(?!.* directly\b)", ban.act)),
    )


def _limited_by(other: _Neighbour, guard: Guard) -> list[Guard]:
    """Return what is left of a guard once another clause of its rule is taken into account."""
    text = other.text
    is_heading = other.clause.is_label and not other.is_later
    if is_heading and not other.ban and (guards := under_label(guard, text)) is not None:
        return guards
    if _limits_nothing(other, guard):
        return [guard]
    # The list of exceptions may go on after a comma, as in "outside tests, notebooks".
    follows_exception = guard.except_paths and other.is_in_same_sentence and other.is_later
    text = f"except {text}" if follows_exception and re.fullmatch(r"\w+s", text) else text
    if match_start(_EXCEPTION, without_harmless(text)):
        return narrowed(guard, strip_start("only", text))
    # In "don't edit migrations/, add new files there", the ban is not on the whole folder.
    if guard.kind == "path" and other.is_later and re.match(r"(?:add|put|edit) .* there\b", text, re.I):
        return []
    if match_start(r"(?:ask|check with)(?: me)?(?: first)?$", text):
        return [guard.replace(asks=True)]
    if other.ban and not match_start("not (?:until|before|while)|(?:i )?don't (?:mind|care)", text):
        # In "no debugging in src/: never use print", the first ban says where the second holds.
        says_where = is_heading and other.is_in_same_sentence
        return narrowed(guard, qualifier_of(other.ban.act)) if says_where else [guard]
    if guard.kind in _CALLS and other.is_later and _allows_same_command(text, guard):
        return []
    leads_to_ban = other.is_in_same_sentence and not other.is_later
    if guard.kind in _CALLS and leads_to_ban and (scope := scope_of_choice(text)):
        # "Before committing" says when a check is due, and not when the ban holds.
        is_deadline = match_start("before", scope) and match_start("(?:always )?run", text)
        return [guard] if is_deadline and not other.may_be_replaced else narrowed(guard, scope)
    if match_start(r"let (?:the )?\S+ (?:do|handle|manage|update) (?:it|them|that)$", text):
        return [guard]
    if _PERMISSION.search(text) or ((places := places_at(text)) and match_start("can|may", places.rest)):
        return permitting(guard, text)
    if (scope_words := _scope_in(other)) is not None:
        return narrowed(guard, scope_words)
    # "But" brings an exception, unless it only names the replacement.
    follows_but = other.is_later and text != other.clause.text
    return [] if follows_but and not re.fullmatch(r"(?:use|run|call) `\S+` instead", text, re.I) else [guard]


def _limits_nothing(other: _Neighbour, guard: Guard) -> bool:
    """True if the clause only looks like a scope: it gives the rule's surface, or what to make instead."""
    if guard.kind in ("message", "finish") or guard.regexes:
        return names_only_a_surface(other.text)
    return guard.access == ("create",) and bool(match_start(r"\w+script only$", other.text))


def _allows_same_command(text: str, guard: Guard) -> bool:
    """True if the clause allows the banned command after some step, or with an operand.

    A guard can tell neither from what is banned.
    """
    if text.endswith(" first") and not match_start("it", text):
        return True
    updates_all = guard.subcommand[-1:] in (("update",), ("upgrade",)) and not (
        guard.flags or guard.arguments
    )
    wants_operand = " -" not in text and re.search(r"(?i)\b(?:name|one|single|specific)\b", text)
    return bool(updates_all and wants_operand)


def _scope_in(other: _Neighbour) -> str | None:
    """Return the words by which a clause says where or when the ban holds, or None if it does not say.

    An empty string means that the clause has a scope, but one that does not reach the ban.
    """
    text, clause = other.text, other.clause
    if (only := re.fullmatch(r"(.+) only", text)) and not command_at(only[1], is_run=False):
        return f"in {only[1]}" if other.is_in_same_sentence or other.is_later else ""
    if _is_condition_of_ban(other):
        return text
    is_short = len(text.split()) <= MAX_PLACE_WORDS
    if clause.is_label and not other.is_later and is_short and not match_start("keep", text):
        return f"in {text}" if path_in(text) or not _RECOMMENDING.search(text) else ""
    return None


def _is_condition_of_ban(other: _Neighbour) -> bool:
    """True if the clause is a condition, and belongs to the ban and not to another clause."""
    text, clause = other.text, other.clause
    # "On a fork?" sets a condition, but "Why is there a stash?" is only a complaint.
    is_supposed = clause.is_question and not match_start("why|how (?:many|often)|who", text)
    if not (match_start(_CONDITION, without_harmless(text)) or is_supposed):
        return False
    if other.is_later:
        belongs_to_next_clause = match_start(r"if|when|to \w+ (?:it|them)", text) and other.may_lead_next
        is_reason = match_start(r"otherwise|there|elsewhere", text) and len(text.split()) > 2
        if belongs_to_next_clause or is_reason:
            return False
    is_heading = not other.is_later and (clause.is_question or clause.is_label)
    is_fragment = other.is_alone and len(text.split()) < 6
    return other.is_in_same_sentence or is_heading or is_fragment


def _recommendations(clauses: Sequence[Clause], bans: Sequence[Ban | None]) -> Iterator[str]:
    """Yield the words of everything that the rule says to use or do."""
    yield from (ban.replacement for ban in bans if ban and ban.replacement)
    for at, (clause, ban) in enumerate(zip(clauses, bans, strict=True)):
        if ban:
            continue
        if found := _RECOMMENDING.search(clause.text):
            yield found[1] or found[2] or found[3]
        elif match_start("if|when", _previous(clauses, at)):
            yield clause.text


def _commands_in(texts: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yield the words of the first command in each text that has one."""
    for words in map(str.split, texts):
        commands = (command_at(" ".join(words[at:]), is_run=False) for at in range(len(words)))
        if command := next(filter(None, commands), None):
            yield tuple(command.words)
