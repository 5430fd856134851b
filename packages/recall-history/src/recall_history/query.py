"""Reading a query: its words, what stands in quotes, and what is better found as it was typed."""

import re
from dataclasses import dataclass

from recall_core import index_terms, query_terms
from recall_history.places import as_indexed, stems_of

MAX_LENGTH = 2_000
MAX_TERMS = 24
MAX_PHRASES = 8
#: A longer phrase is likely to run over the end of a piece, so only its start is looked up.
PHRASE_WORDS = 4
#: Nobody types a longer query just as it was said, and its pattern would be slow to compile.
MAX_AS_TYPED = 200

#: Words with which people ask about the past, and words of grammar that core does not count as stop words.
#: They help to rank, but finding only these is no match.
_ASKING_TERMS = index_terms("""
    decide decision choose choice pick agree conclude settle reason discuss discussion talk say tell ask
    mention remember happen fix solve resolve handle work use try change make get go
    session conversation yesterday today ago last earlier previous previously ever again already time
    after against around before between during instead out over since through under until up versus vs without
    all anything no not other something thing
""")
#: Words with which people ask for an account of their work.
_REVIEWING_TERMS = index_terms("""
    done accomplish finish ship touch show list summary summarize summarise recap remind give please
    everything recent recently lately
""")
_QUOTED = re.compile(r'["“„]([^"“”„]*)["”“]|「([^「」]*)」')
#: A flag, or words joined by marks, as in a path or a version.
_JOINED = re.compile(r"(?<![\w-])--?\w[\w-]*|\w+(?:[-./:@]+\w+)+")
_LETTERS = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Phrase:
    """Words that follow each other, in any case and with any marks between them."""

    pattern: re.Pattern[str]
    #: The stems that a text with the phrase has.
    stems: tuple[str, ...]
    #: The terms of its first words, with the stop words.
    terms: tuple[str, ...]
    length: int


@dataclass(frozen=True)
class Query:
    #: For each stem, a term that has it.
    terms: dict[str, str]
    #: The stems that say what the query is about.
    subject: frozenset[str]
    #: A session must have each of these.
    required: tuple[Phrase, ...]
    #: A session ranks higher for each of these.
    preferred: tuple[Phrase, ...]


def parse(text: str) -> Query:
    """Read any text as a query. Only a pair of quotes means anything."""
    text = text[:MAX_LENGTH]
    quoted = _with_words([each[1] or each[2] or "" for each in _QUOTED.finditer(text)])
    as_typed = _with_words([part for part in (text, *_JOINED.findall(text)) if len(part) <= MAX_AS_TYPED])
    # Of a pasted text, keep the longest words, which tend to be the rarest.
    terms = [*(term for part in quoted for term in _terms(part)), *_longest_first(_terms(text))]
    terms = list(dict.fromkeys(terms))[:MAX_TERMS]
    stems = stems_of([*terms, *_ASKING_TERMS])
    by_stem = {stems[term]: term for term in terms}

    def phrase(part: str) -> Phrase:
        own = dict.fromkeys(stems[term] for term in _terms(part) if term in terms)
        every = dict.fromkeys(as_indexed(index_terms(" ".join(part.split()[:PHRASE_WORDS]))) or _terms(part))
        return Phrase(_pattern(part), tuple(own), tuple(every), len(part))

    subject = frozenset(by_stem.keys() - map(stems.get, _ASKING_TERMS) or by_stem)
    required = tuple(phrase(part) for part in quoted if _terms(part))
    return Query(by_stem, subject, required, tuple(map(phrase, as_typed)))


def has_subject(text: str) -> bool:
    """False for a question such as "what did we get done?", which is about no one thing."""
    terms = [term for term in query_terms(text[:MAX_LENGTH]) if not term.startswith("#")]  # marks a stop word
    vague = stems_of([*_ASKING_TERMS, *_REVIEWING_TERMS]).values()
    return not set(vague).issuperset(stems_of(terms).values())


def _terms(text: str) -> list[str]:
    return as_indexed(query_terms(text))


def _longest_first(terms: list[str]) -> list[str]:
    return sorted(terms, key=len, reverse=True)


def _with_words(parts: list[str]) -> list[str]:
    return [part for part in dict.fromkeys(map(str.strip, parts)) if _LETTERS.search(part)][:MAX_PHRASES]


def _pattern(phrase: str) -> re.Pattern[str]:
    """Build a phrase's pattern. A flag keeps its dashes, and a Latin word is not found inside another."""
    words = r"[\W_]*".join(map(re.escape, _LETTERS.findall(phrase)))
    dashes = phrase[: len(phrase) - len(phrase.lstrip("-"))]
    start = rf"(?<![a-z0-9-]){dashes}\s*" if dashes else "(?<![a-z0-9])" if words[0].isascii() else ""
    return re.compile(start + words + ("(?![a-z0-9])" if words[-1].isascii() else ""), re.IGNORECASE)
