"""Two claims that fill one slot with different values: a rival choice or a number."""

from typing import NamedTuple

from recall_core.language.compare.claims import Claim, Reading
from recall_core.language.compare.difference import (
    Difference,
    Relation,
    acts_differently,
    is_stray,
    stands_out,
)
from recall_core.language.compare.lexicon import Family, lexicon
from recall_core.language.compare.replacements import replacement_between
from recall_core.language.compare.slots import DURATIONS

_MEASURES = frozenset({"limit", "not limit", "minimum", "not minimum", "character", "port", "percent"})
_EVERYTHING = {"all", "every", "everything", "anything", "everywhere", "whole", "entire", "across the board"}
_AMOUNTS = Family(frozenset(), _MEASURES, may_be_scopes=False)


class Swap(NamedTuple):
    dropped: str
    chosen: str
    family: Family


def swap_between(
    old: Claim, new: Claim, difference: Difference, old_rule: Reading, new_rule: Reading
) -> Relation | None:
    """The relation, if the claims fill one slot with different values."""
    swap = _rivals(old, new, difference)
    if swap is None:
        return replacement_between(old, new, difference, old_rule, new_rule)
    purpose = swap.family.purpose
    lost = difference.lost - {swap.dropped} - _amount(swap.dropped, old)
    added = difference.added - {swap.chosen} - _amount(swap.chosen, new)
    has_context = bool(difference.shared or lost or added)
    if swap.family.may_be_scopes and has_context and not purpose & old.terms.keys() & new.terms.keys():
        return "independent"
    if not (stands_out(lost, old) and stands_out(added, new)):
        lost, added = lost - purpose, added - purpose
    if new_rule.announces_change:
        order = list(new.terms)
        # Words before the choice may say whose it is: "the billing service uses pnpm now".
        added -= {word for word in order[order.index(swap.chosen) + 2 :] if is_stray(new.terms[word])}
        added -= _tail_of_the_name(swap.chosen, new)
        lost -= {word for word in lost if not added and word in new_rule.concepts}
    if not added and new_rule.announces_change and new.fillers & _EVERYTHING:
        lost = {word for word in lost if old.terms[word].limits} - purpose - {"new"}
    if not added and new_rule.announces_change and difference.shared:
        lost = {word for word in lost if old.terms[word].limits or old.terms[word].neighbours & new.key_words}
    if lost and added:
        return "independent"
    is_doubtful = acts_differently(old, new) or _both_may_hold(swap, old, new, new_rule)
    return "unsure" if lost or added or is_doubtful else "reverses"


def _tail_of_the_name(choice: str, claim: Claim) -> set[str]:
    """The last word, if it only completes the choice's name, as in "based on debian slim".

    A subject, such as "npm scripts", would go on to say more.
    """
    last = list(claim.terms)[-1]
    term = claim.terms[last]
    is_tail = term.follows == choice and term.role == "word" and not last.endswith("ly")
    return {last} if is_tail and term.link and term.link.role in ("place", "direction") else set()


def _both_may_hold(swap: Swap, old: Claim, new: Claim, new_rule: Reading) -> bool:
    """True if the new choice may stand beside the old one, as with "yarn is fine too".

    So may "jest config lives here" and "vitest config lives here".
    """
    if "addition" in new_rule.grammar or "translate" in old.terms:
        return True
    term = old.terms[swap.dropped]
    described = (term.neighbours & old.key_words & new.key_words) - swap.family.purpose
    is_subject = term.link is None and term.role != "number" and bool(described)
    return not new_rule.announces_change and (is_subject or "permission" in new.grammar)


def takes_the_other_option(difference: Difference) -> bool:
    """True if the one choice that was added is the only rival of the one that was lost."""
    _, lost, added = difference
    return any(
        len(family.rivals) == 2
        and lost - family.purpose == {dropped}
        and added - family.purpose == family.rivals - {dropped}
        for dropped in lost
        for family in lexicon().families.get(dropped, ())
    )


def _amount(choice: str, claim: Claim) -> set[str]:
    """The number or unit that belongs to a value, as in "2 spaces" and "5 minutes"."""
    return {word for word in claim.terms[choice].neighbours if word[0].isdigit() or word in DURATIONS}


def _rivals(old: Claim, new: Claim, difference: Difference) -> Swap | None:
    known = lexicon()
    pairs = [
        Swap(dropped, chosen, family)
        for dropped in sorted(difference.lost)
        for family in known.families.get(dropped, ())
        for chosen in sorted(family.rivals & difference.added)
    ]
    if pairs:
        concepts = old.terms.keys() | new.terms.keys()
        return min(pairs, key=lambda swap: (swap.family.may_be_scopes, -len(swap.family.purpose & concepts)))
    before = [word for word in difference.lost if _is_setting(word, old)]
    after = [word for word in difference.added if _is_setting(word, new)]
    if len(before) == len(after) == 1 and difference.shared:
        return Swap(before[0], after[0], _AMOUNTS)
    return None


def _is_setting(concept: str, claim: Claim) -> bool:
    """True if it is a number that measures something, as opposed to naming it."""
    term = claim.terms[concept]
    if term.role != "number" or "condition" in claim.grammar:
        return False
    known = lexicon()
    is_subject = term.link is None and "copula" in claim.grammar and concept != list(claim.terms)[-1]
    is_named = term.follows in known.settings and ("version" in claim.terms or not is_subject)
    # "Expose port 80" leaves room for "expose port 443".
    if (
        is_named
        and term.follows in claim.terms
        and known.roles.get(claim.terms[term.follows].follows) == "verb"
    ):
        return False
    is_measure = is_named or term.precedes in known.units
    # "Retry on 502" names a case, where "runs on 8080" names a port.
    is_case = term.link is not None and term.link.concept in ("on", "for") and len(concept) == 3
    return is_measure or (term.link is not None and not term.neighbours and not is_case)
