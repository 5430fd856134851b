"""What the labels at the start of a rule do to it. A rule from a file has its headings there."""

from __future__ import annotations

import re

from recall_core.base.guard import Guard
from recall_core.features.guards.kinds.tool_names import words_in
from recall_core.features.guards.plain.bans import ban_in
from recall_core.features.guards.plain.clauses import Clause
from recall_core.features.guards.plain.commands import command_at
from recall_core.features.guards.plain.names import path_in
from recall_core.features.guards.plain.places import TEST_PATHS, inside
from recall_core.features.guards.plain.reading import unquoted
from recall_core.language import headings
from recall_core.language.stems import stem
from recall_core.rule_files.wording import allows, is_rule

#: A longer label is a sentence or a title, and seldom the name of a place.
MAX_PLACE_WORDS = 3


def with_listed_ban(clauses: list[Clause]) -> list[Clause]:
    """Reword "Forbidden commands: `make clean`" as "never run `make clean`"."""
    for at, heading in enumerate(clauses):
        if not heading.is_label:
            break
        asks = re.fullmatch(r"(?i)(?:always )?ask(?: me| the user)? (?:first|before)", heading.text)
        if not (asks or headings.bans_its_items(heading.text)):
            continue
        for place, item in enumerate(clauses[at + 1 :], at + 1):
            if allows(item.text):
                break
            if item.is_label and not item.text.startswith("`"):
                continue
            if not ban_in(item.text, ""):
                act = _verb_for(item.text, heading.text) + item.text
                item = item.replace(text=f"ask before {act}" if asks else f"never {act}")
            return [
                *clauses[:at],
                *clauses[at + 1 : place],
                item.replace(is_label=False),
                *clauses[place + 1 :],
            ]
    return clauses


def _verb_for(item: str, heading: str) -> str:
    """Return the verb that an item lacks, with a space, or an empty string if it is an act already."""
    word = item.partition(" ")[0]
    if command_at(item, is_run=False) or (word[0] == "`" and re.search(r"(?i)command|\brun\b", heading)):
        return "run "
    if path_in(word) and re.search(r"(?i)\bfiles?\b", heading):
        return "touch "
    return "use " if word[0] == "`" else ""


def _only_names_target(label: str, guard: Guard) -> bool:
    """True if the label says what the target is, as "Logging" does of `console.log`, and so not where."""
    files = guard.paths if guard.kind == "path" and guard.access != ("create",) else ()
    target = " ".join((*guard.patterns, *guard.programs, *guard.subcommand, *files))
    own = set(map(stem, words_in(re.sub(r"\W", "_", target))))
    return all(stem(word.lower()) in own or headings.is_topic(word) for word in label.split())


def under_label(guard: Guard, label: str) -> list[Guard] | None:
    """Return the guard as a label before it leaves it, or None if the label has to be read as a scope."""
    if headings.is_topic(label) or re.fullmatch(r"(?i)(?:releas|deploy|publish)\w*(?: \w+)?", label):
        return [guard]
    is_about_text = guard.kind == "content"
    if re.fullmatch(r"`[^`]+`", label) and not path_in(label):  # it names a function, an option or a command
        is_own = guard.patterns and guard.patterns[0].rstrip("(") in unquoted(label)
        return [guard] if is_own or guard.kind == "command" else []
    if headings.is_limiting(label):
        is_long = label.count(" ") >= MAX_PLACE_WORDS and not label.lower().startswith("in ")
        # Code that is wrong in one setting is often right in another.
        return [] if is_about_text and is_long and not (is_rule(label) and "`" in label) else None
    if not headings.names_files(label):
        return [guard] if _only_names_target(label, guard) else None
    if not (is_about_text or (guard.kind == "path" and guard.required)):
        return [guard]
    files = headings.language_files(label)
    guards = inside(guard, files) if files else [guard]
    if headings.is_about_tests(label):
        return [each for wider in guards for each in inside(wider, TEST_PATHS)]
    return guards
