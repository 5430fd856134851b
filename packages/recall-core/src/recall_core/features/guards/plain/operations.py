"""Acts whose verb and object are a command's own words, as in "prune Docker volumes"."""

from __future__ import annotations

import re

from recall_core.base.guard import Guard
from recall_core.features.guards.plain.commands import command_guards, spellings
from recall_core.features.guards.plain.reading import Reading
from recall_core.shell.catalogue import SUBCOMMANDS, ambiguous_programs, programs

_OPERATION = re.compile(
    r"(?P<verbs>\w+(?: or \w+)*) (?:the |any |an? |our )?(?:(?P<owner>\S+) )??"
    r"(?P<thing>\w+)(?: (?P<rest>(?:with\w*|in|on|by|\w+self|\w+ly|unless|except|from|ever|here)\b.*))?"
)
# The subcommands that are too common as English verbs are left out.
_VERBS = SUBCOMMANDS - {"run", "add", "edit", "commit", "test", "check", "fix", "get", "set", "new", "import"}
_PRODUCTS = {"kubernetes": "kubectl", "k8s": "kubectl", "azure": "az", "github": "gh"}
# Things that one program owns, so that a rule need not name it.
_OWNERS = {"node": "kubectl", "pod": "kubectl", "namespace": "kubectl", "simulator": "xcrun"}
# Things that many programs manage.
_RESOURCES = ("volume", "bucket", "cluster", "stack", "topic", "container", "workspace", "snapshot")
# A program's usual object is not named in its commands.
_IMPLIED = ("queue", "release", "package", "resource", "change", "simulator")


def operation_in(act: str) -> Reading | None:
    """Read an act as a verb, an optional program and a kind of thing."""
    if not (found := _OPERATION.fullmatch(act)):
        return None
    verbs, thing = found["verbs"].lower().split(" or "), found["thing"].lower().removesuffix("s")
    # "Delete the bucket" is about one bucket, and no guard can tell which.
    is_about_one = (
        not found["owner"] and act.startswith(f"{found['verbs']} the ") and found["thing"][-1] != "s"
    )
    program = _program_for(found["owner"] or "", thing)
    if is_about_one or not program or not _VERBS.issuperset(verbs):
        return None
    is_implied = thing in _IMPLIED or {"drain", "cordon", "uncordon"}.issuperset(verbs)
    named = () if is_implied else (f"{spellings(program, thing)}|{thing}s",)
    if {"delete", "remove"}.intersection(verbs):
        verbs = list(dict.fromkeys((*verbs, "delete", "rm", "remove", "uninstall")))
    if program == "*":
        # To these programs, the thing's name would be that of a file.
        guard = Guard(kind="command", programs=("*",), unless=("git|mkdir|mv|cp|touch|pytest",))
    else:
        guard = Guard(kind="command", programs=command_guards([program, verbs[0]])[0].programs)
    return Reading([guard.replace(arguments=("|".join(verbs), *named))], found["rest"] or "")


def _program_for(owner: str, thing: str) -> str | None:
    """Return the program that manages the thing, `*` if any program may, or None if that is unknown."""
    if not owner:
        return _OWNERS.get(thing, "*" if thing in _RESOURCES else None)
    program = _PRODUCTS.get(owner.lower(), owner.lower())
    is_product = program in ambiguous_programs() and owner.istitle()
    return program if program in programs() or is_product else None
