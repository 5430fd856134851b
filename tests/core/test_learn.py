"""`recall learn`, over the transcripts that each host holds."""

import itertools
import json
import os
from pathlib import Path

import pytest

from recall_core import Prompt, RecallError, apply
from recall_core.features.capture.past import prompts, proposals
from recall_core.features.capture.past.run import Request, learn_from_the_past
from support.models import ScriptedCommand, Session, found

TESTS = Path(__file__).parent.parent
PNPM, TABS, MAIN = "Always use pnpm.", "Always indent with tabs.", "Never push to main."
NUMBERS = itertools.count()


def day(number):
    return f"2026-03-{number:02}T12:00:00.000Z"


def write(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(row if isinstance(row, str) else json.dumps(row) + "\n" for row in rows)
    return path


def typed(text, on=1):
    return {"type": "user", "origin": {"kind": "human"}, "message": {"content": text}, "timestamp": day(on)}


def session(sandbox, *rows, folder=None):
    path = sandbox.user / ".claude/projects/key" / f"{next(NUMBERS):04}.jsonl"
    return write(path, {"cwd": str(folder or sandbox.project)}, *rows)


def sample(sandbox, name):
    return (TESTS / name).read_text().replace("/home/dev/project", str(sandbox.project))


def learn(sandbox, env=None, **options):
    request = Request(every_project=False, host=None, model=None, yes=True, dry_run=False)
    return learn_from_the_past(sandbox.open(**(env or {})), request._replace(**options))


def counts(report):
    return [(each["text"], each["times"]) for each in report["proposals"]]


@pytest.fixture(autouse=True)
def in_project(sandbox, monkeypatch):
    monkeypatch.chdir(sandbox.project)


def test_recorded_transcripts_yield_their_typed_rules_and_nothing_machine_made(sandbox):
    write(sandbox.root / "claude/projects/key/a.jsonl", sample(sandbox, "claude_code/transcript.jsonl"))
    write(
        sandbox.root / "claude/projects/key/a/subagents/b.jsonl", typed(TABS) | {"cwd": str(sandbox.project)}
    )
    write(sandbox.root / "pi/sessions/key/a.jsonl", sample(sandbox, "pi/session.jsonl"))
    headless = sample(sandbox, "codex/transcript.jsonl").replace('"go"', f'"{TABS}"')
    write(sandbox.root / "codex/sessions/2026/12/25/a.jsonl", headless)
    interactive = headless.replace('"source":"exec"', '"source":"cli"').replace(TABS, MAIN)
    write(sandbox.root / "codex/sessions/2026/12/25/b.jsonl", interactive)
    write(sandbox.root / "codex/archived_sessions/fork.jsonl", interactive.replace("T08:09", "T09:09"))
    folders = {"CLAUDE_CONFIG_DIR": "claude", "PI_CODING_AGENT_DIR": "pi", "CODEX_HOME": "codex"}

    report = sandbox.json("learn", env={name: str(sandbox.root / each) for name, each in folders.items()})

    assert sorted((each["said"][0]["host"], each["text"], each["times"]) for each in report["proposals"]) == [
        ("claude-code", "always run ruff first.", 1),
        ("claude-code", "never create notes files in the repo", 1),
        ("claude-code", "use uv instead of pip.", 1),
        ("codex", MAIN, 1),
        ("pi", "use pnpm here, not npm", 1),
    ]
    stored = sandbox.everything()
    assert {each["state"] for each in stored} == {"proposed"}
    [doubted] = [each for each in stored if "cannot tell whether you typed it" in each["doubt"]]
    assert (doubted["runtime"], doubted["origin"]) == ("pi", "agent")


def test_claude_code_prompts_from_before_it_named_origins_are_read_with_a_doubt(sandbox):
    def old(content, **fields):
        return {"type": "user", "message": {"role": "user", "content": content}, "timestamp": day(1)} | fields

    selection = {"type": "text", "text": f"<ide_selection>\n{MAIN}\n</ide_selection>"}
    session(
        sandbox,
        old(f"{PNPM}\n<system-reminder>\n{MAIN}\n</system-reminder>"),
        old([selection, {"type": "text", "text": TABS}]),
        old([{"type": "tool_result", "content": MAIN}, {"type": "text", "text": MAIN}]),
        old(f"This session is being continued from a previous conversation.\n{MAIN}"),
        old(f"Stop hook feedback:\n{MAIN}"),
        old(f"<task-notification>\n{MAIN}"),
        old(MAIN, isSidechain=True),
        old(MAIN, entrypoint="sdk-py"),
        old(MAIN, promptSource="sdk"),
    )

    report = learn(sandbox)

    assert sorted(counts(report)) == [(TABS, 1), (PNPM, 1)]
    assert all("cannot tell whether you typed it" in each["doubt"] for each in report["proposals"])


def test_kiro_is_read_without_recalls_own_notes_and_model_calls(sandbox):
    sessions, own = sandbox.root / "kiro/sessions", sandbox.home / "state/models/kiro"
    own.mkdir(parents=True)
    noted = f"<recall-notes>\n{MAIN}\n</recall-notes>\n{PNPM}"
    for name, folder, text in [
        ("a", sandbox.project, noted),
        ("fork", sandbox.project, noted),
        ("b", own, MAIN),
    ]:
        write(sessions / f"cli/{name}.jsonl", {"kind": "Prompt", "data": {"content": text}})
        write(sessions / f"cli/{name}.json", {"cwd": str(folder)})
    for name in ("sess_a", "sess_lost"):
        row = {"timestamp": day(1), "payload": {"type": "user", "content": TABS}}
        write(sessions / "key" / name / "messages.jsonl", row)
    write(sessions / "key/sess_a/session.json", {"workspacePaths": [str(sandbox.project)]})

    report = learn(sandbox, {"KIRO_HOME": str(sessions.parent)}, every_project=True)

    assert counts(report) == [(TABS, 1), (PNPM, 1)]
    assert report["skipped"]["no_folder"] == 1


def test_the_most_repeated_come_first_here_and_in_review_with_quotes_and_dates(sandbox):
    session(sandbox, typed(TABS, 9), typed("Don't ever push to main.", 2), typed(PNPM, 3))
    session(sandbox, typed(TABS, 9), typed(MAIN, 4), typed(PNPM, 5), typed(MAIN, 6))  # a fork

    printed = sandbox.recall("learn")

    assert "said 3 times in past sessions, from 2026-03-02 to 2026-03-06" in printed.stdout
    assert '2026-03-02  claude-code  "Don\'t ever push to main."' in printed.stdout
    assert printed.stderr == ""
    waiting = sandbox.json("review")
    assert [(each["text"], each["times_taught"]) for each in waiting] == [(MAIN, 3), (PNPM, 2), (TABS, 1)]
    assert [each["at"][8:10] for each in waiting[0]["metadata"]["said"]] == ["02", "04", "06"]


@pytest.mark.parametrize(
    ("later", "proposed"),
    [
        (["Always use yarn."], [("Always use yarn.", 1)]),
        (["Always use yarn.", PNPM], [(PNPM, 2)]),
        (["Actually, switch to yarn."], [("switch to yarn.", 1)]),
    ],
)
def test_a_rule_that_was_reversed_is_not_proposed(sandbox, later, proposed):
    session(sandbox, *(typed(text, on) for on, text in enumerate(later, 2)))
    session(sandbox, typed(PNPM, 1))
    assert counts(learn(sandbox)) == proposed


def test_what_is_stored_rejected_purged_or_overtaken_is_left_out(sandbox):
    sandbox.remember("Don't ever push to main.")
    sandbox.remember("Always use yarn.")
    rejected = sandbox.remember("Always indent using tabs.", doubt="unsure").memory
    sandbox.recall("review", "reject", rejected.id)
    hooked = Session(sandbox, RECALL_LLM="off")
    hooked.record(Prompt, text="Never use lodash.")
    sandbox.recall("delete", "--purge", hooked.memories()[-1].id, stdin=b"y\n")
    session(sandbox, *map(typed, [MAIN, PNPM, TABS, "Don't ever use lodash."]), typed("Never use lodash.", 2))

    report = learn(sandbox)

    assert (counts(report), report["skipped"]["known"], report["skipped"]["reversed"]) == ([], 3, 1)
    assert b"lodash" not in b"".join(each.read_bytes() for each in sandbox.home.rglob("*") if each.is_file())


def test_each_rule_goes_to_its_own_project_and_none_to_a_paused_one(sandbox):
    other, paused, tree = sandbox.repository("other"), sandbox.repository("paused"), sandbox.root / "tree"
    sandbox.git("worktree", "add", "-q", tree)
    sandbox.recall("pause", cwd=paused)
    for on, folder in enumerate([tree, sandbox.project / "src", other, paused, sandbox.root / "gone"], 1):
        session(sandbox, typed(PNPM, on), folder=folder)

    assert counts(learn(sandbox, {"RECALL_PROJECT_ID": "pinned"}, dry_run=True)) == [(PNPM, 2)]
    report = learn(sandbox, every_project=True)

    places = [(each["project"], each["times"]) for each in report["proposals"]]
    assert places == [(str(sandbox.project), 2), (str(other), 1)]
    assert (report["skipped"]["paused"], report["skipped"]["folder_gone"]) == (1, 1)
    assert "paused" in sandbox.error("learn", cwd=paused)
    sandbox.recall("resume", cwd=paused)
    report = learn(sandbox, every_project=True)
    assert (counts(report), report["skipped"]["before_a_pause"]) == ([], 1)


def test_a_second_run_reads_only_what_is_new_past_torn_and_unknown_rows(sandbox):
    last = json.dumps(typed(TABS, 2)) + "\n"
    odd = ['{"human"\n', '["human"]\n', {"type": "new", "kind": "human"}, typed(7), "\0\n"]
    path = session(sandbox, *odd, typed(PNPM), last[:60])
    os.mkfifo(path.with_name("pipe.jsonl"))
    assert counts(learn(sandbox, dry_run=True)) == [(PNPM, 1)]
    assert not (sandbox.home / "recall.db").exists()
    assert counts(learn(sandbox)) == [(PNPM, 1)]

    write(path, last[60:])
    report = learn(sandbox)
    assert (counts(report), report["bytes_read"], report["prompts"]) == ([(TABS, 1)], len(last), 1)

    (sandbox.home / "state/learn.json").write_text("[1")
    assert counts(learn(sandbox)) == []


def test_a_later_run_raises_a_waiting_proposals_count_once(sandbox):
    session(sandbox, typed(MAIN, 1))
    learn(sandbox)
    session(sandbox, typed(MAIN, 1), typed("Don't ever push to main.", 2), typed(MAIN, 3))

    assert learn(sandbox)["skipped"]["said_again"] == 1
    (sandbox.home / "state/learn.json").unlink()
    assert learn(sandbox)["skipped"]["said_again"] == 0

    [memory] = Session(sandbox).memories()
    assert (memory.state, memory.times_taught, len(memory.metadata["said"])) == ("proposed", 3, 3)
    assert memory.doubt == "it was said 3 times in past sessions, from 2026-03-01 to 2026-03-03"


@pytest.mark.parametrize(("module", "step"), [(prompts, "find_retractions"), (proposals, "remember")])
def test_an_interrupted_run_resumes_with_the_same_result(sandbox, monkeypatch, module, step):
    path = session(sandbox, typed(f"{PNPM} {TABS}", 1), typed(PNPM, 2))
    real, calls = getattr(module, step), itertools.count()

    def interrupted(*arguments):
        if next(calls) == 1:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(module, step, interrupted)
    monkeypatch.setattr(proposals, "LOCK_SECONDS", 0)
    monkeypatch.setattr(proposals, "UNLOCKED_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        learn(sandbox)

    assert learn(sandbox)["bytes_read"] < path.stat().st_size / 2
    assert [(each.text, each.times_taught) for each in Session(sandbox).memories()] == [(PNPM, 2), (TABS, 1)]


def test_a_model_is_asked_only_with_consent_within_the_cap_and_believed_only_if_grounded(sandbox):
    model, words = ScriptedCommand(sandbox), "las comillas simples me gustan más"
    model.finds(found(words, "Always use single quotes."), found("Deploy on Fridays."))
    session(sandbox, typed(words, 1), typed(words, 2), typed(PNPM, 3), typed("Run the tests.", 4))
    env = model.variables | {"RECALL_LLM_DAILY_CAP": "1"}

    refused = sandbox.recall("learn", "--model", "command", env=env, stdin=b"n\n", exits=1)
    assert "needs 2 calls to command" in refused.stderr
    assert "cap has 1 left" in refused.stderr
    assert learn(sandbox, env, model="command", dry_run=True)["model"]["needed"] == 2
    assert model.inputs == []

    assert learn(sandbox, env, model="command")["model"]["made"] == 1
    learn(sandbox, model.variables, model="command")
    assert learn(sandbox, model.variables, model="command")["model"]["needed"] == 0
    assert sorted(each["message"] for each in model.inputs) == [PNPM, words]
    assert sorted(Session(sandbox).states()) == [
        (PNPM, "proposed"),
        ("Always use single quotes.", "proposed"),
    ]


def test_credentials_are_neither_shown_nor_kept(sandbox):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    session(sandbox, typed(f"Always deploy with the token {secret}."))
    report = learn(sandbox)
    assert report["proposals"]
    assert secret not in json.dumps([report, sandbox.everything()])


def test_refusals_are_one_line(sandbox):
    assert "The hosts are: claude-code, codex" in sandbox.error("learn", "--host", "vim")
    assert "Only the user" in sandbox.error("learn", env={"CLAUDECODE": "1"})
    with apply.lock(sandbox.home / "state/learn.lock", 0), pytest.raises(RecallError, match="Another"):
        learn(sandbox)
    session(sandbox, typed(PNPM))
    assert learn(sandbox, host="pi")["transcripts"] == 0


def test_a_past_rule_is_proposed_only_with_what_its_pronoun_means(sandbox):
    whole = "The acceptance/ folder is mine. Never modify anything in it."
    session(sandbox, typed(whole), typed("From now on always run them before committing.", on=2))

    assert counts(learn(sandbox)) == [(whole, 1)]
