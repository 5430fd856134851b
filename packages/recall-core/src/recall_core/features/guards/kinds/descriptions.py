"""Guards in words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from recall_core.base.guard import CHANGES, Guard
from recall_core.base.regexes import SHAPES
from recall_core.base.text import shorten
from recall_core.features.guards.kinds import jobs
from recall_core.features.guards.kinds.branches import guarded_branches
from recall_core.plugin.manager import Plugins

MAX_LIMIT_LENGTH = 120

PART_TITLES = {
    "commit": "a commit message",
    "subject": "a commit subject",
    "pr_title": "a pull request title",
    "pr_body": "a pull request body",
    "branch": "a branch name",
}


def described(guard: Guard, plugins: Plugins | None = None) -> str:
    """Return the guard in a line, as an order to the agent. A plugin's kind needs the `plugins` for that."""
    if guard.kind in ("requires", "finish"):
        order = _check_in_words(guard)
    else:
        act = _act(guard) if guard.is_built_in else plugin_act(guard, plugins)
        order = f"{'ask before you' if guard.asks else 'do not'} {act}"
    is_about_changes = guard.kind in ("requires", "finish")
    if guard.kind == "requires" and guard.except_paths == ("*",):
        return f"{order}; once is enough"
    limits = {
        "fed by": guard.fed_by,
        "after changes to" if is_about_changes else "in": () if guard.kind == "path" else guard.paths,
        "except in": guard.except_paths,
        "unless with": guard.unless,
    }
    clauses = (
        f"{label} {shorten(', '.join(each), MAX_LIMIT_LENGTH)}" for label, each in limits.items() if each
    )
    return "; ".join([order, *clauses])


def plugin_act(guard: Guard, plugins: Plugins | None) -> str:
    """Return what a guard of a plugin's kind stops, in the plugin's words or else by its fields."""
    from recall_core.plugin import guard_kinds  # most projects have no such guard

    said = guard_kinds.describe(plugins, guard) if plugins else None
    return said or f"break the {guard.kind} guard {shorten(guard.plugin_json, MAX_LIMIT_LENGTH)}"


def calls_in_words(calls: Iterable[Guard]) -> str:
    """Return calls as acts, such as "run make test or run pytest"."""
    if title := jobs.title_of(calls := tuple(calls)):
        return f"run {title}"
    acts = ("a project script that does so" if jobs.is_script(call) else _act(call) for call in calls)
    # An agent may type what it is told, so each word has only its first spelling.
    return " or ".join(dict.fromkeys(re.sub(r"\|\S+", "", act) for act in acts))


def _act(guard: Guard) -> str:
    if branches := guarded_branches(guard):
        link, names = branches
        return f"{_act(guard.replace(arguments=()))} {link} {' or '.join(names)}"
    if guard.kind == "command":
        return " ".join(["run", "|".join(guard.programs), *guard.subcommand, *guard.flags, *guard.arguments])
    if guard.kind == "tool":
        return " ".join(
            ["use the tool", " or ".join(guard.tools), *(f"with {each}" for each in guard.arguments)]
        )
    if guard.kind == "message":
        return f"write {' or '.join(PART_TITLES[part] for part in guard.parts)} {_text_in_words(guard)}"
    if guard.kind == "path":
        verb = "change" if guard.access == CHANGES else " or ".join(guard.access)
        name = f" under a name {_text_in_words(guard)}" if guard.regexes or guard.required else ""
        return f"{verb} {', '.join(guard.paths)}{name}"
    acts = []
    if guard.patterns or guard.regexes:
        place = "" if guard.look_in == ("code",) else f" to {' or '.join(guard.look_in)}"
        acts.append(f"add {_listed((*guard.patterns, *guard.regexes))}{place}")
    if guard.required:
        acts.append(f"leave a file without {_listed(guard.required)}")
    return " or ".join(acts)


def _check_in_words(guard: Guard) -> str:
    orders = []
    when = calls_in_words(guard.before) if guard.before else "finish"
    if guard.needs and guard.must == ("not_fail",):
        orders.append(f"do not {when} while this fails: {calls_in_words(guard.needs)}")
    elif guard.needs:
        must_pass = guard.must != ("run",) and any(each.kind != "path" for each in guard.needs)
        orders.append(
            f"{calls_in_words(guard.needs)}{', and have it pass,' if must_pass else ''} before you {when}"
        )
    if guard.patterns or guard.regexes or guard.required:
        orders.append(f"do not give a reply {_text_in_words(guard)}")
    return "; ".join(orders)


def _text_in_words(guard: Guard) -> str:
    texts = {"with": (*guard.patterns, *guard.regexes), "without": guard.required}
    return " or ".join(f"{word} {_listed(patterns)}" for word, patterns in texts.items() if patterns)


def _listed(patterns: Sequence[str]) -> str:
    return ", ".join(SHAPES[each].description if each in SHAPES else each for each in patterns)
