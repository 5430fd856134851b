"""The verbs that a forbidden deed starts with, and what they say of its target."""

from __future__ import annotations

import re

from recall_core.base.guard import CHANGES
from recall_core.features.guards.plain.clauses import starting, without

_LIBRARY = ("library", "any library")
# What each verb may be done to, or how it uses a file. "Shun" is the rewording of "is off limits".
_VERBS = {
    "uses? of|use|go through|via|through|with|reach for|rely on|do|resort to|fall back (?:to|on)|allow": (
        "command",
        "code",
        "library",
    ),
    r"run|execute|invoke|kick off|shell out to|(?:start|launch|trigger|issue)(?= `\w+[^`\w])": (
        "command",
        "run",
    ),
    "repeat": ("command", "code", "story"),
    "calls? to|call|pass|(?:add|append|supply)(?= (?:the )?`?-)": ("command", "code"),
    "(?:write|type|save)(?: anything)? (?:to|under|into)": ("create", "edit"),
    "(?:add|put|create|save)(?: any)?(?: new)? (?:files|anything) (?:to|in|into|under)": ("create",),
    "add a dependency on|imports? from|import|install|bring (?:in|back)|pull in|depend on": _LIBRARY,
    "add|(?:re-?)?introduce|re-add": ("code", "library", "new library", "create"),
    r"reach into|leave|put|set(?= `[^`]*[:=])|insert|include|contain|sprinkle|instantiate|assign to": (
        "code",
    ),
    r"(?:turn on|enable|hard-?code|inherit from|extend|subclass|declare|define)(?= `)": ("code",),
    r"(?:read|access)(?: from)?(?= `?(?:\$|(?:process|os|sys|window|document)\.|\w+Storage))": ("code",),
    "commit|stage|check in": ("code", "stage"),
    "(?:any |manual |hand )?(?:changes?|edits?|modifications?) to": ("create", "edit"),
    "(?:hand-)?edits?|modify|change|alter|patch|update|bump|overwrite|tweak": ("create", "edit"),
    "write": ("code", "create", "edit"),
    "create": ("create",),
    "touch|(?:mess|tamper|fiddle|tinker|meddle)(?: around)? with": CHANGES,
    "connect to|ssh (?:in)?to": ("host",),
    "shun": ("command", *CHANGES),
    "delete|remove|wipe|move|rename": ("delete",),
    "read(?: from)?|open|print|cat|copy|view|search|grep|access|display|inspect|look (?:at|in|inside)": (
        "read",
    ),
}
_BASES = """
    use run execute invoke call pass add introduce leave put import install bring pull commit stage edit
    hand-edit modify change alter patch update bump overwrite write create touch delete remove wipe move
    rename read open print copy push force-push skip bypass disable amend rebase stash merge pipe start reach
    rely go type publish deploy purge drop destroy prune reset erase drain cordon set tweak tamper fiddle mess
    resort launch insert include enable access reintroduce append
"""
_BASE_OF = {
    form: base
    for base in _BASES.split()
    for stem in (base.removesuffix("e"), base + base[-1], base[:-1] + "i")
    for form in (f"{stem}ing", f"{stem}ed")
}
_ADVERBS = (
    r"ever|even|plain|manually|directly|blindly|casually|(?:try|attempt) to|think (?:about|of)|go and"
    r"|(?:keep|try|bother)(?= \w+ing )"
)


def in_base_form(deed: str) -> str:
    """As an order: "manually editing dist/" becomes "edit dist/"."""
    deed = without(_ADVERBS, deed)
    verbs = re.match(r"(?:force )?\S+(?: or \S+)*", deed, re.I)
    words = (_BASE_OF.get(word.lower(), word) for word in (verbs[0] if verbs else "").split())
    return " ".join(words) + deed[verbs.end() if verbs else 0 :]


def split_verbs(deed: str) -> tuple[set[str], str]:
    """What the deed's verbs may be done to, and the words after them."""
    for pattern, uses in _VERBS.items():
        found = starting(pattern, deed)
        if not (found and found[1]) or starting("in|statements?|calls?(?! to)", found[1]):  # "no print calls"
            continue
        if not (more := starting("or", found[1])):
            return set(uses), found[1]
        others, rest = split_verbs(more[1])
        return (set(uses), rest.partition(" ")[2]) if "no verb" in others else ({*uses, *others}, rest)
    return {"command", "code", "library", "no verb"}, deed


def renamed(deed: str, name: str) -> str:
    """The deed "edit the client" with `src/gen/` as its object. Empty if it is more than verb and thing."""
    deed = in_base_form(deed)
    uses, thing = split_verbs(deed)
    is_simple = "no verb" not in uses and re.fullmatch(r"(?:the|our)(?: [\w-]+){1,3}", thing)
    return deed.removesuffix(thing) + name if is_simple else ""
