"""What a rule leaves unsaid: the thing that "it" means, and the ban that a warning implies."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import dropwhile

from recall_core.features.guards.plain.commands import command_at, is_flag, is_program
from recall_core.features.guards.plain.names import code_guard, path_in
from recall_core.features.guards.plain.reading import Prefix, match_start, quoted, strip_start
from recall_core.language.headings import is_topic

#: Words that may come before a target's name.
DETERMINERS = (
    r"the|an?|any|new|raw|plain|bare|stray|system|global|those|our|my"
    r"|(?:deprecated|legacy|old|obsolete|direct|built-?in|native|inline|(?:auto-?)?generated)(?= `)"
    r"|(?:[\w-]+ ){0,3}(?:commands|operations|flags) (?:like|such as)"
    r"|(?:anything|everything|whatever|(?:\w+ )?(?:files?|output)|code|json|contents|translations|fixtures)"
    r"(?:(?: that)? (?:is|are|lives?))? (?:in|under|inside|of|below|matching)"
    # A folder that is named after some things holds nothing else: "the snapshots in tests/snapshots".
    r"|(?:(?!\w+ed )\w+ )?(?P<things>[a-z]{3,}s) (?:in|under)(?= \S*(?P=things)_*/?`?(?: |$))"
    r"|(?:(?:auto-?)?generated|vendored|third-party|upstream|compiled)(?: \w+){1,2} (?:in|under|at|like)"
)
_PREDICATE = re.compile(r" (?:is|are|has|have|holds?|contains?|comes?|gets?|belongs?) ")
_GENERATED = (
    r"(?:is|are|gets?) (?:auto-?|re)?(?:generated|overwritten|exported|compiled|produced)|comes? out of"
)
_DAMAGE = r"(?:once |has |already )?(?:wiped|destroyed|deleted|emptied|(?:corrupt|ruin)(?:s|ed)|nuked|erased)"
_HARM = (
    rf"{_DAMAGE}|(?:silently |once )?(?:br(?:oke|eaks)|ignores|leak(?:s|ed)|los(?:t|es)|crash(?:es|ed)"
    r"|clobber\w+|overw(?:rote|rites)|deadlock\w+|swallow\w+|wipes|destroys|deletes|took (?:out|down))"
    r"(?! (?:on|in|when|if|with|for|after|because|again|yesterday|last|at)\b| ?$)"
    r"|is (?:unsafe|insecure|wrong|dangerous|gone|an? \w+ (?:risk|hole))$"
    r"|\w+ (?:the|us) wrong|ma[dk]es? (?:\w+ ){1,2}flaky"
)
_PAST = r"(?:once )?(?:\w+ed|made|took|broke|ran|blew|hung|left|sent|ate|cost)"
_ORDER = r"(?:always |only )?(?:use|stick to|run|pass|add|(?:\w+ ){1,6}with)(?: the)?(?: safe)?"
# A quick test for a clause that could be an order.
_MAY_ORDER = re.compile(r"^(?:use |stick |run |always |only |nobody|don't$)| instead$| with `?-\S+$", re.I)
# These make an order one more step, and not a replacement.
_STEP = re.compile(r"\b(?:first|before\w*|after\w*|then|too|there)\b")
_CIRCUMSTANCE = r"\b(?:i[fn]|on|when|while|for|with(?:out)?|behind|under|after|can|may|sometimes)\b"
# A clause that starts so has no subject of its own.
_REFERS_BACK = r"it|it's|they|they're|which|must|not even|(?:treat|don't \w+|\w+ing) (?:it|them)"
# Signs that a description has come to a part of its subject.
_PART = re.compile(
    r"\b(?:some|most|includ\w+|contain\w+|plus|also|(?:with|and) (?:\S+ )?\S*generated)\b", re.I
)
# "We" has gone with the clause's lead-in.
_KEPT_BY_USER = (
    r"(?:i )?(?:maintain|own|write|manage|update|edit|keep) (?:the )?FILE(?: folder| directory| file)?"
    r" (?:myself|ourselves|by hand|manually)"
)
#: Stands for a pronoun that cannot be resolved. It names no target, so it gives no guard.
UNKNOWN = "something"


def antecedent(earlier: Sequence[str]) -> str:
    """Return the clause that "it" may refer to: the nearest one with a subject of its own.

    Returns an empty string if there is none, or if that clause recommends what it names.
    """
    for clause in reversed(earlier):
        if not match_start(_REFERS_BACK, clause):
            text = strip_start("leave|never need", clause)
            return "" if match_start("use|run|edit|change|always|prefer", text) else text
    return ""


def opening_path(earlier: Sequence[str]) -> str:
    """Return the path that a rule opens with, if the clauses after it only describe that or give orders."""
    first, *later = list(dropwhile(is_topic, earlier)) or [""]
    has_moved_on = any(_PREDICATE.search(each) and not match_start(_REFERS_BACK, each) for each in later)
    if has_moved_on or any(map(_PART.search, earlier)):
        return ""
    return _files_in_subject(strip_start(DETERMINERS, first))


def referent_in(clause: str, *, is_file: bool, is_library: bool = False) -> str:
    """Return what "it" means in a clause: the subject, or else the one thing that the clause names."""
    clause = strip_start(DETERMINERS, clause)
    subject = _files_in_subject(clause) if is_file else _split_subject(clause)[0]
    if subject:
        return subject
    if is_library and (library := _library_in(clause)):
        return library
    names_target = path_in if is_file else _is_name
    named = [word for word in clause.split() if names_target(word)]
    if len(named) != 1:
        return UNKNOWN
    before, _, after = clause.partition(named[0])
    if not is_file:
        is_object = re.fullmatch(r"(?:stop|quit|keep) \w+ing ", before, re.I)
        return named[0] if is_object or not after else cause_of_harm(clause)
    # In "it is generated from schema.json", the file that is named is the one to edit.
    is_source = re.search(r"\b(?:from|by|of|to|for|at|(?<!live )(?<!lives )in)\b", before)
    is_output = re.search(r"(?:generates?|writes|owns|produces|edited|lives? in) $", before)
    is_kept_by_user = re.fullmatch(_KEPT_BY_USER, f"{before}FILE{after}", re.I)
    is_last = re.fullmatch("(?: folder| directory| file)?", after)
    return named[0] if not is_source and (is_output or is_kept_by_user or is_last) else UNKNOWN


def habit_in(clause: str, act: str) -> str:
    """Return the act that "stop it" means after "you keep adding X", and any other act as it is."""
    habit = match_start("(?:repeat|do) (?:it|that)$", act) and match_start(r"keep(?= \w+ing )", clause)
    return habit.rest if habit else act


def cause_of_harm(clause: str) -> str:
    """Return what "never again" refers to: a name alone, or one whose use did harm in no special case."""
    name, rest = _split_subject(strip_start(r"(?:\w+ ){0,3}(?:ran|used|called|running|using)", clause))
    was_run = re.search(r"\b(?:ran|running|used|using|called) ", clause, re.I)
    is_special_case = match_start(r"with\w*|before|after|on a|twice", rest)
    did_harm = match_start(_HARM, rest) or (was_run and not is_special_case)
    return name if name and (did_harm or not rest) else UNKNOWN


def implied_act(clause: str, others: Sequence[str]) -> str:
    """Return the act that a warning forbids, as in "`X` wiped the database. Use Y."

    Returns an empty string unless one of the `others`, the rule's other clauses, gives an order.
    """
    if not any(map(_MAY_ORDER.search, others)):
        return ""
    text = strip_start(f"{DETERMINERS}|running|calling|using", clause)
    if (files := _files_in_subject(text)) and re.search(rf" (?:{_GENERATED})\b", text):
        is_order = any(re.search(r"^(?:don't|nobody)$|^nobody | instead$", each, re.I) for each in others)
        return f"edit {files}" if is_order else ""
    editing = match_start(r"editing (?:an? |the )?(\S+)(?: files?)? (?:directly|by hand)", clause)
    if editing and match_start(_HARM, editing.rest):
        return f"edit {editing.match[1]}"
    subject, predicate = _split_subject(text)
    if not subject or re.search(r"\b(?:if|when|without|because|until|unless)\b", clause, re.I):
        return ""
    for other in others:
        if (order := match_start(_ORDER, other)) and (act := _replaced_act(subject, predicate, order)):
            # "A bare `x`" is one that lacks something, and a guard can say that only of a flag.
            is_bare = match_start("(?:an? )?(?:bare|plain)", clause)
            return "" if is_bare and " without " not in act else act
    return ""


def _replaced_act(subject: str, predicate: str, order: Prefix) -> str:
    """Return the act that "`X` did harm. Use Y" forbids: X, or X without Y if Y is a flag."""
    verb = order.match[0]
    chosen, rest = _split_subject(order.rest)
    # What a command ignores is how it works, but what code ignores is a fault.
    did_harm = match_start(_HARM, predicate) and not (
        is_program(subject) and match_start("ignores", predicate)
    )
    if is_flag(chosen):
        is_firm = match_start("only|always", verb) or verb.endswith(" with ")
        is_lesson = did_harm or (is_firm and match_start(_PAST, predicate))
        names_other_program = any(is_program(word) and word not in subject for word in verb.split())
        return f"run {subject} without {chosen}" if is_lesson and not names_other_program and not rest else ""
    is_choice = match_start("(?:always |only )?(?:use|run|stick to)$", verb.strip())
    if not chosen or not is_choice or _STEP.search(rest):
        return ""
    is_instead = rest.endswith("instead") and not re.search(_CIRCUMSTANCE, f"{predicate} {rest}")
    # "Run Y" may be the repair and not a replacement, and harm "on Windows" is harm only there.
    is_lesson = (
        did_harm and not rest and "run" not in verb.lower() and not re.search(r"\bon [A-Z]", predicate)
    )
    return f"use {subject}" if is_instead or is_lesson or match_start(_DAMAGE, predicate) else ""


def _split_subject(text: str) -> tuple[str, str]:
    """Return the commands or names that the text starts with, joined by "or", and the rest."""
    word, _, rest = text.partition(" ")
    if command := command_at(text, is_run=False):
        word, rest = quoted(command.words), command.rest
    elif not _is_name(word):
        return "", text
    if more := match_start("and|or", rest):
        others, after_others = _split_subject(more.rest)
        if others:
            return f"{word} or {others}", after_others
    return word, rest


def _files_in_subject(clause: str) -> str:
    """Return the files that the clause's subject names, joined by "or"."""
    subject, *predicate = _PREDICATE.split(clause, maxsplit=1)
    items = re.split(" and | or ", subject) if predicate else [clause.partition(" ")[0]]
    files = []
    for item in items:
        word, _, rest = strip_start(DETERMINERS, item).partition(" ")
        if path_in(word) or re.fullmatch("lockfiles?", word, re.I):
            files.append(f"{word} files" if rest == "files" else word)
    return " or ".join(files)


def _library_in(clause: str) -> str:
    """Return the name in "X is too big" or "removed X on purpose"."""
    found = match_start(r"([\w-]+) (?:is|was|adds|pulls)", clause)
    found = found or match_start(r"(?:removed|dropped) ([\w-]+)(?= on purpose|$)", clause)
    return found.match[1] if found else ""


def _is_name(word: str) -> bool:
    return bool(is_flag(word) or is_program(word) or code_guard(word) or path_in(word) or ":" in word)
