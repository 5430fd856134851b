"""Rules about the order of work, which become `requires` and `finish` guards.

Take "If you touch api/, never push without running `make test`":

1. `grammar` fits the sentence to one of a few forms, here "never EVENT without CHECK", with a condition.
2. `events` reads what has to wait ("push") and which changes call for the check ("touch api/").
3. `checks` reads what has to be done, and `needs` finds the calls that count as doing it.
4. `compiler` makes the guards, unless the rest of the rule may limit them.
"""

from __future__ import annotations

from collections.abc import Collection

from recall_core.base.guard import Guard
from recall_core.base.text import vocabulary
from recall_core.features.guards.plain.order.compiler import guards_for

# Every form has a word of each group, or a command in backticks for the last. Most stored texts do not, and
# then no pattern is tried.
_ORDER_WORDS = vocabulary("""
    before prior ahead after first without unless until till once while when whenever if time anytime with for
    on must should need needs require requires following end to that which otherwise else include includes
""")
_EVENT_WORDS = vocabulary("""
    commit commits committing committed push pushes pushing pushed pr prs mr request requests merge merges
    merging merged deploy deploys deploying deployment publish publishing submit submitting finish finishing
    finished done complete completing fixed ready works success back handing wrap wrapping turn task code
    change changes changing changed edit edits editing edited modify modifying modified modification
    modifications touch touching touched update updating before prior ahead first without unless until must
    have has
""")
_CHECK_WORDS = vocabulary("""
    run running rerun ran execute pass passes passing passed green succeed succeeds clean fail fails failing
    red broken test tests lint linter linting typecheck check checks build builds format read reading update
    updating updated add plan changelog sync date before prior ahead without reflected documented recorded
""")


def check_guards(text: str, words: Collection[str]) -> list[Guard]:
    """Return the guards for the checks that a rule asks for. `words` is its words, in lower case."""
    if _EVENT_WORDS.isdisjoint(words) or _ORDER_WORDS.isdisjoint(words):
        return []
    return guards_for(text) if "`" in text or not _CHECK_WORDS.isdisjoint(words) else []
