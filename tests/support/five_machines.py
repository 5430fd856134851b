"""Rounds in which five machines change memories and sync under faults, and then must agree.

What the user did is kept in a ledger, apart from the product. An entry must hold in the end if a machine or
the remote is sure to have it. Restoring a backup can take away the only copy, and then it may or may not.
"""

import contextlib
import random
import re
import shutil
import signal
from collections import Counter
from typing import NamedTuple

import pytest

from recall_core.memories import automatic, curation
from recall_core.store import projects
from recall_sync.remote import RefusedError, UnreachableError
from support import one_sync
from support.killing import run_fated
from support.machines import Fleet, bare_repository, reachable_text
from support.sandbox import eventually

OPPOSITES = (
    ("use pnpm here, not npm", "use npm here, not pnpm"),
    ("use uv here, not poetry", "use poetry here, not uv"),
)
DAY = 24 * 3600
#: How often each thing is done, among the others.
WEIGHTS = {
    "teach": 5, "take_side": 5, "edit": 8, "repeat": 3, "delete": 3, "restore": 2, "demote": 2, "review": 2,
    "erase": 1, "purge": 1, "purge_text": 1, "save_work": 2, "clear_work": 1,
    "sync": 12, "race": 3, "kill": 3, "refuse": 1, "partition": 2, "set_clock": 2,
    "back_up": 1, "restore_backup": 1, "copy_home": 1, "empty_remote": 0.4,
}  # fmt: skip
#: Changes go to the latest few memories, so that machines often change the same one.
RECENT = 3
LEFT_IN = re.compile(r"The text, or a code from it, is also in memor(?:y|ies) ([0-9a-f, ]+), so that .*")
#: Ways to break the merge, each of which the rounds must notice: what to replace, and with what.
FAULTS = {
    "No reconciling": ("recall_core.Replicas.reconcile", lambda *_: []),
    "No proposal for an edit": ("recall_sync.records.Record.proposals", lambda _: ()),
    "The later time wins": ("recall_sync.steps._rank", lambda step, *_: step.at),
    "Erasures are not noted": ("recall_sync.tables.note_lives", lambda *_: None),
    "Purges are not repeated": ("recall_core.Replicas.purge", lambda *_: ()),
    "Counts do not add up": ("recall_sync.steps.COUNTS", {}),
}


class Entry(NamedTuple):
    kind: str
    memory_id: str
    #: The words that it gave or purged, or the time of a deletion.
    what: str = ""
    #: The words that it replaced, or the deletions that it undid.
    after: tuple = ()


class NothingToDoError(Exception):
    pass


def require(found):
    if not found:
        raise NothingToDoError
    return found


class FiveMachines:
    def __init__(self, root, seed):
        self._root, self._random, self._fleet = root, random.Random(seed), Fleet(root)
        # As at a terminal, which takes half the processes. The syncs that may be killed run unattended.
        self._machines = [self._fleet.add(may_prompt=True) for _ in range(5)]
        self._ledger, self._on_remote, self._offline, self._backups = set(), set(), set(), {}
        self._has = {machine: set() for machine in self._machines}
        self._notes, self._words_made, self._steps = [], 0, 400
        #: The words of the proposals that were approved, each of which is then a memory of its own.
        self._approved = set()
        #: How often each thing took place.
        self.done = Counter()
        self._teach(self._machines[0])
        for machine in self._machines:
            self._set_clock(machine)
            self._sync(machine)

    def round(self, actions):
        for name in self._random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=actions):
            machine = self._random.choice(self._machines)
            with contextlib.suppress(NothingToDoError):
                getattr(self, f"_{name}")(machine)
                self.done[name] += 1
            self._check_guards(machine)
        self._offline.clear()
        order = self._random.sample(self._machines, 5)
        # It is quiet once every machine has synced without a push. A purge can take two passes before that.
        quiet, head = 0, self._fleet.head()
        for machine in order * 4:
            self._sync(machine)
            self._check_guards(machine)
            head, earlier = self._fleet.head(), head
            if (quiet := quiet + 1 if head == earlier else 1) == len(order):
                break
        assert quiet == len(order), "the machines do not settle"
        self._fleet.assert_equal()
        self._check_ledger()

    def _note(self, machine, *fields, **more):
        self._ledger.add(entry := Entry(*fields, **more))
        self._has[machine].add(entry)

    def _words(self):
        self._words_made += 1
        return f"zq{self._words_made}x{self._words_made}y"

    def _choose(self, machine, *states):
        stored = {each.id: each for each in machine.memories() if not states or each.state in states}
        recent = [stored[each] for each in self._notes if each in stored][-RECENT:]
        return self._random.choice(require(recent))

    def _other_than(self, machine):
        return self._random.choice([each for each in self._machines if each is not machine])

    def _teach(self, machine):
        memory = machine.teach(self._words(), universal=self._random.random() < 0.3)
        self._notes.append(memory.id)
        self._note(machine, "said", memory.id, memory.text)

    def _take_side(self, machine):
        pair = self._random.choice(OPPOSITES)
        self._note(machine, "chose", machine.teach(self._random.choice(pair)).id, pair[0])

    def _edit(self, machine):
        memory = self._choose(machine)
        self._note(machine, "said", memory.id, machine.edit(memory, self._words()).text, (memory.text,))

    def _repeat(self, machine):
        memory = self._choose(machine, "active")
        repeated = machine.teach(memory.text, universal=not memory.project_id)
        self._note(machine, "repeated", repeated.id, self._words())

    def _delete(self, machine):
        machine.delete(memory := self._choose(machine, "active", "demoted"))
        self._note(machine, "deleted", memory.id, self._deletions(machine, memory)[-1])

    def _restore(self, machine):
        machine.change(curation.restore, memory := self._choose(machine, "deleted", "demoted"))
        self._note(machine, "restored", memory.id, after=self._deletions(machine, memory))

    def _deletions(self, machine, memory):
        with machine.open().read() as store:
            return tuple(step.at for step in store.history(memory.id) if step.action == "deleted")

    def _demote(self, machine):
        machine.change(automatic.demote, self._choose(machine, "active"), "agent")

    def _review(self, machine):
        waiting = require(sorted(machine.in_review(), key=lambda each: each.text))
        decision = self._random.choice([curation.approve, curation.reject])
        machine.change(decision, memory := self._random.choice(waiting))
        if decision is curation.approve:
            self._approved.add(memory.text)

    def _erase(self, machine):
        machine.erase(memory := self._choose(machine))
        self._note(machine, "erased", memory.id)

    def _purge(self, machine):
        for each in machine.purge(self._choose(machine)).memories:
            self._note(machine, "purged", each.id, each.text)

    def _purge_text(self, machine):
        memory = self._choose(machine)
        require(memory.text.startswith("zq"))
        machine.purge(text=memory.text)
        self._note(machine, "purged text", memory.id, memory.text)

    def _save_work(self, machine):
        replaced = tuple(machine.saved_work()[:1])
        machine.save_work(words := self._words())
        self._note(machine, "saved", "", words, replaced)

    def _clear_work(self, machine):
        # One that was never synced here may be in a copy of this home, for which it is news.
        published = {each.what for each in self._on_remote & self._has[machine] if each.kind == "saved"}
        shown = require(machine.saved_work())
        machine.clear_work()
        self._note(machine, "cleared", "", " ".join(published.intersection(shown)), tuple(shown))

    def _sync(self, machine, remote=None):
        if machine in self._offline:
            machine.url = str(self._root / "unreachable.git")
            with pytest.raises(UnreachableError):
                machine.sync()
            machine.url = str(self._fleet.url)
            self.done["offline"] += 1
            raise NothingToDoError
        summary = machine.sync(remote=remote)
        for problem in summary.problems:
            self._check_told(machine, problem)
        self.done["conflict"] += summary.conflicts
        self._on_remote |= self._has[machine]
        self._has[machine] |= self._on_remote

    def _race(self, machine):
        """Let another machine push between this one's fetch and its push."""
        self._edit(machine)
        rival, remote = self._other_than(machine), machine.remote()
        publish = remote.publish

        def publish_late(*arguments, **options):
            remote.publish = publish
            with contextlib.suppress(NothingToDoError):
                self._edit(rival)
                self._sync(rival)
            return publish(*arguments, **options)

        remote.publish = publish_late
        self._sync(machine, remote)

    def _kill(self, machine):
        step, tally = self._random.randint(1, self._steps), self._root / "steps"
        tally.write_bytes(b"")
        variables = {"KILL_AT": step, "STEPS_TO": tally, "CLOCK_OFF_BY": machine.clock_off_by}
        done = run_fated(machine, one_sync.__file__, str(machine.url), **variables)
        assert done.returncode in (0, 256 - signal.SIGKILL), done.stderr
        eventually(lambda: not machine.processes())  # its git may still be pushing
        # Keep the step within about what a sync takes.
        self._steps = self._steps + 200 if done.returncode else max(tally.stat().st_size, self._steps // 2)
        require(done.returncode)

    def _refuse(self, machine):
        self._teach(machine)
        hook = self._fleet.url / "hooks/pre-receive"
        hook.parent.mkdir(exist_ok=True)
        hook.write_text("#!/bin/sh\nexit 1\n")
        hook.chmod(0o700)
        try:
            with pytest.raises(RefusedError):
                self._sync(machine)
        finally:
            hook.unlink()

    def _partition(self, machine):
        self._offline ^= {machine}

    def _set_clock(self, machine):
        machine.clock_off_by = self._random.randint(-10 * DAY, 10 * DAY)

    def _back_up(self, machine):
        folder = self._root / f"backup-of-{machine.root.name}"
        shutil.rmtree(folder, ignore_errors=True)
        self._backups[machine] = shutil.copytree(machine.home, folder), set(self._has[machine])

    def _restore_backup(self, machine):
        machine = machine if machine in self._backups else next(iter(require(self._backups)))
        self._replace_home(machine, *self._backups[machine])

    def _copy_home(self, machine):
        source = self._other_than(machine)
        self._replace_home(machine, source.home, self._has[source])
        # On another machine the source's folder is not there, so the first session finds the project moved.
        hidden = source.project.rename(source.project.with_name("elsewhere"))
        recall = machine.open()
        with recall.write() as transaction:
            projects.register(transaction, recall.project(machine.project))
        hidden.rename(source.project)

    def _replace_home(self, machine, folder, entries):
        shutil.rmtree(machine.home)
        shutil.copytree(folder, machine.home)
        self._has[machine] = set(entries)

    def _empty_remote(self, machine):
        shutil.rmtree(self._fleet.url)
        bare_repository(self._fleet.url)
        self._on_remote.clear()

    def _check_told(self, machine, problem):
        """A sync may only tell of a purged memory's wording that was approved and is still here."""
        assert (named := LEFT_IN.fullmatch(problem)), problem
        purged = {entry.memory_id for entry in self._ledger if entry.kind == "purged"}
        wordings = {e.what for e in self._ledger if e.kind == "said" and e.memory_id in purged}
        kept = {each.short_id for each in machine.memories() if each.text in wordings & self._approved}
        assert kept.issuperset(named[1].split(", ")), problem
        self.done["told of a kept wording"] += 1

    def _check_guards(self, machine):
        guarding = set(machine.guarding())
        assert not any(guarding.issuperset(pair) for pair in OPPOSITES), "opposite rules both guard"

    def _check_ledger(self):
        machine, sure = self._machines[0], self._on_remote
        stored = {memory.id: memory for memory in machine.memories()}
        texts, active, guarding = machine.said(None), machine.said(), machine.guarding()
        work = machine.saved_work()
        assert all(each.saved_work() == work for each in self._machines), "checkpoints differ"
        replaced = {each for entry in self._ledger for each in entry.after}
        removed = {e.memory_id for e in self._ledger if e.kind in ("erased", "purged", "purged text")}
        secrets = []
        for entry in sure:
            stands = entry.memory_id not in removed and entry.what not in replaced
            if entry.kind in ("said", "saved") and stands:
                assert entry.what in (*texts, *work), f"lost: {entry}"
            elif entry.kind == "deleted" and stands:
                assert stored[entry.memory_id].state == "deleted", f"came back: {entry}"
            elif entry.kind == "chose":
                [pair] = (each for each in OPPOSITES if entry.what in each)
                in_force = [text for text in active if text in pair]
                assert len(in_force) == 1, f"not one in force: {in_force}"
                assert in_force[0] in guarding, f"no guard: {in_force}"
            elif entry.kind == "cleared":
                assert set(work).isdisjoint(entry.what.split()), f"came back: {entry}"
            if entry.kind in ("erased", "purged"):
                assert entry.memory_id not in stored, f"came back: {entry}"
            if entry.kind == "purged text" or (entry.kind == "purged" and entry.what not in self._approved):
                secrets.append(entry.what)
        for memory_id, repeats in Counter(e.memory_id for e in sure if e.kind == "repeated").items():
            assert memory_id in removed or stored[memory_id].times_taught > repeats, "a count was lost"
        if secrets:
            homes = (each.everything_held() for each in self._machines)
            for place in (reachable_text(self._fleet.url), *homes):
                assert not (left := [each for each in secrets if each in place]), f"not purged: {left}"
