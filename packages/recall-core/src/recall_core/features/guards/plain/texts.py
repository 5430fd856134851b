"""Reading a clause about a text, such as "no emoji in commit messages" or "PR titles start with a ticket".

Such a clause names `surfaces` and `traits` in any order, with negations and linking words between them.
A word that is none of these leaves it as advice.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from recall_core.base.guard import Guard
from recall_core.base.regexes import ANY_TYPE
from recall_core.features.guards.kinds.text import fault_in
from recall_core.features.guards.plain.clauses import Clause
from recall_core.features.guards.plain.commands import command_at, is_flag
from recall_core.features.guards.plain.reading import match_start, strip_start, unquoted
from recall_core.features.guards.plain.scopes import ASKING, HARMLESS
from recall_core.features.guards.plain.surfaces import FILES, MESSAGES, REPLY, Surface, surface_at
from recall_core.features.guards.plain.traits import CONVENTIONAL, CUE, Trait, placed, trait_at
from recall_core.language.headings import is_topic

_NEGATION = (
    r"(?:i )?(?:never|don't)(?: ever)?(?: want(?: you to| to see)?)?|not|no(?: more)?|avoid|stop|quit|zero"
    r"|(?:must|should|does|is|are)n't|can't|cannot|refrain from|banned|forbidden|prohibited|free"
    r"|out(?= of )|off"
)
# After a negation, these ask for the thing: "never commit without a ticket".
_LACKING = r"without|omit|skip|leave (?:out|off)"
_POSITIONS = {
    r"(?:start|begin)(?:s|n?ing)?|prefix(?:e[sd])?|named?|at the (?:start|beginning)": "start",
    r"end(?:s|ing)?|suffix(?:e[sd])?|at the end": "end",
    r"sections?|headings?|checklists?": "heading",
}
_MODAL = r"must|should|shall|always|needs?(?: to)?|ha(?:s|ve) to|every|each"
_VERB = (
    r"(?:us|includ|writ|hav|referenc|mak|creat|leav|requir)(?:e|es|ing)|has|written|put(?:ting)?"
    r"|(?:follow|contain|add|keep|append|insert|mention|appear|match|stay|limit)(?:e?s|ing)?"
    r"|(?:adhere|conform|stick)s? to|formatted|carry"
)
_WORDING = r"words?|phrases?|terms?"
_LINK = (
    r"the|an?|any|all|your|our|my|new|git|in|into|to|on|of|for|with|as|or|and|is|are|be|only|you|that|them"
    r"|when(?:ever)?|format|style|conventions?|spec(?:ification)?|standard|pattern|lines?|trailers?"
    r"|footers?|tags?|text|string|characters?|signatures?|attribution|names|/"
)
_SAMPLE = r"(?:`[^`]+`|\S*[\d:/]\S*)"


class _Mention(NamedTuple):
    trait: Trait
    is_negated: bool


@dataclass
class _Statement:
    """What the words of a clause have said so far."""

    surfaces: list[Surface] = field(default_factory=list)
    mentions: list[_Mention] = field(default_factory=list)
    is_negated: bool = False
    #: A negation has come since the last trait.
    ends_negated: bool = False
    position: str = ""
    #: It has "must", or starts with a verb, so it is no mere description.
    is_order: bool = False
    is_about_wording: bool = False
    asks: bool = False


def text_guards(clause: str, earlier: Sequence[Clause]) -> list[Guard]:
    """Return the guards for a clause about a text. It may take its surface from an `earlier` clause."""
    if not CUE.search(clause.lower()):
        return []
    is_about_commits = any("commit" in each.lower() for each in (clause, *(each.text for each in earlier)))
    if not ((said := _read(clause, is_about_commits)) and said.mentions):
        return []
    surfaces = said.surfaces or _inherited(earlier, is_about_commits)
    is_free_standing = all(is_topic(each.text) or text_guards(each.text, ()) for each in earlier)
    forbidden: list[Guard] = []
    required: list[Guard] = []
    for trait, is_negated in said.mentions:
        # A limit names an absence, so "under 72 characters" forbids its trait with no negation.
        is_required = (is_negated or said.ends_negated) == trait.is_limit
        # After other words, a demand for some text is likely to be about one kind of change.
        if is_required and trait.quotation and not all(map(_is_about_text, earlier)):
            return []
        implied = (REPLY, "documents") if said.is_about_wording and trait.quotation else trait.implies
        # After "write the labels plainly", "no emoji" may be about those labels alone.
        is_implied = implied and (is_free_standing or set(implied) <= set(MESSAGES))
        meant = surfaces or ([Surface(implied)] if is_implied else [])
        guards = [guard for each in meant for guard in _guards_on(each, trait, said, is_required=is_required)]
        if not guards:
            return []
        (required if is_required else forbidden).extend(guards)
    if " or " in clause or said.position == "start":
        required = list(_as_alternatives(required))
    return [guard.replace(asks=said.asks) for guard in _merged([*forbidden, *required])]


def _is_about_text(clause: Clause) -> bool:
    return is_topic(clause.text) or _read(clause.text, is_about_commits=True) is not None


def names_only_a_surface(clause: str) -> bool:
    """True for "Commit messages" or "when you write a PR title", which say what the next clause is about."""
    said = _read(clause, is_about_commits=False)
    return bool(said and said.surfaces and not said.mentions and not said.is_negated)


def fitting_samples(guard: Guard, clause: str) -> list[Guard]:
    """Keep a guard that requires a shape from stopping the prefixes that another clause offers."""
    if not (guard.parts and guard.required):
        return [guard]
    samples = re.findall(
        r"`?[\w-]+/\S*" if "branch" in guard.parts else r"(?<!\S)`?[\w()\[\]-]+[:\]]", clause
    )
    fits = not any(fault_in(guard, f"{unquoted(sample)} a") for sample in samples)
    if guard.required == (CONVENTIONAL,):
        listed = re.findall(r"`([a-z]+):?`", clause)
        fits = fits and not (listed[1:] and any(fault_in(guard, f"{each}: a") for each in listed))
        has_own_types = not fits or re.search(r"\btypes?\b(?!>|\()", clause, re.I)
        return [guard.replace(required=(ANY_TYPE,)) if has_own_types else guard]
    is_prefix = any(r"\A" in each for each in guard.required) and guard.required != (ANY_TYPE,)
    return [] if is_prefix and (not fits or match_start(r"etc\.?|so on", clause)) else [guard]


def _read(clause: str, is_about_commits: bool) -> _Statement | None:
    """Return what the clause says about a text, or None if any of its words is unknown."""
    said = _Statement(is_order=bool(match_start("|".join((_VERB, *_POSITIONS)), clause)))
    rest: str | None = clause
    while rest:
        rest = _read_phrase(rest, said, is_about_commits)
    return None if rest is None else said


def _read_phrase(text: str, said: _Statement, is_about_commits: bool) -> str | None:
    """Add the text's first phrase to what is said. Returns the rest, or None if the phrase is unknown."""
    if trait := trait_at(text, said.position):
        said.mentions.append(_Mention(trait[0], said.is_negated))
        said.ends_negated = False
        return trait[1]
    if surface := surface_at(text, is_about_commits=is_about_commits):
        said.surfaces.append(surface[0])
        return surface[1]
    if found := match_start(rf"(?:like|such as|as in) {_SAMPLE}(?: or {_SAMPLE})*", text):
        return found.rest if said.mentions and not said.mentions[-1].trait.quotation else None
    return _read_link(text, said)


def _read_link(text: str, said: _Statement) -> str | None:
    """Note what a negation or a linking word says. Returns the rest, or None if the word is unknown."""
    if found := match_start(ASKING, text):
        said.asks = True
    elif found := match_start(rf"(?:not|never) (?:allowed|permitted)|{_NEGATION}", text):
        said.is_negated = said.ends_negated = True
    elif found := match_start(_LACKING, text):
        said.is_negated, said.ends_negated, said.is_order = not said.is_negated, False, True
    elif found := match_start(rf"and(?= (?:{_MODAL}|{_VERB}|start|end|be) )", text):
        said.is_negated = False
    elif found := match_start(_MODAL, text):
        said.is_order = True
        return None if said.is_negated and match_start(r"needs?|ha\w+|always|every", text) else found.rest
    elif found := match_start(_WORDING, text):
        said.is_about_wording = True
    elif position := next((each for each in _POSITIONS if match_start(each, text)), None):
        if said.position not in ("", _POSITIONS[position]):
            return None
        said.position, found = _POSITIONS[position], match_start(position, text)
    elif not (said.is_negated and match_start(r"requir\w+|only", text)):  # "don't require" forbids nothing
        found = match_start(f"{HARMLESS}|{_VERB}|{_LINK}|required|mandatory", text)
    return found.rest if found else None


def _inherited(earlier: Sequence[Clause], is_about_commits: bool) -> list[Surface]:
    """Return the surfaces that the nearest earlier clause is about, as a heading or as its subject."""
    for clause in reversed(earlier):
        text = re.sub(r"(?i) (?:rules|guidelines)$", "", clause.text)
        if (said := _read(text, is_about_commits)) and said.surfaces:
            # Only a heading leaves no doubt that quoted words are about its text.
            return [each._replace(is_named=each.is_named and not said.mentions) for each in said.surfaces]
        subject = surface_at(strip_start(f"{_VERB}|{_LINK}", text), is_about_commits=is_about_commits)
        if subject and subject[0].is_named:
            return [subject[0]._replace(is_named=False)]
    return []


def _guards_on(surface: Surface, trait: Trait, said: _Statement, *, is_required: bool) -> Iterator[Guard]:
    """Yield a guard for each part of the surface that the trait makes sense for."""
    if is_required and not trait.may_be_required:
        return
    if is_required and trait.patterns:  # a trailer
        if not said.is_order or said.position:
            return
        trait = trait.replace(regexes=trait.patterns, patterns=(), fits=("commit",))
    if trait.quotation and not _is_text(trait, surface, said, is_required=is_required):
        return
    parts = surface.parts
    if trait.is_shape or said.position == "start":
        parts = tuple("subject" if part == "commit" else part for part in parts)
    if len(parts) > 1 and (trait.is_shape or said.position == "start"):
        parts = tuple(part for part in parts if part != "pr_body")
    elif len(parts) > 1 and is_required:  # it could be in either
        return
    for part in (each for each in parts if each in trait.fits):
        if part in FILES and (is_required or said.position):
            continue
        found = placed(trait, part, said.position, is_required=is_required)
        is_exact = bool(found.regexes) and set(found.regexes) <= {CONVENTIONAL, "<emoji>", "—"}
        guard = Guard(kind="message", patterns=found.patterns, ignore_case=not is_exact)
        guard = guard.replace(required=found.regexes) if is_required else guard.replace(regexes=found.regexes)
        if part in FILES:
            yield guard.replace(kind="content", look_in=(part,), paths=surface.paths)
        else:
            yield guard.replace(kind="finish") if part == REPLY else guard.replace(parts=(part,))


def _is_text(trait: Trait, surface: Surface, said: _Statement, *, is_required: bool) -> bool:
    """True if quoted words are text for the surface, and not code, a command or the name of something."""
    words = trait.quotation
    if is_flag(words) or command_at(f"`{words.partition(' ')[0]}`", is_run=False):
        return False
    if is_required:
        has_place = said.position or (surface.is_named and (said.is_order or re.search("[/<{]", words)))
        return bool(has_place) and (REPLY not in surface.parts or bool(said.position))
    if surface.is_named or said.is_about_wording or trait.implies:
        return True
    is_prose = re.fullmatch(r"(?i:wip|fixup!?)|\[[\w -]+\]|[A-Z][a-z]+(?: [\w']+)+|[a-z]+:", words)
    return bool(said.position or is_prose) and set(surface.parts) <= set(MESSAGES)


def _as_alternatives(required: Sequence[Guard]) -> Iterator[Guard]:
    """Yield for each part one guard that any of the expressions satisfies. A named shape stays as it is."""
    by_part: dict[Guard, list[str]] = {}
    for guard in required:
        if guard.required[0].startswith("<"):
            yield guard
        else:
            by_part.setdefault(guard.replace(required=()), []).extend(guard.required)
    yield from (guard.replace(required=("|".join(each),)) for guard, each in by_part.items())


def _merged(guards: Sequence[Guard]) -> list[Guard]:
    """Join the guards that differ only in their parts, and then those that differ only in their text."""
    for names in (("parts", "look_in"), ("patterns", "regexes")):
        joined: dict[Guard, Guard] = {}
        for guard in guards:
            key = guard.replace(**dict.fromkeys(names, ()))
            first = joined.get(key, guard)
            both = {name: tuple(dict.fromkeys(getattr(first, name) + getattr(guard, name))) for name in names}
            joined[key] = first.replace(**both)
        guards = list(joined.values())
    return list(guards)
