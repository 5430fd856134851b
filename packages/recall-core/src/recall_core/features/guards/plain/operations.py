"""Deeds whose verb and object are a command's own words, as in "prune Docker volumes"."""

from __future__ import annotations

import re

from recall_core.base.guard import Guard
from recall_core.features.guards.plain.commands import command_guards, spellings
from recall_core.features.guards.plain.words import DOUBTFUL_PROGRAMS, PROGRAMS, SUBCOMMANDS

_DEED = re.compile(
    r"(?P<verbs>\w+(?: or \w+)*) (?:the |any |an? |our )?(?:(?P<owner>\S+) )??"
    r"(?P<thing>\w+)(?: (?P<rest>(?:with\w*|in|on|by|\w+self|\w+ly|unless|except|from|ever|here)\b.*))?"
)
_VERBS = SUBCOMMANDS - {"run", "add", "edit", "commit", "test", "check", "fix", "get", "set", "new", "import"}
_PRODUCTS = {"kubernetes": "kubectl", "k8s": "kubectl", "azure": "az", "github": "gh"}
# Things that one program owns, so that a rule need not name it.
_OWNERS = {"node": "kubectl", "pod": "kubectl", "namespace": "kubectl", "simulator": "xcrun"}
_RESOURCES = ("volume", "bucket", "cluster", "stack", "topic", "container", "workspace", "snapshot")
# A program's usual object is not named in its commands.
_IMPLIED = ("queue", "release", "package", "resource", "change", "simulator")


def operation_in(deed: str) -> tuple[list[Guard], str] | None:
    """The guards, and the words that are left."""
    if not (found := _DEED.fullmatch(deed)) or not _VERBS.issuperset(found["verbs"].lower().split(" or ")):
        return None
    verbs, thing = found["verbs"].lower().split(" or "), found["thing"].lower().removesuffix("s")
    owner = (found["owner"] or "").lower()
    program = _PRODUCTS.get(owner, owner) or _OWNERS.get(thing, "*" if thing in _RESOURCES else "")
    is_product = program in DOUBTFUL_PROGRAMS and (found["owner"] or "").istitle()
    is_a_certain_one = not owner and deed.startswith(f"{found['verbs']} the ") and found["thing"][-1] != "s"
    if is_a_certain_one or not (program in PROGRAMS or is_product or (program == "*" and not owner)):
        return None
    is_implied = thing in _IMPLIED or {"drain", "cordon", "uncordon"}.issuperset(verbs)
    named = () if is_implied else (f"{spellings(program, thing)}|{thing}s",)
    if {"delete", "remove"}.intersection(verbs):
        verbs = list(dict.fromkeys((*verbs, "delete", "rm", "remove", "uninstall")))
    programs = ("*",) if program == "*" else command_guards([program, verbs[0]])[0].programs
    # To these, the object's name is that of a file.
    unless = ("git|mkdir|mv|cp|touch|pytest",) if program == "*" else ()
    guard = Guard(kind="command", programs=programs, arguments=("|".join(verbs), *named), unless=unless)
    return [guard], found["rest"] or ""
