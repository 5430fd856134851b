"""Time `recall learn` on made-up transcripts.

Run from tests/: python -m benchmarks.learn [MEGABYTES [PERCENT]]

The prompts are the classifier's model-written training prompts, drawn so that PERCENT of them hold a rule.
Each is followed by tool output and, for Claude Code and Codex, rows that repeat the conversation.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from support.sandbox import BIN, Sandbox

TESTS = Path(__file__).parent.parent
PROMPTS_PER_MEGABYTE = 5
PROMPTS_PER_SESSION = 25
PROJECTS = 5


def prompts(rng, percent_with_rules):
    files = sorted((TESTS / "data" / "capture_training").glob("*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    plain, with_rules = (
        [row["prompt"] for row in rows if bool(row["rules"]) == has] for has in (False, True)
    )
    while True:
        yield rng.choice(with_rules if rng.uniform(0, 100) < percent_with_rules else plain)


def blocks(text):
    return [{"type": "text", "text": text}]


def claude_code(folder, at, prompt, outputs):
    common = {"cwd": folder, "timestamp": at, "isSidechain": False, "userType": "external"}
    typed = {"origin": {"kind": "human"}, "promptSource": "typed"}
    yield common | typed | {"type": "user", "message": {"role": "user", "content": prompt}}
    for output in outputs:
        result = {"role": "user", "content": [{"type": "tool_result", "content": output}]}
        yield common | {"type": "assistant", "message": {"role": "assistant", "content": blocks("Looking.")}}
        yield common | {"type": "user", "message": result}
        yield {"type": "api-request", "messages": [{"role": "user", "content": prompt}, result]}


def codex(folder, at, prompt, outputs):
    items = [{"type": "UserMessage", "content": blocks(prompt)}]
    items += [{"type": "CommandExecution", "command": ["cat"], "aggregated_output": each} for each in outputs]
    for item in items:
        yield {"timestamp": at, "type": "event_msg", "payload": {"type": "item_completed", "item": item}}
        yield {"timestamp": at, "type": "response_item", "payload": {"output": item.get("aggregated_output")}}


def pi(folder, at, prompt, outputs):
    for role, text in [("user", prompt), *(("toolResult", output) for output in outputs * 2)]:
        yield {"type": "message", "timestamp": at, "message": {"role": role, "content": blocks(text)}}


def write_transcripts(sandbox, megabytes=1000, percent_with_rules=10):
    rng, written, number = random.Random(0), 0, 0
    texts = prompts(rng, percent_with_rules)
    source = "".join(file.read_text() for file in sorted(TESTS.glob("core/*.py")))
    folders = [str(sandbox.repository(f"project{n}")) for n in range(PROJECTS)]
    hosts = [(claude_code, ".claude/projects"), (codex, ".codex/sessions"), (pi, ".pi/agent/sessions")]
    moment = datetime(2026, 1, 1, tzinfo=UTC)
    while written < megabytes * 1e6:
        (turn, place), folder = rng.choices(hosts, [3, 1, 1])[0], rng.choice(folders)
        path = sandbox.user / place / Path(folder).name / f"{(number := number + 1)}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w") as file:
            print(json.dumps({"cwd": folder, "payload": {"cwd": folder, "source": "cli"}}), file=file)
            for _ in range(PROMPTS_PER_SESSION):
                moment += timedelta(minutes=30)
                size = 1_000_000 // PROMPTS_PER_MEGABYTE // 24
                outputs = [source[start : start + size] for start in rng.sample(range(len(source)), 11)]
                for row in turn(folder, moment.isoformat(), next(texts), outputs):
                    print(json.dumps(row, separators=(",", ":")), file=file)
        written += path.stat().st_size


def measure(sandbox, label):
    started, argv = time.monotonic(), [BIN / "recall", "learn", "--global", "--json"]
    with subprocess.Popen(argv, cwd=sandbox.project, env=sandbox.env, stdout=subprocess.PIPE) as process:
        report = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    print(
        f"{label}: {report['bytes_read'] / 1e6:,.0f} MB of {report['transcripts']} transcripts, "
        f"{report['prompts']} prompts, {len(report['proposals'])} proposals; "
        f"{time.monotonic() - started:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU), "
        f"peak {usage.ru_maxrss / 1024:.0f} MiB"
    )


def main():
    with tempfile.TemporaryDirectory(prefix="recall-learn-") as folder:
        sandbox = Sandbox(Path(folder), starts_warm=False)
        write_transcripts(sandbox, *map(int, sys.argv[1:]))
        measure(sandbox, "First run")
        measure(sandbox, "Second run")


if __name__ == "__main__":
    main()
