"""Several homes that share one remote, each with its own clock and its own clone of one project."""

import contextlib
import datetime
import hashlib
import json
import os
import subprocess
from unittest import mock

from recall_core import Selection, purge
from recall_core.base import clock
from recall_core.features.checkpoints import rows, storage
from recall_core.features.guards.lookup import KIND
from recall_core.memories import curation, review
from recall_core.store import derived, projects
from recall_sync.exchange import exchange
from recall_sync.remote import Remote, Snapshot
from support.sandbox import Sandbox

ORIGINS = ("git@git.example.test:acme/app.git", "https://me:hunter22@git.example.test/Acme/app")
#: A store that is ahead of its clock puts the present in their place.
CLAMPED = ("updated_at",)


def git(repository, *arguments, **options):
    command, environ = ["git", f"--git-dir={repository}", *arguments], {"PATH": os.environ["PATH"]}
    return subprocess.run(command, check=True, capture_output=True, env=environ, **options).stdout


def bare_repository(path):
    git(path, "init", "-q", "--bare", "--template=")
    return path


def reachable_text(repository):
    """Return every object that a reference of the repository leads to."""
    listed = git(repository, "rev-list", "--all", "--objects").splitlines()
    names = b"\n".join(line.split()[0] for line in listed)
    return git(repository, "cat-file", "--batch", input=names).decode(errors="replace")


class FilesInMemory:
    """A remote without git, for tests of merging alone. Git's processes would be most of their time."""

    def __init__(self):
        self.files, self._commits = {}, 0

    def head(self):
        return str(self._commits) if self._commits else None

    def fetch(self):
        blobs = {path: hashlib.sha256(data).hexdigest() for path, data in self.files.items()}
        by_id = {blobs[path]: data for path, data in self.files.items()}
        return Snapshot(self.head(), blobs, self._commits, lambda ids: [by_id[each] for each in ids])

    def publish(self, snapshot, changed, *, forgets_history=False):
        if is_next := snapshot.commit == self.head():
            self.files = {path: data for path, data in (self.files | changed).items() if data is not None}
            self._commits += 1
        return is_next

    def __contains__(self, text):
        return any(text.encode() in data for data in self.files.values())


class Machine(Sandbox):
    def __init__(self, root, url, *, origin=ORIGINS[0], clock_off_by=0, may_prompt=False):
        super().__init__(root)
        self.url, self.clock_off_by, self._may_prompt = url, clock_off_by, may_prompt
        self.env["RECALL_LLM"] = "off"
        self._handle = None
        if origin:
            self.git("remote", "add", "origin", origin)

    def open(self, **variables):
        """Return a new handle that has the last one's plugins, since loading them takes a while."""
        recall = super().open(**variables)
        if self._handle:
            recall.reuse_plugins_of(self._handle)
        self._handle = recall
        return recall

    @contextlib.contextmanager
    def at_its_time(self):
        offset = datetime.timedelta(seconds=self.clock_off_by)

        class Moved(datetime.datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.datetime.now(tz) + offset

        with mock.patch.object(clock, "datetime", Moved):
            yield

    def remote(self):
        if isinstance(self.url, FilesInMemory):
            return self.url
        return Remote(str(self.url), self.home / "sync/mirror.git", self.env, may_prompt=self._may_prompt)

    def sync(self, left_out=(), remote=None):
        with self.at_its_time():
            return exchange(self.open(), remote or self.remote(), left_out)

    def teach(self, text, **fields):
        with self.at_its_time():
            return self.remember(text, **fields).memory

    def change(self, transition, memory, *arguments):
        """Apply one of the functions of `memories/` to a memory as it now is here."""
        with self.at_its_time(), self.open().write() as transaction:
            return transition(transaction, transaction.get(memory.id), *arguments)

    def edit(self, memory, text):
        return self.change(curation.edit, memory, text, None)

    def delete(self, memory):
        return self.change(curation.delete, memory, "user")

    def get(self, memory):
        with self.open().read() as store:
            return next(iter(store.with_ids([memory.id])), None)

    def memories(self, state=None):
        with self.open().read() as store:
            return store.memories(Selection(state=state))

    def said(self, state="active"):
        return sorted(memory.text for memory in self.memories(state))

    def in_review(self):
        with self.open().read() as store:
            return [each for each in store.memories(Selection(state=None)) if review.is_waiting(store, each)]

    def guarding(self):
        """Return the text of each rule that has a guard."""
        with self.open().read() as store:
            return sorted(each.memory.text for each in derived.in_project(store, KIND, None))

    def content(self):
        """Return all that should be equal on machines that have synced."""
        with self.open().read() as store:
            names = {
                each.id: [alias for alias in projects.as_project(store, each).aliases if "remote:" in alias]
                for each in projects.every(store)
            }

            def comparable(values):
                named = {"project_id": names.get(values["project_id"])} if "project_id" in values else {}
                return {name: value for name, value in values.items() if name not in CLAMPED} | named

            return {
                memory.id: json.dumps(
                    [
                        comparable(memory.as_dict()),
                        [(s.at, s.action, s.actor, comparable(s.before)) for s in store.history(memory.id)],
                    ],
                    sort_keys=True,
                )
                for memory in store.memories(Selection(state=None))
            }

    def save_work(self, remaining, folder=None):
        recall = self.open()
        with self.at_its_time():
            project = recall.project(folder or self.project)
            storage.save(recall, project, completed="", remaining=remaining, blockers="", notes="")

    def clear_work(self):
        recall = self.open()
        with self.at_its_time(), recall.write() as transaction:
            rows.drop(transaction, recall.project(self.project))

    def erase(self, memory):
        self.change(lambda transaction, stored: curation.erase(transaction, [stored]), memory)

    def purge(self, *memories, text=None):
        with self.at_its_time():
            return purge.purge(self.open(), [each.id for each in memories], [text] if text else [])

    def everything_held(self):
        """Return every file of the home, and every object of its mirror."""
        mirror = self.home / "sync/mirror.git"
        objects = git(mirror, "cat-file", "--batch", "--batch-all-objects") if mirror.exists() else b""
        return (self.bytes_on_disk() + objects).decode("latin-1")

    def saved_work(self, folder=None):
        recall = self.open()
        with self.at_its_time(), recall.read() as store:
            return [each.remaining for each in store.checkpoints(recall.project(folder or self.project))]


class Fleet:
    """Makes machines for one remote."""

    def __init__(self, root, *, has_git=True):
        self._root, self.machines = root, []
        self.url = bare_repository(root / "remote.git") if has_git else FilesInMemory()

    def add(self, **options):
        options.setdefault("origin", ORIGINS[len(self.machines) % 2])
        self.machines.append(Machine(self._root / f"machine{len(self.machines)}", self.url, **options))
        return self.machines[-1]

    def settle(self):
        """Sync each machine, and then all but the last again."""
        for machine in (*self.machines, *self.machines[:-1]):
            machine.sync()

    def head(self):
        if isinstance(self.url, FilesInMemory):
            return self.url.head()
        return git(self.url, "for-each-ref", "--format=%(objectname)").decode().strip() or None

    def assert_equal(self):
        first, *others = (machine.content() for machine in self.machines)
        for other in others:
            assert other == first, "the machines differ"
