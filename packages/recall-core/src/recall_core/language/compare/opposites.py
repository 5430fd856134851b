"""A claim that takes the opposite side to an old one, in fewer or other words."""

from recall_core.language.compare.claims import Claim, Reading, Term, implied_by
from recall_core.language.compare.difference import Difference
from recall_core.language.compare.lexicon import lexicon

_EVERYWHERE = {"any", "anywhere", "everywhere", "any time", "day of the week", "you like", "you want"}
_SELF_CONTAINED = ("choice", "practice")


def overturns(old: Claim, new: Claim, difference: Difference, old_rule: Reading, new_rule: Reading) -> bool:
    """True if nothing is left of the old claim, although the two are not word for word opposed."""
    _, lost, added = difference
    if added or ("conjunction" in old.grammar and not all(old.terms[word].limits for word in lost)):
        return False
    if new.wanted:
        return _lifts_the_ban(old, new, lost, new_rule)
    return _names_the_point(old, new, difference) and _bans_it_outright(
        old, new, difference, old_rule, new_rule
    )


def _lifts_the_ban(old: Claim, new: Claim, lost: set[str], new_rule: Reading) -> bool:
    """True if the new claim allows all that the old one banned.

    "Emojis are fine now" does so for any place, but "you can commit now" does not for secrets.
    """
    left = [old.terms[word] for word in lost]
    if {"copula", "permission"} <= new.grammar:
        left = [term for term in left if term.role != "verb"]
        if not left:
            return True
    if new.fillers & _EVERYWHERE and ("permission" in new.grammar or new_rule.announces_change):
        return all(map(_is_circumstance, left))
    is_announced = new_rule.announces_change and "permission" in new.grammar
    return is_announced and all(_is_circumstance(term) and term.role != "scope" for term in left)


def _names_the_point(old: Claim, new: Claim, difference: Difference) -> bool:
    """True if the ban is on what the old claim asks for, not on a word that only describes it."""
    shared, lost, _ = difference
    named = [word for word in old.terms if word in shared]
    if not named:
        return False
    if any(old.terms[word].role in _SELF_CONTAINED for word in named):
        return True
    if ("retraction" in new.grammar or new.is_contrast) and _is_the_means(named, old):
        return True
    last = old.terms[named[-1]]
    is_noun = named[-1] != next(iter(old.terms)) or "copula" in old.grammar or last.precedes == "message"
    # "A summary at the end" is no compound noun.
    is_unsaid = last.precedes in old.terms.keys() - new.terms.keys() - implied_by(shared) - {"trailing"}
    if is_noun and is_unsaid and (last.precedes in lost or last.precedes == "message"):
        return False
    head = next(word for word in old.terms if word in shared | lost)
    return head in shared or (len(shared) > len(lost) and not old.terms[named[0]].limits)


def _is_the_means(words: list[str], claim: Claim) -> bool:
    """True if the words are all of what the claim does its job with, as in "deploy with capistrano"."""
    link = claim.terms[words[0]].link
    if link is None or words != [word for word, term in claim.terms.items() if term.link == link]:
        return False
    if link.role == "choosing":
        return True
    # After "use X", a place only says where.
    is_unlisted = all(claim.terms[word].role == "word" for word in words)
    return link.concept == "in" and is_unlisted and "choosing" not in claim.grammar


def _bans_it_outright(
    old: Claim, new: Claim, difference: Difference, old_rule: Reading, new_rule: Reading
) -> bool:
    """True if the new ban is meant to cover the old claim, although it leaves out some of its words."""
    shared, lost, _ = difference
    if all(word[0].isdigit() or word in lexicon().units - {"ask", "review"} for word in lost):
        return True
    # A rule for one place may be an exception to the new one.
    if any(old.terms[word].role in ("scope", "literal") for word in lost):
        return "retraction" in new.grammar and len(new_rule.claims) == 1 and bool(new.fillers & _EVERYWHERE)
    is_verdict = "retraction" in new.grammar or "copula" in new.grammar
    loses_the_subject = "copula" in old.grammar and next(iter(old.terms)) in lost
    if loses_the_subject and not is_verdict and _speaks_of_something_else(old_rule, new_rule):
        return False
    if any(old.terms[word].limits for word in lost) and _speaks_of_something_else(old_rule, new_rule):
        return is_verdict and "pronoun" not in new.grammar
    is_deliberate = new_rule.announces_change or new.is_contrast or "permission" in new.grammar
    only_widens = len(new_rule.claims) > 1 and all(old.terms[word].limits for word in lost)
    return is_deliberate or is_verdict or only_widens or len(shared) > len(lost)


def _speaks_of_something_else(old_rule: Reading, new_rule: Reading) -> bool:
    """True if the new rule has another subject, as one for columns has beside one for variables."""
    known = old_rule.concepts | implied_by(old_rule.concepts)
    return any(
        claim.terms[word].role not in ("choice", "verb")
        for claim in new_rule.claims
        if not claim.is_aside
        for word in claim.key_words - known
    )


def _is_circumstance(term: Term) -> bool:
    return term.limits or (term.link is not None and term.link.role == "direction")
