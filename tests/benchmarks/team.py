"""The processor time of hooks beside a team's rules. Run from tests/: python -m benchmarks.team

Each figure in the table is the lower quartile, which other work on the machine disturbs least.
"""

import resource
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from recall_team.readings import SETTLING_SECONDS
from support.sandbox import Sandbox
from support.team import VARIABLE, ban, write

ENTRIES = 200
ROUNDS = 31
FRESH_ROUNDS = 3
CALL = {"tool_name": "Bash", "tool_input": {"command": "pnpm install vitest"}}


def entries():
    """Commands, some only in a folder; texts; and rules that have only their words."""
    for n in range(ENTRIES):
        if n % 4 == 0:
            yield f'[rules.r{n}]\ntext = "Never edit generated{n}/."'
        elif n % 4 == 1:
            yield (
                f'[rules.r{n}]\ntext = "The helper legacy{n} is retired."\n'
                f'[[rules.r{n}.guards]]\nkind = "content"\npatterns = ["legacy{n}("]'
            )
        else:
            yield ban(f"r{n}", f"tool{n}", more=f'folder = "apps/a{n}"' if n % 20 == 3 else "")


def cpu(job, *arguments, **options):
    """Milliseconds of the processes that the job waited for, which a hook's worker is not among."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    job(*arguments, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000


def sandbox_in(folder, name, **variables):
    sandbox = Sandbox(Path(folder, name), starts_warm=False)
    sandbox.env |= {"RECALL_LLM": "off", **variables}
    return sandbox


def start_with_no_file(sandbox):
    """with no file"""
    assert sandbox.briefing() == ""


def start(sandbox):
    """briefing"""
    assert "generated0" in sandbox.briefing()


def stop(sandbox):
    """stopping a call"""
    assert sandbox.tool(command="tool2 go").decision == "deny"


def main(folder):
    boxes = {
        "Package disabled": sandbox_in(folder, "off", RECALL_DISABLE_PLUGINS="team"),
        "No recall.toml": sandbox_in(folder, "none"),
        f"{ENTRIES} trusted entries": (team := sandbox_in(folder, "team")),
    }
    write(team, *entries())
    print(f"Trusting {ENTRIES} entries: {cpu(team.recall, 'trust', '--yes'):,.0f} ms\n")
    time.sleep(SETTLING_SECONDS)
    for sandbox in boxes.values():
        sandbox.remember("Use pnpm, not npm.")
        sandbox.briefing()
    samples = defaultdict(lambda: defaultdict(list))
    for session in map(str, range(ROUNDS)):  # interleaved, so that a busy moment hits each alike
        for name, sandbox in boxes.items():
            samples[name]["Session start"].append(cpu(sandbox.hook, "SessionStart", session))
            samples[name]["A turn's first command"].append(cpu(sandbox.hook, "PreToolUse", session, **CALL))
            samples[name]["Before a tool"].append(cpu(sandbox.hook, "PreToolUse", session, **CALL))
            samples[name]["After a tool"].append(cpu(sandbox.hook, "PostToolUse", session, **CALL))
            samples[name]["Prompt"].append(cpu(sandbox.prompt, "add a spinner", session))
            sandbox.recall("flush")
    print(f"| | {' | '.join(samples['No recall.toml'])} |\n|---|---|---|---|---|---|")
    for name, row in samples.items():
        print(
            f"| {name} | {' | '.join(f'{statistics.quantiles(each)[0]:.0f} ms' for each in row.values())} |"
        )
    print()
    for job in (start_with_no_file, start, stop):
        first = []
        for number in range(FRESH_ROUNDS):
            fresh = sandbox_in(folder, f"{job.__name__}{number}", **VARIABLE)
            if job is not start_with_no_file:
                write(fresh, *entries())
            first.append(cpu(job, fresh))
            fresh.recall("flush")
        print(f"The first hook in an empty home, with the variable, {job.__doc__}: {min(first):,.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
