"""Finding the words that two rules use as names.

The word lists drop some words ("support" means "also") and fold others together ("ship" means "deploy"). As
the name of a service, a tool or a command, such a word means only itself. Its position shows that it is one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, product
from typing import Literal, NamedTuple

from recall_core.base.text import vocabulary
from recall_core.language.compare.lexicon import Sense, is_light, lexicon
from recall_core.language.compare.senses import CONTENT
from recall_core.language.stems import stem
from recall_core.language.words import FILLER, fold
from recall_core.shell.catalogue import SUBCOMMANDS, ambiguous_programs, programs

# With no article after it, the object of one of these is a name: "deploy billing".
_VERBS_WITH_NAMED_OBJECT = vocabulary("deploy release restart start kill build revert backup notify")
# The word before one of these is a name: "the billing service".
_NAMED_THINGS = frozenset(
    map(stem, vocabulary("service app folder directory repo table module package branch team queue bucket"))
)
_ADVERBS = vocabulary("straight direct back now anywhere anyway around together forever well enough alone")
_ARTICLES = vocabulary("a an the our")
_PUNCTUATION = {"comma", "colon", "stop"}
_ENDS_A_NOUN = {*_PUNCTUATION, "place", "direction", "contrast", "negation", "conjunction", "condition"}
_EDGE = Sense("stop", "")

# How sure it is that the word is a name. An "option" is the X or Y of "use X, not Y". An "object" follows
# its verb directly. A "noun" is only a name if the other rule has another word in the same position.
_Kind = Literal["option", "name", "object", "noun"]


class _Slot(NamedTuple):
    """A position in which a word may be a name."""

    at: int
    kind: _Kind
    sense: Sense
    #: The concept before it.
    after: str

    @property
    def name(self) -> str:
        return name_of(self.sense)


def name_of(sense: Sense) -> str:
    """The word as typed, without case or plural. Some tools are listed with their verb: "use fetch"."""
    return fold(sense.typed).removeprefix("use ").removesuffix("s")


def names_among(old: Sequence[Sense], new: Sequence[Sense]) -> tuple[frozenset[int], frozenset[int]]:
    """For each rule, the positions of the words that must be read as names."""
    before, after = _slots_of(tuple(old)), _slots_of(tuple(new))
    names = _folded_together(before + after) | _read_two_ways(before + after)
    names |= _dropped(before, after) | _dropped(after, before)
    names |= _other_folders(old, new)
    objects = _other_object(old, new)
    return _positions(names, old, before) | objects, _positions(names, new, after) | objects


def _other_folders(old: Sequence[Sense], new: Sequence[Sense]) -> set[str]:
    """Folders whose names are synonyms, as "spec/" and "tests/" are."""
    before, after = ([sense for sense in senses if sense.typed.endswith("/")] for senses in (old, new))
    return {
        name_of(folder)
        for one, other in product(before, after)
        if one.concept == other.concept and name_of(one) != name_of(other)
        for folder in (one, other)
    }


def _other_object(old: Sequence[Sense], new: Sequence[Sense]) -> frozenset[int]:
    """The position of the verb's object, if that is all that differs: "cancel jobs" and "cancel tasks".

    Someone who repeats a rule word for word does not change what it acts on. A general word, such as
    "secrets", does have several names.
    """
    old, new = _without_last_mark(old), _without_last_mark(new)
    pairs = enumerate(zip(old, new, strict=False))
    changed = [at for at, (one, other) in pairs if stem(one.typed) != stem(other.typed)]
    if len(old) != len(new) or len(changed) != 1:
        return frozenset()
    at = changed[0]
    one, other = old[at], new[at]
    is_thing = one.concept == other.concept and one.role == "thing" and one.concept not in lexicon().kinds
    leading = [sense for sense in old[:at] if sense.role in CONTENT]
    is_object = bool(leading) and leading[-1].role in ("verb", "word")
    is_object = is_object or [sense.concept for sense in leading] == ["run", "migration"]  # "migrate"
    is_other_word = not _are_spellings(name_of(one), name_of(other))
    return frozenset(changed if is_thing and is_object and is_other_word else ())


def _without_last_mark(senses: Sequence[Sense]) -> Sequence[Sense]:
    return senses[:-1] if senses and senses[-1].role == "stop" else senses


def _are_spellings(one: str, other: str) -> bool:
    """True for two spellings of one word: "db" and "database", or "licence" and "license"."""
    shorter, longer = sorted((one, other), key=len)
    letters = iter(longer)
    is_shortened = shorter[:1] == longer[:1] and all(letter in letters for letter in shorter)
    return is_shortened or one[:3] == other[:3] or not (one + other).isalpha()


def _positions(names: set[str], senses: Sequence[Sense], slots: list[_Slot]) -> frozenset[int]:
    """Every position of the names, except where one is a word of grammar or the verb of an order."""
    in_slots = {slot.at for slot in slots}
    return frozenset(
        at
        for at, (before, sense) in enumerate(pairwise([_EDGE, *senses]))
        if name_of(sense) in names
        and (at in in_slots or (fold(sense.typed) not in FILLER and not _gives_the_order(before, sense)))
    )


def _gives_the_order(before: Sense, sense: Sense) -> bool:
    return sense.role.endswith("verb") and before.role in ("stop", "negation", "obligation")


def _folded_together(slots: list[_Slot]) -> set[str]:
    """Different names that the word lists would read as one concept.

    A listed tool's other names do mean that tool, and so does an abbreviation mean its word.
    """
    by_concept: dict[str, set[str]] = defaultdict(set)
    for slot in slots:
        if slot.kind in ("option", "name") and slot.sense.role not in ("choice", "literal", "number"):
            by_concept[slot.sense.concept].add(slot.name)
    options = {slot.name for slot in slots if slot.kind == "option"}
    return {
        name
        for names in by_concept.values()
        if len(names) > 1 and (names <= options or not _are_abbreviations(names))
        for name in names
    }


def _read_two_ways(slots: list[_Slot]) -> set[str]:
    """One option with two senses, as "fetch" has in "use fetch" and "not fetch"."""
    senses = {(slot.name, slot.sense.concept) for slot in slots if slot.kind == "option"}
    return {name for name, count in Counter(name for name, _ in senses).items() if count > 1}


def _are_abbreviations(names: set[str]) -> bool:
    """True for "doc" and "documentation", but not for an inflection such as "account" and "accounting"."""
    shortest = min(names, key=len)
    return all(
        name == shortest or (name.startswith(shortest) and stem(name) != stem(shortest)) for name in names
    )


def _dropped(slots: list[_Slot], others: list[_Slot]) -> set[str]:
    """Names that a comparison would pass over."""
    names = set()
    for slot in slots:
        role = slot.sense.role
        if slot.kind == "option":
            is_dropped = role not in CONTENT or is_light(role) or role == "opposite"
        else:
            is_dropped = role not in CONTENT or role == "light verb" or slot.sense.concept == slot.after
        has_rival = any(other.after == slot.after and other.name != slot.name for other in others)
        # In "mock calls" the second word adds nothing.
        is_doubtful = slot.kind == "noun" or (slot.kind == "object" and role == "light verb")
        if is_dropped and (has_rival or not is_doubtful):
            names.add(slot.name)
    return names


@lru_cache(maxsize=1024)
def _slots_of(senses: tuple[Sense, ...]) -> list[_Slot]:
    return list(_slots(senses))


def _slots(senses: Sequence[Sense]) -> Iterator[_Slot]:
    padded = [_EDGE, _EDGE, *senses, _EDGE]
    options = _options(padded)
    for at, sense in enumerate(senses):
        earlier, before, _, following = padded[at : at + 4]
        kind = "option" if at in options else _kind(earlier, before, sense, following)
        if kind == "option" or (kind and sense.typed.isalnum()):
            yield _Slot(at, kind, sense, (earlier if before.concept in _ARTICLES else before).concept)


def _options(padded: list[Sense]) -> set[int]:
    """The positions of X and Y in "use X, not Y", "prefer X over Y" and "never use Y, use X"."""
    found: set[int] = set()
    for at in range(len(padded) - 3):
        earlier, before, sense, following = padded[at : at + 4]
        is_turned_down = before.role == "contrast" or (
            before.concept in ("not", "never") and (earlier.role == "comma" or bool(found))
        )
        is_offered = before.concept in ("use", "prefer") or (is_turned_down and sense.concept != "use")
        is_offered = is_offered or sense.typed.lower().startswith("use ")  # listed as one phrase
        is_last = following.role in _ENDS_A_NOUN or following.concept in ("here", "instead")
        is_last = is_last or following.typed == sense.typed  # an idiom has several senses
        if is_offered and is_last and sense.role != "pronoun":
            found.add(at)
    has_ban = any(sense.role in ("negation", "contrast") for sense in padded)
    return found if len(found) > 1 and has_ban else set()


def _is_subcommand(earlier: Sense, before: Sense, sense: Sense, following: Sense) -> bool:
    """True for the "apply" of "terraform apply", and the "publish" of "run make publish"."""
    if sense.typed not in SUBCOMMANDS:
        return False
    is_a_command = earlier.concept == "run" or following.role == "copula"
    return before.typed in programs() or (before.typed in ambiguous_programs() and is_a_command)


def _kind(earlier: Sense, before: Sense, sense: Sense, following: Sense) -> _Kind | None:
    if sense.is_code or _is_subcommand(earlier, before, sense, following):
        return "name"
    word = fold(sense.typed)
    if word in FILLER or word in _ADVERBS or (word.endswith("ly") and not sense.role.endswith("verb")):
        return None
    is_in_a_title = before.typed.istitle() and earlier.role not in _PUNCTUATION
    is_capitalised = sense.typed.istitle() and before.role not in _PUNCTUATION and not is_in_a_title
    describes = stem(following.typed) in _NAMED_THINGS and before.concept in _ARTICLES
    if is_capitalised or describes or (before.concept == "git" and sense.role.endswith("verb")):
        return "name"
    is_subject = before.role == "stop" and following.role in ("copula", "obligation")
    if is_subject:
        return "noun"
    if following.role not in _ENDS_A_NOUN and following.concept not in ("before", "after"):
        return None
    # In "logs go in" and "the build passes on", the word before is a noun.
    is_noun = before.typed.endswith("s") or earlier.role in CONTENT or earlier.concept in {*_ARTICLES, "no"}
    follows_a_verb = before.role == "verb" and not is_noun
    if follows_a_verb and before.concept in _VERBS_WITH_NAMED_OBJECT:
        return "name"
    # In "rebasing allowed" and "mocks banned", the last word is a verdict.
    if follows_a_verb and sense.role not in ("permission", "negation", "retraction"):
        return "object"
    return "noun" if before.role in ("place", "direction") or before.concept in _ARTICLES else None
