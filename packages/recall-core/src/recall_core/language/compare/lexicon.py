"""The word lists, indexed. Built on first use, since most processes never compare rules."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from recall_core.language import negation
from recall_core.language.compare.words import actions, choices, foreign, grammar, idioms, limits, things
from recall_core.language.particulars import is_listed
from recall_core.language.spelling import slips
from recall_core.language.stems import stem
from recall_core.language.words import STOP_WORDS, fold, is_unspaced

_PLURALS = {"is": "are", "was": "were"}


class Sense(NamedTuple):
    """What a word or phrase means.

    `role` names the table in `words` that lists it. An unlisted token is a "word", a "number", a "literal"
    such as a path, or punctuation. An "opposite" negates its concept, as "long" does "short".
    """

    role: str
    concept: str
    #: In a text that has been read: the words as they were typed, and whether they stood in backticks.
    typed: str = ""
    is_code: bool = False


def is_light(role: str) -> bool:
    """True for a noun or verb so general that one wording of a rule has it and the next does not."""
    return role in ("light noun", "light verb")


class Family(NamedTuple):
    """Choices that exclude each other."""

    rivals: frozenset[str]
    #: The words for the job that they do.
    purpose: frozenset[str]
    #: They may instead say where a rule holds, as "python" and "rust" can.
    may_be_scopes: bool


class Lexicon:
    """The senses of each listed phrase, and what is known of each concept."""

    def __init__(self) -> None:
        self.phrases: dict[tuple[str, ...], tuple[Sense, ...]] = {}
        self.roles: dict[str, str] = {}
        self.wordings: dict[str, list[str]] = defaultdict(list)
        #: What goes without saying beside a concept, as "git" does beside "commit".
        self.implied: dict[str, set[str]] = defaultdict(set)
        self.families: dict[str, list[Family]] = defaultdict(list)
        listings = (*negation.FOREIGN.values(), *foreign.FOREIGN_GRAMMAR.values())
        self._foreign = {fold(word) for listing in listings for word in _entries(listing)}
        self._add_grammar()
        self._add_vocabulary()
        self._add_idioms()
        self.settings = self._concepts(limits.SETTINGS.replace(",", " "))
        self.units = self._concepts(limits.UNITS.replace(",", " "))
        self.attributes = self._concepts(limits.ATTRIBUTES.replace(",", " "))
        self.kinds = {
            general.strip(): frozenset(_entries(kinds)) for general, kinds in _rows(things.KINDS, ":")
        }
        self.paraphrases = [
            (self._concepts(cues), self._senses(meaning))
            for meaning, listing in _rows(idioms.PARAPHRASES, "=")
            for cues in _entries(listing)
        ]
        #: The first word of each phrase that has several.
        self.openers = {key[0] for key in self.phrases if len(key) > 1}
        self.longest = max(map(len, self.phrases))
        # A slip leaves the first and last letters alone.
        self._by_ends: dict[str, list[str]] = defaultdict(list)
        for word in (key[0] for key in self.phrases if len(key) == 1):
            self._by_ends[word[0] + word[-1]].append(word)
        self.listed_stem = lru_cache(maxsize=16_384)(self._listed_stem)

    def _listed_stem(self, word: str) -> str:
        """The form under which a word is listed, despite an inflection or a slip."""
        typed = self._stem(word)
        if (typed,) in self.phrases or typed in self.openers:
            return typed
        meant = self._corrected(typed) or self._corrected(fold(word)) or self._unswapped(fold(word))
        # A real word is no slip: "reset" is not "rest", nor "three" "there".
        return meant if meant and not is_listed(word) else typed

    def _unswapped(self, word: str) -> str | None:
        """The listed stem that the word has once two letters are swapped back, as in "alwyas".

        Such a slip can hide an ending from the stemmer.
        """
        meant = (stem(each) for each in sorted(slips(word)) if len(each) == len(word))
        return next((each for each in meant if (each,) in self.phrases), None)

    def _corrected(self, slip: str) -> str | None:
        return next(
            (word for word in self._by_ends.get(slip[:1] + slip[-1:], ()) if slip in slips(word)), None
        )

    def _stem(self, word: str) -> str:
        # Foreign grammar is not stemmed, or "state" would be the German "statt".
        return f"~{fold(word)}" if fold(word) in self._foreign else stem(word)

    def _key(self, phrase: str) -> tuple[str, ...]:
        return tuple(map(self._stem, phrase.replace(" ", "") if is_unspaced(phrase) else phrase.split()))

    def _add_grammar(self) -> None:
        """Index the words of grammar. Where two tables have one phrase, the later decides its role."""
        stop_words = {"filler": ",".join(sorted(STOP_WORDS))}
        for table in (
            stop_words,
            foreign.FOREIGN_GRAMMAR,
            negation.FOREIGN,
            negation.ENGLISH,
            grammar.GRAMMAR,
        ):
            for role, listing in table.items():
                for phrase in _entries(listing):
                    for wording in _with_plural(phrase):
                        self.phrases[self._key(wording)] = (Sense(role, phrase),)

    def _add_vocabulary(self) -> None:
        tables = {
            "light noun": things.LIGHT_NOUNS.replace(",", "\n"),
            "light verb": actions.LIGHT_VERBS,
            "verb": actions.VERBS,
            "thing": things.THINGS,
            "practice": things.PRACTICES,
            "scope": limits.SCOPES,
        }
        implications = [
            (self._add_concept(role, _entries(wordings)), implied)
            for role, table in tables.items()
            for wordings, implied in _rows(table, "|")
        ]
        families = [
            (role, purpose, [self._add_concept(role, entry.split("/")) for entry in _entries(rivals)])
            for role, table in (("choice", choices.CHOICES), ("scope", choices.CHOICES_OR_SCOPES))
            for purpose, rivals in _rows(table, ":")
        ]
        for concept, implied in implications:
            self.implied[concept] |= {self.concept(phrase) for phrase in _entries(implied)}
        for role, purpose, rivals in families:
            family = Family(frozenset(rivals), self._concepts(purpose), may_be_scopes=role == "scope")
            for rival in rivals:
                self.families[rival].append(family)
                if role == "choice":
                    # A tool with two jobs implies neither.
                    self.implied[rival] = set(family.purpose).intersection(
                        *(other.purpose for other in self.families[rival])
                    )

    def _add_concept(self, role: str, wordings: list[str]) -> str:
        concept = wordings[0]
        self.roles[concept] = role
        self.wordings[concept] += wordings
        for wording in wordings:
            # A stem that is already taken keeps its first, more general sense.
            self.phrases.setdefault(self._key(wording), (Sense(role, concept),))
        return concept

    def _add_idioms(self) -> None:
        for meaning, wordings in _rows(idioms.IDIOMS + foreign.FOREIGN_IDIOMS, "="):
            senses = self._senses(meaning)
            for wording in chain.from_iterable(map(_with_plural, _entries(wordings))):
                self.phrases[self._key(wording)] = senses
                if len(senses) == 1:
                    self.wordings[senses[0].concept].append(wording)

    def _senses(self, words: str) -> tuple[Sense, ...]:
        keys = (self._key(word.replace("_", " ")) for word in words.split())
        senses = [sense for key in keys for sense in self.phrases.get(key, [Sense("word", key[0])])]
        if len(senses) == 2 and senses[0].role == "negation" and senses[1].role == "thing":
            return (Sense("opposite", senses[1].concept),)
        return tuple(senses)

    def _concepts(self, words: str) -> frozenset[str]:
        return frozenset(self.concept(word.replace("_", " ")) for word in words.split())

    def concept(self, phrase: str) -> str:
        """What a phrase is listed as, or its stem."""
        senses = self.phrases.get(self._key(phrase))
        return senses[-1].concept if senses else stem(phrase)


@cache
def lexicon() -> Lexicon:
    return Lexicon()


def _with_plural(phrase: str) -> tuple[str, ...]:
    """A phrase that is listed as "is gone" also stands for "are gone"."""
    verb, _, rest = phrase.partition(" ")
    return (phrase, f"{_PLURALS[verb]} {rest}") if rest and verb in _PLURALS else (phrase,)


def _entries(listing: str) -> list[str]:
    return [" ".join(entry.split()) for entry in listing.split(",") if entry.strip()]


def _rows(table: str, separator: str) -> Iterator[tuple[str, str]]:
    """Yield the two halves of each row. A line that ends in a comma continues on the next."""
    for row in table.replace(",\n", ",").splitlines():
        if row.strip():
            left, _, right = row.partition(separator)
            yield left, right
