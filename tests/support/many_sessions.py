"""Whole sessions of each host in turn, from recorded payloads."""

import json
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE, Popen

from recall_core import Prompt, SessionStart
from recall_core.apply import flush
from support.killing import no_worker
from support.sandbox import BIN

TESTS = Path(__file__).parent.parent
RECORDED = {
    "claude-code": ("PreToolUse.bash", "PostToolUseFailure.bash-exit-1", "Stop"),
    "codex": ("PreToolUse.bash", "PostToolUse.bash-exit-3", "Stop"),
    "kiro": ("v3-PreToolUse-shell", "v3-PostToolUse-shell-failed", "v3-Stop"),
    "pi": ("1.10.0-tool_call-bash", "1.10.0-tool_result-bash-failed", "1.10.0-agent_settled"),
}
SESSIONS_FOR_EACH_RULE = 11


def run_sessions(sandbox, numbers):
    """Returns the rules that were taught.

    Each host's first session has a process for each hook, and workers as they come. To save time, its others
    go through one `--lines` process, and a flush then takes in what they leave.
    """
    sessions = [_session(sandbox, number) for number in numbers]
    for host, payloads in sessions[: len(RECORDED)]:
        for payload in payloads:
            done = sandbox.run([BIN / "recall-hook", host], stdin=json.dumps(payload).encode())
            assert (done.returncode, done.stderr) == (0, b"")
    with no_worker(sandbox), ExitStack() as stack:
        # With any kind of job, each session would start a runner, to wait for the lock that is held here.
        no_jobs = {"RECALL_LLM": "off", "RECALL_DISABLE_PLUGINS": "history,sync"}
        options = {"env": sandbox.env | no_jobs, "stdin": PIPE, "stdout": PIPE}
        servers = {
            host: stack.enter_context(Popen([BIN / "recall-hook", host, "--lines"], **options))
            for host in RECORDED
        }
        for host, payloads in sessions[len(RECORDED) :]:
            for payload in payloads:
                servers[host].stdin.write(json.dumps({"id": 1, "payload": payload}).encode() + b"\n")
                servers[host].stdin.flush()
                assert "stdout" in json.loads(servers[host].stdout.readline())
    flush(sandbox.open())
    return [_typed(number) for number in numbers if number % SESSIONS_FOR_EACH_RULE == 0]


def _typed(number):
    if number % SESSIONS_FOR_EACH_RULE:
        return f"fix bug {number}"
    return f"From now on use helper{number}x for module m{number}x"


def _session(sandbox, number):
    host, session, cwd = list(RECORDED)[number % len(RECORDED)], f"s{number}", str(sandbox.project)
    runtime = sandbox.open().runtime(host)
    start = runtime.rehearse(SessionStart(session=session, cwd=cwd))
    place = {name: start[name] for name in ("session_id", "sessionId", "cwd") if name in start}
    folder = TESTS / host.replace("-", "_") / "payloads"
    recorded = [json.loads((folder / f"{name}.json").read_text()) | place for name in RECORDED[host]]
    return host, [start, runtime.rehearse(Prompt(session=session, cwd=cwd, text=_typed(number))), *recorded]


def sizes(home):
    """Bytes on the disk, by what is at the top of the home."""
    return {
        top.name: sum(path.lstat().st_blocks * 512 for path in (top, *top.rglob("*")))
        for top in sorted(home.iterdir())
    }
