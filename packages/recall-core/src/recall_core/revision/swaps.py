"""Two claims that fill one slot with different values: a rival choice, a number or a name."""

from recall_core.revision.difference import Difference, Relation, acts_differently, is_stray, stands_out
from recall_core.revision.lexicon import Family, lexicon
from recall_core.revision.reading import Claim, Reading, Term

_DURATIONS = {"ms", "second", "minute", "hour", "day", "week", "month"}


def swap_between(old: Claim, new: Claim, difference: Difference, new_rule: Reading) -> Relation | None:
    """The relation, if the claims fill one slot with different values."""
    shared, lost, added = difference
    found = _rivals(old, new, difference)
    if found is None:
        return _unlisted_swap(old, new, difference, new_rule)
    dropped, chosen, family = found
    context = shared | old.terms.keys() & new.terms.keys()
    lost = lost - {dropped} - _amount(dropped, old)
    added = added - {chosen} - _amount(chosen, new)
    if family.may_be_scopes and not (family.purpose & context or (not shared and not lost and not added)):
        return "independent"
    if not (stands_out(lost, old) and stands_out(added, new)):
        lost, added = lost - family.purpose, added - family.purpose
    if new_rule.announces_change:
        order = list(new.terms)
        # Words before the choice may say whose it is: "the billing service uses pnpm now".
        added -= {word for word in order[order.index(chosen) + 2 :] if is_stray(new.terms[word])}
        lost -= {word for word in lost if not added and word in new_rule.concepts}
    if lost and added:
        return "independent"
    is_one_more = "addition" in new_rule.grammar or (
        "permission" in new.grammar and not new_rule.announces_change
    )
    is_subject = old.terms[dropped].link is None and old.terms[dropped].neighbours & shared - family.purpose
    is_doubtful = (
        is_one_more
        or "translate" in shared
        or (is_subject and not new_rule.announces_change and dropped[0].isalpha())
    )
    return "unsure" if lost or added or is_doubtful or acts_differently(old, new) else "reverses"


def _amount(choice: str, claim: Claim) -> set[str]:
    """The number or unit that belongs to a value, as in "2 spaces" and "5 minutes"."""
    return {word for word in claim.terms[choice].neighbours if word[0].isdigit() or word in _DURATIONS}


def _rivals(old: Claim, new: Claim, difference: Difference) -> tuple[str, str, Family] | None:
    known = lexicon()
    pairs = [
        (dropped, chosen, family)
        for dropped in sorted(difference.lost)
        for family in known.families.get(dropped, ())
        for chosen in sorted(family.rivals & difference.added)
    ]
    if pairs:
        concepts = old.terms.keys() | new.terms.keys()
        return min(pairs, key=lambda pair: (pair[2].may_be_scopes, -len(pair[2].purpose & concepts)))
    before = [word for word in difference.lost if _is_setting(word, old)]
    after = [word for word in difference.added if _is_setting(word, new)]
    if len(before) == len(after) == 1 and difference.shared:
        return (
            before[0],
            after[0],
            Family(frozenset(), frozenset({"limit", "minimum", "character", "port"}), False),
        )
    return None


def _is_setting(concept: str, claim: Claim) -> bool:
    """Whether it is a number that measures something, as opposed to naming it."""
    term = claim.terms[concept]
    if term.role != "number" or "condition" in claim.grammar:
        return False
    known = lexicon()
    is_subject = term.link is None and "copula" in claim.grammar and concept != list(claim.terms)[-1]
    is_named = term.follows in known.settings and ("version" in claim.terms or not is_subject)
    is_measure = is_named or term.precedes in known.units
    return is_measure or (term.link is not None and not term.neighbours)


def _unlisted_swap(old: Claim, new: Claim, difference: Difference, new_rule: Reading) -> Relation | None:
    """One name in the place of another, where the word lists know neither as a choice."""
    shared, lost, added = difference
    if not (shared and len(lost) == len(added) == 1):
        return None
    before, after = old.terms[min(lost)], new.terms[min(added)]
    if not (_is_value(before, old) and _is_value(after, new)) or acts_differently(old, new):
        return None
    if "addition" in new_rule.grammar:
        return "independent"
    is_stated = all("copula" in claim.grammar for claim in (old, new))
    are_names = before.role == after.role == "literal"
    if "switch" in new_rule.grammar or (is_stated and (are_names or new_rule.announces_change)):
        return "reverses"
    return "unsure" if "choosing" in old.grammar & new.grammar or are_names else None


def _is_value(term: Term, claim: Claim) -> bool:
    if term.link is None or term.role not in ("word", "literal", "choice"):
        return False
    if term.link.role in ("place", "direction"):
        return term.link.concept != "for" and bool(claim.grammar & {"copula", "switch"})
    return True
