"""How a new rule relates to a stored one, decided without a model.

Each rule is read first. For "in CI, install with pnpm, not npm":

1. `senses` looks each word up in the `lexicon`, which indexes the tables in `words`. A `Sense` has a concept,
   which synonyms share, and a role, such as "negation" for "not" or "choice" for "pnpm".
2. `names` finds the words that the two rules use as names, and so have no synonyms.
3. `clauses` cuts the senses, and `claims` makes a `Claim` of each clause. Here one wants "ci", "install" and
   "pnpm", and one rules out "npm". Each of those concepts is a `Term`, and "ci" limits where its claim holds.

`claim_match` then relates an old claim to a new one. `paraphrase` puts them in the same words, and
`difference` finds the concepts that are shared, lost and added. These modules each explain one difference:

- `swaps`: a listed rival or another number has taken a value's place.
- `replacements` and `slots`: an unlisted value has.
- `opposites` and `asking`: one claim bans what the other wants, in other words.
- `gist`: a word has come or gone, and changes nothing.

`comparison` combines the answers for all claims, and `bans` checks that no ban is lost on the way.
`related` gives the words by which to search for rules that are worth comparing.
"""

from recall_core.language.compare.comparison import answers_all, compare, contradicts
from recall_core.language.compare.difference import Relation
from recall_core.language.compare.related import mentions_of, related_words, subjects_of

__all__ = ["Relation", "answers_all", "compare", "contradicts", "mentions_of", "related_words", "subjects_of"]
