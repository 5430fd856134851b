"""Turning a plainly worded rule into guards, with no model. When unsure, the rule stays advice.

Take "Never edit dist/ by hand, except dist/README.md":

1. `clauses` splits the rule into clauses, and `labels` reads the headings that it starts with.
2. `bans` rewords each clause that forbids something as the forbidden act: "edit dist/ by hand".
3. `targets` reads the act's `verbs` and its target, and makes guards. A target is one of the `commands`, the
   `names` of a path, code or library, or the `idioms` and `operations`. `references` finds what "it" means.
4. `scopes` narrows the guards by the remaining words, such as `places` and `branches`. A word that it cannot
   account for drops the guard.
5. `compiler`, which runs these steps, then applies the other clauses, and `exemptions` lets through whatever
   the rule allows or recommends.

A clause about a message or a reply is read whole by `texts`, as `surfaces` and `traits`. `tools` and
`new_files` read those two kinds of target. `order` reads the rules that ask for a check, and `gaps` finds
what got no guard.
"""

from __future__ import annotations

from recall_core.base.guard import Guard
from recall_core.base.text import vocabulary
from recall_core.features.guards.plain.compiler import guards_for
from recall_core.features.guards.plain.gaps import gaps_in
from recall_core.features.guards.plain.order import check_guards
from recall_core.language.negation import ENGLISH
from recall_core.language.stems import stem
from recall_core.language.words import STOP_WORDS

__all__ = ["compile_rule", "unguarded_parts"]

MAX_LENGTH = 4000

# Every form that compiles has a negation or one of the other cues. Most stored texts have neither, and then
# no patterns need to be tried. The "t" is that of "don't".
_NEGATIONS = {
    stem(word) for word in " ".join(ENGLISH.values()).replace(",", " ").split() if word not in STOP_WORDS
}
_CUES = vocabulary("""
    t dont cannot only always must need needs require requires required mandatory exclusively ask approval
    before wait sure as via through use add pass include prefix bare alone readonly immutable frozen
    untouchable unmodified untouched unchanged reserved business longer pointless unacceptable deprecated
    obsolete gone phased dropped moved switched migrated migrating replaced removed retired
    overwritten lost discarded job responsibility
""")
# A demand on a text or a file may have no such cue. It has one word from each of these.
_SUBJECTS = vocabulary("""
    commit commits pr prs mr pull branch branches reply replies file files filename filenames tests docs
    documentation scripts notebooks markdown
""")
_DEMANDS = vocabulary("""
    should conventional semantic start starts begin begins end ends prefix prefixed name named names naming
    ticket issue characters chars line case camelcase pascalcase go goes belong belongs put place keep out
""")
_LETTERS_ONLY = bytes(code if 97 <= code <= 122 else 32 for code in range(256))


def compile_rule(text: str) -> list[Guard]:
    """Return the guards that enforce the rule, or none if it is not one that a guard can check."""
    if len(text) > MAX_LENGTH:
        return []
    words = text.encode("ascii", "replace").lower().translate(_LETTERS_ONLY).decode().split()
    checks = check_guards(text, words)
    is_demand = not (_SUBJECTS.isdisjoint(words) or _DEMANDS.isdisjoint(words))
    is_marked = any(mark in text for mark in "❌🚫⛔")
    if not (is_demand or is_marked) and _CUES.isdisjoint(words) and _NEGATIONS.isdisjoint(map(stem, words)):
        return checks
    return [*guards_for(text), *checks]


def unguarded_parts(text: str) -> list[str]:
    """Return the clauses and list items of a rule that forbid or demand something, and got no guard."""
    return gaps_in(text, compile_rule) if len(text) <= MAX_LENGTH else []
