"""Secrets named in a sentence: "my password is X", "the API key for staging is X", "use X as the token"."""

from collections.abc import Iterator

from recall_core.base.text import vocabulary
from recall_core.redaction.names import HINTS, PASSWORD_WORDS, Kind, kind_of_name, kind_of_words
from recall_core.redaction.randomness import GIT_SHA_LENGTH, is_hex, looks_random
from recall_core.redaction.scanner import PLACEHOLDER, Rule, Span, apply_rules, compiled, mentions, trimmed
from recall_core.redaction.stand_ins import is_description
from recall_core.redaction.values import could_be_password, is_jargon, looks_like

# A quoted phrase counts as one word, and so does a line break.
_WORD = r"""
    "[^\s"][^"\n]{0,120}+" | '[^\s'][^'\n]{0,120}+'(?!\w) | `[^`\n]{1,120}+` | “[^“”\n]{1,120}+” | \n | \S+
"""
_PUNCTUATION = ".,:;()*"
_COPULAS = vocabulary("is was it's ist lautet est")
_FILLERS = vocabulary("now still just always currently literally simply")
_LINKS = (
    _COPULAS | _FILLERS | vocabulary("are its es é è är er это to be use using try enter type with it as")
)
_LINKS |= vocabulary("= : -> → - — –")
_PREPOSITIONS = vocabulary("for of on to at in from für de du del da do para pour voor для от")
_DETERMINERS = vocabulary("the my our your its their an a")
_CLAUSE_OPENERS = vocabulary("and so but if when for on in unless because until")
_AFTER_NOUN_PHRASE = _PREPOSITIONS | vocabulary("with while here there instead only whenever every we i you")
# After one of these, the sentence has moved on to naming something other than the secret.
_OTHER_SUBJECTS = vocabulary("""
    algorithm arn branch bug called change column commit endpoint field file fingerprint fix fixed format hash
    hashed hashing header id label length limit name named page path policy prefix regex see stored table test
    user username validation variable version
""")
# Nouns that name a credential in a sentence but rarely as an identifier.
_LOOSE_NOUNS = ("cookie", "seed")
_HINTS = HINTS + _LOOSE_NOUNS
_REACH = 9
_SHORTEST_PASSPHRASE = 3

_UNLOCKING_WORDS = ("decrypt", "unlock", "unseal", "unzip", "authenticate", "sudo")
_UNLOCKING_VERB = rf"(?:{'|'.join(_UNLOCKING_WORDS)}|(?:log|sign)\ ?in)"


def _is_obvious_password(value: str) -> bool:
    """True if a value looks like a password even though no word calls it one.

    A digit is not enough: "use fido2key to log in" may name a tool.
    """
    has_symbol = mentions(value.rstrip("!?"), "!@#$%^&*") or (value.endswith("!") and value[-2:-1].isdigit())
    return (has_symbol or looks_random(value, 12)) and looks_like("password", value)


_RULES: tuple[Rule, ...] = (
    # A value that is used to unlock something, or to log in, is a password.
    (
        (*_UNLOCKING_WORDS, "log in", "login", "sign in"),
        rf"(?i) \b(?:use|enter|type|try) \ (?P<secret>\S{{1,128}}+) \ to\ {_UNLOCKING_VERB}",
        _is_obvious_password,
    ),
    (
        _UNLOCKING_WORDS,
        rf"(?i) \b{_UNLOCKING_VERB}\w{{0,3}} (?:\ \w++){{0,4}}? \ (?:with|using) \ (?P<secret>\S++)",
        _is_obvious_password,
    ),
    # These scripts put no space between words.
    (
        ("密码", "密碼", "パスワード", "비밀번호"),
        r"(?:密码|密碼|パスワード|비밀번호) [是为為はが는:：\ 「]{1,4}+ (?P<secret>[!-~]++)",
        lambda value: looks_like("password", value) or looks_like("pin", value),
    ),
    (
        ("seed phrase", "recovery phrase", "mnemonic"),
        r"""(?i) (?:phrase|mnemonic) (?:\ is:?|:|\ ?=) \ ?["']?
            (?P<secret> [a-z]{3,8}+ (?:\ (?!(?:the|and|for|with)\b) [a-z]{3,8}+\b){11,23} )""",
        bool,
    ),
)


def find(text: str, lowered: str) -> Iterator[Span]:
    yield from apply_rules(_RULES, text, lowered)
    hints = [hint for hint in _HINTS if hint in lowered]
    if hints and _nouns_among(lowered.split(), hints):
        yield from _Passage(text, hints).secrets()


def _nouns_among(words: list[str], hints: list[str]) -> set[str]:
    """Return the words that have one of the hints and could name a credential."""
    return set(filter(_may_name_secret, {word for hint in hints for word in words if hint in word}))


def _may_name_secret(word: str) -> bool:
    """False for "spinner" and "author", which only happen to contain a hint."""
    word = word.strip(_PUNCTUATION)
    return not word.isalpha() or word in _LOOSE_NOUNS or bool(kind_of_words([word]))


class _Passage:
    """A text as a row of words. A `noun` argument is the index of a word that names a credential."""

    def __init__(self, text: str, hints: list[str]) -> None:
        self.text = text
        # The closing line break lets every real word look at its successor.
        self.matches = list(compiled(_WORD).finditer(text + "\n"))
        self.written = [match[0] for match in self.matches]
        self.words = [word.strip(_PUNCTUATION).lower() or word for word in self.written]
        nouns = _nouns_among(self.words, hints)
        self.kinds = {index: self._kind(index) for index, word in enumerate(self.words) if word in nouns}

    def secrets(self) -> Iterator[Span]:
        for noun, kind in self.kinds.items():
            if kind and (span := self._value_after(noun, kind) or self._value_before(noun, kind)):
                yield span

    def _kind(self, index: int) -> Kind | None:
        """Return the kind of credential that the word names in this sentence, if it names one."""
        word, previous = self.words[index].removesuffix("'s").strip("`\"'"), self.words[index - 1]
        if mentions(word, '=:/ ("'):
            return None
        if word in _LOOSE_NOUNS:
            # A cookie given as name=value is a matter of structure.
            return None if "=" in self.words[index + 1].rstrip("=") else "key"
        if not word.isalpha():
            return kind_of_name(self.written[index])
        if word == "pin" and not self.written[index].startswith("PIN") and previous not in _DETERMINERS:
            return None  # the verb, as in "pin it to 2024"
        if word == "pass" and self.words[index + 1] != "is":
            near = self.words[max(0, index - 3) : index]
            return "password" if "user" in near or "username" in near else None
        return kind_of_words([previous, word])

    def _value_after(self, noun: int, kind: Kind) -> Span | None:
        """Find X in "the password is X" and "the API key for staging: X"."""
        for index in range(noun + 1, min(noun + 1 + _REACH, len(self.words))):
            if self._ends_sentence(index - 1) or PLACEHOLDER in self.written[index]:
                break
            if self._is_linked(noun, index):
                start, end = self._span(index)
                if looks_like(kind, self.text[start:end]) and self._is_on_topic(noun, index, kind):
                    return start, end
                if kind == "password" and (span := self._plain_password(noun, index)):
                    return span
            # The next noun makes its own search, so no word is judged many times over.
            if self.kinds.get(index) == kind or self._changes_subject(noun, index):
                break
        return None

    def _value_before(self, noun: int, kind: Kind) -> Span | None:
        """Find X in "use X as the admin password" and "X is my key"."""
        if not (self._ends_clause(noun) or self.words[noun + 1] in _AFTER_NOUN_PHRASE):
            return None  # "the password reset fix" is not a password
        for link in range(noun - 1, max(noun - 6, 0), -1):
            if self.words[link] in ("as", "is", "for") and (
                link + 1 == noun or self.words[link + 1] in _DETERMINERS
            ):
                start, end = self._span(link - 1)
                return (start, end) if looks_like(kind, self.text[start:end]) else None
        return None

    def _plain_password(self, noun: int, index: int) -> Span | None:
        """Find a password that has no digit or symbol. It counts only where the grammar leaves no doubt."""
        between = [word for word in self.words[noun + 1 : index] if word not in _FILLERS]
        if not self.words[noun].endswith(PASSWORD_WORDS) or not _COPULAS.isdisjoint(between[:-1]):
            return None
        if between and between[0] not in _PREPOSITIONS and between[0] not in _COPULAS:
            return None
        after_copula = bool(between) and between[-1] in _COPULAS
        start, end = self._span(index)
        value = self.text[start:end]
        if self.written[index].startswith(('"', "'", "“", "`")):
            offered = after_copula or between == ["to"] or (not between and self.written[noun].isalpha())
            is_password = offered and could_be_password(value) and not is_description(value)
            return (start, end) if is_password else None
        if not after_copula:
            return None
        if value.isdigit():
            return (start, end) if len(value) >= 4 else None
        return self._unquoted_words(index, allow_phrase=self.words[noun] == "passphrase")

    def _unquoted_words(self, first: int, *, allow_phrase: bool) -> Span | None:
        """Find one unusual word that ends the clause, or enough of them in a row to be a passphrase."""
        for last in range(first, min(first + (_REACH if allow_phrase else 1), len(self.words) - 1)):
            word = self.words[last]
            if not (word.isascii() and could_be_password(word)) or is_jargon(word) or is_description(word):
                return None
            if self._ends_clause(last):
                # A single hyphen makes an adjective, such as "user-specific".
                is_one_word = last == first and len(word) >= 4 and word.count("-") != 1
                is_phrase = last - first + 1 >= _SHORTEST_PASSPHRASE
                return (self._span(first)[0], self._span(last)[1]) if is_one_word or is_phrase else None
        return None

    def _is_linked(self, noun: int, index: int) -> bool:
        """True if the word stands where a value could: after the noun, a word such as "is", or a colon."""
        after_link = self.words[index - 1] in _LINKS or self.written[index - 1].endswith((":", "\n"))
        return index == noun + 1 or after_link or self.written[index].startswith("(")

    def _is_on_topic(self, noun: int, index: int, kind: Kind) -> bool:
        """True if the value belongs to the noun: "key for staging is X", but not "key rotation is X"."""
        following, value = self.words[noun + 1], self.words[index]
        is_qualified = following in _LINKS or following in _PREPOSITIONS
        if index == noun + 1 or is_qualified or kind in ("password", "pin"):
            return True
        start, end = self._span(index)
        return looks_random(self.text[start:end], 16) and not (is_hex(value) and len(value) == GIT_SHA_LENGTH)

    def _changes_subject(self, noun: int, index: int) -> bool:
        if self.words[index] not in _OTHER_SUBJECTS:
            return False
        # In "the password for the test user is X", the user only qualifies the password.
        return not (self.words[noun + 1] in _PREPOSITIONS and _COPULAS.isdisjoint(self.words[noun:index]))

    def _ends_sentence(self, index: int) -> bool:
        word = self.written[index]
        return word.endswith((".", "?")) or (word == "\n" and not self.written[index - 1].endswith(":"))

    def _ends_clause(self, index: int) -> bool:
        following = self.words[index + 1]
        return (
            self.written[index].endswith((".", ",", ";")) or following == "\n" or following in _CLAUSE_OPENERS
        )

    def _span(self, index: int) -> Span:
        """Return the word's span, without the brackets, quotes or emphasis around it."""
        start, end = self.matches[index].span()
        word = self.written[index]
        if word.startswith("("):
            start += 1
        elif word.startswith("**") and "**" in word[2:]:
            start, end = start + 2, start + word.rindex("**")
        return trimmed(self.text, start, end)
