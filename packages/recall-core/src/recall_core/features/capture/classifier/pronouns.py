"""Finds a pronoun whose meaning lies outside its statement, as "it" does in "never edit it".

There is no parser. A word is taken for a noun unless it is a function word or the verb of its clause.
"""

import re
from collections.abc import Iterator

from recall_core.features.capture.classifier.lexicon import pointing
from recall_core.features.capture.classifier.mood import bare, main_clause

_WORD = re.compile(r"[^\s,;:!?()]*[^\s,;:!?().]")


def loose_pronoun(words: str) -> str | None:
    """Return the first pronoun in the plain words that nothing before it can stand for."""
    words = _without_idioms(words)
    if (subject := pointing.SUBJECT.match(words)) and words.startswith(main_clause(words)[1]):
        return subject[0]
    return next((pronoun for pronoun, may_be_bound in _objects(words) if not may_be_bound), None)


def may_point_back(words: str) -> bool:
    """True if an object is a pronoun, even one that a noun of the same statement could explain."""
    return any(_objects(_without_idioms(words)))


def has_noun(words: str) -> bool:
    """True if the plain words name something that a later pronoun could stand for."""
    return any(map(_names_something, pointing.CLAUSE_BREAK.split(_without_idioms(words))))


def _without_idioms(words: str) -> str:
    return bare(pointing.IDIOM.sub("so", bare(words)))


def _objects(words: str) -> Iterator[tuple[str, bool]]:
    """Yield each pronoun that is an object, and whether an earlier clause has a noun for it.

    A noun of its own clause does not count: in "never put secrets in it", "it" is not the secrets.
    """
    after_noun = False
    for clause in pointing.CLAUSE_BREAK.split(words):
        if found := pointing.OBJECT.search(_from_verb(clause)):
            yield found["pronoun"], after_noun
        after_noun = after_noun or _names_something(clause)


def _from_verb(clause: str) -> str:
    return pointing.BEFORE_VERB.sub("", bare(clause), count=1)


def _names_something(clause: str) -> bool:
    if pointing.SUBJECT.match(bare(clause)):
        return False  # "it is generated" only describes
    rest = _from_verb(clause)
    said = _WORD.findall(pointing.DEMONSTRATIVE.sub("", rest))
    opens_with_verb = rest != bare(clause) or pointing.VERB.match(rest)
    return any(not pointing.NO_NOUN.fullmatch(word) for word in said[bool(opens_with_verb) :])
