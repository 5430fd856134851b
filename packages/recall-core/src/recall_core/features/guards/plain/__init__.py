"""Turning a plainly worded rule into guards, with no model. When unsure, the rule stays advice.

Take "Never edit dist/ by hand, except dist/README.md":

1. `clauses` splits the rule into clauses.
2. `bans` rewords each clause that forbids something as the forbidden act: "edit dist/ by hand".
3. `targets` reads the act's `verbs` and its target, and makes guards. A target is one of the `commands`, the
   `names` of a path, code or library, or the `idioms` and `operations`. `references` finds what "it" means.
4. `scopes` narrows the guards by the remaining words, such as `places`. A word that it cannot account for
   drops the guard.
5. `compiler`, which runs these steps, then applies the other clauses, and `exemptions` lets through whatever
   the rule allows or recommends.
"""

from __future__ import annotations

from recall_core.base.guard import Guard
from recall_core.base.text import vocabulary

__all__ = ["compile_rule"]

MAX_LENGTH = 4000

# Every form that compiles has one of these. Most stored texts have none, and need no patterns loaded.
_CUES = frozenset(
    word.encode()
    for word in vocabulary("""
        never not no t dont cannot stop quit avoid instead rather place banned forbidden prohibited disallowed
        off only readonly deprecated alone out away dropped ditched rid always must need needs require
        requires ask before as via through nothing immutable nobody none add pass include unmodified untouched
        refrain use pointless unacceptable moved bare stopped switched migrated migrating replaced removed
        retired abandoned gone obsolete phased frozen untouchable unchanged leave steer
        reserved mandatory required exclusively longer approval sure prefix wait business
    """)
)
_LETTERS_ONLY = bytes(code if 97 <= code <= 122 else 32 for code in range(256))


def compile_rule(text: str) -> list[Guard]:
    """Return the guards that enforce the rule, or none if it is not one that a guard can check."""
    if len(text) > MAX_LENGTH:
        return []
    if _CUES.isdisjoint(text.encode("ascii", "replace").lower().translate(_LETTERS_ONLY).split()):
        return []
    from recall_core.features.guards.plain.compiler import guards_for

    return guards_for(text)
