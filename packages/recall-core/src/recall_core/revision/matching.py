"""How one claim of a new rule bears on one claim of an old rule.

Whatever the new claim leaves out or adds counts against a match, unless it goes without saying.
"""

from recall_core.revision.difference import (
    Relation,
    acts_differently,
    difference_between,
    is_stray,
)
from recall_core.revision.lexicon import lexicon
from recall_core.revision.overturning import overturns
from recall_core.revision.reading import Claim, Reading
from recall_core.revision.rewording import in_common_words, reverses_the_order
from recall_core.revision.swaps import swap_between, takes_the_other_option

MAX_STRAY_WORDS = 3


def relate(old: Claim, new: Claim, old_rule: Reading, new_rule: Reading) -> Relation:
    if reverses_the_order(old, new) or reverses_the_order(new, old):
        return "independent"
    old, new = in_common_words(old, new)
    shared, lost, added = difference = difference_between(old, new, old_rule, new_rule)
    if old.wanted and new.wanted and (swap := swap_between(old, new, difference, old_rule, new_rule)):
        return swap
    if new.wanted and not old.wanted and takes_the_other_option(difference):
        return "restates"
    # "First" and "after" order things, but are about nothing by themselves.
    if shared <= {"before", "after"} or acts_differently(old, new):
        return "independent"
    is_rearranged = _is_crossed(old, new) or _is_redirected(old, new)
    fits = not lost and _only_strays(added, new, shared) and not is_rearranged
    if old.wanted == new.wanted:
        is_weaker = "permission" in new.grammar - old.grammar and old.wanted and "obligation" in old.grammar
        return "restates" if fits and not is_weaker else "independent"
    if fits or (not is_rearranged and overturns(old, new, difference, old_rule, new_rule)):
        return "reverses"
    overlaps = not (lost and added) and len(shared) >= min(2, len(lost | added))
    return "unsure" if overlaps or (new_rule.announces_change and len(shared) > len(lost)) else "independent"


def _only_strays(added: set[str], new: Claim, shared: set[str]) -> bool:
    """Whether the added words are mere talk about a practice that both rules name."""
    is_particular = any(lexicon().roles.get(concept) == "practice" for concept in shared)
    terms = [new.terms[concept] for concept in added]
    return len(added) <= MAX_STRAY_WORDS * is_particular and all(
        is_stray(term) and not term.neighbours & shared for term in terms
    )


def _is_crossed(old: Claim, new: Claim) -> bool:
    """The same words in other parts: "copy A to B" and "copy B to A"."""
    before = [concept for concept in old.terms if concept in new.terms]
    after = [concept for concept in new.terms if concept in old.terms]
    moved = [at for at, concept in enumerate(before) if concept != after[at]]
    if len(moved) != 2:
        return False
    one, other = before[moved[0]], before[moved[1]]
    links = old.terms[one].link, old.terms[other].link
    trade_links = links[0] != links[1] and links == (new.terms[other].link, new.terms[one].link)
    between = before[moved[0] + 1 : moved[1]]
    are_alike = old.terms[one].role == old.terms[other].role or old.grammar == new.grammar
    return trade_links or any(
        word in ("before", "after") or (are_alike and old.terms[word].role != "thing") for word in between
    )


def _is_redirected(old: Claim, new: Claim) -> bool:
    """As in "deploy from main" and "deploy to main"."""
    for concept in old.terms.keys() & new.terms.keys():
        links = {link.concept for link in (old.terms[concept].link, new.terms[concept].link) if link}
        if "from" in links and links & {"to", "into", "onto"}:
            return True
    return False
