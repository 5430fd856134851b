"""A ban on an act, and a demand to be asked before the same act. Only one of the two can hold."""

from recall_core.language.compare.claims import Claim
from recall_core.language.compare.difference import Relation

_ASKING = {"ask", "before", "after"}


def between_ban_and_asking(old: Claim, new: Claim) -> Relation | None:
    """The relation if one claim bans the very act that the other wants to be asked about, or else None."""
    ban, asking = (new, old) if old.wanted else (old, new)
    if ban.wanted or "ask" in ban.terms or not _asks_first(asking):
        return None
    act = asking.key_words - _ASKING
    if not act:
        return None
    if act == ban.key_words and not ban.needs:
        return "reverses"
    # Each item of "never X or Y" is a ban of its own.
    return "unsure" if act < ban.key_words and "conjunction" in ban.grammar else None


def _asks_first(claim: Claim) -> bool:
    """True for "ask before X", "never X without asking", "X only after asking" and "X needs approval"."""
    if not claim.wanted or "ask" not in claim.terms or "permission" in claim.grammar:
        return False
    if "after" in claim.terms:  # "ask me after deploying" asks for no leave
        return claim.terms["ask"].limits
    return "before" in claim.terms or bool(claim.fillers & {"need", "require"})
