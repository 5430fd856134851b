import os
import pty
import shlex
import subprocess

import pytest

from support.sandbox import BIN

RULE = "use pnpm here, not npm"
AGENT = {"CLAUDECODE": "1"}


def test_store_keeps_the_text_as_written(sandbox):
    text = "[bold]Don't[/] run `rm -rf $HOME`; DROP TABLE memories --\n  Größe 🙂"

    sandbox.recall("store", text, "-t", "devops")
    sandbox.recall("store", "everywhere", "--global")

    universal, memory = sandbox.json("list")
    assert (memory["text"], memory["type"], memory["origin"], memory["state"]) == (
        text,
        "devops",
        "user",
        "active",
    )
    assert (memory["project"], universal["project"]) == (str(sandbox.project), None)
    assert (
        "[bold]Don't[/] run `rm -rf $HOME`; DROP TABLE memories -- Größe 🙂" in sandbox.recall("list").stdout
    )


def test_store_says_when_it_left_a_credential_out(sandbox):
    done = sandbox.recall("store", "deploy with gh" + "p_" + "aB3dE6" * 6)

    assert "credential" in done.stderr
    assert sandbox.texts() == ["deploy with [redacted]"]


def test_list_filters_and_limits(sandbox):
    sandbox.load(
        [{"text": f"rule {n}"} for n in range(60)] + [{"text": "gone", "state": "deleted", "type": "devops"}]
    )
    sandbox.remember("elsewhere", cwd=sandbox.repository("other"))

    assert sandbox.texts() == [f"rule {n}" for n in range(59, 9, -1)]
    assert "10 more; --all" in sandbox.recall("list").stdout
    assert len(sandbox.texts("--all")) == 60
    assert sandbox.texts("--global")[0] == "elsewhere"
    assert sandbox.texts("--state", "deleted") == sandbox.texts("--state", "any", "-t", "devops") == ["gone"]
    assert sandbox.json("stats") == {
        "total": 61,
        "stops": 0,
        "overrides": 0,
        "repeated": [],
        "model_calls": {"daily_cap": 200, "last_24_hours": 0, "ledger": []},
        "by_state": {"active": 60, "deleted": 1},
        "by_type": {"preference": 60},
        "by_origin": {"user": 60},
    }


def test_show_tells_where_it_came_from_and_its_history(sandbox):
    sandbox.prompt("No, use uv instead of pip.", "monday")
    [memory] = sandbox.everything()
    short = memory["id"][:6].upper()

    sandbox.recall("edit", short, "use uv, never pip", "-t", "devops")
    sandbox.recall("delete", short)
    assert sandbox.briefing() == ""
    sandbox.recall("restore", short)

    assert "- [devops] use uv, never pip" in sandbox.briefing()
    shown = sandbox.json("show", short)
    assert [step["action"] for step in shown["history"]] == ["created", "edited", "deleted", "restored"]
    assert shown["history"][1]["before"]["text"] == memory["text"]
    page = sandbox.recall("show", short).stdout
    assert all(fact in page for fact in ("No, use uv instead of pip.", "monday", "claude-code", "restored"))


def test_an_ambiguous_or_unknown_id_changes_nothing(sandbox):
    sandbox.load([{"text": "a", "id": "abcd" + "0" * 28}, {"text": "b", "id": "abcd" + "1" * 28}])

    assert "Several ids" in sandbox.error("delete", "abcd")
    assert "No memory" in sandbox.error("delete", "abcd0", "%%%%")
    assert "at least 4" in sandbox.error("delete", "a")
    assert len(sandbox.texts()) == 2


def test_purge_erases_the_text_everywhere(sandbox):
    sandbox.prompt("never mention zanzibar in commit messages")
    [memory] = sandbox.everything()
    sandbox.recall("edit", memory["id"], "never mention timbuktu")
    sandbox.remember("cleared", type="devops")
    backed_up = sandbox.remember("only in the backup: atlantis", type="devops").memory
    sandbox.recall("clear", "-t", "devops", "--force")
    sandbox.remember("kept")

    sandbox.recall("delete", "--purge", memory["id"], backed_up.id)

    on_disk = sandbox.bytes_on_disk()
    assert [word for word in (b"anzibar", b"imbuktu", b"tlanti", b"cleared") if word in on_disk] == [
        b"cleared"
    ]
    assert [found["text"] for found in sandbox.json("search", "kept", "--state", "any")] == ["kept"]


def test_clear_asks_keeps_to_the_project_and_can_be_undone(sandbox):
    sandbox.load([{"text": "here"}, {"text": "universal", "project": None}])
    other = sandbox.repository("other")
    sandbox.remember("elsewhere", cwd=other)
    before = sandbox.everything()
    assert "--force" in sandbox.error("clear")

    undo = sandbox.recall("clear", stdin=b"y\n").stdout.partition("Undo: recall ")[2]

    assert sandbox.texts("--global", "--state", "any") == ["elsewhere", "universal"]
    sandbox.recall("clear", "--force", cwd=other)
    sandbox.recall(*shlex.split(undo))
    assert sorted(sandbox.everything(), key=str) == sorted(before[1:], key=str)
    sandbox.recall("clear", "--global", "--force")
    assert sandbox.everything() == []


def test_review_goes_through_proposals(sandbox):
    sandbox.load([{"text": text, "state": "proposed"} for text in ("yes", "no", "typo", "later", "unseen")])

    sandbox.recall("review", stdin=b"a\nwhat\nr\ne\nfixed\na\ns\nq\n")

    states = {memory["text"]: memory["state"] for memory in sandbox.everything()}
    assert states == {
        "yes": "active",
        "no": "rejected",
        "fixed": "active",
        "later": "proposed",
        "unseen": "proposed",
    }
    assert "unseen" in sandbox.recall("review").stdout


def test_review_by_id_and_in_bulk(sandbox):
    first, *_ = (sandbox.remember(text, origin="repo").memory for text in ("a", "b", "c"))
    sandbox.remember("elsewhere", origin="repo", cwd=sandbox.repository("other"))
    assert "ids or --all" in sandbox.error("review", "approve")

    sandbox.recall("review", "reject", first.short_id)
    sandbox.recall("review", "approve", "--all")

    assert sandbox.texts() == ["c", "b"]
    assert "not confirmed" not in sandbox.briefing()
    sandbox.recall("restore", first.id)
    assert [memory["text"] for memory in sandbox.json("review", "--global")] == ["a", "elsewhere"]


def test_an_agents_shell_stores_as_the_agent(sandbox):
    sandbox.recall("store", "a note", env=AGENT | {"CLAUDE_CODE_SESSION_ID": "s1"})
    sandbox.recall("store", "for all", "--global", env=AGENT)

    assert [(m["origin"], m["state"], m["session"]) for m in sandbox.everything()] == [
        ("agent", "proposed", None),
        ("agent", "active", "s1"),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "edit ID x",
        "delete ID",
        "delete --purge ID",
        "restore ID",
        "clear --force",
        "review approve --all",
        "review reject ID",
        "pause",
        "resume",
        "config set review all",
        "config unset review",
        "import x.json",
        "claude-code setup",
        "claude-code uninstall",
    ],
)
def test_an_agents_shell_cannot_decide_for_the_user(sandbox, line):
    memory = sandbox.remember(RULE, doubt="unsure").memory

    assert "Only the user can" in sandbox.error(*line.replace("ID", memory.id).split(), env=AGENT)
    with sandbox.open().read() as store:
        assert store.get(memory.id) == memory


@pytest.mark.parametrize("line", ["nonsense", "list --state odd", "store", "store x -t odd", "search x -l 0"])
def test_a_usage_error_is_one_line_that_points_to_help(sandbox, line):
    assert sandbox.error(*line.split(), exits=2).endswith("--help`.")


def test_commands_that_read_give_json_on_an_empty_home(sandbox):
    assert (
        sandbox.json("list")
        == sandbox.json("search", "x")
        == sandbox.json("review")
        == sandbox.json("log")
        == []
    )
    assert sandbox.json("stats")["total"] == sandbox.json("status")["active"] == 0
    assert sandbox.json("export")["memories"] == []
    assert sandbox.recall("--version").stdout == "recall 0.3.0+recall\n"


def test_the_log_tells_what_was_learned_without_its_text(sandbox):
    sandbox.prompt(RULE)
    [memory] = sandbox.everything()

    assert [line["message"] for line in sandbox.json("log")] == [
        f"{memory['id'][:8]} created, from claude-code"
    ]


def test_shell_completion_offers_plugins_commands(sandbox):
    variables = {"_RECALL_COMPLETE": "complete_bash", "COMP_WORDS": "recall cl", "COMP_CWORD": "1"}

    assert sorted(sandbox.recall(env=variables).stdout.split()) == [
        "classify",
        "claude-code",
        "cleanup",
        "clear",
    ]


@pytest.mark.parametrize(("variables", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_in_a_terminal_obeys_no_color(sandbox, variables, is_coloured):
    terminal, device = pty.openpty()
    environ = sandbox.env | variables | {"TERM": "xterm"}

    argv = [BIN / "recall", "claude-code", "doctor"]
    subprocess.run(argv, env=environ, cwd=sandbox.project, stdout=device)

    assert (b"\x1b[32m" in os.read(terminal, 65536)) == is_coloured
    os.close(terminal)
    os.close(device)


def test_stored_text_cannot_drive_the_terminal(sandbox):
    memory = sandbox.remember("a\x1b]0;title\x07b\x9b2J\rc").memory

    printed = sandbox.recall("list").stdout + sandbox.recall("show", memory.id).stdout

    assert not set(printed) & set("\x1b\x07\x9b\r")


def test_verbose_names_the_store_on_stderr_and_config_is_explained(sandbox):
    done = sandbox.recall("--verbose", "list", "--json")

    assert done.stdout.strip() == "[]"
    assert str(sandbox.home / "recall.db") in done.stderr
    assert "recall config set" in sandbox.error("--config", "old.json", "list")


def test_a_sentence_may_start_with_a_dash(sandbox):
    sandbox.recall("store", "--no-verify is banned", "-t", "devops")

    assert [each["type"] for each in sandbox.json("search", "--no-verify flag")] == ["devops"]


@pytest.mark.cold
def test_help_imports_nothing_heavy_and_a_command_imports_no_other_plugins(sandbox):
    def imported(*arguments):
        done = sandbox.run([BIN / "python", "-X", "importtime", BIN / "recall", *arguments])
        return {line.rpartition("| ")[2].strip() for line in done.stderr.decode().splitlines()}

    imported("--help")
    heavy = {"anthropic", "jinja2", "mcp", "sqlite_utils", "starlette", "tree_sitter", "uvicorn", "yaml"}

    assert imported("--help") & {*heavy, "typer"} == {"typer"}
    assert not imported("list") & {
        *heavy,
        "recall_repo",
        "recall_core.features.capture.commands",
        "rich.console",
    }
