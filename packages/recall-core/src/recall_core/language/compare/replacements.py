"""One value in the place of another, where the word lists do not know them as rivals."""

from recall_core.language.compare.claims import Claim, Reading, Term
from recall_core.language.compare.difference import Difference, Relation, acts_differently
from recall_core.language.compare.slots import Value, exclude_each_other
from recall_core.language.dates import WEEKDAYS

MAX_WORDS_IN_A_VALUE = 3

_VALUE_ROLES = ("word", "literal", "choice")


def replacement_between(
    old: Claim, new: Claim, difference: Difference, old_rule: Reading, new_rule: Reading
) -> Relation | None:
    """The relation, if the claims agree on everything but one value."""
    shared, lost, added = difference
    if not (shared and lost and added) or acts_differently(old, new):
        return None
    if "addition" in new_rule.grammar:
        return "independent"
    # The lists know their own rivals, so two listed tools that got this far do different jobs.
    roles = {old.terms[word].role for word in lost} | {new.terms[word].role for word in added}
    if roles == {"choice"} and "switch" not in new_rule.grammar:
        return "unsure" if new_rule.announces_change else None
    if _is_announced_replacement(old, new, difference, new_rule):
        return "reverses"
    if _phrase(lost, old) and _phrase(added, new):
        before = Value([word for word in old.terms if word in lost], old, old_rule)
        if exclude_each_other(before, Value([word for word in new.terms if word in added], new, new_rule)):
            return "reverses"
    return _one_for_another(old, new, difference, new_rule) if len(lost) == len(added) == 1 else None


def _one_for_another(old: Claim, new: Claim, difference: Difference, new_rule: Reading) -> Relation | None:
    _, lost, added = difference
    before, after = old.terms[min(lost)], new.terms[min(added)]
    if (lost | added).issubset(WEEKDAYS):
        return "unsure" if "permission" in old.grammar | new.grammar else "reverses"
    if before.role == after.role == "number" and before.follows == after.follows:
        return "reverses" if new_rule.announces_change and not _leads(min(added), new) else None
    if not (_is_value(before, old) and _is_value(after, new)):
        return None
    # "Built with X" says how, and "lives in Y" says where, so both can hold.
    links = {term.link.role for term in (before, after) if term.link}
    if links == {"choosing", "place"} and not new_rule.announces_change:
        return None
    is_stated = all("copula" in claim.grammar for claim in (old, new))
    are_names = before.role == after.role == "literal"
    # Amounts were settled by their shape: "1080p" and "60fps" measure different things.
    has_amount = any(word.isalnum() and not word.isalpha() for word in lost | added)
    if "switch" in new_rule.grammar or (is_stated and are_names and not has_amount):
        return "reverses"
    return "unsure" if is_stated or are_names or "choosing" in old.grammar & new.grammar else None


def _is_announced_replacement(old: Claim, new: Claim, difference: Difference, new_rule: Reading) -> bool:
    """True if the new rule announces a change and puts another value in the same place.

    An example is "tokens go in local storage", then "tokens live in secure cookies now".
    """
    if not new_rule.announces_change or "permission" in new.grammar:
        return False
    before, after = _phrase(difference.lost, old), _phrase(difference.added, new)
    if not (before and after):
        return False
    if any(term.role == "scope" for term in before) and any(term.role == "scope" for term in after):
        return False
    if any(term.neighbours & difference.shared for term in (*before, *after)):
        return False
    links = {term.link.role if term.link else "" for term in (before[0], after[0])}
    if any(term.link and term.link.concept == "for" for term in (*before, *after)):
        return False
    if "switch" in new_rule.grammar:
        return "" not in links and before[0].role != "scope" and after[0].role != "scope"
    if links <= {"place", "direction"}:
        return all(_says_where(claim) for claim in (old, new)) and not _leads(min(difference.added), new)
    # "The api is slow" and "the api is cached now" are two properties, but two tools for one job are rivals.
    are_names = all(term.role in _VALUE_ROLES for term in (*before, *after)) and len(before + after) == 2
    return are_names and "choosing" in links and "" not in links and _names_a_job(old, difference.shared)


def _phrase(words: set[str], claim: Claim) -> list[Term]:
    """The terms for these words, if they stand together as one phrase."""
    terms = [term for concept, term in claim.terms.items() if concept in words]
    is_phrase = all(term.follows and term.link == terms[0].link for term in terms[1:])
    is_timing = bool(claim.grammar & {"condition", "exception"}) or bool(words & {"before", "after"})
    return terms if is_phrase and not is_timing and len(terms) <= MAX_WORDS_IN_A_VALUE else []


def _leads(word: str, claim: Claim) -> bool:
    """True if it is part of the subject, as the number is in "worker 2 is idle"."""
    term = claim.terms[word]
    is_last = word == list(claim.terms)[-1]
    return word == next(iter(claim.terms)) or (term.role == "number" and term.link is None and not is_last)


def _says_where(claim: Claim) -> bool:
    return (
        "copula" in claim.grammar or "keep" in claim.fillers or bool({"write", "send"} & claim.terms.keys())
    )


def _names_a_job(claim: Claim, shared: set[str]) -> bool:
    """True if the shared words name a job, as "for payments" does.

    A place, as in "in tests", has room for many tools.
    """
    links = [claim.terms[word].link for word in shared & claim.terms.keys()]
    is_placed = any(link and link.role == "place" and link.concept != "for" for link in links)
    return not is_placed and shared != {"test"}


def _is_value(term: Term, claim: Claim) -> bool:
    if term.link is None or term.role not in _VALUE_ROLES:
        return term.role == "literal" and term.follows in claim.key_words and "name" in claim.terms
    if term.link.role in ("place", "direction"):
        return term.link.concept != "for" and (
            "write" in claim.terms or bool(claim.grammar & {"copula", "switch"})
        )
    return True
