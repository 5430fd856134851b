"""Pass each limit in the docs, in a process with capped memory. Run from tests/: python -m benchmarks.limits

Huge files are sparse, and huge streams are never held.
"""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from support.sandbox import BIN, Sandbox

MIB = 1 << 20
HUGE = 2048 * MIB
#: Of address space. A process that tried to hold a huge input would fail.
CAP_MIB = 400
MAX_CPU_SECONDS = 10
LONG = "never use npm. " * 8000
#: A hook exits 0 whatever breaks, and the other plugins still answer, so only the log shows some of these.
FAILURE = re.compile(r"Traceback|MemoryError|Plugin \S+ failed|Overdue|reached its deadline|ran out of time")


class Case(NamedTuple):
    limit: str
    argv: list
    #: In its output, or in the log.
    expected: str
    stdin: Path | None = None
    cap_mib: int = CAP_MIB
    env: dict | None = None


def sparse(path, size=HUGE, start=b"", end=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)
        file.seek(size)
        file.write(end)
    return path


def written(path, value):
    path.write_text(value if isinstance(value, str) else json.dumps(value))
    return path


def hook_cases(box):
    hook, common = [BIN / "recall-hook", "claude-code"], {"session_id": "one", "cwd": str(box.project)}
    stream = sparse(box.root / "stream", 512 * MIB)
    yield Case("Hook payload, 32 MiB", hook, "over 32 MiB", stream)
    piped = ["sh", "-c", f'(/usr/bin/head -c {128 * MIB} /dev/zero && echo All sent >&2) | "$0" "$1"', *hook]
    yield Case("The same, and the host's write succeeds", piped, "All sent")
    endless = ["sh", "-c", '/bin/cat /dev/zero | "$0" "$1"', *hook]
    yield Case("The same, from a pipe with no end", endless, "over 32 MiB")
    yield Case("The same, through `--lines`", [BIN / "recall-hook", "pi", "--lines"], "over 32 MiB", stream)
    yield Case("The same, in `recall classify -`", [BIN / "recall", "classify", "-"], "over 32 MiB", stream)

    prompt = common | {"hook_event_name": "UserPromptSubmit", "prompt": "word " * (6 * MIB)}
    yield Case("Typed text, 64 KiB", hook, "pnpm", written(box.root / "payload", prompt))
    for limit, rest in (
        ("256 KiB", "argument " * MIB),
        ("40,000 words", "a " * MIB),
        ("300 commands", "a; " * MIB),
        ("1,000 pipes", "a | " * MIB),
    ):
        call = {
            "session_id": limit,  # in one session, a repeat is put to the user
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": f"npm i; {rest}"},
        }
        yield Case(f"A guarded line, {limit}", hook, "deny", written(box.root / "payload", common | call))


def command_cases(box):
    def recall(limit, expected, *arguments, **options):
        return Case(limit, [BIN / "recall", *arguments], expected, **options)

    yield recall("A memory, 4,000 characters", "4,000", "store", LONG)
    yield recall("Its metadata", "4,000", "store", "a note", "--metadata", json.dumps({"a": LONG}))
    yield recall("A checkpoint", "4,000", "checkpoint", "save", "--completed", LONG, "--remaining", "b")
    yield recall("A handoff's objective", "4,000", "handoff", "--objective", LONG)
    guard, rule = {"kind": "command", "programs": ["a"] * 10_000}, box.json("list")[0]["id"]
    yield recall("A guard's field, 40 texts", "40", "guard", "add", rule, "--data", json.dumps(guard))

    huge = sparse(box.root / "huge.json")
    yield recall("Import file, 512 MiB", "512 MiB", "import", huge)
    endless = ["sh", "-c", '(echo "[{"; exec /bin/cat /dev/zero) | "$0" import /dev/stdin', BIN / "recall"]
    yield Case("The same, from a pipe", endless, "512 MiB", cap_mib=1024)
    yield recall("An export too large for memory", "memory", "import", sparse(box.root / "a.json", 500 * MIB))
    yield recall(
        "Rule file, 2 MiB", "2 MiB", "import", sparse(box.root / "a.md", 500 * MIB, LONG.encode() * 20)
    )
    yield recall("A small import", "Imported", "import", written(box.root / "a.json", [{"text": "use tabs"}]))
    yield recall("Batch of facts, 16 MiB", "16 MiB", "memory", "remember", "--batch", huge)
    many = written(box.root / "facts.json", [{}] * 1_000_000)
    yield recall("Batch of facts, 5,000", "5,000", "memory", "remember", "--batch", many)
    yield recall("Handoff file, 8 MiB", "8 MiB", "context", "receive", huge)
    flood = {"RECALL_LLM": "command", "RECALL_LLM_COMMAND": f"while :; do echo {'a' * 200}; done"}
    yield recall("A model's output, 1 MiB", "1 MiB", "classify", "use tabs", "--model", "command", env=flood)

    row = {"type": "user", "cwd": str(box.project), "origin": {"kind": "human"}}
    first, last = (json.dumps(row | {"message": {"content": text}}) for text in ("hi", "never use bower"))
    transcript = box.user / ".claude/projects/app/one.jsonl"
    sparse(transcript, 512 * MIB, f"{first}\n".encode(), f"\n{last}\n".encode())
    yield recall("A transcript's row, 16 MiB", "bower", "learn", "--dry-run")

    sparse(box.project / "big.py", 512 * MIB), sparse(box.project / "Makefile", 512 * MIB)
    yield recall("A source file, 1 MiB", "huge", "graph", "stats")
    yield recall("A repository's manifest, 256 KiB", "256 KiB", "memory", "ingest", "--json")
    sparse(box.project / "notes.txt", 512 * MIB, LONG.encode() * 3)
    yield recall("A required read, 256 KiB", "256 KiB", "handoff", "--json")
    (box.project / "many").mkdir()
    for number in range(200_001):
        os.mknod(box.project / f"many/{number}.py")
    yield recall("A folder, 200,000 files", "200,000", "graph", "stats")


def run(box, case):
    """Whether it behaved, what it said, and what it used."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (case.cap_mib * MIB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS,) * 2)

    (log := box.home / "logs/recall.log").unlink(missing_ok=True)
    environ = box.env | (case.env or {})
    with open(case.stdin or os.devnull, "rb") as stdin, tempfile.TemporaryFile() as output:
        streams = {"stdin": stdin, "stdout": output, "stderr": output}
        child = subprocess.Popen(case.argv, cwd=box.project, env=environ, preexec_fn=cap, **streams)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        said = output.read().decode(errors="replace") + (log.read_text() if log.exists() else "")
    is_clean = child.returncode in (0, 1) and not FAILURE.search(said)
    return is_clean and case.expected in said, said, usage


def main():
    faults = []
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(Path(folder), starts_warm=False)
        box.env["RECALL_LLM"] = "off"
        box.recall("store", "use pnpm here, not npm")
        print("| Limit | Cap | Processor time |\n|---|---|---|")
        for case in (each for cases in (hook_cases, command_cases) for each in cases(box)):
            behaved, said, usage = run(box, case)
            print(
                f"| {case.limit} | {case.cap_mib} MiB | {usage.ru_utime + usage.ru_stime:.1f} s |", flush=True
            )
            faults += [] if behaved else [f"{case.limit}: {said[-300:]}"]
        box.recall("flush")
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
