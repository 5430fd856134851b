"""The git branches that a rule names, as in "never push to main or `gh-pages`"."""

from __future__ import annotations

import re

from recall_core.features.guards.plain.reading import match_start, strip_start, unquoted
from recall_core.language.scope import TRUNKS

_USUAL = "|".join((*TRUNKS, "production", "staging", "release"))
# Any other name needs backticks. If it could be a path or a host, it also needs the word "branch".
_NAME = (
    rf"(?:`?(?:origin[/ ])?(?:{_USUAL})`?|`(?-i:[a-z][a-z\d_-]+)(?:/?\*)?`|`\w[\w./*-]*`(?= branch))"
    r"(?: branch(?:es)?)?"
)
_AND = rf" or | and |(?<!origin)/(?=(?:{_USUAL})(?: |/|$))"
#: One branch, or a list of them.
BRANCHES = rf"(?:the )?{_NAME}(?:(?:{_AND})(?:the )?{_NAME})*"


def branch_names(branches: str) -> list[str]:
    """Return the names, or globs of names, for words that fit `BRANCHES`."""
    names = []
    for item in re.split(_AND, branches, flags=re.I):
        word, _, noun = strip_start("the|origin", item).partition(" ")
        name = unquoted(word).removeprefix("origin/")
        names.append(name.lower() if re.fullmatch(_USUAL, name, re.I) else name)
        if (names[-1], noun) == ("release", "branches"):  # there is one for each version
            names += ["release/*", "release-*"]
    return names


def branches_meant(clause: str) -> str:
    """Return the branches that "it" means after "main is protected" or "we deploy from main", if any."""
    if subject := match_start(rf"({BRANCHES})(?: (?:is|are|has|have|gets?|holds?|deploys)|'s)", clause):
        return subject.match[1]
    # In "make a branch from main", "it" may be the new branch.
    place = re.fullmatch(rf"(?:(?!an? |the |your )\w+ ){{1,3}}(?:from|off|on|to) ({BRANCHES})", clause, re.I)
    return place[1] if place else ""
