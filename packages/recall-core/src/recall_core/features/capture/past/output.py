"""What `recall learn` prints. Progress and questions go to stderr, so that stdout can be JSON."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import SHORT_ID_LENGTH
from recall_core.base.text import counted, one_line
from recall_core.contexts import console

#: By its name in the JSON: what is counted, and why it was left out.
SKIPPED = {
    "known": ("rule", "already stored, rejected or deleted"),
    "said_again": ("rule", "already waiting in review, now with a higher count"),
    "reversed": ("rule", "taken back later"),
    "refused": ("rule", "refused by the store"),
    "before_a_pause": ("prompt", "typed before a pause ended"),
    "paused": ("transcript", "of a paused project"),
    "folder_gone": ("transcript", "of a folder that is gone"),
    "no_folder": ("transcript", "naming no folder"),
    "unreadable": ("transcript", "that could not be read"),
}


def agree_to_calls(calls: Mapping[str, Any], *, is_agreed: bool) -> None:
    print(_cost(calls), file=sys.stderr)
    count = min(calls["needed"], calls["left_today"])
    if is_agreed or not count:
        return
    print(f"Make {counted(count, 'call')}? [y/N]: ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not (answer and sys.stdin.isatty()):
        print(file=sys.stderr)
    if answer.strip().lower() not in ("y", "yes"):
        raise RecallError("No call was made, and nothing proposed. Pass --yes, or leave out --model.")


def print_report(report: Mapping[str, Any], *, every_project: bool) -> None:
    proposals, flag = report["proposals"], " --global" if every_project else ""
    for proposal in proposals:
        _print_proposal(proposal, every_project=every_project)
    if report["transcripts"]:
        console.say(
            f"Read {counted(report['prompts'], 'prompt')} in {counted(report['transcripts'], 'transcript')} "
            f"({report['bytes_read'] / 1e6:,.1f} MB new)."
        )
    else:
        hint = "" if every_project else " for this project. `recall learn --global` covers every project"
        console.say(f"No transcripts were found{hint}.")
    for reason, count in report["skipped"].items():
        if count:
            console.say(f"Left out {counted(count, SKIPPED[reason][0])} {SKIPPED[reason][1]}.")
    if calls := report["model"]:
        made = f"Made {calls['made']:,} of {counted(calls['needed'], 'call')} to {calls['backend']}."
        console.say(_cost(calls) if report["dry_run"] else made)
    rules = counted(len(proposals), "rule")
    if report["dry_run"]:
        console.say(f"It would propose {rules}. Nothing was changed.")
    elif proposals:
        console.say(f"Proposed {rules}. None is in force until you approve it in `recall review{flag}`.")
    elif report["transcripts"]:
        console.say("There is nothing new to propose.")


def _cost(calls: Mapping[str, Any]) -> str:
    return (
        f"This needs {counted(calls['needed'], 'call')} to {calls['backend']}, each sending one past prompt. "
        f"The daily cap has {calls['left_today']:,} left."
    )


def _print_proposal(proposal: Mapping[str, Any], *, every_project: bool) -> None:
    label = f"{proposal['id'][:SHORT_ID_LENGTH]}  " if proposal["id"] else ""
    console.say(f"{label}{one_line(proposal['text'])}")
    if every_project or not proposal["project"]:
        console.say(f"  for {one_line(proposal['project'] or 'all projects')}")
    console.say(f"  {proposal['doubt']}")
    for said in proposal["said"]:
        console.say(f'  {clock.readable(said["at"])[:10]}  {said["host"]}  "{said["quote"]}"')
    console.say()
