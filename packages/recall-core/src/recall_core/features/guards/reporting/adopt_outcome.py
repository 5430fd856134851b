"""What `recall adopt` says last: how much is enforced now, and how to see a stop."""

from __future__ import annotations

import os
import shlex
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from recall_core.app import Recall
from recall_core.base.project import Project
from recall_core.base.text import counted
from recall_core.contexts import console
from recall_core.features.guards.adopting import rules
from recall_core.features.guards.lookup import KIND
from recall_core.features.guards.proving import examples, steps
from recall_core.features.guards.proving.proof import claimed
from recall_core.features.guards.reporting import trials
from recall_core.memories import enforcement
from recall_core.store import derived
from recall_core.store.derived import Derived

GUESSES_PER_GUARD = 2
MAX_TRIED = 40


def show(recall: Recall, project: Project, fingerprints: Collection[str], *, lacks_model: bool) -> None:
    """Say how many of the files' rules are enforced, and what to do next."""
    with recall.read() as store:
        stored = rules.stored(store, project)
        active = [stored[key] for key in fingerprints if key in stored and stored[key].state == "active"]
        ids = list(enforcement.enforced(store, recall.settings, active))
        found = derived.with_ids(store, KIND, ids)
    count = f"{len(ids):,} of the {counted(len(fingerprints), 'rule')} in these files"
    console.say(f"\nEnforced now: {count}{' (`recall guard list`)' if ids else ''}.")
    if lacks_model and len(ids) < len(fingerprints):
        console.say(
            "Without a model, only plainly worded rules are enforced, and the rest stay advice.\n"
            "Once Recall can ask one, `recall guard compile` has it write guards for more."
        )
    if typed := _stopped_example(recall, [found[each] for each in ids if each in found]):
        console.say(f"See a stop, without running anything: recall guard test {shlex.quote(typed)}")
    elif not ids:
        console.say('To add a rule of your own, say it to your agent, as in "never run git push --force".')


def _stopped_example(recall: Recall, enforced: Sequence[Derived]) -> str | None:
    """Return steps at whose end one of these rules stops the agent, as `recall guard test` takes them."""
    guesses = sorted(islice(_guesses(recall, enforced), MAX_TRIED), key=lambda guess: len(guess[1]))
    for rule_id, example in guesses:
        typed = steps.as_typed(example)
        if typed.isprintable() and not typed.startswith("-"):  # it is to be pasted into a shell
            *_, last = trials.verdicts_on(recall, example, os.getcwd())
            if last["verdict"] == "stop" and any(each["id"] == rule_id for each in last["rules"]):
                return typed
    return None


def _guesses(recall: Recall, enforced: Sequence[Derived]) -> Iterator[tuple[str, examples.Example]]:
    for rule in enforced:
        for guard in claimed(rule.memory, rule.data, recall.plugins):
            made = chain.from_iterable(examples.to_stop(guard, plugins=recall.plugins))
            yield from ((rule.memory.id, example) for example in islice(made, GUESSES_PER_GUARD))
