"""`recall learn`, and `recall classify`: what would be learned from a prompt, and why."""

from __future__ import annotations

import sys
from typing import Annotated, Any

import typer

from recall_core.base.errors import RecallError
from recall_core.base.text import decode_text, shorten
from recall_core.contexts import console
from recall_core.contexts.console import MEMORY_PANEL, EveryProjectFlag, JsonFlag, opened

_VERBS = {"created": "learn", "superseded": "learn", "reinforced": "reinforce", "proposed": "propose"}

commands = typer.Typer()

#: The same limit as for a hook's payload.
MAX_PIPED_BYTES = 32 << 20


@commands.command(rich_help_panel=MEMORY_PANEL)
def learn(
    ctx: typer.Context,
    *,
    every_project: EveryProjectFlag = False,
    host: Annotated[
        str | None, typer.Option("--host", metavar="NAME", help="Read only this host's transcripts.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="BACKEND", help="Also ask this model, as RECALL_LLM names it."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Make the model calls without asking.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be proposed. No model is asked.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Propose the rules that you typed in past sessions, the most repeated first."""
    from recall_core.features.capture.past import output, run

    request = run.Request(every_project=every_project, host=host, model=model, yes=yes, dry_run=dry_run)
    report = run.learn_from_the_past(opened(ctx), request)
    if as_json:
        console.print_json(report)
    else:
        output.print_report(report, every_project=every_project)


@commands.command(rich_help_panel=MEMORY_PANEL)
def classify(
    ctx: typer.Context,
    text: Annotated[str, typer.Argument(help="A prompt, or - to read it from stdin.")],
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            metavar="BACKEND",
            help="Also ask this model, as RECALL_LLM names it. It counts as a call.",
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show what would be learned from a prompt, and why. Nothing is stored."""
    from recall_core.features.capture.preview import preview

    if text == "-":
        if len(piped := sys.stdin.buffer.read(MAX_PIPED_BYTES + 1)) > MAX_PIPED_BYTES:
            raise RecallError(f"The text is over {MAX_PIPED_BYTES >> 20} MiB, as no prompt is. Give less.")
        text = decode_text(piped, "replace")
    found = preview(opened(ctx), text, model)
    if as_json:
        console.print_json(found)
        return
    if found["statements"]:
        rows = [
            (each["verdict"], f'"{shorten(each["text"], 120)}": {each["why"]}')
            for each in found["statements"]
        ]
        console.table(("", ""), rows)
        console.say()
    for rule in found["rules"]:
        console.say(_outcome(rule))
    if not found["rules"]:
        console.say("Nothing would be stored.")
    if found["passes_gate"]:
        console.say("It passes the gate, so the session's model, if there is one, would have the last word.")
    else:
        console.say("It does not pass the gate, so no model would be asked.")
    if (answer := found["model"]) is not None:
        _print_answer(answer)


def _outcome(rule: dict[str, Any]) -> str:
    if rule["action"] == "refused":
        return f"It would refuse a rule. {rule['reason']}"
    what = f'{rule["type"]}{" for all projects" if rule["universal"] else ""}: "{rule["text"]}"'
    lines = [
        f"It would {_VERBS[rule['action']]} the {what}"
        + (f", because {rule['reason']}" if rule["reason"] else "")
    ]
    lines += [f'  in place of "{text}"' for text in rule["supersedes"]]
    if rival := rule["conflicts_with"]:
        lines.append(f'  and list a conflict with "{rival}"')
    return "\n".join(lines)


def _print_answer(answer: dict[str, Any]) -> None:
    if answer["rules"] is None:
        console.say(f"{answer['backend']} gave no answer ({answer['failure']}), which would change nothing.")
    elif not answer["rules"]:
        console.say(f"{answer['backend']} finds no rule.")
    for rule in answer["rules"] or ():
        notes = [name for name in ("doubtful", "vague", "universal") if rule[name]]
        if not rule["grounded"]:
            notes.append("dropped, since its quote is not your words")
        console.say(
            f'{answer["backend"]} finds "{rule["text"]}"' + (f" ({', '.join(notes)})" if notes else "")
        )
