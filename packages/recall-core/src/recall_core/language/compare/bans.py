"""Two checks on whole rules, which keep a comparison from losing or contradicting what a rule forbids."""

from recall_core.language.compare.claims import Claim, Reading, implied_by
from recall_core.language.compare.difference import Relation
from recall_core.language.compare.lexicon import lexicon
from recall_core.language.stems import stem


def keeps_the_list(ban: Claim, new: Reading) -> bool:
    """True if `new` still rules out each item of "never X or Y"."""
    return ban.listed & ban.terms.keys() <= _excluded_by(new)


def implies_the_ban(ban: Claim, new: Reading) -> bool:
    """True if `new` rules out the Y of "use X, not Y", by naming it or by choosing a known rival."""
    wanted, banned = _concepts(new, wanted=True), _concepts(new, wanted=False)
    # The `git` of "use `git switch`, not `git checkout`" is no part of what is ruled out.
    words = (ban.key_words or set(ban.terms)) - (wanted - banned)
    stems = set(map(stem, _excluded_by(new)))  # "IPs" is read as a name, and "ips" as a word
    excluded = {word for word in words if stem(word) in stems}
    return bool(excluded) and words - excluded <= implied_by(wanted)


def swapped_sides(old: Reading, new: Reading) -> Relation | None:
    """The relation if each rule chooses what the other turns down, as "use X, not Y" and "use Y, not X" do.

    None if they do not, or if each is about a subject or place of its own.
    """
    (old_choice, old_ban), (new_choice, new_ban) = _sides(old), _sides(new)
    if not (old_choice & new_ban and new_choice & old_ban):
        return None
    before, after = ({word for claim in rule.demands for word in claim.key_words} for rule in (old, new))
    obvious = implied_by(before & after)
    lost, added = before - after - obvious, after - before - obvious
    if lost and added:
        return None
    return "unsure" if lost or added else "reverses"


def _sides(rule: Reading) -> tuple[set[str], set[str]]:
    wanted, unwanted = _concepts(rule, wanted=True), _concepts(rule, wanted=False)
    return wanted - unwanted, unwanted - wanted


def _concepts(rule: Reading, *, wanted: bool) -> set[str]:
    return {concept for claim in rule.demands if claim.wanted == wanted for concept in claim.terms}


def _excluded_by(rule: Reading) -> set[str]:
    """What the rule bans, the kinds of that, and the rivals of what it chooses."""
    known = lexicon()
    excluded = _concepts(rule, wanted=False)
    for general, kinds in known.kinds.items():
        if general in excluded:
            excluded |= kinds
    # "Yarn is fine too" chooses nothing.
    choices = (
        claim for claim in rule.demands if claim.wanted and not claim.grammar & {"permission", "addition"}
    )
    families = (
        family for claim in choices for word in claim.terms for family in known.families.get(word, ())
    )
    rivals = {rival for family in families for rival in family.rivals} - _concepts(rule, wanted=True)
    # In "absolute imports, not relative", the first word of the rival's name stands for it.
    first_words = {known.concept(rival.split()[0]) for rival in rivals}
    return excluded | rivals | first_words
