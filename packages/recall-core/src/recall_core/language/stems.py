"""Reducing the forms of a word to one. The result need not be a word.

`stem` removes only inflections, for comparing rules, where "migration" and "migrate" mean different things.
`root` goes on to remove derivations, for finding texts on one subject.
"""

from functools import lru_cache

from recall_core.base.text import vocabulary
from recall_core.language.words import FILLER, fold, words_of

# Forms that are also common words of their own, such as "left", "bit" and "saw", are not here.
# The search index holds the base forms, so a change needs a migration that indexes every memory again.
_IRREGULAR = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
    choose:chose,chosen come:came draw:drew,drawn drive:drove,driven eat:ate,eaten feel:felt find:found
    fly:flew,flown forget:forgot,forgotten freeze:froze,frozen get:got,gotten give:gave,given
    go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held keep:kept
    know:knew,known lose:lost make:made mean:meant meet:met override:overrode,overridden pay:paid
    rebuild:rebuilt rewrite:rewrote,rewritten run:ran say:said see:seen sell:sold send:sent show:shown
    sing:sang,sung sleep:slept speak:spoke,spoken spend:spent take:took,taken teach:taught tell:told
    think:thought throw:threw,thrown understand:understood wear:wore,worn write:wrote,written
    child:children index:indices,indexes man:men person:people woman:women
"""
BASE_FORMS = {
    form: base
    for base, forms in (entry.split(":") for entry in _IRREGULAR.split())
    for form in forms.split(",")
}

_PREFIXES = ("over", "under", "with", "mis", "out", "re")
# Stemming would turn each into another word: "news" into "new", "note" into "not".
_UNINFLECTED = vocabulary("does this its has was yes aws ios https news windows")
_KEEPS_ITS_E = vocabulary("note use one here plane cane none made fine hate quite site mode bare stripe tile")
_SHORT_FORMS = {"prs": "pr", "ids": "id", "used": "use", "using": "use", "going": "go", "doing": "do"}
# Each ending, what replaces it, and the shortest word that has it as an ending.
_DERIVATIONS = (("ation", "at", 8), ("ment", "", 10))
# In other languages, most endings are gone by the seventh letter.
_FOREIGN_ROOT_LENGTH = 6


@lru_cache(maxsize=16_384)
def stem(word: str) -> str:
    """The word without its inflection: "push", "pushes" and "Pushing" have one stem."""
    word = fold(word)
    if word in _UNINFLECTED or not word.isalpha():
        return word
    word = _without_ending(_regular(word))
    if len(word) > 4 and word.endswith("ie"):  # "cookies" has become "cooky"
        return word[:-2] + "y"
    if len(word) > 3 and word not in _KEEPS_ITS_E:
        word = word.removesuffix("e")
    is_doubled = len(word) > 3 and word[-1] == word[-2] and word[-1] in "bdglmnprt"
    return word[:-1] if is_doubled else word


@lru_cache(maxsize=16_384)
def root(word: str) -> str:
    """The stem without a derivation either: "migrate" and "migrations" have one root."""
    if not word.isascii():
        return fold(word)[:_FOREIGN_ROOT_LENGTH]
    if word in ("setting", "settings"):  # not a form of "set"
        return "setting"
    word = stem(word)
    for ending, replacement, shortest in _DERIVATIONS:
        if len(word) >= shortest and word.endswith(ending):
            return stem(word.removesuffix(ending) + replacement)
    return word


def subject_roots(text: str) -> set[str]:
    """The roots of the words that say what a text is about."""
    return {root(word) for word in words_of(text) if word not in FILLER}


def _regular(word: str) -> str:
    """The base form of an irregular word, also behind a prefix, as in "overwritten"."""
    for prefix in ("", *_PREFIXES):
        if word.startswith(prefix) and (base := BASE_FORMS.get(word.removeprefix(prefix))):
            return prefix + base
    return _SHORT_FORMS.get(word, word)


def _without_ending(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    if word.endswith(("ing", "ed")) and not word.endswith(("string", "eed")):
        start = word[:-3] if word.endswith("ing") else word[:-2]
        if len(start) >= 3:
            return start + "e" if start + "e" in _KEEPS_ITS_E else start
    return word
