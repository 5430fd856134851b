"""The backend's home, with a stand-in that keeps its files as Gemini CLI does."""

import sys
from pathlib import Path

import pytest

from recall_gemini.runtime import Gemini
from support.sandbox import eventually

STAND_IN = """
import json, os, signal, sys
from pathlib import Path
folder = Path(os.environ["GEMINI_CLI_HOME"], ".gemini")
if (folder / "oauth_creds.json").exists():
    (folder / "draft").write_text("renewed")
    (folder / "draft").replace(folder / "oauth_creds.json")
(folder / "tmp/gemini/chats").mkdir(parents=True, exist_ok=True)
(folder / "tmp/gemini/.project_root").write_text(os.getcwd())
(folder / f"tmp/gemini/chats/session-{os.getpid()}.jsonl").write_text(sys.stdin.read())
Path(os.environ["HOME"], "scratch").write_text(os.environ["TMPDIR"])
if "KILL_CALLER" in os.environ:
    os.kill(os.getppid(), signal.SIGKILL)
print(json.dumps({"response": json.dumps({"rules": []})}))
"""


@pytest.fixture
def own_folder(sandbox):
    (sandbox.tools / "gemini").write_text(f"#!{sys.executable}\n{STAND_IN}")
    (sandbox.tools / "gemini").chmod(0o755)
    sandbox.env["RECALL_LLM"] = "gemini"
    (sandbox.user / ".gemini/tmp/shop/chats").mkdir(parents=True)
    (sandbox.user / ".gemini/tmp/shop/chats/session-users.jsonl").touch()
    return sandbox.user / ".gemini"


def saved(folder):
    return [path.name for path in folder.rglob("session-*")]


def test_a_google_login_is_renewed_in_place_and_only_the_users_sessions_stay(sandbox, own_folder):
    (own_folder / "oauth_creds.json").write_text("expired")

    sandbox.prompt("use pnpm here, not npm")
    sandbox.recall("flush")

    assert (own_folder / "oauth_creds.json").read_text() == "renewed"
    assert saved(own_folder) == ["session-users.jsonl"]


@pytest.mark.cold
@pytest.mark.parametrize("has_google_login", [False, True])
def test_a_killed_call_leaves_no_temporary_file_and_no_session_to_find(sandbox, own_folder, has_google_login):
    if has_google_login:
        (own_folder / "oauth_creds.json").touch()

    sandbox.prompt("use pnpm here, not npm", env={"KILL_CALLER": "1"})

    eventually(lambda: (sandbox.user / "scratch").exists() and not sandbox.processes())
    eventually(lambda: not Path((sandbox.user / "scratch").read_text()).exists(), 10)
    assert [Path(path).name for path, _ in Gemini().list_sessions(sandbox.env)] == ["session-users.jsonl"]
    assert (len(saved(own_folder)) > 1) == has_google_login  # until the next call
