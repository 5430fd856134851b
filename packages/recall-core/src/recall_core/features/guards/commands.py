"""The `recall guard` commands."""

import json
import os
import shlex
from itertools import takewhile
from typing import Annotated, Any

import typer

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.events import FileAccess, ToolCall
from recall_core.base.guard import CHANGES, guard_from
from recall_core.base.memory import SHORT_ID_LENGTH, GuardMode, Memory
from recall_core.base.text import counted, shorten
from recall_core.contexts import console
from recall_core.contexts.console import MEMORY_PANEL, EveryProjectFlag, JsonFlag, opened
from recall_core.features.guards import trials
from recall_core.features.guards.kinds.descriptions import described
from recall_core.features.guards.lookup import KIND
from recall_core.memories import curation
from recall_core.memories.screen import screened_guards
from recall_core.shell.command import program_name
from recall_core.shell.launchers import is_assignment
from recall_core.store import activity, derived
from recall_core.store.derived import Derived
from recall_core.store.reader import Store

Many = list[str] | None

guard = typer.Typer(help="See, try and change the guards that enforce your rules.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(guard, name="guard", rich_help_panel=MEMORY_PANEL)


@guard.command("list")
def list_guards(
    ctx: typer.Context, every_project: EveryProjectFlag = False, as_json: JsonFlag = False
) -> None:
    """List the rules that have guards."""
    recall = opened(ctx)
    with recall.read() as store:
        rows = [
            _row(store, each)
            for each in derived.in_project(store, KIND, None if every_project else recall.project())
        ]
    if as_json:
        console.print_json(rows)
    elif rows:
        cells = [
            (row["id"][:SHORT_ID_LENGTH], row["mode"], row["stops"], row["overrides"], _labelled(row))
            for row in rows
        ]
        console.table(("Id", "Mode", "Stops", "Overrides", "Rule"), cells)
        _say_if_not_enforced(recall)
    else:
        console.say('No rule has a guard. Try `recall store "use pnpm, not npm"`, or `recall guard add`.')


@guard.command()
def show(ctx: typer.Context, id: str, as_json: JsonFlag = False) -> None:
    """Show what a rule's guards stop, and how often they have."""
    _show(opened(ctx), id, as_json)


@guard.command("set")
def set_mode(ctx: typer.Context, id: str, mode: GuardMode) -> None:
    """Choose whether you can override a rule's guards (ask), cannot (always), or they are off."""
    _change(opened(ctx), id, mode=mode)


@guard.command()
def add(
    ctx: typer.Context,
    id: Annotated[str, typer.Argument(help="The rule that it enforces.")],
    command: Annotated[str, typer.Option(help="Stop this program, subcommand and flags.")] = "",
    path: Annotated[str, typer.Option(help="Stop changes to this glob.")] = "",
    content: Annotated[str, typer.Option(help="Stop this text being added to code.")] = "",
    data: Annotated[str, typer.Option(help="A whole guard, as JSON.")] = "",
    read: Annotated[bool, typer.Option("--read", help="With --path, stop reading too.")] = False,
    paths: Annotated[Many, typer.Option("--in", help="Only in this glob.")] = None,
    except_paths: Annotated[Many, typer.Option("--except-in", help="Not in this glob.")] = None,
    unless: Annotated[Many, typer.Option(help="Let through what has this flag or text.")] = None,
    asks: Annotated[bool, typer.Option("--ask", help="Ask you, and do not stop.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Drop the guards that it has.")] = False,
) -> None:
    """Write a guard for a rule. From then on, its guards change only when you change them."""
    recall = opened(ctx)
    if sum(map(bool, (command, path, content, data))) != 1 or (path and paths):
        raise RecallError(
            "Give one of --command, --path, --content and --data; --in does not go with --path."
        )
    if data:
        written = _parsed(data)
    elif command:
        written = _command_guard(command)
    elif path:
        written = {"kind": "path", "paths": path}
    else:
        written = {"kind": "content", "patterns": content}
    options = {"paths": paths, "except_paths": except_paths, "unless": unless, "asks": asks}
    options["access"] = ["read", *CHANGES] if read else None
    written |= {name: value for name, value in options.items() if value}
    with recall.read() as store:
        kept = [] if replace else _guards_of(store, store.get(id)).data
    _change(recall, id, guards=screened_guards([*kept, written]))


@guard.command()
def reset(ctx: typer.Context, id: str) -> None:
    """Drop the guards that you wrote for a rule, and derive them from its text again."""
    _change(opened(ctx), id, guards=None)


@guard.command("test")
def try_call(
    ctx: typer.Context,
    command: Annotated[str, typer.Argument(help="A shell command. It is not run.")] = "",
    read: Annotated[str, typer.Option(help="Try reading this file.")] = "",
    write: Annotated[str, typer.Option(help="Try changing this file.")] = "",
    content: Annotated[str, typer.Option(help="With --write, the text that is added.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Explain what would happen if an agent made a call."""
    if sum(map(bool, (command, read, write))) != 1:
        raise RecallError(
            'Give a command, as in `recall guard test "npm i"`, or --read or --write with a file.'
        )
    if command:
        call = ToolCall(kind="shell", name="", command=command)
    else:
        file = FileAccess(path=read or write, added=content or " ")
        call = ToolCall(kind="read" if read else "edit", name="", files=(file,))
    found = trials.verdict_on(opened(ctx), call, os.getcwd())
    if as_json:
        console.print_json(found)
        return
    pairs = [("Verdict", f"{found['verdict']}. {found['reason']}")]
    pairs += [("Runs", shlex.join(words)) for words in found["commands"]]
    pairs += [(f"Would {each['access']}", each["path"]) for each in found["files"]]
    for rule in found["rules"]:
        pairs += [("Rule", f"{rule['text']} ({rule['id'][:SHORT_ID_LENGTH]}, mode {rule['mode']})")]
        pairs += [("Guard", described(guard_from(rule["guard"]))), ("Matched", rule["part"])]
    console.details(pairs)


@guard.command()
def backtest(
    ctx: typer.Context,
    id: Annotated[str | None, typer.Argument(help="Only this rule's guards, even if they are off.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Replay this project's recorded calls, and show which today's guards would have stopped."""
    from recall_core.apply import apply_waiting  # it loads sqlite-utils, which most commands do not need

    apply_waiting(recall := opened(ctx))
    found = trials.backtest(recall, id)
    if as_json:
        console.print_json(found)
        return
    rows = [
        (clock.readable(row["at"]), row["id"][:SHORT_ID_LENGTH], shorten(row["part"], 200))
        for row in found["stopped"]
    ]
    if rows:
        console.table(("When", "Rule", "Call"), rows)
    console.say(f"{counted(len(rows), 'stop')} in {counted(found['calls'], 'recorded call')}.")


def _change(
    recall: Recall,
    memory_id: str,
    *,
    mode: GuardMode | None = None,
    guards: list[dict[str, Any]] | None = None,
) -> None:
    """Set the rule's mode if one is given, and otherwise its guards. Then show the rule."""
    recall.require_user("change guards")
    with recall.write() as transaction:
        memory = transaction.get(memory_id)
        if mode:
            curation.set_guard_mode(transaction, memory, mode)
        else:
            curation.set_guards(transaction, memory, guards)
    _show(recall, memory.id, as_json=False)


def _show(recall: Recall, memory_id: str, as_json: bool) -> None:
    with recall.read() as store:
        row = _row(store, _guards_of(store, store.get(memory_id)))
    if as_json:
        console.print_json(row)
        return
    pairs = [("Rule", row["text"]), ("Scope", row["scope"] or None)]
    if row["guards"]:
        pairs += [("Guard", described(guard_from(each))) for each in row["guards"]]
        pairs += [("Mode", row["mode"]), ("Written by", row["written_by"])]
        pairs += [("Stops", row["stops"]), ("Overrides", row["overrides"])]
    else:
        short_id = row["id"][:SHORT_ID_LENGTH]
        pairs.append(("Guard", f"none, so it is advice; see `recall guard add {short_id} --help`"))
    console.details(pairs)
    _say_if_not_enforced(recall)


def _guards_of(store: Store, memory: Memory) -> Derived:
    stored = derived.with_ids(store, KIND, [memory.id]).get(memory.id)
    return stored or Derived(memory=memory, data=[], is_from_model=False)


def _author(rule: Derived) -> str:
    if rule.memory.guards is not None:
        return "user"
    return "model" if rule.is_from_model else "recall"


def _labelled(row: dict[str, Any]) -> str:
    return f"({row['scope']}) {row['text']}" if row["scope"] else str(row["text"])


def _row(store: Store, rule: Derived) -> dict[str, Any]:
    memory = rule.memory
    tally = activity.tallies(store, [memory.id])[memory.id]
    return {
        "id": memory.id,
        "text": memory.text,
        "scope": memory.scope,
        "mode": memory.guard_mode,
        "guards": rule.data,
        "written_by": _author(rule),
        "stops": tally["stopped"],
        "overrides": tally["overridden"],
    }


def _say_if_not_enforced(recall: Recall) -> None:
    if recall.settings.guards != "on":
        console.say(f"Nothing is stopped while the guards setting is {recall.settings.guards}.")


def _parsed(data: str) -> dict[str, Any]:
    try:
        return guard_from(json.loads(data)).as_data()
    except (ValueError, RecursionError) as error:
        raise RecallError(f"--data is not JSON ({error}).") from None


def _command_guard(line: str) -> dict[str, Any]:
    """Describe a command as a guard. Its words before the first flag are the subcommand."""
    try:
        typed = shlex.split(line)
    except ValueError as error:
        raise RecallError(f"--command cannot be read ({error}).") from None
    variables = list(takewhile(is_assignment, typed))
    program, *words = typed[len(variables) :] or [""]
    subcommand = list(takewhile(lambda word: not word.startswith("-"), words))
    operands = [word for word in words[len(subcommand) :] if not word.startswith("-")]
    return {
        "kind": "command",
        "programs": program_name(program),
        "subcommand": subcommand,
        "flags": [word for word in words if word.startswith("-")],
        "arguments": operands + variables,
    }
