"""How two whole rules relate. A rule is superseded only when every claim in it is answered."""

from functools import lru_cache

from recall_core.language.compare.bans import implies_the_ban, keeps_the_list, swapped_sides
from recall_core.language.compare.claim_match import relate
from recall_core.language.compare.claims import Claim, Reading, implied_by, read_both
from recall_core.language.compare.difference import Relation
from recall_core.language.compare.lexicon import is_light, lexicon

# Claims are compared in pairs, so longer texts are only checked for the very same claims.
MAX_CLAIMS = 10
SHARE_THAT_CONTRADICTS = 0.6

_BY_WEIGHT: tuple[Relation, ...] = ("reverses", "restates", "unsure", "independent")


@lru_cache(maxsize=4096)  # reconciling a rule and deriving its guards ask about the same pairs
def compare(old: str, new: str) -> Relation:
    """How `new` relates to `old`. "restates" and "reverses" supersede it; "unsure" is left to the user."""
    if old.split() == new.split():
        return "restates"
    before, after = read_both(old, new)
    is_long = max(len(before.claims), len(after.claims)) > MAX_CLAIMS
    relation = _compare_long(before, after) if is_long else _compare_claims(before, after)
    if relation == "reverses":
        return relation
    return swapped_sides(before, after) or relation


def contradicts(first: str, second: str) -> bool:
    """True if two rules may pull opposite ways. It errs towards yes, which only asks the user."""
    one, other = read_both(first, second)
    if _asks_for_what_is_ruled_out(one, other) or _asks_for_what_is_ruled_out(other, one):
        return True
    return bool({compare(first, second), compare(second, first)} & {"reverses", "unsure"})


def answers_all(old: str, new: str) -> bool:
    """True if `new` speaks to everything that `old` demands, so that retiring `old` loses nothing else."""
    before, after = read_both(old, new)
    if max(len(before.claims), len(after.claims)) > MAX_CLAIMS:
        return False
    demands = [claim for claim in before.demands if not _is_turned_down(claim, before)]
    return all(_answer(claim, before, after) != "independent" for claim in demands)


def _compare_long(old: Reading, new: Reading) -> Relation:
    """Return "unsure" if one rule wants the very claim that the other rules out."""
    opposites = {(frozenset(claim.terms), not claim.wanted) for claim in old.claims}
    opposites -= {(frozenset(claim.terms), claim.wanted) for claim in old.claims}
    clashes = any((frozenset(claim.terms), claim.wanted) in opposites for claim in new.claims)
    return "unsure" if clashes else "independent"


def _compare_claims(old: Reading, new: Reading) -> Relation:
    demands = [claim for claim in old.demands if not _is_turned_down(claim, old)] or old.demands
    turned_down = [claim for claim in old.demands if claim not in demands]
    answers = [_answer(claim, old, new) for claim in demands]
    options = [_answer(claim, old, new) for claim in turned_down]
    relation = _verdict(answers, options, is_limited=any(map(_is_limited, demands)))
    if relation != "restates":
        return relation
    # The old rule would be retired, so the new one must forbid all that it did.
    unanswered = (claim for claim, answer in zip(turned_down, options, strict=True) if answer != "restates")
    keeps_the_bans = all(implies_the_ban(claim, new) for claim in unanswered) and all(
        keeps_the_list(claim, new) for claim in old.demands if not claim.wanted
    )
    if keeps_the_bans:
        return "restates"
    return "unsure" if "unsure" in options else "independent"


def _verdict(answers: list[Relation], options: list[Relation], *, is_limited: bool) -> Relation:
    """Combine the answers to what the old rule demands and to the options that it turned down."""
    if answers and set(answers) <= {"restates", "reverses"}:
        return "reverses" if "reverses" in answers + options else "restates"
    if "reverses" in options and len(answers) == 1 and not is_limited:
        return "reverses"
    return "unsure" if {"reverses", "unsure"}.intersection(answers + options) else "independent"


def _answer(claim: Claim, old: Reading, new: Reading) -> Relation:
    """The strongest relation that any claim of the new rule has to this claim of the old one."""
    relations: set[Relation] = {"independent"}
    is_narrowed = False
    for other in new.claims:
        relation = relate(claim, other, old, new)
        is_other_place = all(term.limits for term in other.terms.values())
        if is_narrowed or (other.is_contrast and not is_other_place and _is_narrower(new.claims, old)):
            relation = "unsure" if relation in ("reverses", "unsure") else "independent"
        relations.add(relation)
        # "The tools folder is different, use npm there" holds only in the place it began with.
        is_narrowed = is_narrowed or (relation == "independent" and _is_narrower([other], old))
    return min(relations, key=_BY_WEIGHT.index)


def _is_narrower(claims: list[Claim], old: Reading) -> bool:
    """True if the claims name a place or a time that the old rule does not."""
    known = old.concepts | implied_by(old.concepts)
    families = lexicon().families
    return any(
        term.limits and not is_light(term.role) and term.role != "number" and concept not in known
        for claim in claims
        if not (claim.is_aside or "retraction" in claim.grammar)
        for concept, term in claim.terms.items()
        if not any(family.rivals & known for family in families.get(concept, ()))
    )


def _is_limited(claim: Claim) -> bool:
    obvious = implied_by(set(claim.terms))
    return any(
        term.limits and term.role not in ("choice", "light noun") and concept not in obvious
        for concept, term in claim.terms.items()
    )


def _is_turned_down(claim: Claim, rule: Reading) -> bool:
    """True if the claim only names the alternative to what the rule asks for."""
    if claim.wanted:
        return False
    wanted = {concept for other in rule.claims if other.wanted for concept in other.terms}
    families = lexicon().families
    words = claim.key_words
    are_rivals = all(any(family.rivals & wanted for family in families.get(word, ())) for word in words)
    return bool(wanted) and (are_rivals or (claim.is_contrast and len(words) <= 2))


def _asks_for_what_is_ruled_out(rule: Reading, other: Reading) -> bool:
    wanted, also_wanted = (
        {concept for claim in reading.claims if claim.wanted for concept in claim.terms}
        for reading in (rule, other)
    )
    ruled_out = (claim.key_words - also_wanted for claim in other.claims if not claim.wanted)
    return any(thing and len(thing & wanted) >= SHARE_THAT_CONTRADICTS * len(thing) for thing in ruled_out)
