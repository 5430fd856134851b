"""The words that rule something out, by the part that they play. Each stands for all its inflections.

`compare` reads sentences with these same tables, and adds idioms that negate only in some positions.
"""

import re
from functools import cache

from recall_core.language.stems import stem
from recall_core.language.words import fold, is_unspaced, spelled_out, tokens

ENGLISH = {
    "negation": """not, no, never, nothing, none, nobody, nowhere, neither, avoid, skip, omit, refrain from,
        stay away from, keep away from, steer clear of, keep out of, stay out of, leave out, ban, forbid,
        forbidden, prohibit, disallow, outlaw, off limits, hate, dislike""",
    # These also say that it was once otherwise.
    "retraction": "stop, quit, cease, ditch, abandon, get rid of, enough with, enough of",
    "contrast": "instead of, rather than, in place of, as opposed to, in favor of, in favour of",
    "without": "without, w/o",
}

#: None of these is a common English word. They are not stemmed.
FOREIGN = {
    "negation": """nunca, jamás, evita, evite, evitar, prohibido, proibido, não, jamais, pas, éviter, évitez,
        interdit, nicht, nie, niemals, kein, keine, keinen, keinem, keiner, vermeide, vermeiden, verboten,
        non, mai, niet, nooit, geen, nigdy, nikdy, inte, aldrig, ikke, aldri, älä, jangan, tidak, không, đừng,
        не, никогда, нельзя, избегай, избегайте, запрещено, ніколи, δεν, μην, ない, ません, 禁止, 不要, 不用,
        不能, 不准, 不, 别, 勿, 避免, 지마, 금지, 않""",
    "retraction": """ya no, deja de, deje de, pare de, não mais, arrête de, nicht mehr, больше не, 不再,
        やめて""",
    "contrast": """en vez de, en lugar de, em vez de, au lieu de, plutôt que, statt, anstatt, invece di,
        zamiast, вместо""",
    "without": "sin, sem, sans, ohne, senza, zonder, bez, без",
}

# These show a negation, but not what it applies to: they repeat another, or follow the thing ruled out.
_OTHER_ENGLISH = "nor, refrain, stay away, keep away, steer clear, keep out, stay out, no go"
_OTHER_FOREIGN = """nem, ningún, ninguna, ninguno, nenhum, nenhuma, ne, aucun, aucune, évitons, evites,
    evitamos, keines, нет, ні, избегать, запрещен, запрещена, запрещены, asla, değil, yerine, nahi, ποτέ, لا,
    لن, אל, לא, नहीं, मत, 別, 没, 沒, ではなく, 避け, 말고, 대신, ไม่, อย่า, ห้าม"""
# Phrases with the object inside them: a first word, its last words, and how far away those may be.
_SPLIT_PHRASES = {
    "prefer": (("over",), 9),
    "favor": (("over",), 9),
    "favour": (("over",), 9),
    "leave": (("alone", "out", "untouched"), 5),
}
_LONGEST_PHRASE = 3
_INTERJECTION = r"^\W*(?:(?:oh|ah|ugh|hmm|wait|actually),? )*(?:no(?:,|[.!:;]+\s| ?[-–—] )\s*)+"


def is_negative(text: str) -> bool:
    """True if the text forbids or negates something. The "no" of "no, use pnpm" does neither."""
    said = tokens(re.sub(_INTERJECTION, "", fold(spelled_out(text))))
    stems = [stem(word) for word in said]
    english, foreign, unspaced = _phrases()
    joined = "".join(said)
    return (
        _has_phrase(stems, english)
        or _has_phrase(said, foreign)
        or _has_split_phrase(stems)
        or any(marker in joined for marker in unspaced)
        or any(word.startswith("n'") or word.endswith("n't") for word in said)
    )


def _has_phrase(words: list[str], phrases: set[str]) -> bool:
    """True if one of the phrases is among the words. "non-null" is one word, and has no "non"."""
    return any(
        " ".join(words[at : at + length]) in phrases
        for at in range(len(words))
        for length in range(1, _LONGEST_PHRASE + 1)
    )


def _has_split_phrase(stems: list[str]) -> bool:
    for first, (endings, reach) in _SPLIT_PHRASES.items():
        starts = (at + 1 for at, word in enumerate(stems) if word == stem(first))
        if any(stem(ending) in stems[start : start + reach] for start in starts for ending in endings):
            return True
    return False


@cache
def _phrases() -> tuple[set[str], set[str], set[str]]:
    """The English phrases as stems, the foreign ones folded, and those of unspaced scripts."""
    english, foreign = (
        [fold(entry).split() for entry in ",".join(tables).split(",")]
        for tables in ((*ENGLISH.values(), _OTHER_ENGLISH), (*FOREIGN.values(), _OTHER_FOREIGN))
    )
    return (
        {form for words in english for form in (" ".join(map(stem, words)), "-".join(words))},
        {" ".join(words) for words in foreign},
        {words[0] for words in foreign if is_unspaced(words[0])},
    )
