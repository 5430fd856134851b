"""The verbs that a forbidden act starts with, and what they say of its target."""

from __future__ import annotations

import re

from recall_core.base.guard import CHANGES
from recall_core.features.guards.plain.reading import match_start, strip_start
from recall_core.language.stems import stem

_LIBRARY = ("library", "any library")
# Each group of verbs, with its senses: what it shows about its object.
#   command, code, library, host    The object may be one of these.
#   run                             It is surely a command.
#   any library                     It is a library, even if its name is unknown.
#   new library                     The same, but only if the rule is about libraries.
#   read, create, edit, delete      It may be a file, which is used in this way.
#   stage                           It may be a file, which is given to `git add`.
#   string                          It is text, which may stand in a string.
#   repeat                          It is whatever did harm earlier in the rule.
# `bans` writes "shun X" for "X is off limits", and "repeat it" for "never again".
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
    "repeat": ("command", "code", "repeat"),
    "calls? to|call|pass|(?:add|append|supply)(?= (?:the )?`?-)": ("command", "code"),
    "(?:write|type|save)(?: anything)? (?:to|under|into)": ("create", "edit"),
    "(?:add|put|create|save)(?: any)?(?: new)? (?:files|anything) (?:to|in|into|under)": ("create",),
    "add a dependency on|imports? from|import|install|bring (?:in|back)|pull in|depend on": _LIBRARY,
    "add|(?:re-?)?introduce|re-add": ("code", "library", "new library", "create"),
    r"reach into|leave|put|set(?= `[^`]*[:=])|insert|include|contain|sprinkle|instantiate|assign to": (
        "code",
    ),
    r"(?:turn on|enable|inherit from|extend|subclass|declare|define)(?= `)": ("code",),
    "hard-?code": ("string",),
    r"(?:read|access)(?: from)?(?= `?(?:\$|(?:process|os|sys|window|document)\.|\w+Storage))": ("code",),
    "commit|stage|check in": ("code", "stage"),
    "(?:any |manual |hand |direct )?(?:changes?|edits?|modifications?) to": ("create", "edit"),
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
# The verbs, here and in `idioms` and `operations`, whose other forms are understood.
_BASES = """
    use run execute invoke call pass add introduce leave put import install bring pull commit stage edit
    modify change alter patch update bump overwrite write create touch delete remove wipe move
    rename read open print copy push skip bypass disable amend rebase stash merge pipe start reach
    rely go type publish deploy purge drop destroy prune reset erase drain cordon set tweak tamper fiddle mess
    resort launch insert include enable access reintroduce append do
"""
_BASE_BY_STEM = {stem(base): base for base in _BASES.split()}
_OMITTING = r"skip|omit|forget|drop|lose|ignore|disable|bypass|break|leave"
# These may come before the verb, and change nothing.
_ADVERBS = (
    r"ever|even|plain|manually|directly|blindly|casually|(?:try|attempt) to|think (?:about|of)|go and"
    r"|(?:keep|try|bother|start|go(?: around)?|resort to|fall back (?:to|on))(?= \w+ing )|the(?= use of )"
)


def in_base_form(act: str) -> str:
    """Reword an act as an order: "manually editing dist/" becomes "edit dist/"."""
    act = strip_start(_ADVERBS, act)
    if not (verbs := re.match(r"(?:force )?\S+(?: or \S+)*", act, re.I)):
        return act
    return " ".join(map(_base_form, verbs[0].split())) + act[verbs.end() :]


def _base_form(word: str) -> str:
    """Return the base form of a known verb's participle, and any other word as it is."""
    prefix, hyphen, verb = word.lower().rpartition("-")
    base = _BASE_BY_STEM.get(stem(verb))
    # Other forms are as often nouns ("no imports") or a story ("we never ran it").
    if base and verb.endswith(("ing", "ed", "en")) and verb != base and prefix in ("", "hand", "force"):
        return prefix + hyphen + base
    return word


def split_verbs(act: str) -> tuple[set[str], str]:
    """Return the senses of the verbs that an act starts with, and the words after those verbs.

    An act that starts with no known verb is returned whole, and has the sense "no verb".
    """
    for pattern, senses in _VERBS.items():
        verb = match_start(pattern, act)
        if not (verb and verb.rest):
            continue
        if match_start("in|statements?|calls?(?! to)", verb.rest):  # it is a noun, as in "no print calls"
            continue
        if not (more := match_start("or", verb.rest)):
            return set(senses), verb.rest
        other_senses, rest = split_verbs(more.rest)
        if "no verb" in other_senses:  # pass over the unknown verb in "edit or reformat X"
            return set(senses), rest.partition(" ")[2]
        return {*senses, *other_senses}, rest
    return {"command", "code", "library", "no verb"}, act


def with_object(act: str, name: str) -> str:
    """Put a name in place of the act's object: "edit the client" and `src/gen/` give "edit src/gen/".

    A name may also be one of a kind: "run destructive commands" and `rm -rf`. Returns an empty string if the
    act is more than a verb and a short object, or if the name may be what to use instead.
    """
    act = in_base_form(act)
    senses, thing = split_verbs(act)
    is_kind = "command" in senses and re.fullmatch(r"(?:[\w-]+ ){1,3}(?:command|operation|flag)s", thing)
    is_by_flag = "no verb" in senses and act.count(" ") < 2 and re.fullmatch(r"`?--[\w-]+`?", name)
    if is_kind or is_by_flag:
        return "" if match_start(_OMITTING, act) else f"use {name}"
    is_simple = "no verb" not in senses and re.fullmatch(r"(?:the|our)(?: [\w-]+){1,3}", thing)
    return act.removesuffix(thing) + name if is_simple else ""
