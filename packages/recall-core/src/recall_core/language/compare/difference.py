"""What two claims share, and what each says that the other does not."""

from typing import Literal, NamedTuple

from recall_core.language.compare.claims import Claim, Reading, Term, implied_by
from recall_core.language.compare.lexicon import lexicon

Relation = Literal["independent", "restates", "reverses", "unsure"]

_VERBS = ("verb", "light verb")
_UNITS_LEFT_UNSAID = {"port", "character"}
_ALIKE = ({"folder", "directory", "dir"}, {"code", "file", "source"}, {"repo", "repository", "project"})


class Difference(NamedTuple):
    """The concepts in both claims, those only in the old one, and those only in the new one."""

    shared: set[str]
    lost: set[str]
    added: set[str]


def difference_between(old: Claim, new: Claim, old_rule: Reading, new_rule: Reading) -> Difference:
    """Return the difference, leaving out what goes without saying or is said in another clause."""
    before, after = old.key_words or set(old.terms), new.key_words or set(new.terms)
    difference = Difference(before & after, before - after, after - before)
    shared, lost, added = _without_the_obvious(_with_kinds(difference), old, new)
    # Another clause of the rule may say what this one leaves out.
    if not added:
        is_withdrawn = old.wanted and not new.wanted
        lost -= {word for word in lost & new_rule.concepts if is_withdrawn or not old.terms[word].limits}
        # What held only for the time being gives way to what holds always.
        lost -= {"today"}
    if not lost:
        added -= {word for word in added & old_rule.concepts if not new.terms[word].limits}
    return Difference(shared, lost, added)


def acts_differently(old: Claim, new: Claim) -> bool:
    """True if each claim has a verb or general noun of its own: "write tests" and "run tests"."""
    shared = old.terms.keys() & new.terms.keys()
    unsaid = shared | implied_by(shared)
    if all(_in_roles(claim, _VERBS) - unsaid for claim in (old, new)):
        return True
    before, after = (_in_roles(claim, ("light noun",)) - shared for claim in (old, new))
    return len(old.terms) == len(new.terms) and any(
        one in before
        and other in after
        and not any({one, other} <= group for group in _ALIKE)
        and old.terms[one].follows not in _in_roles(old, ("scope", "literal"))
        for one, other in zip(old.terms, new.terms, strict=True)
    )


def stands_out(concepts: set[str], claim: Claim) -> bool:
    """True if any of the concepts is a verb, or says where or when the claim holds."""
    return any(claim.terms[concept].limits or claim.terms[concept].role == "verb" for concept in concepts)


def is_stray(term: Term) -> bool:
    """True for an unlisted word that does not say where or when the claim holds."""
    return term.role == "word" and not term.limits


def _with_kinds(difference: Difference) -> Difference:
    """Count a general word as shared if it covers a narrower one, or if several kinds stand for it."""
    shared, lost, added = difference
    for general, kinds in lexicon().kinds.items():
        if (general in added and lost & kinds) or (general in lost and len(added & kinds) > 1):
            shared, lost, added = shared | {general}, lost - kinds - {general}, added - kinds - {general}
    return Difference(shared, lost, added)


def _without_the_obvious(difference: Difference, old: Claim, new: Claim) -> Difference:
    shared, lost, added = difference
    obvious = implied_by(shared)
    if any(word[0].isdigit() for word in shared):
        obvious |= _UNITS_LEFT_UNSAID
    if not (old.wanted and new.wanted):
        # A ban holds only where it says it does.
        obvious -= (_in_roles(old, ("scope",)) | _in_roles(new, ("scope",))) - {"new"}
    # Even the obvious tells two claims apart when each has its own in one place.
    if (lost and added and _is_parallel(old, new)) or (stands_out(lost, old) and stands_out(added, new)):
        return difference
    return Difference(shared, lost - obvious, added - obvious)


def _is_parallel(old: Claim, new: Claim) -> bool:
    """True if the claims are word for word the same but for one."""
    if len(old.terms) != len(new.terms):
        return False
    return sum(one != other for one, other in zip(old.terms, new.terms, strict=True)) == 1


def _in_roles(claim: Claim, roles: tuple[str, ...]) -> set[str]:
    return {concept for concept, term in claim.terms.items() if term.role in roles}
