"""The git transport, against real repositories."""

import base64
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from recall_core.testing import eventually
from recall_sync import remote as remote_module
from recall_sync.mirror import BRANCH
from recall_sync.remote import MirrorLostError, RefusedError, Remote, UnreachableError


class Place:
    """A bare repository, and machines that each have a mirror of it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.bare = folder, folder / "remote.git"
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
        self.git("init", "--bare", "--template=")

    def git(self, *arguments: str, repository: str = "remote.git") -> str:
        env = {"PATH": os.environ["PATH"], "GIT_DIR": str(self.folder / repository)}
        return subprocess.run(["git", *arguments], env=env, capture_output=True, check=True).stdout.decode(
            errors="replace"
        )

    def machine(self, name: str, url: str = "", seconds: float = 60, **variables: str) -> Remote:
        return Remote(url or str(self.bare), self.folder / name, self.env | variables, seconds=seconds)

    def objects(self, repository: str) -> str:
        return self.git("cat-file", "--batch-all-objects", "--batch", repository=repository)

    def script(self, name: str, body: str) -> str:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return str(path)


@pytest.fixture
def place(tmp_path: Path) -> Place:
    return Place(tmp_path)


def put(remote: Remote, changed: dict[str, bytes | None], *, forgets_history: bool = False) -> None:
    """Publish as an exchange does, which fetches again when it is told to."""
    assert any(remote.publish(remote.fetch(), changed, forgets_history=forgets_history) for _ in range(2))


def files(remote: Remote) -> dict[str, bytes]:
    with contextlib.suppress(MirrorLostError):
        snapshot = remote.fetch()
        return snapshot.read(snapshot.blobs)
    snapshot = remote.fetch()
    return snapshot.read(snapshot.blobs)


def is_running(pid: int) -> bool:
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_files_travel_byte_for_byte(place: Place) -> None:
    first, second = place.machine("first"), place.machine("second")
    assert first.fetch().commit is None
    sent = {"a/b.json": b"one\r\ntwo\n", 'odd "name"\n\\é': b"\0\xff", "empty": b""}
    put(first, {**sent, "gone": b"x"})
    put(second, {"gone": None})
    assert files(first) == files(second) == sent
    assert not [path for path in (place.folder / "first").rglob("*") if path.stat().st_mode & 0o077]
    assert (place.folder / "first").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(("is_empty", "forgets_history"), [(True, False), (False, False), (False, True)])
def test_the_loser_of_a_race_overwrites_nothing(place: Place, is_empty: bool, forgets_history: bool) -> None:
    first, second = place.machine("first"), place.machine("second")
    if not is_empty:
        put(first, {"a": b"0"})
    stale = second.fetch()
    put(first, {"a": b"1"})
    assert not second.publish(stale, {"a": b"2"}, forgets_history=forgets_history)
    assert files(second) == {"a": b"1"}


def test_a_race_that_is_lost_on_the_server_is_not_a_refusal(place: Place) -> None:
    machine = place.machine("machine")
    put(machine, {"a": b"0"})
    earlier = machine.head()
    put(machine, {"a": b"1"})
    place.script("remote.git/hooks/update", f"git update-ref {BRANCH} {earlier}")
    assert not machine.publish(machine.fetch(), {"a": b"2"})


def test_a_refusal_gives_the_servers_reason(place: Place) -> None:
    place.script("remote.git/hooks/pre-receive", "echo This branch is protected >&2; exit 1")
    with pytest.raises(RefusedError, match=r"pre-receive hook declined.*This branch is protected"):
        put(place.machine("machine"), {"a": b"1"})


def test_forgetting_leaves_the_text_in_no_mirror_and_nothing_reachable(place: Place) -> None:
    first, second = place.machine("first"), place.machine("second")
    put(first, {"a": b"the secret plan", "b": b"kept"})
    stale = second.fetch()
    put(first, {"c": b"kept too"})
    assert not second.publish(stale, {"d": b"the secret plan, never pushed"})
    assert "secret plan" in place.objects("second")
    put(first, {"a": None}, forgets_history=True)
    assert files(second) == {"b": b"kept", "c": b"kept too"}
    assert "secret plan" not in place.objects("first") + place.objects("second")
    assert "secret plan" not in place.git("log", "--all", "--patch")


def test_history_is_cut_now_and_then(place: Place, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(remote_module, "MOST_COMMITS", 3)
    machine, depths = place.machine("machine"), []
    for number in range(5):
        put(machine, {str(number): b"x"})
        depths.append(int(place.git("rev-list", "--count", "--all")))
    assert depths == [1, 2, 3, 1, 2]
    assert len(files(place.machine("new"))) == 5


def test_a_remote_that_forbids_force_pushes_refuses_only_a_purge(
    place: Place, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(remote_module, "MOST_COMMITS", 1)
    place.git("config", "receive.denyNonFastForwards", "true")
    machine = place.machine("machine")
    put(machine, {"a": b"1"})
    put(machine, {"b": b"2"})
    with pytest.raises(RefusedError, match="force-push"):
        put(machine, {"a": None}, forgets_history=True)
    assert not (place.folder / "machine").exists()
    assert files(machine) == {"a": b"1", "b": b"2"}


def test_other_branches_are_neither_fetched_nor_changed(place: Place) -> None:
    put(place.machine("other"), {"README": b"Read me"})
    place.git("branch", "-m", "recall-sync", f"a/{BRANCH}")
    before = place.git("for-each-ref")
    machine = place.machine("machine")
    put(machine, {"a": b"1"})
    put(machine, {"a": b"2"}, forgets_history=True)
    assert files(machine) == {"a": b"2"}
    assert before in place.git("for-each-ref")
    assert "Read me" not in place.objects("machine")


def test_a_sha256_remote_works_from_empty(place: Place) -> None:
    shutil.rmtree(place.bare)
    place.git("init", "--bare", "--object-format=sha256")
    put(place.machine("first"), {"a": b"1"})
    put(place.machine("second"), {"b": b"2"}, forgets_history=True)
    assert files(place.machine("first")) == {"a": b"1", "b": b"2"}


def spoil_objects(mirror: Path, containing: str = "") -> None:
    for path in (mirror / "objects").glob("??/*"):
        if containing in path.parent.name + path.name:
            path.chmod(0o600)
            path.write_bytes(path.read_bytes()[:12])


DAMAGE: dict[str, Callable[[Path], object]] = {
    "lock": lambda mirror: (mirror / f"{BRANCH}.lock").touch(),
    "config": lambda mirror: (mirror / "config").write_text("[[["),
    "ref": lambda mirror: (mirror / BRANCH).write_text("nonsense"),
    "head": lambda mirror: (mirror / "HEAD").unlink(),
    "objects": spoil_objects,
    "one blob": lambda mirror: spoil_objects(mirror, "56a6051ca2b02b04ef92d5150c9ef600403cb1de"),
    "gone": shutil.rmtree,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_mirror_mends_itself(place: Place, damage: str) -> None:
    machine, mirror = place.machine("machine"), place.folder / "machine"
    put(machine, {"a": b"1"})
    DAMAGE[damage](mirror)
    assert files(machine) == {"a": b"1"}
    put(place.machine("other"), {"b": b"2"})
    DAMAGE[damage](mirror)
    snapshot = machine.fetch()
    DAMAGE[damage](mirror)
    if not machine.publish(snapshot, {"c": b"3"}, forgets_history=True):
        put(machine, {"c": b"3"})
    assert files(machine) == {"a": b"1", "b": b"2", "c": b"3"}


def test_the_users_config_gives_the_address_and_nothing_else(place: Place) -> None:
    for hook in ("pre-push", "reference-transaction"):
        place.script(f"hooks/{hook}", 'case "$GIT_DIR" in *machine) exit 1;; esac')
    (place.folder / ".gitconfig").write_text(
        f'[url "{place.folder}/"]\ninsteadOf = mine:\n'
        "[user]\nname = Ada Lovelace\nuseConfigOnly = true\n[commit]\ngpgSign = true\n"
        "[push]\ngpgSign = true\npushOption = ci.skip\nfollowTags = true\n"
        f"[core]\nautocrlf = true\nhooksPath = {place.folder}/hooks\nlogAllRefUpdates = always\n"
        f"[init]\ntemplateDir = {place.folder}\ndefaultObjectFormat = sha256\n"
        "[safe]\nbareRepository = explicit\n[transfer]\nfsckObjects = true\n[fetch]\nprune = true\n"
    )
    elsewhere = str(place.folder / "elsewhere")
    calling_hook = dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY"), elsewhere)
    machine = place.machine("machine", "mine:remote.git", 60, GIT_NAMESPACE="other", **calling_hook)
    put(place.machine("other"), {"a": b"the secret plan"})
    put(machine, {"a": b"one\r\n"}, forgets_history=True)
    assert files(machine) == {"a": b"one\r\n"}
    assert place.git("log", "--all", "--format=%an %ae %cn").strip() == "Recall sync@recall.invalid Recall"
    assert "secret plan" not in place.objects("machine")
    assert not os.path.exists(elsewhere)


def test_being_offline_keeps_the_mirror(place: Place) -> None:
    machine = place.machine("machine")
    put(machine, {"a": b"still here"})
    place.bare.rename(place.folder / "away")
    with pytest.raises(UnreachableError, match="does not appear to be a git repository"):
        machine.fetch()
    assert "still here" in place.objects("machine")


def test_ssh_cannot_prompt_and_the_users_own_command_is_kept(place: Place) -> None:
    record = f'echo "$0 $* $SSH_ASKPASS_REQUIRE [$GIT_ASKPASS] $SSH_AUTH_SOCK" > {place.folder}/ran; exit 1'
    place.script("bin/ssh", record)
    variables = {"PATH": f"{place.folder}/bin:{os.environ['PATH']}", "GIT_ASKPASS": "x", "SSH_AUTH_SOCK": "y"}

    def ssh_call() -> str:
        with pytest.raises(UnreachableError):
            place.machine("machine", "host.invalid:notes", 60, **variables).fetch()
        return (place.folder / "ran").read_text().strip()

    assert "BatchMode=yes" in ssh_call()
    (place.folder / ".gitconfig").write_text(f"[core]\nsshCommand = {place.script('own', record)} -i key\n")
    call = ssh_call()
    assert call.startswith(f"{place.folder}/own -i key ")
    assert call.endswith(" never [] y")


def test_a_credential_helper_is_used_and_an_askpass_program_is_not(place: Place) -> None:
    logins = []

    class Locked(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            logins.append(self.headers["Authorization"])
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    askpass = place.script("askpass", f"touch {place.folder}/asked")
    config = f"[core]\naskPass = {askpass}\n"
    helper = place.script("helper", "echo username=ada; echo password=sesame")
    with HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        for text in (config, f"{config}[credential]\nhelper = {helper}\n"):
            (place.folder / ".gitconfig").write_text(text)
            with pytest.raises(UnreachableError):
                place.machine(
                    "m", f"http://127.0.0.1:{server.server_port}/m", 60, SSH_ASKPASS=askpass
                ).fetch()
        server.shutdown()
    assert logins[-1] == f"Basic {base64.b64encode(b'ada:sesame').decode()}"
    assert not (place.folder / "asked").exists()


def test_a_credential_in_gits_complaint_is_not_repeated(place: Place) -> None:
    ssh = place.script("ssh", "echo 'denied at https://hunter2hunter2@host.invalid/x' >&2; exit 1")
    with pytest.raises(UnreachableError, match=r"denied at https://host\.invalid/x"):
        place.machine("machine", "host.invalid:notes", GIT_SSH=ssh).fetch()


def hanging_ssh(place: Place) -> tuple[str, Path]:
    pid = place.folder / "pid"
    return place.script("ssh", f"trap '' TERM; echo $$ > {pid}.new; mv {pid}.new {pid}; exec sleep 60"), pid


def test_a_remote_that_hangs_is_given_up_and_leaves_no_process(place: Place) -> None:
    ssh, pid = hanging_ssh(place)
    with pytest.raises(UnreachableError, match="took more than 1 s"):
        place.machine("machine", "host.invalid:notes", 1, GIT_SSH=ssh).fetch()
    eventually(lambda: not is_running(int(pid.read_text())))


def test_git_does_not_outlive_a_sync_that_is_killed(place: Place) -> None:
    ssh, pid = hanging_ssh(place)
    code = (
        "import os, pathlib; from recall_sync.remote import Remote\n"
        "Remote('host.invalid:notes', pathlib.Path('unused'), os.environ).head()"
    )
    with subprocess.Popen([sys.executable, "-c", code], env=place.env | {"GIT_SSH": ssh}) as sync:
        eventually(pid.exists)
        sync.send_signal(signal.SIGKILL)
    eventually(lambda: not is_running(int(pid.read_text())))
