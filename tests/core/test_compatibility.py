"""What a user of claude-recall types, and sets, works under `recall`.

The transcripts hold every command line in claude-recall's README, with each of its flags.
"""

import json
import re
import shlex
import stat
import subprocess
import textwrap
from functools import partial
from signal import SIGKILL, SIGTERM

import pytest

from recall_core.base import clock
from recall_core.base.home import Home
from recall_core.store import activity
from support.agent import Agent
from support.models import ScriptedCommand
from support.sandbox import BIN, eventually

DAY = 24 * 3600


@pytest.fixture(autouse=True)
def no_model(sandbox):
    sandbox.env["RECALL_LLM"] = "off"


@pytest.fixture
def play(sandbox):
    return partial(play_transcript, sandbox)


def play_transcript(sandbox, transcript):
    """Run each `$ ` line, and compare all that it prints with the lines under it.

    `…` stands for a part of one line that differs between runs. Paths are relative to the sandbox, and the
    padding of a table is cut to two spaces.
    """
    for step in textwrap.dedent(transcript).strip().removeprefix("$ ").split("\n$ "):
        line, _, expected = step.partition("\n")
        line, _, exit_code = line.partition("  # exits ")
        done = sandbox.recall(*shlex.split(line), exits=int(exit_code or 0))
        printed = (done.stdout + done.stderr).replace(f"{sandbox.root}/", "")
        printed = re.sub(r"(?m) +$", "", re.sub(r" {3,}", "  ", printed)).rstrip()
        pattern = ".+".join(map(re.escape, expected.split("…")))
        assert re.fullmatch(pattern, printed), f"$ {line}\n{printed}\n\nExpected:\n{expected}"


def rule(short_id, text, days_old=10, **fields):
    return {"id": short_id * 8, "text": text, "created_at": clock.ago(days_old * DAY), **fields}


@pytest.fixture
def two_projects(sandbox):
    """`app`, where the commands run, has three active rules and a demoted one. `blog` has one."""
    blog = sandbox.repository("blog")
    sandbox.load(
        [
            rule("a111", "dates are ISO 8601", 40),
            rule("a222", "logs are in UTC", 12),
            rule("a333", "releases go out on Tuesdays", 3, type="devops"),
            rule("a444", "names are short", 2, state="demoted"),
        ]
    )
    sandbox.load([rule("b111", "logs rotate weekly", 5, type="devops")], cwd=blog)
    return blog


def test_setup_and_its_checks(sandbox, play):
    for program in ("claude", "kiro-cli"):
        (sandbox.tools / program).write_text("#!/bin/sh\n")
        (sandbox.tools / program).chmod(0o755)
    (sandbox.project / ".kiro/agents").mkdir(parents=True)
    (sandbox.project / ".kiro/agents/mine.json").write_text('{"name": "mine"}')
    sandbox.env["RECALL_DISABLE_PLUGINS"] = "codex,copilot,gemini,opencode,pi"

    play("""
        $ kiro doctor  # exits 1
        fault  kiro hooks  Not wired here. Run `recall kiro setup`.
        ok  kiro last call  never
        ok  kiro last failure  never
        $ hooks check  # exits 1
        warning  claude-code hooks  Not wired here. Run `recall claude-code setup`.
        ok  claude-code last call  never
        ok  claude-code last failure  never
        warning  kiro hooks  Not wired here. Run `recall kiro setup`.
        ok  kiro last call  never
        ok  kiro last failure  never
        fault  hooks  No agent is wired here. Run `recall setup`.
        $ hooks test-enforcement  # exits 1
        fault  guards  No agent is wired here. Run `recall setup`.
        $ setup
        Found Claude Code.
        Found Kiro.
        Would add ignore rules for Recall's files: work/app/.git/info/exclude
        Would add hooks: work/app/.claude/settings.local.json
        Would add the MCP server: user/.claude.json
        Would add the skill: work/app/.claude/skills/recall-memory/SKILL.md
        Would add ignore rules for Recall's files: work/app/.git/info/exclude
        Would add hooks: work/app/.kiro/hooks/recall.json
        Would add the MCP server: work/app/.kiro/settings/mcp.json
        Make these changes? [y/N]:
        Nothing was changed. `recall setup --install` makes them without asking.
        $ setup --install
        Found Claude Code.
        Found Kiro.
        Added ignore rules for Recall's files: work/app/.git/info/exclude
        Added hooks: work/app/.claude/settings.local.json
        Added the MCP server: user/.claude.json
        Added the skill: work/app/.claude/skills/recall-memory/SKILL.md
        Start a new Claude Code session here, and trust the folder if it asks.
        Added ignore rules for Recall's files: work/app/.git/info/exclude
        Added hooks: work/app/.kiro/hooks/recall.json
        Added the MCP server: work/app/.kiro/settings/mcp.json
        Start a new Kiro chat. …
        $ hooks test-enforcement
        ok  claude-code  The wired hook stopped `npm install` …, and let `pnpm install` through.
        ok  kiro  The wired hook stopped `npm install` …, and let `pnpm install` through.
        $ kiro setup
        Kiro is already set up; nothing to change.
        $ kiro setup --global
        Added hooks: user/.kiro/hooks/recall.json
        Added the MCP server: user/.kiro/settings/mcp.json
        Start a new Kiro chat. …
        $ kiro setup --merge-into mine
        Added hooks, the MCP server and tool access: work/app/.kiro/agents/mine.json
        Run `kiro-cli chat --agent mine`. …
        $ repair
        Nothing to repair.
    """)


def test_repair_mends_each_scope(sandbox, play):
    sandbox.recall("kiro", "setup")
    sandbox.recall("kiro", "setup", "--global")
    own, users = (folder / ".kiro/hooks/recall.json" for folder in (sandbox.project, sandbox.user))
    wired = own.read_text(), users.read_text()
    for file in (own, users):
        file.write_text(file.read_text().replace(str(BIN), "/gone"))

    play("""
        $ repair
        Would repair the path to Recall: work/app/.kiro/hooks/recall.json
        Would repair the path to Recall: user/.kiro/hooks/recall.json
        Make these changes? [y/N]:
        Nothing was changed. `recall repair --auto` makes them without asking.
        $ repair --dry-run --scope project
        Would repair the path to Recall: work/app/.kiro/hooks/recall.json
        $ repair --auto --scope user
        Repaired the path to Recall: user/.kiro/hooks/recall.json
        Start a new Kiro chat. …
    """)
    assert (own.read_text(), users.read_text()) == (wired[0].replace(str(BIN), "/gone"), wired[1])
    own.unlink()
    play("""
        $ repair --reinstall-hooks --scope all
        Repaired hooks: work/app/.kiro/hooks/recall.json
        Start a new Kiro chat. …
    """)
    assert (own.read_text(), users.read_text()) == wired


def test_upgrade_would_install_from_this_checkout(sandbox, play):
    (sandbox.tools / "uv").write_text("#!/bin/sh\n")
    (sandbox.tools / "uv").chmod(0o755)

    play("""
        $ upgrade --dry-run
        Would run: … install …/packages/recall-core …/packages/recall-claude-code …
    """)


def test_storing_and_finding(sandbox, play, two_projects):
    sandbox.env["RECALL_DISABLE_PLUGINS"] = "codex,copilot,gemini,kiro,opencode,pi"

    play("""
        $ store "prices are in cents"
        Stored …: prices are in cents
        $ store "images are built nightly" -t devops
        Stored …: images are built nightly
        $ status
        Project  work/app
        Memories  5 active
        Claude Code  not wired here (`recall claude-code setup`); has never called
        Home  user/.recall
        $ stats
        Memories  6
        By state  5 active, 1 demoted
        By type  3 preference, 2 devops
        By origin  5 user
        Stops  0
        Overrides  0
        Repeated  0 rules that you had to give again
        Model calls  0 of 200 in the last 24 hours
        $ stats --global
        Memories  7
        By state  6 active, 1 demoted
        By type  3 preference, 3 devops
        By origin  6 user
        Stops  0
        Overrides  0
        Repeated  0 rules that you had to give again
        Model calls  0 of 200 in the last 24 hours
        $ list
        Id  Type  Force  Added  Text
        …  devops  advisory  …  images are built nightly
        …  preference  advisory  …  prices are in cents
        a333a333  devops  advisory  3 days ago  releases go out on Tuesdays
        a222a222  preference  advisory  12 days ago  logs are in UTC
        a111a111  preference  advisory  40 days ago  dates are ISO 8601
        $ list -t devops --all
        Id  Type  Force  Added  Text
        …  devops  advisory  …  images are built nightly
        a333a333  devops  advisory  3 days ago  releases go out on Tuesdays
        $ search "logs"
        Id  Type  Force  Added  Text
        a222a222  preference  advisory  12 days ago  logs are in UTC
        $ search "logs" --project blog
        Id  Type  Force  Added  Text
        b111b111  devops  advisory  5 days ago  logs rotate weekly
        $ search "penguins"
        Nothing matches. Try other words, or --global and --state any to look everywhere.
        $ monitor
        Searches  3, of which 1 found nothing
        Tool calls  0, of which 0 met a rule

        When  Source  Found  Query
        …  recall search  0  penguins
        …  recall search  1  logs
        …  recall search  1  logs
    """)

    def found(*arguments):
        return sorted((row["text"], row["type"], row["project"]) for row in sandbox.json(*arguments))

    app, blog = str(sandbox.project), str(two_projects)
    assert found("list", "--type", "devops", "--global") == [
        ("images are built nightly", "devops", app),
        ("logs rotate weekly", "devops", blog),
        ("releases go out on Tuesdays", "devops", app),
    ]
    assert found("search", "logs", "--global") == [
        ("logs are in UTC", "preference", app),
        ("logs rotate weekly", "devops", blog),
    ]


def test_reports_of_what_happened(sandbox, play, two_projects):
    sandbox.load([rule("a555", "use pnpm, not npm", 1, type="correction")])
    agent = Agent(sandbox)
    agent.starts()
    agent.tries("npm install")
    agent.runs("pytest tests", 1, "ModuleNotFoundError: No module named 'requests'")
    agent.runs("uv run pytest tests")
    agent.send({"hook_event_name": "SessionEnd", "session_id": "one", "cwd": str(sandbox.project)})
    agent.settle()

    play("""
        $ failures
        Failed  pytest tests
        Error  ModuleNotFoundError: No module named 'requests'
        Why  a module was missing
        Fix  uv run pytest tests
        Seen  …
        $ failures --limit 5 --project blog
        No failure has been recorded in work/blog.
        $ outcomes
        Episodes
        When  Runtime  Actions  Failures  Test cycles  Re-asks  Result
        …  claude-code  2  1  1  0  recovered

        Events
        When  Kind  Verdict  Action
        …  test  ok  uv run pytest tests
        …  test  failed  pytest tests

        Lessons
        When  State  Sessions  Fix
        …  candidate  1  uv run pytest tests

        Stats
        Id  Shown  Calls ok  Calls failed  Stops  Overrides  Times taught  Text
        a555a555  0  0  0  1  0  1  use pnpm, not npm
        Calls ok and failed say how calls ended, and not whether they kept to the rule.
        $ outcomes --section lessons --limit 5
        Lessons
        When  State  Sessions  Fix
        …  candidate  1  uv run pytest tests
        $ outcomes --section stats
        Stats
        Id  Shown  Calls ok  Calls failed  Stops  Overrides  Times taught  Text
        a555a555  0  0  0  1  0  1  use pnpm, not npm
        Calls ok and failed say how calls ended, and not whether they kept to the rule.
        $ evolution
        Active memories learned in the last 30 days
        L1 procedural  1
        L2 self-reflection  1
        L3 adaptive  1
        L4 compositional  0

          First half  Second half
        Actions  0  2
        Failure rate  -  50%
        Re-asks  0  0
        Repeated corrections  0  0
        $ evolution --days 7 --project blog
        Active memories learned in the last 7 days
        L1 procedural  0
        L2 self-reflection  0
        L3 adaptive  1
        L4 compositional  0

          First half  Second half
        Actions  0  0
        Failure rate  -  -
        Re-asks  0  0
        Repeated corrections  0  0
    """)


def test_checkpoints(play):
    play("""
        $ checkpoint save --completed "the cart" --remaining shipping
        Checkpoint saved for work/app.
        $ checkpoint load
        Completed  the cart
        Remaining  shipping
        Saved  …
        $ checkpoint save --completed shipping --remaining tax --blockers "no rates" --notes "ask Kim"
        Checkpoint saved for work/app.
        $ checkpoint load
        Completed  shipping
        Remaining  tax
        Blockers  no rates
        Notes  ask Kim
        Saved  …
        $ checkpoint load --json
        {
          "found": true,
          "completed": "shipping",
          "remaining": "tax",
          "blockers": "no rates",
          "notes": "ask Kim",
          "updated_at": "…",
          "automatic": false
        }
        $ checkpoint clear
        Removed 1 checkpoint.
        $ checkpoint load
        There is no checkpoint in this worktree. `recall checkpoint save` makes one.
    """)


def test_demoting_and_merging_rules(sandbox, play):
    sandbox.load(
        [
            rule("a111", "Terraform modules live in infra/modules"),
            rule("a222", "Fixtures live in tests/data", 3),
            rule("a333", "Squash commits on merge", 9),
            rule("a444", "Always squash commits on merge", 8),
        ]
    )
    with sandbox.open().write() as transaction:
        for short_id in ("a111", "a222"):
            activity.add_to_tally(transaction, short_id * 8, "briefing", clock.now(), 20)

    play("""
        $ rules demote --dry-run --min-loads 21 --min-age-days 7
        No rule is unused.
        $ rules demote --dry-run --min-loads 20 --min-age-days 2
        Would have demoted a222a222 "Fixtures live in tests/data"
        Would have demoted a111a111 "Terraform modules live in infra/modules"
        $ rules demote
        Demoted a111a111 "Terraform modules live in infra/modules" (undo: recall rules promote a111a111)
        $ rules promote a111
        a111a111 is active again: Terraform modules live in infra/modules
        $ rules dedup --dry-run --threshold 0.8
        No two rules say the same.
        $ rules dedup --dry-run
        Would have merged a333a333 "Squash commits on merge" into a444a444 "Always squash commits on merge"
        $ rules dedup
        Merged a333a333 "Squash commits on merge" into a444a444 "…" (undo: recall rules promote a333a333)
        $ list --state any
        Id  Type  State  Force  Added  Text
        a222a222  preference  active  advisory  3 days ago  Fixtures live in tests/data
        a444a444  preference  active  advisory  8 days ago  Always squash commits on merge
        a333a333  preference  superseded  advisory  9 days ago  Squash commits on merge
        a111a111  preference  active  advisory  10 days ago  Terraform modules live in infra/modules
    """)


def test_the_janitor(sandbox, play):
    sandbox.load([rule("a111", "ok the second one looks right")])
    model = ScriptedCommand(sandbox)
    model.prints(json.dumps({"actions": [{"action": "demote", "number": 1}]}))
    sandbox.env |= model.variables | {"RECALL_LLM": "command"}

    play("""
        $ janitor --status
        Janitor  on, at most every 24 hours
        Last run  never
        To review  1 memory
        $ janitor --dry-run
        Reviewed 1 memory.
        Would have demoted a111a111 "ok the second one looks right"
        $ janitor
        Reviewed 1 memory.
        Demoted a111a111 "ok the second one looks right" (undo: recall rules promote a111a111)
        $ janitor --status
        Janitor  on, at most every 24 hours
        Last run  …, command
        To review  0 memories
        Demoted a111a111 "ok the second one looks right" (undo: recall rules promote a111a111)
        $ list --state demoted
        Id  Type  Force  Added  Text
        a111a111  preference  advisory  10 days ago  ok the second one looks right
    """)


def test_compacting(sandbox, play):
    call = {"project_id": "p", "worktree": "", "cwd": "", "call": "{}"}
    with sandbox.open().write() as transaction:
        transaction.db.table("tool_calls").insert_all(
            call | {"at": clock.ago(days * DAY)} for days in (40, 31, 29)
        )

    play("""
        $ compact --dry-run
        Would remove
        tool calls  2
        The store would go from … KB to about … KB. Past 10.0 MB it is compacted automatically.
        $ compact
        Removed
        tool calls  2
        The store went from … KB to … KB. Past 10.0 MB it is compacted automatically.
        $ compact
        Nothing is old enough to remove.
        The store went from … KB to … KB. Past 10.0 MB it is compacted automatically.
    """)


def test_skills(sandbox, play, two_projects):
    play("""
        $ skills generate --dry-run
        Would write recall-deployment (1 memory): work/app/.claude/skills/recall-deployment/SKILL.md
        Would write recall-preferences (2 memories): work/app/.claude/skills/recall-preferences/SKILL.md
        $ skills generate --force
        Wrote recall-deployment (1 memory): work/app/.claude/skills/recall-deployment/SKILL.md
        Wrote recall-preferences (2 memories): work/app/.claude/skills/recall-preferences/SKILL.md
        $ skills list
        recall-deployment  current  1 memory
        recall-preferences  current  2 memories
    """)
    skill = sandbox.project / ".claude/skills/recall-deployment/SKILL.md"
    assert "releases go out on Tuesdays" in skill.read_text()
    play("""
        $ skills clean --force
        Removed recall-deployment: work/app/.claude/skills/recall-deployment/SKILL.md
        Removed recall-preferences: work/app/.claude/skills/recall-preferences/SKILL.md
    """)
    assert not skill.exists()


def test_deleting_exporting_and_importing(sandbox, play, two_projects):
    sandbox.load([rule("a555", "Test memory content")])

    play("""
        $ cleanup test-pollution --dry-run
        Would delete a555a555: Test memory content
        $ cleanup test-pollution
        Deleted: Test memory content (undo: recall restore a555a555)
        $ delete a111
        Deleted: dates are ISO 8601 (undo: recall restore a111a111)
        $ export mine.json
        Exported 5 memories to mine.json.
        $ export all.json --global
        Exported 6 memories to all.json.
        $ clear --force
        Removed 5 memories of work/app.
        Undo: recall import user/.recall/backups/before-clear-….db
        $ list --global
        Id  Type  Project  Force  Added  Text
        b111b111  devops  blog  advisory  5 days ago  logs rotate weekly
        $ import all.json
        Imported 5 memories; skipped 1 duplicate.
          5 for work/app
        By state: 2 active, 1 demoted, 2 deleted.
        $ list --global
        Id  Type  Project  Force  Added  Text
        a333a333  devops  app  advisory  3 days ago  releases go out on Tuesdays
        b111b111  devops  blog  advisory  5 days ago  logs rotate weekly
        a222a222  preference  app  advisory  12 days ago  logs are in UTC
        $ clear --force --global
        Removed 6 memories of every project.
        Undo: recall import user/.recall/backups/before-clear-….db
        $ list --global
        No memories to list. Correct your agent, or run `recall store "use pnpm, not npm"`.
    """)


def test_projects(sandbox, play, two_projects):
    play("""
        $ project show
        Project  app
        Id  …
        Root  work/app
        Memories  3 active, of 4
        Last used  2 days ago
        State  on
        $ project list
        Id  Active  Last used  State  Root
        …  3  2 days ago  on  work/app (here)
        …  1  5 days ago  on  work/blog
        $ project unregister
        Unregistered work/app, keeping its 4 memories (undo: recall project register …)
        Recall still works there; `recall pause` in that folder turns it off.
        $ project list
        Id  Active  Last used  State  Root
        …  1  5 days ago  on  work/blog
        1 unregistered; --all shows them.
        $ project register
        Registered work/app as ….
        $ project clean
        No listed project has lost its folder.
    """)
    two_projects.rename(sandbox.root / "moved")
    play("""
        $ project clean
        Unregistered work/blog, keeping its 1 memory (undo: recall project register …)
        $ project unregister app
        Unregistered work/app, keeping its 4 memories (undo: recall project register …)
        Recall still works there; `recall pause` in that folder turns it off.
        $ project list
        No project is listed. One is added when something is stored for it.
        2 unregistered; --all shows them.
    """)


@pytest.fixture
def server(sandbox):
    """A real `recall mcp start`. It has no warm start, which would serve from another process."""
    argv, pipe = [BIN / "recall", "mcp", "start"], subprocess.PIPE
    environ = sandbox.env | {"RECALL_RESIDENT_HOOKS": "false", "RECALL_PLUGIN_PATH": ""}
    with subprocess.Popen(argv, cwd=sandbox.project, env=environ, stdin=pipe, stdout=pipe) as process:
        eventually(lambda: sandbox.json("mcp", "ps"))
        yield process


def test_a_server_is_listed_until_its_stdin_closes(play, server):
    play(f"""
        $ mcp status
        PID  Name  State  Host  Host's PID  Started  Project
        {server.pid}  recall  running  …  work/app
        $ mcp ps
        PID  Name  State  Host  Host's PID  Started  Project
        {server.pid}  recall  running  …  work/app
        $ mcp cleanup
        No server has outlived its agent.
    """)
    server.stdin.close()

    assert server.wait(60) == 0
    play("""
        $ mcp status
        No server is running for this project. An agent starts its own.
        $ mcp ps
        No server is running.
    """)


@pytest.mark.parametrize(
    ("line", "ended_by"),
    [("stop", SIGTERM), ("stop --force", SIGKILL), ("restart", SIGTERM), ("cleanup --all", SIGTERM)],
)
def test_a_server_is_stopped(sandbox, server, line, ended_by):
    printed = sandbox.recall("mcp", *line.split()).stdout

    assert printed.splitlines()[0] == f"Stopped server {server.pid}: {sandbox.project}"
    assert server.wait(60) == -ended_by


@pytest.mark.parametrize("name", ["memory-stop", "precompact-preserve", "memory-sync"])
def test_a_hook_for_the_end_of_a_turn_learns_from_the_transcript(sandbox, name):
    typed = {"type": "user", "origin": {"kind": "human"}, "promptSource": "typed", "timestamp": clock.now()}
    transcript = sandbox.root / "one.jsonl"
    transcript.write_text(json.dumps(typed | {"message": {"content": "use pnpm here, not npm"}}) + "\n")
    payload = {"session_id": "one", "cwd": str(sandbox.project), "transcript_path": str(transcript)}

    done = sandbox.recall("hook", "run", name, stdin=json.dumps(payload).encode())
    sandbox.recall("flush")

    assert (done.stderr, sandbox.texts()) == ("", ["use pnpm here, not npm"])


def test_the_hook_for_a_prompt_sends_rules_and_learns_one(sandbox):
    sandbox.load([rule("a111", "logs are in UTC")])
    payload = {"session_id": "one", "cwd": str(sandbox.project), "prompt": "use pnpm here, not npm"}

    done = sandbox.recall("hook", "run", "correction-detector", stdin=json.dumps(payload).encode())
    sandbox.recall("flush")

    assert "logs are in UTC" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    assert sandbox.texts() == ["use pnpm here, not npm", "logs are in UTC"]


@pytest.mark.parametrize(
    ("plugin", "line"),
    [("library", "cleanup test-pollution"), ("outcomes", "evolution"), ("transfer", "import all.json")],
)
def test_turning_a_feature_off_turns_off_the_commands_that_were_released_with_it(sandbox, plugin, line):
    assert f"needs the {plugin} plugin" in sandbox.error(
        *line.split(), env={"RECALL_DISABLE_PLUGINS": plugin}
    )


def memories(sandbox, **variables):
    with sandbox.open(**variables).read() as store:
        return {memory.text: memory for memory in store.where("1")}


def test_store_keeps_confidence_and_metadata(sandbox):
    sandbox.recall("store", "logs are in UTC", "-c", "0.8", "-m", '{"category": "ops"}')

    assert "JSON object" in sandbox.error("store", "one", "-m", "[1]")
    assert "from 0 to 1" in sandbox.error("store", "two", "-c", "80")
    assert [each.metadata for each in memories(sandbox).values()] == [{"category": "ops", "confidence": 0.8}]


def test_an_imported_memory_answers_to_its_old_key(sandbox):
    key, export = "hook_preference_1775766122953_k3Jx9qz2a", sandbox.root / "export.json"
    row = {"key": key, "value": {"content": "logs are in UTC"}, "type": "preference", "is_active": False}
    export.write_text(json.dumps({"version": "0.2.0", "exportDate": "2026-01-01", "memories": [row]}))
    sandbox.recall("import", export, env={"RECALL_LLM": "off"})

    assert "active again" in sandbox.recall("rules", "promote", key).stdout
    assert "Deleted: logs are in UTC" in sandbox.recall("delete", key).stdout


def test_cleanup_deletes_only_plain_leftovers_and_can_be_undone(sandbox):
    leftovers = ["Test preference 1775766122953-0", "Memory with complex metadata"]
    guard = {"kind": "command", "programs": ["npm"]}
    sandbox.load(
        [{"text": text} for text in (*leftovers, "Test preference 2 before each release")]
        + [{"text": "Test memory content", "times_taught": 2}]
        + [{"text": "Session test preference 7", "guards": [guard]}]
    )

    def deleted():
        return [text for text, memory in memories(sandbox).items() if memory.state == "deleted"]

    assert sandbox.recall("cleanup", "test-pollution", "--dry-run").stdout.count("Would delete") == 2
    assert "Only the user" in sandbox.error("cleanup", "test-pollution", env={"CLAUDECODE": "1"})
    assert deleted() == []
    first, _ = sandbox.recall("cleanup", "test-pollution").stdout.splitlines()
    assert deleted() == leftovers
    sandbox.recall(*first.partition("(undo: recall ")[2].rstrip(")").split())
    assert "No memory" in sandbox.recall("cleanup", "test-pollution").stdout


@pytest.mark.parametrize(
    ("variables", "store"),
    [
        ({"CLAUDE_RECALL_DB_PATH": "/data/"}, "/data/recall.db"),
        ({"CLAUDE_RECALL_DB_PATH": "~/.claude-recall"}, "/user/.claude-recall/recall.db"),
        ({"CLAUDE_RECALL_DB_PATH": "/data", "RECALL_DB_PATH": "notes"}, "/user/notes/recall.db"),
        ({"CLAUDE_RECALL_DB_PATH": "/data", "RECALL_DB_PATH": ""}, "/data/recall.db"),
        ({"RECALL_DB_PATH": "/data", "RECALL_HOME": "/own"}, "/own/recall.db"),
        ({"RECALL_DB_PATH": "~"}, "/user/recall.db"),
    ],
)
def test_a_worker_finds_the_store_of_the_hook_whatever_its_own_variables(variables, store):
    home = Home.locate({"HOME": "/user"} | variables)
    of_worker = Home.locate({"HOME": "/other", "RECALL_DB_PATH": "/other", "RECALL_HOME": str(home.path)})

    assert (str(home.database), str(of_worker.database), of_worker.journal) == (store, store, home.journal)


def test_db_path_holds_the_store_and_leaves_the_folder_as_it_was(sandbox):
    folder = sandbox.user / ".claude-recall"
    theirs = [folder / "claude-recall.db", folder / "logs" / "info.log", folder / "config.toml"]
    for file in theirs:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("theirs")
    folder.chmod(0o755)
    variables = {"CLAUDE_RECALL_DB_PATH": str(folder), "RECALL_LLM": "off"}
    agent = Agent(sandbox, **variables)

    agent.hears("use pnpm here, not npm")
    agent.settle()

    assert len(sandbox.texts(env=variables)) == 1
    assert memories(sandbox) == {}
    added = {path.name.removesuffix("-wal").removesuffix("-shm") for path in folder.iterdir()}
    assert added - {"claude-recall.db", "logs", "config.toml"} == {"recall.db", "recall.db.d"}
    assert {file.read_text() for file in theirs} == {"theirs"}
    modes = [stat.S_IMODE((folder / name).stat().st_mode) for name in (".", "recall.db", "recall.db.d")]
    assert modes == [0o755, 0o600, 0o700]
    assert agent.tries(f"sqlite3 {folder}/recall.db 'delete from memories'").stop
    assert not agent.tries(f"cat {folder}/logs/info.log").stop


def test_an_agent_is_kept_from_the_commands_that_change_things(sandbox):
    stopped = [
        *("project register", "project unregister app", "project clean", "cleanup test-pollution", "learn"),
        *("mcp stop --force", "mcp restart", "mcp cleanup --all", "hook run memory-stop", "repair --auto"),
        *("upgrade", "--verbose delete abcd"),
    ]
    passed = ["project list", "project clean --dry-run", "mcp ps", "hooks check", "upgrade --dry-run"]
    agent = Agent(sandbox)

    assert [line for line in stopped + passed if agent.tries(f"recall {line}").stop] == stopped
