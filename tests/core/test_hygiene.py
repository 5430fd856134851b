"""Unused and duplicate rules, compaction, and the bounds on Recall's home."""

import itertools
import os
import time

import pytest

from recall_core import SessionEnd, journal
from recall_core.base import clock
from recall_core.base.memory import Checkpoint
from recall_core.features.hygiene import compaction, disuse, duplicates, retirement
from recall_core.features.hygiene.settings import threshold_bytes
from recall_core.store import activity
from support.agent import Agent
from support.models import Session

DAY = 24 * 3600
UNUSED = "Terraform modules live in infra/modules"
USED = "Docker images are built from Dockerfile.prod"


@pytest.fixture
def session(sandbox):
    return Session(sandbox, RECALL_LLM="off")


def briefed(sandbox, text, days=10, tallies=None, **fields):
    memory = sandbox.remember(text, said_at=clock.ago(days * DAY), **fields).memory
    with sandbox.open().write() as transaction:
        for name, count in ({"briefing": 20} | (tallies or {})).items():
            activity.add_to_tally(transaction, memory.id, name, clock.now(), count)
    return memory


def unused(session):
    with session.recall.read() as store:
        return [memory.text for memory in disuse.unused(store, session.project, 20, 7)]


def pairs(session, threshold):
    with session.recall.read() as store:
        found = duplicates.duplicates(store, session.project, threshold)
    return [(duplicate.text, kept.text) for duplicate, kept in found]


def aged(path, days):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


def add_calls(session, count, days):
    row = {"at": clock.ago(days * DAY), "project_id": "p", "worktree": "", "cwd": "", "call": "x" * 2000}
    with session.recall.write() as transaction:
        transaction.db.table("tool_calls").insert_all([row] * count)


def test_only_a_rule_that_could_have_shown_use_and_never_did_is_unused(sandbox, session):
    briefed(sandbox, UNUSED)
    for number, use in enumerate(disuse.USES):
        briefed(sandbox, f"Service {number} is deployed with helm", tallies={use: 1})
    briefed(sandbox, "Fixtures live in tests/data", days=3)
    briefed(sandbox, "Migrations live in db/steps", tallies={"briefing": 19})
    briefed(sandbox, "Clearing .cache fixed the webpack build", type="solution")
    for text in ("Never run git push --force", "Keep your answers short", "Call me Sam", "Don't apologise"):
        briefed(sandbox, text)
    assert unused(session) == [UNUSED]


def test_a_rule_keeps_the_use_of_a_duplicate_that_was_merged_into_it(sandbox, session):
    kept, duplicate = briefed(sandbox, UNUSED), briefed(sandbox, USED, tallies={"advice": 1})
    with session.recall.write() as transaction:
        retirement.merge(transaction, duplicate, kept, "user")
    assert unused(session) == []


def test_a_demoted_rule_is_promoted_for_good(sandbox, session):
    rule = briefed(sandbox, UNUSED)
    assert "Would have demoted" in sandbox.recall("rules", "demote", "--dry-run").stdout
    assert "No rule" in sandbox.recall("rules", "demote", env={"CLAUDE_RECALL_DEMOTE_MIN_LOADS": "21"}).stdout
    assert "not demoted" in sandbox.error("rules", "promote", rule.id)

    assert f"(undo: recall rules promote {rule.short_id})" in sandbox.recall("rules", "demote").stdout
    assert session.states() == [(UNUSED, "demoted")]

    sandbox.recall("rules", "promote", rule.short_id)
    sandbox.recall("rules", "demote", "--min-loads", "0", "--min-age-days", "0")
    assert session.states() == [(UNUSED, "active")]


def test_an_agent_cannot_run_the_commands_that_change_things(sandbox):
    for command in ("rules demote", "rules promote abcd", "rules dedup", "compact", "janitor --undo abcd"):
        assert "Only the user" in sandbox.error(*command.split(), env={"CLAUDECODE": "1"})


def test_automatic_demotion_is_opt_in_and_needs_a_host_that_shows_use(sandbox, session):
    automatic = Session(sandbox, RECALL_LLM="off", RECALL_AUTO_DEMOTE="true")
    rule = briefed(sandbox, UNUSED)
    automatic.record(SessionEnd, reason="turn")
    briefed(sandbox, USED, tallies={"advice": 1})
    session.record(SessionEnd, reason="turn")
    assert session.states() == [(UNUSED, "active"), (USED, "active")]

    automatic.record(SessionEnd, reason="turn")

    assert session.states() == [(UNUSED, "demoted"), (USED, "active")]
    [notice] = automatic.notices()
    assert f"recall rules promote {rule.short_id}" in notice


def test_a_citation_counts_once_for_the_rule_that_it_names(sandbox, session):
    ids = [sandbox.remember(text).memory.id for text in (UNUSED, USED, "Call close() on every pool")]
    message = (
        "Done (applied from memory: terraform modules go in infra/modules), and again (applied from memory: "
        f"{ids[0][:8]}). (Applied from memory: call close() on pools) (applied from memory: ...) "
        "(applied from memory: images need alt text and a caption)"
    )
    for reason in ("turn", "exit"):
        session.record(SessionEnd, reason=reason, last_message=message)
    with session.recall.read() as store:
        assert [activity.tallies(store, ids)[each]["cited"] for each in ids] == [1, 0, 1]


def test_dedup_keeps_the_most_trusted_wording_and_can_be_undone(sandbox, session):
    users, agents = "Always use pnpm for installing packages", "Use pnpm for installing packages"
    sandbox.load([{"text": users}, {"text": agents, "origin": "agent"}])
    assert "Would have merged" in sandbox.recall("rules", "dedup", "--dry-run").stdout
    assert "from 0 to 1" in sandbox.error("rules", "dedup", "--threshold", "nan")

    undo = sandbox.recall("rules", "dedup").stdout.partition("(undo: recall ")[2].rstrip(")\n")
    assert dict(session.states()) == {users: "active", agents: "superseded"}

    sandbox.recall(*undo.split())
    assert dict(session.states()) == {users: "active", agents: "active"}
    assert pairs(session, 0) == []


def test_dedup_never_merges_across_negation_object_or_scope(sandbox, session):
    texts = [
        "Use semicolons in TypeScript files",
        "Don't use semicolons in TypeScript files",
        "Use semicolons in JavaScript files",
        "Use semicolons in TypeScript test files",
        "Run the linter before committing",
        "Run the linter after committing",
        "Run the tests before committing",
        "Run the linter and the tests before committing",
        "Prefer tabs over spaces",
        "Prefer spaces over tabs",
        "Name the column userId",
        "Name the column userID",
        "Keep lines under 100 characters",
        "Keep lines under 120 characters",
        "Never edit files in src/generated",
        "Never edit files in lib/generated",
        "Copy settings from staging to production",
        "Copy settings from production to staging",
    ]
    sandbox.load([{"text": text} for text in texts])
    sandbox.remember(texts[4], universal=True)
    assert pairs(session, 0) == []


def test_dedup_ends_no_guard(sandbox, session):
    strict, plain = "Never run git push --force", "Don't run git push --force"
    sandbox.load([{"text": strict, "guard_mode": "always"}, {"text": plain}])
    assert pairs(session, 0) == [(plain, strict)]


def test_dedup_compares_each_rule_with_only_a_few(sandbox, session, monkeypatch):
    names = ["".join(letters) for letters in itertools.product("bcdfgh", repeat=3)]
    sandbox.load([{"text": f"Deploy the {name} service with helm charts"} for name in names])
    compared = []
    monkeypatch.setattr(duplicates, "compare", lambda *texts: compared.append(texts))
    pairs(session, 0)
    assert 0 < len(compared) <= duplicates.COMPARED * len(names)


def test_compact_drops_old_events_and_files_and_nothing_that_is_remembered(sandbox, session):
    memory, home = briefed(sandbox, UNUSED, days=400), session.recall.home
    checkpoint = Checkpoint(completed="a", remaining="b", updated_at=clock.ago(400 * DAY))
    with session.recall.write() as transaction:
        transaction.put_checkpoint(session.project, checkpoint)
    add_calls(session, 600, days=31)
    add_calls(session, 1, days=29)
    stale = [aged(home.sessions / "old", 31), aged(home.state / "host-0.called", 366)]
    fresh = [aged(home.sessions / "new", 29), aged(home.backups / "config/a/1.bak", 400)]
    size = home.database.stat().st_size

    planned = sandbox.recall("compact", "--dry-run").stdout
    assert all(path.exists() for path in stale)
    said = sandbox.recall("compact").stdout

    for report in (planned, said):
        assert [line.split() for line in report.splitlines()[1:3]] == [
            ["tool", "calls", "600"],
            ["session", "records", "1"],
        ]
    assert home.database.stat().st_size < size / 3
    assert [path.exists() for path in stale + fresh] == [False, False, True, True]
    assert sandbox.json("search", "terraform")
    with session.recall.read() as store:
        assert (store.get(memory.id), len(store.history(memory.id))) == (memory, 1)
        assert store.checkpoint(session.project) == checkpoint
        assert len(store.query("SELECT 1 FROM tool_calls")) == 1


def test_upkeep_vacuums_only_past_the_threshold_and_when_there_is_space_to_gain(sandbox, session):
    def compactions_after_upkeep(threshold):
        compaction.daily_upkeep(sandbox.open(RECALL_COMPACT_THRESHOLD=threshold))
        return sum(line.source == "upkeep" for line in session.recall.log.lines())

    add_calls(session, 300, days=31)
    assert [compactions_after_upkeep(each) for each in ("10MB", "huge", "1KB", "1KB")] == [0, 0, 1, 1]


def test_with_an_unusable_store_the_worker_trims_the_journal_but_keeps_prompts(sandbox, session):
    home, agent = session.recall.home, Agent(sandbox)
    agent.hears("never use eval")
    agent.tries("make")
    oldest = journal.pending(home)[-1]
    for _ in range(journal.MAX_BACKLOG):
        (home.journal / journal.new_name("-later.v1.json")).write_bytes(oldest.read_bytes())
    home.database.write_bytes(b"not a database" * 100)

    sandbox.run(["python", "-m", "recall_core.worker"])

    assert (len(journal.pending(home)), oldest.exists()) == (journal.MAX_BACKLOG + 1, False)
    assert journal.read(journal.pending(home)[0]).event.text == "never use eval"


def test_the_threshold_is_a_size(sandbox):
    def parsed(value):
        return threshold_bytes(sandbox.open(CLAUDE_RECALL_COMPACT_THRESHOLD=value).settings)

    assert [parsed(each) for each in ("10MB", "1.5 kb", "2048")] == [10 << 20, 1536, 2048]
    assert "such as 500KB" in sandbox.error("config", "set", "compact_threshold", "1 lot")
    bad = {"RECALL_COMPACT_THRESHOLD": "lots"}
    assert "compact_threshold cannot be 'lots'" in sandbox.error("compact", env=bad)
    assert "compact_threshold cannot be 'lots'" in sandbox.recall("doctor", env=bad, exits=1).stdout


def test_too_many_memories_are_warned_of_once_and_none_is_dropped(sandbox):
    limit = {"RECALL_MAX_MEMORIES": "1", "RECALL_LLM": "off"}
    session = Session(sandbox, **limit)
    for text in (UNUSED, USED):
        sandbox.remember(text)
    for _ in range(2):
        session.record(SessionEnd, reason="turn")
    [notice] = session.notices()
    assert "2 memories are active" in notice
    assert "2 memories are active" in sandbox.recall("doctor", env=limit).stdout
    assert session.states() == [(UNUSED, "active"), (USED, "active")]
