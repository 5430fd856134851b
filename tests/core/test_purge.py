"""`recall delete --purge` leaves no byte of a secret in the home, and leaves all else as it was."""

import json
import random
import sqlite3
import string
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from recall_core import Checkpoint, Event, Job, Prompt, SessionState, journal
from recall_core.apply import work
from recall_core.journal import jobs, notices
from recall_core.language import particulars
from recall_core.language.traces import MANY, Trace, Traces
from recall_core.memories import automatic, curation
from recall_core.purge import files, purge, survey
from recall_core.purge.plan import plan_for
from recall_core.store import backups, search_log
from support.agent import Agent

ORDINARY_RULE = "always ask the client before a staging release"
ORDINARY_CALL = "make release TARGET=staging"
ORDINARY_TASK = "tell the client about the staging server"


@pytest.fixture(autouse=True)
def no_model(sandbox):
    sandbox.env["RECALL_LLM"] = "off"


def column(sandbox, sql, database=None):
    with closing(sqlite3.connect(database or sandbox.home / "recall.db")) as db, db:
        return [row[0] for row in db.execute(sql)]


def files_with(sandbox, *words):
    """Search the bytes without Recall's own matcher."""
    paths = (path for path in sandbox.user.rglob("*") if path.is_file())
    return [
        path.name for path in paths if any(w.lower().encode() in path.read_bytes().lower() for w in words)
    ]


def commands(sandbox):
    return column(sandbox, "SELECT json_extract(call, '$.command') FROM tool_calls")


def lists(agent, *tasks):
    todos = [{"content": task, "status": "pending", "activeForm": task} for task in tasks]
    done = {"hook_event_name": "PostToolUse", "tool_response": {}}
    agent.tries("", tool_name="TodoWrite", tool_input={"todos": todos}, **done)


def entry(sandbox, event):
    recall = sandbox.open()
    place = {"project": recall.project(sandbox.project), "settings": recall.settings}
    return journal.Entry(at="2026-01-01T00:00:00+00:00", runtime="claude-code", event=event, **place)


def save_checkpoint(sandbox, remaining):
    recall = sandbox.open()
    checkpoint = Checkpoint(completed="", remaining=remaining, updated_at="2026-01-01T00:00:00+00:00")
    with recall.write() as transaction:
        transaction.put_checkpoint(recall.project(sandbox.project), checkpoint)


def made_up(rng):
    """Return a secret, and the piece of it that no escaping or stemming would change."""
    word = "".join(rng.choice("bdfgkpvz") + rng.choice("aiou") for _ in range(4)) + "x"
    digits = "".join(rng.choices(string.digits, k=2))
    forms = (word, word.title(), f"{word}{digits}", f"blue-{word}-{digits}", f"{word}.acme.internal")
    return rng.choice([*forms, f"é{word}ü", f"{word}@example.test"]), word


def scatter(sandbox, rng, secret):
    """Leave the secret, never in the memory's sentence, in a random choice of the places that keep text."""
    recall, agent, project = sandbox.open(), Agent(sandbox), sandbox.open().project(sandbox.project)
    home, place = recall.home, {"session": "one", "cwd": str(sandbox.project)}

    def spelled():
        return rng.choice([secret, secret.upper(), f'"{secret}"', f"one\n{secret}", f"x={quote(secret)}"])

    def quoted_by_another():
        sandbox.remember("keep commits small", quote=f"keep commits small, and see {spelled()}")

    def edited_out_of_another():
        other = sandbox.remember(f"reports go to {secret} weekly").memory
        backups.before_migration(home, "edit")
        with recall.write() as transaction:
            curation.edit(transaction, other, "reports go out weekly", None)

    def set_aside():
        journal.append(home, entry(sandbox, Prompt(**place, text=f"what is {spelled()}?")), "0-failed")
        journal.set_aside(home, next(home.journal.glob("0-failed*")))

    places = [
        lambda: agent.runs(f"grep -r {secret} src"),
        lambda: agent.runs("make check", 2, f"make: *** cannot reach {secret}"),
        lambda: agent.uses("Write", file_path="notes.md", content=f"{'word ' * 300}{spelled()}"),
        lambda: lists(agent, ORDINARY_TASK, f"rotate {spelled()}"),
        lambda: save_checkpoint(sandbox, f"{ORDINARY_TASK}; then check {spelled()}"),
        lambda: recall.log.error("test", f"cannot read {spelled()}"),
        lambda: recall.log.host_failed("claude-code", spelled()),
        lambda: search_log.note(home, project, "cli", spelled(), 0),
        lambda: notices.post(home, "claude-code", "two", project, spelled()),
        lambda: jobs.post(home, entry(sandbox, Event(**place)), Job(task="test", data={"a": spelled()})),
        lambda: SessionState(home, "claude-code", "one").set("test", [spelled()]),
        quoted_by_another,
        edited_out_of_another,
        set_aside,
    ]
    for number, leave in enumerate(rng.sample(places, 10)):
        leave()
        if rng.random() < 0.2:
            work(recall, 60)
            backups.before_migration(home, str(number))
    work(recall, 60)
    backups.daily(home)


@pytest.mark.parametrize("seed", range(12))
def test_no_byte_of_a_secret_is_left_and_ordinary_things_stay(sandbox, seed):
    rng = random.Random(seed)
    (secret, piece), (older_secret, older_piece) = made_up(rng), made_up(rng)
    kept = sandbox.remember(ORDINARY_RULE).memory
    Agent(sandbox).runs(ORDINARY_CALL)
    older = sandbox.remember(f"the client calls the staging release {older_secret}", key="name").memory
    memory = sandbox.remember(f"never tell the client about {secret}", key="name", override=True).memory
    scatter(sandbox, rng, rng.choice([secret, older_secret]))
    tasks = "SELECT remaining FROM checkpoints UNION ALL SELECT tasks FROM progress"
    had_task = [ORDINARY_TASK in each for each in column(sandbox, tasks)]
    others = {each["id"] for each in sandbox.json("list", "--state", "any")} - {older.id, memory.id}
    assert len(files_with(sandbox, piece, older_piece)) > 3

    if seed % 2:
        done = sandbox.recall("delete", "--purge", memory.id)
    else:
        done = sandbox.recall("delete", "--purge", "--text", secret.upper(), "--text", older_secret, "--yes")

    assert files_with(sandbox, piece, older_piece) == []
    assert piece not in done.stdout + done.stderr
    assert {each["id"] for each in sandbox.json("list", "--state", "any")} == others
    assert ORDINARY_CALL in commands(sandbox)
    assert [ORDINARY_TASK in each for each in column(sandbox, tasks)] == had_task
    assert kept.text in sandbox.briefing()
    for database in (sandbox.home / "recall.db", *backups.every(sandbox.open().home)):
        assert column(sandbox, "PRAGMA integrity_check", database) == ["ok"]
        assert ORDINARY_RULE in column(sandbox, "SELECT text FROM memories", database)


def test_the_lineage_goes_but_not_a_successor_or_a_rule_that_was_restored(sandbox):
    def teach(text):
        return sandbox.remember(text, key="host", override=True).memory

    restored, first = teach("the host is quorvex"), teach("the host is zanzibar")
    backups.daily(sandbox.open().home)
    second, duplicate = teach("the host is timbuktu"), sandbox.remember("ask for atlantis").memory
    successor = teach("the host is in the wiki")
    with sandbox.open().write() as transaction:
        automatic.merge(transaction, duplicate, second, "agent")
    sandbox.recall("restore", restored.id)

    done = sandbox.recall("delete", "--purge", second.id)

    assert done.stdout.splitlines() == [f"Erased {m.short_id} for good." for m in (second, first, duplicate)]
    assert files_with(sandbox, "zanzibar", "timbuktu", "atlanti") == []
    assert set(sandbox.texts("--state", "any")) == {restored.text, successor.text}


def test_a_facts_other_values_stay(sandbox):
    def state(value):
        return sandbox.remember(f"db host {value}", subject="db", predicate="host", object=value).memory

    *_, current = map(state, ("zanzibar", "timbuktu", "zanzibar"))

    sandbox.recall("delete", "--purge", current.id)

    assert (sandbox.texts("--state", "any"), files_with(sandbox, "zanzibar")) == (["db host timbuktu"], [])


def test_the_next_briefing_has_the_checkpoint_without_the_secret(sandbox):
    memory = sandbox.remember("the door of Blue Harbor is number 4471").memory
    sandbox.recall("checkpoint", "save", "--completed", "x", "--remaining", "visit blue harbor, door 4471")

    done = sandbox.recall("delete", "--purge", memory.id)

    assert "checkpoints (1)" in done.stdout
    assert "visit [erased], door [erased]" in sandbox.briefing()


def test_a_code_that_another_memory_has_is_named_and_a_word_is_only_noted(sandbox):
    code, word = (sandbox.remember(f"never mention {each}").memory for each in ("hunter22", "zanzibar"))
    other = sandbox.remember("hunter22 runs in zanzibar").memory

    assert f"also in memory {other.short_id}" in sandbox.error("delete", "--purge", code.id)
    assert f'"zanzibar", which memory {other.short_id}' in sandbox.recall("delete", "--purge", word.id).stdout
    assert sandbox.texts() == [other.text]


@pytest.mark.parametrize("by_text", [True, False])
def test_words_that_are_joined_in_an_identifier_go(sandbox, by_text):
    memory, agent = sandbox.remember("the acquisition target is Quokka Partners").memory, Agent(sandbox)
    for command in ("cat QuokkaPartners.md", "ls quokkapartners", ORDINARY_CALL):
        agent.runs(command)
    agent.settle()
    assert len(commands(sandbox)) == 3

    sandbox.recall(
        "delete", "--purge", *(("--text", "Quokka Partners", "--yes") if by_text else (memory.id,))
    )

    assert (files_with(sandbox, "quokka"), commands(sandbox)) == ([], [ORDINARY_CALL])


def test_a_purge_says_that_it_cannot_look_for_a_redacted_part(sandbox):
    memory, agent = sandbox.remember("the staging door code is green-table-42").memory, Agent(sandbox)
    agent.runs("./door green-table-42")
    agent.runs("./other Summer2024")

    said = sandbox.recall("delete", "--purge", memory.id).stdout

    assert ("cannot look for" in said, "--purge --text -" in said) == (True, True)
    sandbox.recall("delete", "--purge", "--text", "-", "--yes", stdin=b"green-table-42\n")
    assert (files_with(sandbox, "green-table"), commands(sandbox)) == ([], ["./other [redacted]"])


def test_among_many_traces_each_is_found_however_its_words_are_joined():
    rng = random.Random(1)
    phrases = [[made_up(rng)[1][: rng.randint(3, 9)] for _ in range(3)] for _ in range(MANY * 2)]
    traces = Traces(Trace(" ".join(words)) for words in phrases)

    for words, trace in zip(phrases, traces.each, strict=True):
        for joint in ("", "_", "%20", "\\n"):
            assert trace in traces.those_in("x" * rng.randrange(9) + joint.join(map(str.title, words)))


def test_the_calls_of_a_tool_that_a_rule_names_are_left(sandbox):
    agent, kept = Agent(sandbox), ["cd src && gofumpt -w .", "git push origin main", "which gofumpt"]
    for line in (*kept, "docker run zanzibar", "zanzibar-sync", "hunter22"):
        agent.runs(line)
    rule = sandbox.remember("never run git push origin main before gofumpt checks zanzibar hunter22").memory

    assert '"gofumpt", which a recorded command' in sandbox.recall("delete", "--purge", rule.id).stdout
    assert sorted(commands(sandbox)) == kept


def test_a_word_of_the_projects_path_is_left(sandbox):
    sandbox.project = sandbox.root / "zanzibar"
    sandbox.project.mkdir()
    memory, agent = sandbox.remember("zanzibar is built nightly").memory, Agent(sandbox)
    agent.runs("make")

    assert "a project's path" in sandbox.recall("delete", "--purge", memory.id).stdout
    assert commands(sandbox) == ["make"]
    sandbox.remember("use tabs")
    error = sandbox.error("delete", "--purge", "--text", "zanzibar", "--yes")
    assert ("table projects" in error, "table taught_in" in error) == (True, True)


def test_a_file_that_recall_cannot_change_is_named(sandbox):
    memory = sandbox.remember("never mention zanzibar").memory
    (sandbox.home / "mine").mkdir()
    (sandbox.home / "mine/notes").write_bytes(b"\xff" * (files.CHUNK_BYTES - 4) + b"ZANZIBAR")
    (sandbox.home / "backups").mkdir(exist_ok=True)
    (sandbox.home / "backups/daily-1.db").write_text("not a database")

    error = sandbox.error("delete", "--purge", memory.id)

    assert "mine/notes still holds the text" in error
    assert error.endswith("daily-1.db.")
    assert sandbox.texts() == []


def test_the_check_finds_bytes_that_no_row_uses(sandbox):
    recall = sandbox.open()
    sandbox.remember("use tabs")
    with closing(sqlite3.connect(recall.home.database)) as db:
        db.executescript("PRAGMA secure_delete = 0; CREATE TABLE t AS SELECT 'zanzibar' AS a; DROP TABLE t")
    with recall.read() as store:
        plan = plan_for(recall.home, store, [], ["zanzibar"])

    assert survey.of_home(recall.home, plan) == [survey.Sighting(path=recall.home.database)]
    assert purge(recall, [], ["zanzibar"]).remains == []
    assert files_with(sandbox, "zanzibar") == []


def test_an_interrupted_purge_can_be_run_again(sandbox, monkeypatch):
    memory = sandbox.remember("never mention zanzibar").memory
    sandbox.open().log.error("test", "zanzibar")

    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(files, "erase", interrupt)
        with pytest.raises(KeyboardInterrupt):
            purge(sandbox.open(), [memory.id])
    sandbox.recall("delete", "--purge", memory.id)

    assert files_with(sandbox, "zanzibar") == []


def test_an_entry_that_arrives_meanwhile_still_teaches_its_other_rule(sandbox):
    home = sandbox.open().home
    prompt = Prompt(session="one", cwd=str(sandbox.project), text="Is zanzibar up? Always use pnpm, not npm.")
    journal.append(home, entry(sandbox, prompt))

    files.erase(home, [], Traces([Trace("zanzibar")]))

    assert files_with(sandbox, "zanzibar") == []
    assert ["pnpm" in memory["text"] for memory in sandbox.everything()] == [True]


def test_a_text_is_shown_masked_and_goes_only_after_a_yes(sandbox):
    memory = sandbox.remember("ask Anna Lindqvist first").memory
    Agent(sandbox).runs("git log --author 'anna lindqvist'")
    arguments = ("delete", "--purge", "--text", "-")

    refused = sandbox.recall(*arguments, stdin=b"anna lindqvist\n", exits=1)

    assert f"{memory.short_id} (active) ask [erased] first" in refused.stdout
    assert "1 row of tool_calls" in refused.stdout
    assert "lindqvist" not in (refused.stdout + refused.stderr).lower()
    assert sandbox.texts() == [memory.text]
    sandbox.recall("--verbose", *arguments, stdin=b"anna lindqvist\ny\n")
    assert files_with(sandbox, "lindqvist") == []


@pytest.mark.parametrize(
    ("arguments", "env", "exits", "message"),
    [
        (("--purge", "--text", " a b c "), {}, 1, "under 4 characters"),
        (("--purge", "--text", ""), {}, 1, "under 4 characters"),
        (("--purge", "--text", "Active"), {}, 1, "store itself"),
        (("--purge", "--text", "tabs"), {"CLAUDECODE": "1"}, 1, "Only the user"),
        (("--text", "tabs"), {}, 2, "needs --purge"),
        (("--purge",), {}, 2, "give a memory's id"),
    ],
)
def test_a_text_that_cannot_safely_go_is_refused(sandbox, arguments, env, exits, message):
    sandbox.remember("use tabs")

    assert message in sandbox.error("delete", *arguments, "--yes", env=env, exits=exits)
    assert sandbox.texts() == ["use tabs"]


def test_a_text_goes_from_any_plugins_table_and_from_what_a_model_derived(sandbox):
    rule = sandbox.remember("use pnpm, not npm").memory
    column(sandbox, 'CREATE TABLE theirs AS SELECT \'{"host": "zanzibar", "n": 1}\' AS data')
    column(sandbox, 'UPDATE derived SET from_model = \'{"terms": ["zanzibar"]}\'')

    sandbox.recall("delete", "--purge", "--text", "zanzibar", "--yes")

    assert column(sandbox, "SELECT data FROM theirs") == ['{"host": "[erased]", "n": 1}']
    assert files_with(sandbox, "zanzibar") == []
    assert rule.text in Agent(sandbox).tries("npm install").stop


@pytest.mark.parametrize("seed", range(4))
def test_a_trace_is_found_and_masked_however_it_is_escaped(seed):
    rng = random.Random(seed)
    for _ in range(60):
        middle = "".join(rng.choices("abcXYZ019 \"'\\/\n%_.*(éÜж東😀", k=rng.randint(2, 12)))
        secret = f"{rng.choice(['q', '$q', 'É'])}{middle}{rng.choice(['z', 'z!', '京'])}"
        traces, text = Traces([Trace(secret)]), f"before\n{rng.choice([str.upper, str])(secret)} after"
        once = json.dumps([text], ensure_ascii=rng.random() < 0.5)

        for written in (text, once, json.dumps([once]), quote(text)):
            assert traces.found_in(written), (secret, written)
            assert not traces.found_in(traces.masked(written))
        assert json.loads(traces.masked(once)) == ["before\n[erased] after"]


def test_any_stretch_of_a_long_memory_is_masked(sandbox):
    words = random.Random(1).sample(
        Path(particulars.__file__).with_name("everyday_words.txt").read_text().split(), 200
    )
    memory = sandbox.remember(" ".join(words)).memory
    save_checkpoint(sandbox, f"{words[9]} {words[3]}: {' '.join(words[50:70])}.")
    sandbox.open().log.error("test", json.dumps("\n".join(words[100:110])))

    sandbox.recall("delete", "--purge", memory.id)

    assert column(sandbox, "SELECT remaining FROM checkpoints") == [f"{words[9]} {words[3]}: [erased]."]
    assert sandbox.open().log.lines()[-1].message == '"[erased]"'


@pytest.mark.parametrize(
    ("secret", "text", "masked"),
    [
        ("anna", "planning with Anna_2", "planning with [erased]_2"),
        ("4471", "a4471f 4471", "a4471f [erased]"),
        ("hunter2", "mysql -phunter2", "mysql -p[erased]"),
        ("田中", "明日田中さんに", "明日[erased]さんに"),
        ("café", "CAFE\u0301 cafe", "[erased] cafe"),
        ("blue harbor", "BLUE-HARBOR, blue sky", "[erased], blue sky"),
        ("Blue Harbor", "BlueHarbor.txt blueharbor", "[erased].txt [erased]"),
        ("BlueHarbor", "blue harbor, BLUE_HARBOR", "[erased], [erased]"),
        ("anna", "toAnnaNotes PDFAnna Savannah HOSANNA", "to[erased]Notes PDF[erased] Savannah HOSANNA"),
        ("10.0.0.1", "10001 10.0.0.1", "10001 [erased]"),
        ("strasse", "die Straße", "[erased]"),
    ],
)
def test_what_a_trace_matches(secret, text, masked):
    assert Traces([Trace(secret)]).masked(text) == masked


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Always run the unit tests with pytest on Python 3.11 before pushing", set()),
        ("serve getUserName from src/api.ts on port 8080 since 2026-01-31, as base64", set()),
        ("Niemals ohne Freigabe auf Produktion ausrollen", set()),
        ("the codename is zanzibar", {"zanzibar"}),
        ("call 555-201-994 or ops@example.test", {"555-201-994", "ops@example.test"}),
        ("the hint is green-table-42 or ab3$cd", {"green-table-42", "ab3$cd"}),
        ("We are buying Blue River Capital", {"Blue River Capital", "River"}),
        ("ホストはzanzibarです", {"zanzibar"}),
    ],
)
def test_which_parts_give_a_text_away(text, expected):
    assert {
        *particulars.codes_in(text),
        *particulars.rare_words_in(text),
        *particulars.names_in(text),
    } == expected
