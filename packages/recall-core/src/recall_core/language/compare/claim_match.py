"""How one claim of a new rule relates to one claim of an old rule.

Whatever the new claim leaves out or adds counts against a match, unless it goes without saying.
"""

from recall_core.language.compare.asking import between_ban_and_asking
from recall_core.language.compare.claims import Claim, Reading
from recall_core.language.compare.difference import Relation, acts_differently, difference_between
from recall_core.language.compare.gist import keeps_the_gist, turns_down_the_value
from recall_core.language.compare.opposites import overturns
from recall_core.language.compare.paraphrase import in_common_words, reverses_the_order
from recall_core.language.compare.swaps import swap_between, takes_the_other_option

_MODALS = {"obligation", "permission"}


def relate(old: Claim, new: Claim, old_rule: Reading, new_rule: Reading) -> Relation:
    """Return how the new claim relates to the old one. Each `Reading` is the whole rule of its claim."""
    if reverses_the_order(old, new) or reverses_the_order(new, old):
        return "independent"
    if relation := between_ban_and_asking(old, new):
        return relation
    old, new = in_common_words(old, new)
    shared, lost, added = difference = difference_between(old, new, old_rule, new_rule)
    if turns_down_the_value(old, new, difference, new_rule) and not acts_differently(old, new):
        return "reverses"
    if old.wanted and new.wanted and (swap := swap_between(old, new, difference, old_rule, new_rule)):
        return swap
    is_choice = new.wanted and not new.grammar & {"permission", "addition"}
    if is_choice and not old.wanted and takes_the_other_option(difference):
        return "restates"
    # "First" and "after" order things, but are about nothing by themselves.
    if shared <= {"before", "after"} or acts_differently(old, new):
        return "independent"
    is_rearranged = _is_crossed(old, new) or _is_redirected(old, new)
    fits = (not (lost or added) or keeps_the_gist(old, new, difference)) and not is_rearranged
    if old.wanted == new.wanted:
        is_firm = "only" in old.fillers - new.fillers or old.grammar & _MODALS == {"obligation"}
        # "X is fine now" lifts a ban, so it cannot repeat a demand for X.
        is_firm = is_firm or ("change" in new.grammar and "permission" not in old.grammar)
        is_weaker = old.wanted and is_firm and "permission" in new.grammar
        return "restates" if fits and not is_weaker else "independent"
    if fits or (not is_rearranged and overturns(old, new, difference, old_rule, new_rule)):
        return "reverses"
    overlaps = not (lost and added) and len(shared) >= min(2, len(lost | added))
    return "unsure" if overlaps or (new_rule.announces_change and len(shared) > len(lost)) else "independent"


def _is_crossed(old: Claim, new: Claim) -> bool:
    """True if two words have traded places, as in "copy A to B" and "copy B to A"."""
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
    """True if the direction differs, as in "deploy from main" and "deploy to main"."""
    one, other = (
        {word for word, term in claim.terms.items() if term.link and term.link.concept == "into"}
        for claim in (old, new)
    )
    if one and other and not one & other:
        return True
    for concept in old.terms.keys() & new.terms.keys():
        links = {link.concept for link in (old.terms[concept].link, new.terms[concept].link) if link}
        if "from" in links and links & {"to", "into", "onto"}:
            return True
    return False
