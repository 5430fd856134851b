"""Reading from a rule's words the folder, the branch and the last day that the whole rule is limited to.

A phrase such as "in apps/web" is found by its form, and is the rule's scope only if it governs all that the
rule demands. A wrong scope would silence a rule, while a missed one leaves the words for the agent to read.
So in doubt there is none.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from datetime import date
from typing import NamedTuple

from recall_core.base.text import vocabulary
from recall_core.language import dates
from recall_core.language.negation import is_negative
from recall_core.language.words import FILLER, spelled_out, tokens

MAX_LENGTH = 600

# A text with none of these, and no slash, is not searched.
_CUES = vocabulary("""
    folder folders directory directories dir dirs on branch branches until till til through thru this rest
    next today
""")
TRUNKS = ("main", "master", "develop", "trunk")
# Folders and branches are named under these, so `apps/web` is a path where `dev/staging` may be two words.
_PARENT_FOLDERS = vocabulary("apps app packages src lib libs services crates cmd internal pkg modules tests")
_PARENT_BRANCHES = vocabulary("release releases hotfix feature feat fix bugfix")

_WHILE = r"(?P<while>(?:when(?:ever)?|while|if)\ (?:(?:you|we)(?:.re|\ are)?\ )?(?:work(?:ing)?\ )?)"
_NAME = r"`?[\w.@*\[][\w.@*/\[\]-]*(?<![.])`?"
_NAMES = rf"(?P<names>{_NAME}(?:(?:,\ {_NAME}/)*,?\ (?:and|or)\ (?:in\ |on\ )?{_NAME})?)"
_FOLDER = rf"""
    (?: {_WHILE}?(?:for\ (?:any|every)thing\ |for\ (?:all\ )?code\ )?
        (?:in|inside(?:\ of)?|under|within|for)\ (?:the\ |our\ )?
      | ^(?=\S+:\ ))
    {_NAMES}(?:\ (?P<noun>folders?|director(?:y|ies)|dirs?)|\ (?:package|app|service|crate|module))?
"""
_BRANCH = rf"""
    {_WHILE}?(?:on|(?:in|for)(?=\ (?:\S+\ ){{0,4}}branch))\ (?:the\ |an?\ |any\ )?(?P<before>branch\ )?
    {_NAMES}(?:\ (?P<noun>branch(?:es)?))?
"""
_UNTIL = rf"""
    (?:(?:from\ now\ |up\ )?(?:until|till?|through|thru)(?:\ and\ including)?\ (?P<day>{dates.DAY})
      | (?P<period>{dates.PERIOD}))
    (?:\ \(?inclusive\)?)?
"""

_QUOTATION = r"`[^`]*`|\"[^\"]*\"|(?<!\w)'[^']*'(?!\w)"
_SENTENCE_END = r"(?<=[.!?])\s+|\n"
_CLAUSE_END = r"[,;:](?!\w)|[()—–]| -+ | (?=(?:and|but|so|because|since|as) )"

# These may come before a phrase that opens its sentence.
_LEAD_INS = vocabulary("""
    please remember note rule that also and but so ok okay no oh hey btw fyi actually just from now on going
    forward heads up important reminder new
""")
_AUXILIARIES = vocabulary("please always do we you i should must can may will just still also ever to")
_COPULAS = vocabulary("is are was were has have")
_DEMANDS = vocabulary("always never must should use prefer avoid only")
_SUBJECTS = vocabulary("because since as it its they their that this the there our my")
_PERMISSIONS = vocabulary("fine ok okay allowed permitted banned forbidden")
# After one of these, a place says where the thing is, as in "the helpers in utils/".
_POINTERS = vocabulary("""
    the our my those these existing anything everything whatever what file files code scripts from of that
    which only
""")
_EXCEPTIONS = vocabulary("only except unless than apart besides")
_BEYOND = r"elsewhere|(?:every|any)(?:where|thing else)|outside|others?|the rest|root|too|as well|even"
# The rule goes on to say what holds after the day.
LATER = r"\b(?:then|after(?:wards?| that| which)|thereafter|from \w+day|starting|between)\b"
# The rule comes round again, so a weekday in it is not its last day.
HABIT = rf"\b(?:every|each|weekends?|when(?:ever)?|if|(?:{'|'.join(dates.WEEKDAYS)})s?)\b"
# What is done to a branch. With these, "on main" is the act's target, wherever the agent is.
GIT_ACTS = r"\b(?:commit|push|merg|rebas|bas|branch|work|land|tag|deploy|releas|reset|amend|squash|rewrit)"


class ScopeReading(NamedTuple):
    """A rule's scope as `Memory` holds it, and what the rule says within that scope."""

    rest: str
    folder: str | None = None
    branch: str | None = None
    until: str | None = None


class _Phrase(NamedTuple):
    """Words that could be a scope, and the text on either side of them."""

    value: str
    found: re.Match[str]
    before: str
    after: str


def read_scope(
    text: str, today: date, is_folder: Callable[[str], bool] | None = None, branch: str | None = None
) -> ScopeReading:
    """Read the scope of a rule that was said `today`, on `branch`. `is_folder` settles doubtful paths."""
    words = re.findall(r"[a-z]+", text.lower())
    if len(text) > MAX_LENGTH or ("/" not in text and _CUES.isdisjoint(words)):
        return ScopeReading(text)
    kinds: dict[str, tuple[str, Callable[[re.Match[str]], str | None], Callable[[_Phrase], bool]]] = {
        "until": (_UNTIL, lambda found: _last_day(found, today), _limits_time),
        "branch": (_BRANCH, lambda found: _branches(found, branch), _limits_branch),
        "folder": (_FOLDER, lambda found: _folders(found, is_folder), _limits_folder),
    }
    scope: dict[str, str] = {}
    for name in (*kinds, *kinds):  # twice, since taking one phrase out can bring another to the front
        pattern, value_of, limits = kinds[name]
        phrases = [] if name in scope else list(_phrases(pattern, text, value_of))
        if len(phrases) == 1 and _governs_all(phrases[0]) and limits(phrases[0]):
            scope[name], text = phrases[0].value, _without(phrases[0])
    return ScopeReading(text, **scope)


def reaches_beyond(words: str) -> bool:
    """True if the words also say what holds outside the place that they name, as "elsewhere" does."""
    return bool(re.search(rf"\b(?:{_BEYOND})\b", words, re.IGNORECASE))


def _phrases(pattern: str, text: str, value_of: Callable[[re.Match[str]], str | None]) -> Iterator[_Phrase]:
    """Yield each match of the pattern that names something and is not inside a quotation."""
    quotations = [each.span() for each in re.finditer(_QUOTATION, text)]
    compiled = re.compile(rf"(?<![\w/-])(?:{pattern})(?![\w/*'’-]|\.\w)", re.IGNORECASE | re.VERBOSE)
    position = 0
    while found := compiled.search(text, position):
        is_quoted = any(start < found.start() < end for start, end in quotations)
        value = None if is_quoted else value_of(found)
        if value:
            yield _Phrase(value, found, text[: found.start()], text[found.end() :])
        position = found.end() if value else found.start() + 1


def _without(phrase: _Phrase) -> str:
    """Return the rule's text without the phrase and the punctuation that set it off."""
    before, after = phrase.before, phrase.after
    if before.endswith("(") and after.startswith(")"):
        before, after = before[:-1], after[1:]
    if _opens_sentence(phrase):
        return before + after.lstrip(" ,:—–-")
    return before.rstrip(" ,—–-") + after


# What a phrase names. Each function returns None if it names nothing of its kind.


def _names(found: re.Match[str]) -> list[str]:
    return re.split(r",? (?:and|or) (?:in |on )?|, ", found["names"], flags=re.IGNORECASE)


def _folders(found: re.Match[str], is_folder: Callable[[str], bool] | None) -> str | None:
    """Return the folders joined by "|", if each is marked as one or is a path to one."""
    folders = []
    for typed in _names(found):
        path = re.sub(r"(?:/\*+)*/?$", "", typed.strip("`")).removeprefix("**/")
        first, slash, _ = path.partition("/")
        is_marked = path != typed.strip("`") or (found["noun"] and path.lower() not in FILLER)
        is_path = slash and (first in (*_PARENT_FOLDERS, ".") or bool(is_folder and is_folder(path)))
        is_file = re.search(r"[^/]\.\w+$", path) and not typed.strip("`").endswith("/")
        is_relative = found["noun"] and path.lower() in ("current", "root", "project", "home", "working")
        if not (is_marked or is_path) or is_file or is_relative or re.search(r"\.\.|\*\*|^[.*]?$", path):
            return None
        folders.append(path)
    return None if re.match(r" branch", found.string[found.end() :]) else "|".join(folders)


def _branches(found: re.Match[str], current: str | None) -> str | None:
    """Return the branches' names or globs joined by "|". "This branch" is the `current` one."""
    branches = []
    for typed in _names(found):
        name, noun = typed.strip("`"), (found["noun"] or found["before"] or "").strip().lower()
        is_any = noun == "branches" or re.search(r"\ban[y]? |\ba ", found[0], re.IGNORECASE)
        if name.lower() in TRUNKS:
            branches.append(name.lower())
        elif noun and name.lower() in ("this", "current"):
            branches.append(current or "")
        elif "/" in name and (noun or name.partition("/")[0] in _PARENT_BRANCHES):
            branches.append(f"{name}*" if name.endswith("/") else name)
        elif noun and is_any and "*" not in name:
            # "Feature branches" or "shared branches" are a kind, whatever their names.
            branches.append(f"{name}|{name}/*|{name}-*" if name in ("release", "hotfix") else "")
        else:
            is_described = name.lower() in (*FILLER, "default", "feature", "remote", "new", "wrong", "each")
            branches.append(name if noun and not is_described else "")
    return "|".join(branches) if all(branches) else None


def _last_day(found: re.Match[str], today: date) -> str | None:
    day = dates.last_day(found["day"] or found["period"], today)
    return day.isoformat() if day else None


# Whether a phrase limits the rule.


def _words(text: str) -> list[str]:
    return [word for word in tokens(spelled_out(text).lower()) if re.search(r"\w", word)]


def _opens_sentence(phrase: _Phrase) -> bool:
    return _LEAD_INS.issuperset(_words(re.split(_SENTENCE_END, phrase.before)[-1]))


def _governs_all(phrase: _Phrase) -> bool:
    """True if whatever the phrase does not reach is a reason, or the other side of the same choice.

    A phrase that opens a sentence or ends its label reaches all of it. Any other reaches its own clause.
    """
    if _opens_sentence(phrase) or phrase.after.startswith(":"):
        boundary, before, after = _SENTENCE_END, phrase.before, phrase.after
    else:
        boundary, before = f"{_SENTENCE_END}|{_CLAUSE_END}", phrase.before.rstrip(" ,(—–-")
        after = phrase.after
    (*earlier, start), (end, *later) = re.split(boundary, before), re.split(boundary, after)
    own = f"{start} {end}"
    demands = [each for each in (*earlier, *later) if not _is_remark(each)]
    if not demands or all("there" in _words(each) for each in demands):
        return bool(_words(own))
    is_one_sentence = not any(map(_words, re.split(_SENTENCE_END, phrase.before)[:-1]))
    return len(demands) == 1 and is_one_sentence and _is_other_side(own, demands[0])


def _is_remark(clause: str) -> bool:
    """True if the clause demands nothing."""
    words = _words(clause)
    if _LEAD_INS.issuperset(words):
        return True
    is_statement = words[0] in _SUBJECTS or not _COPULAS.isdisjoint(words[1:4])
    return is_statement and words[0] != "do" and _DEMANDS.isdisjoint(words)


def _is_other_side(own: str, other: str) -> bool:
    """True if one clause rules out what the other replaces, as in "use npm, not pnpm"."""
    if is_negative(own) == is_negative(other) or re.search(r"(?i)\b(?:but|and|in|on|for|at)\b", other):
        return False
    ban, choice = (own, other) if is_negative(own) else (other, own)
    is_fragment = _words(ban)[0] in ("not", "never") and len(_words(ban)) < 4 and "use" in _words(choice)
    return _words(ban)[0] == "not" or is_fragment or "instead" in choice or _verb(ban) == _verb(choice)


def _verb(clause: str) -> str:
    return next((word for word in _words(clause) if word not in (*_AUXILIARIES, "not", "never")), "")


def _own_clause(phrase: _Phrase) -> str:
    """Return the clause that the phrase ends. One that only names an alternative is joined to the last."""
    *earlier, own = re.split(f"{_SENTENCE_END}|{_CLAUSE_END}", phrase.before.rstrip(" ,(—–-"))
    return f"{earlier[-1]}, {own}" if earlier and _words(own)[:1] == ["not"] else own


def _ends_clause(phrase: _Phrase) -> bool:
    return bool(re.match(rf"$|[.!]|\s*(?:{_CLAUSE_END})| (?:instead|rather|not|please)\b", phrase.after))


def _is_setting(phrase: _Phrase) -> bool:
    """True if a phrase that opens its sentence is where the rest holds, and not where something is found."""
    return not re.match(r"(?i),? (?:is|are|lives?|there|you(?:.ll| will| can)? find|and|or)\b", phrase.after)


def _limits_folder(phrase: _Phrase) -> bool:
    return _limits_place(phrase, acts=("run", "call", "import", "install"))


def _limits_branch(phrase: _Phrase) -> bool:
    if _opens_sentence(phrase) and not phrase.found["noun"]:  # "on main thread" is no branch
        following = re.match(r" (\w+)", spelled_out(phrase.after).lower())
        if following and following[1] not in (*FILLER, *_DEMANDS):
            return False
    is_target = not (_opens_sentence(phrase) or phrase.found["while"]) and re.search(
        GIT_ACTS, _own_clause(phrase), re.IGNORECASE
    )
    return not is_target and _limits_place(phrase, acts=None)


def _limits_place(phrase: _Phrase, acts: tuple[str, ...] | None) -> bool:
    """True if the place is where the rule holds, and not where something is or belongs.

    After the verb, that is so for a choice of means, a permission, or a ban on one of `acts` (None for any).
    """
    if reaches_beyond(phrase.before + phrase.after):
        return False
    if _opens_sentence(phrase):
        return _is_setting(phrase)
    if not _ends_clause(phrase):
        return False
    clause = _own_clause(phrase)
    words, verb = _words(clause), _verb(clause)
    if not _EXCEPTIONS.isdisjoint(words) or re.match(r"(?i)\W*only\b", phrase.after) or not verb:
        return False
    if phrase.found["while"] or words[-1] in _PERMISSIONS:
        return True
    if acts is None:
        return is_negative(clause) or verb in ("use", "prefer")
    thing = words[words.index(verb) + 1 :]
    if not thing or not _POINTERS.isdisjoint(thing) or thing[-1].endswith("ed"):
        return False
    if is_negative(clause):
        return verb in ("use", "prefer", "avoid", "no", *acts)
    # "Use helpers in utils/" says where they are, unless they are one side of a choice.
    return verb in ("use", "prefer") and (not thing[-1].endswith("s") or is_negative(phrase.after))


def _limits_time(phrase: _Phrase) -> bool:
    """True if the rule ends on that day, and the day is not one that recurs or that a fact reports."""
    rest, is_dated = phrase.before + phrase.after, bool(re.search(r"\d{4}", phrase.found[0]))
    is_relative = not re.search(r"\d", phrase.found["day"] or "")
    if re.search(LATER, rest, re.IGNORECASE) or (is_relative and re.search(HABIT, rest, re.IGNORECASE)):
        return False
    if _opens_sentence(phrase):
        return _is_setting(phrase)
    words = _words(_own_clause(phrase))
    if not words or not _ends_clause(phrase) or phrase.found[0].lower().startswith("this"):
        return False
    # "The licence is valid until 2027-03-01" is still worth knowing on the day after.
    may_end_in_verb = words[-1].endswith("s") and _DEMANDS.isdisjoint(words) and "the" not in words[1:3]
    is_order = is_negative(" ".join(words)) or not (_is_remark(" ".join(words)) or may_end_in_verb)
    return is_order or not is_dated or words[-1] in _PERMISSIONS
