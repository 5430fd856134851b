"""The one branch that all of a user's machines share. It moves by compare-and-swap, and git never merges."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from recall_core import RecallError
from recall_sync.git import TIMEOUT_SECONDS, Git, GitError, Result
from recall_sync.mirror import BRANCH, Mirror, discard

#: History begins again after this many commits, so that the remote's size follows its content.
MOST_COMMITS = 100
# For a remote on this machine, git would otherwise leave its upkeep running after the push.
_LOCAL_RECEIVER = "--receive-pack=git -c gc.autoDetach=false -c maintenance.autoDetach=false receive-pack"
_PAUSES_FOR_A_LOCK = (0.1, 0.5)


class UnreachableError(RecallError):
    """The remote did not answer, or did not let this user in."""


class RefusedError(RecallError):
    """The remote answered, and would not take a push that nobody else had got ahead of."""


class MirrorLostError(RecallError):
    """The mirror was damaged, or a purge deleted it, after the snapshot was taken. Fetch again."""


@dataclass(frozen=True)
class Snapshot:
    """The remote's files at one commit."""

    #: None if nothing has been published yet.
    commit: str | None
    #: The id of each file's content, by its path.
    blobs: Mapping[str, str]
    #: How many commits its history has.
    depth: int
    _read_blobs: Callable[[list[str]], list[bytes]] = field(repr=False, compare=False)

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Return the content of each of these files, by its path. It never uses the network."""
        wanted = list(paths)
        contents = self._read_blobs([self.blobs[path] for path in wanted]) if wanted else []
        return dict(zip(wanted, contents, strict=True))


class Remote:
    """A git remote, seen through a mirror in the folder `mirror`. One process at a time may use a mirror."""

    def __init__(
        self,
        url: str,
        mirror: Path,
        environ: Mapping[str, str],
        *,
        may_prompt: bool = False,
        seconds: float = TIMEOUT_SECONDS,
    ) -> None:
        """A local `url` must be absolute. `seconds` limits each git command that cannot prompt."""
        self.url = url
        self._git = Git(environ, may_prompt=may_prompt, seconds=seconds)
        self._mirror = Mirror(mirror, self._git)
        self._is_sha256 = False

    def rewritten_url(self) -> str:
        """Return the address after the user's `insteadOf` rules. It may hold a credential."""
        return os.fsdecode(self._git.remote(None, "ls-remote", "--get-url", "--", self.url).stdout).strip()

    def head(self) -> str | None:
        """Ask the remote for the branch's commit. Raises `UnreachableError` if it does not answer."""
        try:
            result = self._git.remote(None, "ls-remote", "--", self.url, BRANCH, is_brief=True)
        except RecallError as error:
            raise UnreachableError(f"Could not reach {self.url}: {error}") from None
        if not result.is_ok:
            raise UnreachableError(f"Could not reach {self.url}: {result.reason}.")
        for line in result.stdout.decode(errors="replace").splitlines():
            commit, _, name = line.partition("\t")
            if name == BRANCH:
                self._is_sha256 = len(commit) == 64
                return commit
        return None

    def fetch(self) -> Snapshot:
        """Return what the remote holds now. If its history was cut, the old objects leave the mirror."""
        head = self.head()
        if head is None:
            discard(self._mirror.folder)
            return Snapshot(None, {}, 0, self._read)
        with contextlib.suppress(GitError):  # The mirror is missing, damaged or locked by a killed git.
            history = self._mirror.history()
            if history[:1] != [head]:
                history = self._download()
            self._mirror.keep_only(history[-1])
            return self._snapshot(history)
        return self._snapshot(self._rebuild())

    def publish(
        self, snapshot: Snapshot, changed: Mapping[str, bytes | None], *, forgets_history: bool = False
    ) -> bool:
        """Push the snapshot's files with these changes, where None deletes a file.

        Return False if the caller must fetch and try again, as when someone else has pushed first.
        With `forgets_history`, earlier commits are no longer reachable on the remote, and leave the mirror.
        """
        if forgets_history:
            try:
                return self._publish(snapshot, changed, has_parent=False)
            except RecallError:
                discard(self._mirror.folder)  # It holds what was to be forgotten.
                raise
        if not changed:
            return True
        if snapshot.depth and snapshot.depth % MOST_COMMITS == 0:
            with contextlib.suppress(RefusedError):  # A remote that forbids this can still be added to.
                return self._publish(snapshot, changed, has_parent=False)
        return self._publish(snapshot, changed, has_parent=snapshot.commit is not None)

    def _snapshot(self, history: list[str]) -> Snapshot:
        return Snapshot(history[0], self._mirror.blobs(history[0]), len(history), self._read)

    def _read(self, blobs: list[str]) -> list[bytes]:
        try:
            return self._mirror.read(blobs)
        except GitError as error:  # No download here: the caller may hold the store's write lock.
            discard(self._mirror.folder)
            raise MirrorLostError(str(error)) from None

    def _download(self) -> list[str]:
        options = ("--quiet", "--no-tags", "--no-recurse-submodules")
        result = self._git.remote(
            self._mirror.folder, "fetch", *options, "--", self.url, f"+{BRANCH}:{BRANCH}"
        )
        if not (result.is_ok and (history := self._mirror.history())):
            raise GitError(f"Could not fetch from {self.url}: {result.reason}.")
        return history

    def _rebuild(self) -> list[str]:
        self._mirror.create(is_sha256=self._is_sha256)
        history = self._download()
        self._mirror.keep_only(history[-1], is_new=True)
        return history

    def _publish(self, snapshot: Snapshot, changed: Mapping[str, bytes | None], *, has_parent: bool) -> bool:
        if snapshot.commit is None:
            self._mirror.create(is_sha256=self._is_sha256)
        try:
            commit = self._mirror.commit(snapshot.commit, changed, has_parent=has_parent)
        except GitError:
            if snapshot.commit is None:
                raise
            if self._rebuild()[0] != snapshot.commit:
                return False
            commit = self._mirror.commit(snapshot.commit, changed, has_parent=has_parent)
        if not self._swap(snapshot.commit, commit):
            return False
        if not has_parent:
            try:
                self._mirror.keep_only(commit, is_new=snapshot.commit is None)
            except GitError:
                discard(self._mirror.folder)
        return True

    def _swap(self, old: str | None, new: str) -> bool:
        """Move the remote's branch from `old` to `new`. Return False if that is worth another try."""
        for pause in (*_PAUSES_FOR_A_LOCK, 0):
            result = self._push(old, new)
            if result.is_ok:
                return True
            if b"[rejected] (stale info)" in result.stdout:
                return False
            # Servers word a lost race in many ways, and an answer can be lost. So look at the branch itself.
            if (head := self.head()) != old:
                return head == new
            if b"cannot lock ref" not in result.stdout + result.stderr:
                break
            time.sleep(pause)  # Another push is in the middle of moving it.
        if b"hash algorithm" in result.stderr and not self._is_sha256:  # An empty remote does not show it.
            self._is_sha256 = True
            return False
        if not self._mirror.is_sound():
            discard(self._mirror.folder)
            return False
        verdicts = [line.split(b"\t")[-1] for line in result.stdout.splitlines() if line.startswith(b"!")]
        reason = result._replace(stderr=b"\n".join([*verdicts, result.stderr])).reason
        raise RefusedError(
            f"{self.url} refused the push: {reason}. Sync must be allowed to push, and to force-push, "
            f"to the branch {BRANCH.removeprefix('refs/heads/')}."
        )

    def _push(self, old: str | None, new: str) -> Result:
        options = ["--porcelain", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no"]
        options.append(f"--force-with-lease={BRANCH}:{old or ''}")
        if os.path.isabs(self.url) or self.url.startswith("file://"):
            options.append(_LOCAL_RECEIVER)
        return self._git.remote(self._mirror.folder, "push", *options, "--", self.url, f"{new}:{BRANCH}")
