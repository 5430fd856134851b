"""The `recall guard` commands."""

import os
import shlex
from collections.abc import Collection, Iterator
from typing import Annotated, Any

import typer

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.events import FileAccess, ToolCall
from recall_core.base.explanation import GuardSummary
from recall_core.base.guard import Guard, guard_from
from recall_core.base.memory import SHORT_ID_LENGTH, GuardMode, Memory
from recall_core.base.text import shorten
from recall_core.contexts import console
from recall_core.contexts.console import MEMORY_PANEL, EveryProjectFlag, JsonFlag, opened
from recall_core.features.guards.deriving.in_force import editable_guards, examples_for, stored_guards
from recall_core.features.guards.deriving.summaries import stored_summary_of
from recall_core.features.guards.held import state_of
from recall_core.features.guards.kinds.descriptions import described
from recall_core.features.guards.lookup import KIND
from recall_core.features.guards.proving import proof, steps
from recall_core.features.guards.proving.examples import Example
from recall_core.features.guards.proving.given import given_with
from recall_core.features.guards.reporting import (
    adopt_command,
    backtest_command,
    stops_command,
    trials,
    written,
)
from recall_core.memories import curation, holds
from recall_core.memories.enforcement import MAX_SUMMARIZED
from recall_core.memories.screen import screened_guards
from recall_core.plugin import guard_kinds
from recall_core.plugin.manager import Plugins
from recall_core.store import activity, derived
from recall_core.store.derived import Derived
from recall_core.store.reader import Store

Many = list[str] | None

MAX_EXAMPLE_LENGTH = 200

_MODES_IN_WORDS = {
    "ask": "ask: you can override a stop",
    "always": "always: you cannot override a stop",
    "off": "off: the rule is only advice",
}
_MODES_IN_BRIEF = {"ask": "ask: can override", "always": "always: no override", "off": "off: only advice"}

guard = typer.Typer(help="See, try and change the guards that enforce your rules.", no_args_is_help=True)
guard.add_typer(backtest_command.commands)
guard.add_typer(stops_command.commands)
commands = typer.Typer()
commands.add_typer(adopt_command.commands)
commands.add_typer(guard, name="guard", rich_help_panel=MEMORY_PANEL)


@guard.command("list")
def list_guards(
    ctx: typer.Context, every_project: EveryProjectFlag = False, as_json: JsonFlag = False
) -> None:
    """List the rules that have guards."""
    recall = opened(ctx)
    with recall.read() as store:
        rules = derived.in_project(store, KIND, None if every_project else recall.project())
        rows = [_row(store, rule, is_summarized=at < MAX_SUMMARIZED) for at, rule in enumerate(rules)]
    if as_json:
        console.print_json(rows)
    elif rows:
        cells = [
            (
                row["id"][:SHORT_ID_LENGTH],
                _MODES_IN_BRIEF[row["mode"]],
                row["stops"],
                row["overrides"],
                _labelled(row),
            )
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
    message: Annotated[str, typer.Option(help="Stop this text in commits and pull requests.")] = "",
    reply: Annotated[str, typer.Option(help="Stop this text in the agent's last reply.")] = "",
    tool: Annotated[str, typer.Option(help="Stop this MCP or other tool.")] = "",
    finish: Annotated[bool, typer.Option("--finish", help="With --needs, stop the turn's end.")] = False,
    data: Annotated[str, typer.Option(help="A whole guard, as JSON.")] = "",
    needs: Annotated[Many, typer.Option(help="Stop it only until this command has passed.")] = None,
    needs_change: Annotated[Many, typer.Option(help="Stop it only until this glob has changed.")] = None,
    must: Annotated[Many, typer.Option(help="How --needs has to end: pass, run or not_fail.")] = None,
    read: Annotated[bool, typer.Option("--read", help="With --path, stop reading too.")] = False,
    new: Annotated[bool, typer.Option("--new", help="With --path, stop only new files.")] = False,
    named: Annotated[str, typer.Option(help="With --path, the shape or regex for new files' names.")] = "",
    regex: Annotated[bool, typer.Option("--regex", help="The text is an RE2 expression.")] = False,
    required: Annotated[bool, typer.Option("--required", help="The text is one that must match.")] = False,
    ignore_case: Annotated[bool, typer.Option("--ignore-case", help="Of the text.")] = False,
    parts: Annotated[
        Many, typer.Option("--part", help="commit, subject, pr_title, pr_body or branch.")
    ] = None,
    arguments: Annotated[Many, typer.Option("--with", help="With --tool, only with this name=value.")] = None,
    paths: Annotated[Many, typer.Option("--in", help="Only in this glob, or after changes to it.")] = None,
    except_paths: Annotated[Many, typer.Option("--except-in", help="Not in this glob.")] = None,
    unless: Annotated[Many, typer.Option(help="Let through what has this flag or text.")] = None,
    asks: Annotated[bool, typer.Option("--ask", help="Ask you, and do not stop.")] = False,
    stops: Annotated[Many, typer.Option(help="Steps that it must stop, as `guard test` takes them.")] = None,
    passes: Annotated[Many, typer.Option(help="Steps that it must pass.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Drop the guards that it has.")] = False,
) -> None:
    """Write a guard for a rule. From then on, its guards change only when you change them."""
    recall = opened(ctx)
    if arguments and not tool:
        raise RecallError("--with goes with --tool.")
    options = written.Options(
        subjects=dict(
            zip(written.SUBJECTS, (command, path, content, message, reply, tool, finish, data), strict=True)
        ),
        fields={"paths": paths, "except_paths": except_paths, "unless": unless, "asks": asks}
        | {"ignore_case": ignore_case, "parts": parts, "arguments": arguments},
        read=read,
        new=new,
        regex=regex,
        required=required,
        named=named,
        needs=needs or (),
        needs_change=needs_change or (),
        must=must or (),
        stops=stops or (),
        passes=passes or (),
    )
    with recall.read() as store:
        memory = store.get(id)
        kept = [] if replace else editable_guards(store, memory)
    added = written.proved_guard(options, memory.text, recall.plugins)
    _change(
        recall,
        id,
        guards=screened_guards([*(each for each in kept if guard_from(each) != guard_from(added)), added]),
    )


@guard.command()
def reset(ctx: typer.Context, id: str) -> None:
    """Drop the guards that you wrote for a rule, and derive them from its text again."""
    _change(opened(ctx), id, guards=None)


@guard.command("compile")
def compile_rules(
    ctx: typer.Context,
    ids: Annotated[Many, typer.Argument(help="Ask again about these rules, and no others.")] = None,
    model: Annotated[str | None, typer.Option(help="The backend: command, api or a host's name.")] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Also the rules that were set aside.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say how many calls it takes.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Have a model write guards for this project's waiting rules, now."""
    from recall_core.features.guards.compiling import command  # it loads pydantic

    recall = opened(ctx)
    project = console.chosen_project(recall, None)
    report = command.compile_waiting(
        recall, project, model=model, ids=ids or (), retry=retry, dry_run=dry_run
    )
    command.show(recall, report, as_json=as_json)


@guard.command("test")
def try_steps(
    ctx: typer.Context,
    command: Annotated[
        Many, typer.Argument(help=f"Steps in order, none of which is run. Each is {steps.FORMS}.")
    ] = None,
    read: Annotated[str, typer.Option(help="Try reading this file.")] = "",
    write: Annotated[str, typer.Option(help="Try changing this file.")] = "",
    content: Annotated[str, typer.Option(help="With --write, the text that is added.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Explain what would happen if an agent made a call, or took several steps."""
    recall = opened(ctx)
    if sum(map(bool, (any(command or ()), read, write))) != 1:
        raise RecallError(
            'Give a command, as in `recall guard test "npm i"`, or --read or --write with a file.'
        )
    if read or write:
        file = FileAccess(path=read or write, added=content or " ")
        call = ToolCall(kind="read" if read else "edit", name="", files=(file,))
        step = {"tool": call.kind, "path": file.path, "added": content}
        results = [{"step": step} | trials.verdict_on(recall, call, os.getcwd())]
    else:
        sequence = steps.checked([step for typed in command or () for step in steps.parsed(typed)])
        results = list(trials.verdicts_on(recall, sequence, os.getcwd()))
    if as_json:
        first_refused = next((each for each in results if each["verdict"] != "pass"), results[-1])
        console.print_json(first_refused | {"steps": results})
    elif results[1:]:
        console.details(pair for each in results for pair in _step_in_brief(each, recall.plugins.team_files))
    else:
        console.details(_step_in_full(results[0], recall.plugins.team_files))


def _step_in_full(found: dict[str, Any], built_in: Collection[str]) -> Iterator[tuple[str, str]]:
    yield "Verdict", f"{found['verdict']}. {found['reason']}"
    yield from (("Runs", shlex.join(words)) for words in found["commands"])
    yield from ((f"Would {each['access']}", each["path"]) for each in found["files"])
    for rule in found["rules"]:
        yield "Rule", _cited(rule, built_in)
        yield from (("Guard", rule["sentence"]), ("Matched", rule["part"]), ("Owed", rule["owed"]))
        if rule["state"] == "armed" or rule["mode"] == "off":  # no other guard stops, so none is overridden
            yield "Mode", _MODES_IN_WORDS[rule["mode"]]


def _step_in_brief(found: dict[str, Any], built_in: Collection[str]) -> Iterator[tuple[str, str]]:
    yield found["verdict"], steps.as_typed([found["step"]])
    if found["rules"] or found["verdict"] != "pass":
        yield "", found["reason"]
    for rule in found["rules"]:
        yield "", f"{_cited(rule, built_in)}: {rule['owed'] or rule['sentence']}"


def _cited(rule: dict[str, Any], built_in: Collection[str]) -> str:
    """Return a rule's text with its id. The rule about a team's file has that file's name for an id."""
    return f"{rule['text']} ({'built in' if rule['id'] in built_in else rule['id'][:SHORT_ID_LENGTH]})"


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
        rule = stored_guards(store, store.get(memory_id))
        row = _row(store, rule, is_summarized=True)
        proofs = [each._asdict() for each in examples_for(store, rule)]
        held = list(_held(store, rule.memory))
    row |= {
        "examples": proofs,
        "unarmed": list(_unarmed(rule, recall.plugins)),
    }
    if as_json:
        console.print_json(row)
        return
    pairs = [("Rule", row["text"]), ("Scope", row["scope"] or None)]
    if row["guards"]:
        pairs.append(("Effect", _effect(row) or None))
        for data, examples in zip(row["guards"], row["examples"], strict=True):
            if not guard_kinds.is_known(recall.plugins, own := Guard.from_data(data)):
                continue
            is_armed = state_of(rule.memory, own) == "armed"
            pairs.append(("Guard" if is_armed else "Held guard", described(own, recall.plugins)))
            lacking = "no example" + (", so it is not called enforced" if row["written_by"] == "user" else "")
            stopped = list(map(_excerpt, examples["must_stop"])) or [lacking]
            pairs += [("Must stop", each) for each in stopped]
            pairs += [("Must pass", _excerpt(each)) for each in examples["must_pass"]]
        pairs += [("Mode", _MODES_IN_WORDS[row["mode"]]), ("Written by", row["written_by"])]
        pairs += [("Stops", row["stops"]), ("Overrides", row["overrides"])]
    else:
        short_id = row["id"][:SHORT_ID_LENGTH]
        pairs.append(("Guard", f"none, so it is advice; see `recall guard add {short_id} --help`"))
    for each in row["unarmed"]:
        pairs.append(("Not armed", f'"{described(Guard.from_data(each["guard"]))}": it {each["fault"]}'))
    console.details([*pairs, *held])
    _say_if_not_enforced(recall)


def _excerpt(example: Example) -> str:
    """Return an example as it is typed, or only the start of a long one. `--json` has it whole."""
    typed = steps.as_typed(example)
    return shorten(typed, MAX_EXAMPLE_LENGTH) if typed[MAX_EXAMPLE_LENGTH:] else typed


def _held(store: Store, rule: Memory) -> Iterator[tuple[str, str]]:
    """Yield each guard that would have stopped ordinary work, with the examples."""
    labels = {"waiting": "Only warns", "armed": "Armed by you", "off": "Turned off"}
    for hold in rule.held_guards or ():
        yield labels[hold["state"]], f'"{hold["description"]}", which would have stopped:'
        yield from (("", line) for line in holds.examples_in_words(store, hold))
    if rule.waiting_guards:
        yield "To decide", f"`recall review approve {rule.short_id}` arms it, and `reject` turns it off."


def _unarmed(rule: Derived, plugins: Plugins) -> Iterator[dict[str, Any]]:
    """Yield each guard of the user's that fails its proof, as one from an imported file may."""
    for data in rule.memory.guards or ():
        own = guard_from(data)
        if not guard_kinds.is_known(plugins, own):
            yield {"guard": own.as_data(), "fault": "is of a kind whose plugin is missing or disabled"}
        elif own.as_data() not in rule.data and (
            fault := proof.fault_of(own, rule.memory.text, given_with(data), plugins)
        ):
            yield {"guard": own.as_data(), "fault": fault}


def _effect(row: dict[str, Any]) -> str:
    return str(GuardSummary.from_data(row["enforcement"])) if row["enforcement"] else ""


def _labelled(row: dict[str, Any]) -> str:
    text = f"({row['scope']}) {row['text']}" if row["scope"] else row["text"]
    is_held = any(each["state"] == "waiting" for each in row["held_guards"] or ())
    warning = "A guard only warns; see `recall review`." if is_held else ""
    return " → ".join(filter(None, (text, f"{_effect(row)} {warning}".strip())))


def _author(rule: Derived) -> str:
    if rule.memory.guards is not None:
        return "user"
    return "model" if rule.is_from_model else "recall"


def _row(store: Store, rule: Derived, *, is_summarized: bool) -> dict[str, Any]:
    memory, guards = rule.memory, proof.claimed(rule.memory, rule.data, store.plugins)
    tally = activity.tallies(store, [memory.id])[memory.id]
    return {
        "id": memory.id,
        "text": memory.text,
        "scope": memory.scope,
        "mode": memory.guard_mode,
        "guards": rule.data,
        "held_guards": memory.held_guards,
        "enforcement": stored_summary_of(store, memory, guards).as_data()
        if guards and is_summarized
        else None,
        "written_by": _author(rule),
        "stops": tally["stopped"],
        "overrides": tally["overridden"],
    }


def _say_if_not_enforced(recall: Recall) -> None:
    if recall.settings.guards != "on":
        console.say(f"Nothing is stopped while the guards setting is {recall.settings.guards}.")
