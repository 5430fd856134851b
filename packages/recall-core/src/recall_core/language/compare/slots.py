"""Whether a sentence's shape leaves room for only one value, whatever its nouns mean."""

import re
from typing import NamedTuple

from recall_core.language.compare.claims import Claim, Reading, Term
from recall_core.language.compare.lexicon import lexicon

DURATIONS = {"ms", "second", "minute", "hour", "day", "week", "month", "year"}

# A thing can be marked as slow and as flaky at once.
_LABELLING = {"mark", "tag", "label", "flag", "treat", "count", "report", "run"}
_HOUSING = {"build", "write", "host", "handle", "track"}
_COUNTING = {"has", "have", "every", "only", "need"}
_QUALITY = re.compile(r"\w{3}(?:ed|ing|[ai]ble|ive|ent|ant|al|ic|ous|ory|less)$")
_ACTIVITY = re.compile(r"\w{3}(?:ing|ions?|ments?)$")


class Value(NamedTuple):
    """The phrase in which one claim differs from the other."""

    words: list[str]
    claim: Claim
    rule: Reading

    @property
    def term(self) -> Term:
        return self.claim.terms[self.words[0]]

    @property
    def link(self) -> str:
        link = self.term.link
        if link is None:
            return ""
        return "is" if link.role == "copula" else link.concept

    @property
    def head(self) -> str:
        """The noun that it describes."""
        return self.claim.terms[self.words[-1]].precedes

    @property
    def is_name(self) -> bool:
        """True if it has a capital or, if it is listed, is a choice for the job in hand."""
        if self.term.role == "choice":
            return any(
                family.purpose & self.claim.terms.keys() for family in lexicon().families[self.words[0]]
            )
        return self.term.role == "word" and self.rule.spelling(self.words[0]).istitle()


def exclude_each_other(old: Value, new: Value) -> bool:
    """True if the two values answer one question, so that only one of them can hold."""
    both = (old, new)
    if "permission" in old.claim.grammar | new.claim.grammar:
        return False
    if all(map(_is_period, both)):
        return (old.link == "for") == (new.link == "for")
    if any(value.words[0] == next(iter(value.claim.terms)) for value in both if not value.link):
        return False
    if (old.link, old.head) != (new.link, new.head):
        return False
    if all(len(value.words) == 1 and re.search(r"\d", value.words[0]) for value in both):
        return _are_one_measure(old, new)
    return all(map(_fills_a_slot, both)) or all(value.is_name and _is_held_by_one(value) for value in both)


def _is_period(value: Value) -> bool:
    """True for a frequency such as "every hour", but not for the "hourly" of "keep hourly backups"."""
    return not value.head and value.words[-1] in DURATIONS and all(map(str.isdigit, value.words[:-1]))


def _are_one_measure(old: Value, new: Value) -> bool:
    """True if two values with digits in them are amounts or versions of one thing."""
    before, after = old.words[0], new.words[0]
    is_alike = _shape(before) == _shape(after)
    if old.link in ("on", "for", "from") or old.term.follows != new.term.follows:
        return False
    if old.term.role == new.term.role == "number":
        # After a noun it may be a name, as in "keep note 12", unless the rule says that this is the one used.
        if old.term.follows:
            return old.link in ("use", "is", "at", "with") and not old.head
        return bool(old.head and (old.link or old.claim.fillers & _COUNTING))
    if before[0].isdigit():
        return is_alike and (bool(old.link) or ":" in before)
    # Machines count from one, as "db2" and "web01" do. Formats and editions do not.
    if not all(re.fullmatch(r"[^\W\d]+[1-9]\d+", word) for word in (before, after)):
        return False
    if is_alike:
        return old.link in ("in", "as", "is", "use", "with") or old.term.follows in lexicon().settings
    # Only short codes, such as "fp32" and "bf16", are likely to be of one series.
    return old.link in ("in", "as") and max(len(before), len(after)) <= len("int16")


def _shape(word: str) -> str:
    """The word with 0 for each number or time, so that "720p" and "1080p" are alike."""
    return re.sub(r"\d[\d.:]*[ap]m$|\d[\d.]*", "0", word.lower())


def _fills_a_slot(value: Value) -> bool:
    """True if the wording has room for one value: "save it as X", "the font is X", "use the X palette"."""
    terms = value.claim.terms
    links = {term.link.concept for word, term in terms.items() if term.link and word not in value.words}
    if value.link == "as":
        return not (value.head or "use" in links or _LABELLING & terms.keys())
    if value.link == "use" and links & {"as", "as the"}:
        return not value.head
    # "The font is licensed" says what it is like, not which it is.
    is_quality = not value.is_name and _QUALITY.search(value.rule.spelling(value.words[-1]))
    if is_quality or any(terms[word].role not in ("word", "literal", "choice") for word in value.words):
        return False
    attributes = lexicon().attributes
    if value.head:
        return value.link in ("is", "use") and value.head in attributes
    # "The font is bold" may be one of many remarks, but "the body font" is a setting.
    subject = [word for word, term in terms.items() if term.link is None]
    is_setting = len(subject) > 1 and subject[-1] in attributes
    return is_setting and value.link == "is" and not value.term.follows


def _is_held_by_one(value: Value) -> bool:
    """True if only one name can have the role: "the owner is X", "use X for billing".

    "Test in X" leaves room for others.
    """
    others = {word: term for word, term in value.claim.terms.items() if word not in value.words}
    if value.link == "use":
        jobs = [word for word, term in others.items() if term.link and term.link.concept == "for"]
        return not value.head and any(
            others[job].role == "verb" or _ACTIVITY.search(value.rule.spelling(job)) for job in jobs[-1:]
        )
    said = {word for word, term in others.items() if term.link and term.link.role == "copula"}
    is_stated = "copula" in value.claim.grammar and said <= _HOUSING
    return is_stated and not value.head and value.link in ("is", "in", "on", "with", "by")
