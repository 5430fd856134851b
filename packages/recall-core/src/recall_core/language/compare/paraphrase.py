"""Putting a claim in another's words, where the two differ only in form."""

from recall_core.language.compare.claims import Claim, Term
from recall_core.language.compare.lexicon import lexicon
from recall_core.language.spelling import is_form_of
from recall_core.language.stems import stem

MAX_WORDS_TO_RESPELL = 12

_NEEDING = {"need", "require", "must have", "have", "has"}
# Steps that everything passes through, so that a condition on one is a condition on the thing.
_GATES = {"release", "deploy", "merge", "commit", "push", "send", "submit", "accept", "start", "read"}
# These verbs turn a claim round, so one that has them never restates one that does not.
UNDOING = {"mock", "delete", "bypass", "revert", "kill"}


def in_common_words(old: Claim, new: Claim) -> tuple[Claim, Claim]:
    """Reword each claim in the other's terms, wherever the two differ only in form."""
    # One at a time, or two spellings would trade places.
    new = _respelt(new, old)
    old = _respelt(old, new)
    for reword in (_with_removal_as_negation, _as_requirement, _without_the_unsaid):
        old, new = reword(old, new), reword(new, old)
    return old, new


def reverses_the_order(claim: Claim, other: Claim) -> bool:
    """True for a pair such as "never deploy without migrating" and "deploy before migrating"."""
    if not claim.needs or other.needs:
        return False
    if "before" not in other.terms:
        is_active = bool(other.fillers & _NEEDING) and "copula" not in other.grammar
        return is_active and next(iter(other.terms)) in claim.needs
    shared = (claim.key_words & other.key_words) - {"before"}
    later = {word for word in shared if other.terms[word].limits}
    return bool(later and shared - later) and later <= claim.needs and not (shared - later) <= claim.needs


def _respelt(claim: Claim, other: Claim) -> Claim:
    """Give an unlisted word the spelling of the other claim's word, if it is a slip or a form of it."""
    own, theirs = claim.terms.keys() - other.terms.keys(), other.terms.keys() - claim.terms.keys()
    if len(own) + len(theirs) > MAX_WORDS_TO_RESPELL:
        return claim
    right = {
        word: match
        for word in own
        for match in sorted(theirs)
        if claim.terms[word].role == "word"
        and other.terms[match].role not in ("literal", "scope")
        and is_form_of(word, match if other.terms[match].role == "word" else stem(match))
    }
    if not right:
        return claim
    terms = {
        right.get(word, word): term._replace(
            role=other.terms[right[word]].role if word in right else term.role,
            follows=right.get(term.follows, term.follows),
            precedes=right.get(term.precedes, term.precedes),
        )
        for word, term in claim.terms.items()
    }
    return claim._replace(terms=terms, needs=frozenset(right.get(word, word) for word in claim.needs))


def _with_removal_as_negation(claim: Claim, other: Claim) -> Claim:
    """Read "delete logs" as "no logs", if the other claim is "keep logs" or "no logs"."""
    if "delete" not in claim.terms or claim.terms["delete"].limits or "delete" in other.terms:
        return claim
    has_verb = any(term.role.endswith("verb") and not term.limits for term in other.terms.values())
    keeps = bool(other.fillers & {"keep", "leave"}) and not any(
        term.link and term.link.role == "place" and concept not in claim.terms
        for concept, term in other.terms.items()
    )
    if not (keeps or "retain" in other.terms or (claim.wanted and not other.wanted and not has_verb)):
        return claim
    terms = {concept: term for concept, term in claim.terms.items() if concept != "delete"}
    return claim._replace(terms=terms, wanted=not claim.wanted) if terms else claim


def _as_requirement(claim: Claim, other: Claim) -> Claim:
    """Read "no X without Y" and "no X unless Y" as the other's "Y before X" or "X needs Y"."""
    if other.needs and not claim.needs and "before" in claim.terms and "start" not in other.terms:
        return _without(claim, {word for word in claim.terms if word == "start" and claim.terms[word].limits})
    if not claim.needs or other.needs or not other.wanted:
        return claim
    terms = {word.removeprefix("except "): term for word, term in claim.terms.items()}
    required = claim._replace(terms=terms, wanted=True)
    if "before" in other.terms:
        return required._replace(terms={**terms, "before": Term("thing", None, limits=False)})
    names_the_thing = (required.key_words & other.key_words) - claim.needs
    if names_the_thing and (other.fillers & _NEEDING or (claim.wanted and "write" in other.terms)):
        return _without(required, {"before"} | (_GATES - other.terms.keys() - claim.needs))
    return claim


def _without_the_unsaid(claim: Claim, other: Claim) -> Claim:
    """Drop what only spells out the other claim: the verb for its "use", or what its number measures."""
    if not (claim.wanted and other.wanted):
        return claim
    own = claim.key_words - other.terms.keys()
    shared = claim.key_words & other.key_words
    if len(own) != 1 or len(shared) < 2 or other.key_words - claim.terms.keys():
        return claim
    word = own.pop()
    term = claim.terms[word]
    means = {word for word in shared if _is_linked(claim.terms[word], "with", "via", "by", "as")}
    is_verb = word == next(iter(claim.terms)) and term.role in ("word", "verb") and word not in UNDOING
    is_use = (
        is_verb
        and "copula" not in claim.grammar
        and any(_is_linked(other.terms[one], "use") for one in means)
    )
    amounts = {word for word in shared if word[0].isdigit()}
    is_unit = term.follows in amounts and not (other.terms[term.follows].precedes or term.precedes)
    is_measure = bool(amounts) and word in lexicon().attributes and term.follows in shared
    is_each = word == "per" and bool(other.fillers & {"each", "every"})
    return _without(claim, {word}) if is_use or is_unit or is_measure or is_each else claim


def _is_linked(term: Term, *links: str) -> bool:
    return term.link is not None and term.link.concept in links


def _without(claim: Claim, words: set[str]) -> Claim:
    return claim._replace(terms={word: term for word, term in claim.terms.items() if word not in words})
