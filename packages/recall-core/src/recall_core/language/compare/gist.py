"""Matching two claims that differ in only a word or one value.

Shape alone cannot show that an extra word is harmless: "laravel links use named routes" is built like
"typescript barrels use named exports". So the word must also belong to the job that both claims name.
"""

from recall_core.language.compare.claims import Claim, Reading
from recall_core.language.compare.difference import Difference
from recall_core.language.compare.lexicon import lexicon
from recall_core.language.compare.paraphrase import UNDOING

MIN_SHARED_WORDS = 2


def keeps_the_gist(old: Claim, new: Claim, difference: Difference) -> bool:
    """True if one word comes or goes, and is no scope, second demand or narrowing adjective."""
    shared, lost, added = difference
    if len(shared) < MIN_SHARED_WORDS or len(lost | added) != 1 or not (old.wanted and new.wanted):
        return False
    word, claim = min(lost | added), old if lost else new
    term, known = claim.terms[word], lexicon()
    if "conjunction" in claim.grammar:
        return False
    if word in known.attributes and term.follows in shared and claim.terms[term.follows].role == "choice":
        # "The S3 backend" only says what S3 is.
        return not term.precedes
    order = list(claim.terms)
    is_demand = word == order[-1] or (word == order[0] and term.role == "verb") or word in UNDOING
    is_adjective = term.precedes in shared and not claim.terms[term.precedes].link
    if term.limits or term.link or is_demand or is_adjective:
        return False
    subject = {concept for concept in shared if known.roles.get(concept) != "scope"}
    jobs = (family.purpose for families in known.families.values() for family in families)
    return any(word in job and job & subject for job in jobs)


def turns_down_the_value(old: Claim, new: Claim, difference: Difference, new_rule: Reading) -> bool:
    """True if the old value is named as the one given up: "requests go to Aisha instead of Marek"."""
    shared, lost, added = difference
    if not (old.wanted and new.wanted and added) or len(shared) < MIN_SHARED_WORDS:
        return False
    if "addition" in new_rule.grammar or {"conjunction", "condition", "permission"} & new.grammar:
        return False
    # "Send them to" and "they go to" are one frame.
    lost = lost - ({"send"} if "going to" in new.fillers else set())
    is_named = any(
        claim.is_contrast and not claim.wanted and claim.key_words == lost for claim in new_rule.claims
    )
    ends_both = all(set(list(claim.terms)[-len(lost) :]) == own for claim, own in ((old, lost), (new, added)))
    return is_named and ends_both
