"""`recall demo`: rules carry over to a new session and hold, through the real hook, with no model."""

import textwrap

import typer

from recall_core.base.errors import RecallError
from recall_core.base.events import Prompt, Reply, SessionStart
from recall_core.contexts import console
from recall_core.contexts.console import SETUP_PANEL, opened
from recall_core.hosts.diagnosis import is_wired
from recall_core.hosts.installer import executable
from recall_core.hosts.rehearsal import Rehearsal, can_rehearse, can_rehearse_send_back, rehearsal

CORRECTION = "use pnpm here, not npm"
BEFORE_COMMIT = "Always run `make test` before every commit."
BEFORE_FINISHING = "Always run `make lint` before you finish."

commands = typer.Typer()


@commands.command(rich_help_panel=SETUP_PANEL)
def demo(ctx: typer.Context) -> None:
    """Watch a correction carry over to a new session and stop a call, in a throwaway home."""
    from recall_core.apply import flush

    recall = opened(ctx)
    playable = filter(can_rehearse, recall.runtimes.values())
    runtime = max(playable, key=lambda each: is_wired(recall, each), default=None)
    if runtime is None:
        raise RecallError("The demo needs an adapter. Install one from Recall's packages folder.")
    hook = [str(executable("recall-hook")), runtime.name]
    console.say(f"Playing {runtime.title}'s part against `{' '.join(hook)}`, in a throwaway home.")
    with rehearsal(recall, runtime, hook) as host:
        folder = str(host.folder)

        def play(caption: str, event: SessionStart | Prompt) -> Reply:
            reply = host.send(event)
            _print_step(caption, reply)
            flush(host.recall)
            return reply

        play("1. A session starts.", SessionStart(session="monday", cwd=folder))
        play(f"2. You type: {CORRECTION}", Prompt(session="monday", cwd=folder, text=CORRECTION))
        play("3. You type: thanks", Prompt(session="monday", cwd=folder, text="thanks"))
        briefing = play("4. A brand-new session starts.", SessionStart(session="tuesday", cwd=folder))
        if CORRECTION not in briefing.context:
            raise RecallError("The new session was not sent the rule. Run `recall doctor` to see why.")
        if runtime.capabilities.stops_tool_calls:
            stopped = host.run("tuesday", "npm install")
            _print_step("5. The agent tries anyway: npm install", stopped)
            _print_step("6. It tries again: npm install", host.run("tuesday", "npm install"))
            flush(host.recall)
            if not stopped.stop:
                raise RecallError("The call was not stopped. Run `recall doctor` to see why.")
            if can_rehearse_send_back(runtime):
                rules = f"{BEFORE_COMMIT} {BEFORE_FINISHING}"
                console.say(f"\n7. You type: {rules}")
                host.send(Prompt(session="tuesday", cwd=folder, text=rules))
                flush(host.recall)
                _play_checks(host, "tuesday")
                flush(host.recall)
    console.say(
        "\nSaid once, a rule holds in every later session. Run `recall setup` in a project to use it."
    )


def _play_checks(host: Rehearsal, session: str) -> None:
    """Show a commit that waits for the tests, and a turn that waits for the linter."""

    def runs(*commands: str) -> Reply:
        return Reply(stop=[host.run_to_success(session, command) for command in commands][-1].stop)

    (host.folder / "app.py").write_text("pass\n")  # no command is really run
    refused = runs("echo pass > app.py", "git commit -am Fix")
    _print_step("8. The agent changes app.py, and tries: git commit -am Fix", refused)
    allowed = runs("make test", "git commit -am Fix")
    _print_step("9. It runs `make test`, and commits.", allowed)
    sent_back = host.end_turn(session)
    _print_step("10. It says that it is done.", Reply(stop=sent_back.stop), stopped="The turn goes on")
    runs("make lint")
    ended = host.end_turn(session)
    _print_step("11. It runs `make lint`, and finishes.", ended)
    if not (refused.stop and sent_back.stop) or allowed.stop or ended.stop:
        raise RecallError("The agent was not held to its checks. Run `recall doctor` to see why.")


def _print_step(caption: str, reply: Reply, stopped: str = "The call does not run") -> None:
    console.say(f"\n{caption}")
    parts = {
        "You see:": reply.notice,
        f"{stopped}, and the model is told:": reply.stop,
        "The call does not run unless you agree:": reply.ask,
        "The model is sent:": reply.context,
    }
    for heading, text in parts.items():
        if text:
            console.say(f"   {heading}\n{textwrap.indent(text, '     ')}")
    if reply == Reply():
        console.say("   The hook says nothing.")
