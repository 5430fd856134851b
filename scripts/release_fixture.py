"""Write tests/data/releases/VERSION: what this version leaves on disk, which every later one must open.

.venv/bin/python scripts/release_fixture.py
"""

import gzip
import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import get_args

TESTS = Path(__file__).resolve().parent.parent / "tests"
sys.path.insert(0, str(TESTS))

from recall_core import BeforeTool, Event, Selection, SessionStart, ToolCall, journal  # noqa: E402
from recall_core.base import clock  # noqa: E402
from recall_core.base.memory import STATES, Origin  # noqa: E402
from recall_core.features.transfer import backlog  # noqa: E402
from recall_core.hosts.installer import target_for  # noqa: E402
from recall_core.memories import automatic, curation  # noqa: E402
from recall_sync.remote import Remote  # noqa: E402
from recall_team import entries  # noqa: E402
from support.agent import Agent  # noqa: E402
from support.killing import no_worker  # noqa: E402
from support.machines import bare_repository  # noqa: E402
from support.models import ScriptedCommand, Session, found  # noqa: E402
from support.parsers import HOSTS  # noqa: E402
from support.past_sessions import CFG_ERROR, PastSession, steps  # noqa: E402
from support.sandbox import BIN, Sandbox, eventually  # noqa: E402

#: Stands for this machine's folders. It must not exist, so that the project counts as moved.
PLACE = "/nowhere"
LEFT_OUT = "https://git.example.test/client/site.git"
REMOTE = "https://example.test/shop.git"
RULE, WAITING_RULE = "use pnpm here, not npm", "never commit to main"
#: One of core's, and one of a plugin's.
SETTINGS = {"load_budget_tokens": 1500, "stop_debounce_ms": 60000}
#: Kept under other names, so that no agent here takes them for this repository's.
TEAM_FILES = ("recall.toml", "AGENTS.md")
MAX_BYTES = 300_000


def teach_rules(box):
    def stored(text, *options):
        return box.json("store", text, *options)["id"]

    model = ScriptedCommand(box)
    model.finds(found("always use tabs", "Always indent with tabs."))
    Session(box, RECALL_LLM="command", **model.variables).say("always use tabs")
    for text in ("use npm here, not pnpm", RULE, RULE):
        stored(text)
    stored("Write dates as 2026-01-31, même en français 数据", "--global", "--metadata", '{"team": "web"}')
    guarded = stored("leave the deployment to me", "-t", "devops")
    box.recall("guard", "add", guarded, "--command", "make deploy")
    box.recall("guard", "set", guarded, "always")
    box.recall("edit", stored("keep functions short"), "keep functions under 40 lines")
    box.recall("delete", stored("name branches after the ticket"))
    box.remember("The cart is cached in Redis", origin="agent", type="project-knowledge")
    unused = box.remember("prefer small images").memory
    with box.open().write() as transaction:  # it takes weeks of disuse otherwise
        automatic.demote(transaction, unused, "observed")


def share_rules(box):
    """Share one rule and one line of a rule file. Return each entry's fingerprint, which trust depends on."""
    (box.project / "AGENTS.md").write_text("- Never run `make wipe`.\n")
    box.recall("adopt", "--yes")
    box.recall("share", "--adopted")
    rule = box.json("store", "never run `terraform apply`", "--until", "2999-01-01")["id"]
    box.recall("guard", "set", rule, "always")
    box.recall("share", rule)
    box.recall("delete", rule)  # so that only the team's copy stops the call
    box.git("add", *TEAM_FILES)
    box.git("commit", "-qm", "Share the rules")
    fingerprints = {each.name: each.fingerprint for each in entries.parse(entries.read(box.project))}
    return {"fingerprints": fingerprints, "stopped": ["make wipe", "terraform apply"]}


def state_facts(box):
    scripts = {"test": "vitest", "build": "tsc", "lint": "eslint ."}
    (box.project / "package.json").write_text(json.dumps({"name": "shop", "scripts": scripts}))
    box.git("add", ".")
    box.git("commit", "-qm", "Add the manifest")
    box.recall("memory", "ingest")
    approved, rejected, purged, *_ = (each["id"] for each in box.json("list", "--state", "proposed"))
    box.recall("review", "approve", approved)
    box.recall("review", "reject", rejected)
    box.recall("delete", "--purge", purged)
    box.remember("Deploys wait for the release manager", origin="agent", doubt="nobody confirmed it")
    for value, since in (("mysql", "2024-01-01"), ("postgres", "2025-01-01")):
        fact = ("--subject", "shop", "--predicate", "database", "--object", value, "--valid-from", since)
        box.recall("memory", "remember", *fact)


def import_one_from_claude_recall(box):
    theirs = json.loads((TESTS / "data/claude-recall/export-shop-api.json").read_bytes())
    (file := box.root / "theirs.json").write_text(json.dumps(theirs | {"memories": theirs["memories"][:1]}))
    box.recall("import", file, "--here")


def work(box):
    transcript = box.root / "transcript.jsonl"
    row = {"type": "user", "message": {"content": "fix the cart"}, "origin": {"kind": "human"}}
    transcript.write_text(json.dumps(row) + "\n")
    todos = [{"content": "the cart", "status": "completed"}, {"content": "its tests", "status": "pending"}]
    for session in ("monday", "tuesday"):
        agent = Agent(box, session=session)
        agent.starts()
        agent.hears("fix the cart")
        agent.tries("npm install")
        agent.runs("pytest", 127, "bash: pytest: command not found")
        agent.runs("uv run pytest", 0, "3 passed")
        agent.tries("", hook_event_name="PostToolUse", tool_name="TodoWrite", tool_input={"todos": todos})
        agent.hears("", hook_event_name="SessionEnd", reason="logout", transcript_path=str(transcript))
        agent.settle()
    box.recall("checkpoint", "save", "--completed", "the cart", "--remaining", "the checkout page")
    return box.json("handoff", "--objective", "Finish the checkout page")["fingerprint"]


def keep_history(box):
    """Index three sessions, one of them in a pause, and forget one. Return what the history then holds."""
    kept = PastSession(box).user("choose a database").ran("node app.js", CFG_ERROR, 1)
    kept.call("Write", file_path="cfg.js").result("Created").agent("SQLite, since it needs no server. " * 9)
    forgotten = PastSession(box).user("forget this")
    box.recall("pause")
    PastSession(box).user("said in a pause")
    box.recall("resume")
    box.recall("history", "index")
    box.recall("history", "forget", forgotten.id)
    return {"session": kept.id, "forgotten": forgotten.id, "steps": steps(box), "query": "cfg.js"}


def copy_compacted(db, target):
    """Copy a database without its free pages, which may hold this machine's paths."""
    db.commit()
    db.execute("VACUUM")
    with closing(sqlite3.connect(target)) as copy:
        db.backup(copy)


def copy_history(box, target, placeless):
    with closing(sqlite3.connect(box.home / "history.db")) as db:
        db.create_function("placeless", 1, placeless)
        db.execute("UPDATE sessions SET folder = placeless(folder), root = placeless(root)")
        db.execute("UPDATE positions SET aliases = placeless(aliases)")
        copy_compacted(db, target)


def sync(box):
    """Return the files of a remote that has had an erasure and both kinds of purge, and sync's settings."""
    url = bare_repository(box.root / "remote.git")
    erased, purged = (box.remember(f"the old gateway is {name}").memory for name in ("ibex41", "okapi52"))
    box.recall("sync", "setup", url, "--leave-out", box.repository("client", LEFT_OUT))
    settings = (box.home / "sync/settings.json").read_text()
    with box.open().write() as transaction:
        curation.erase(transaction, [erased])
    box.recall("delete", "--purge", purged.id)
    box.recall("delete", "--purge", "--text", "Blue Harbor", "--yes")
    box.recall("sync")
    box.recall("sync", "include", "client")
    box.recall("sync", "off")
    snapshot = Remote(str(url), box.root / "mirror.git", box.env).fetch()
    return snapshot.read(snapshot.blobs), settings


def leave_entries(box):
    recall, agent = box.open(), Agent(box, session="wednesday")
    with recall.write() as transaction:  # it takes an import of thousands otherwise
        backlog.add(transaction, [transaction.memories(Selection())[0].id], transaction.revision())
    agent.hears(WAITING_RULE)
    agent.runs("ls")
    agent.hears("", hook_event_name="Stop", last_assistant_message="Done.")
    written = {type(journal.read(path).event).__name__ for path in journal.pending(recall.home)}
    place = {"runtime": "claude-code", "project": recall.project(box.project), "settings": recall.settings}
    for kind in (Event, SessionStart):  # a hook writes these only now and then
        if kind.__name__ not in written:
            event = kind(session="wednesday", cwd=str(box.project))
            journal.append(recall.home, journal.Entry(at=clock.now(), event=event, **place))
    kinds = {type(journal.read(path).event).__name__ for path in journal.pending(recall.home)}
    assert kinds == set(journal._KINDS), kinds


def wired_hooks(box):
    """Each host's command as setup wrote it, and a call that it must stop."""
    for host in HOSTS:
        box.recall(host, "setup")
        recall = box.open()
        runtime, call = recall.runtime(host), ToolCall(kind="shell", name="shell", command="npm install")
        target = target_for(recall, runtime).replace(project=recall.project(box.project))
        payload = runtime.rehearse(BeforeTool(session=host, cwd=str(box.project), call=call))
        yield {"host": host, "command": runtime.installer().hook_commands(target)[0], "payload": payload}


def recorded_memories(box):
    with box.open().read() as store:
        memories = store.memories(Selection(state=None))
        assert {each.state for each in memories} == set(STATES)
        assert {each.origin for each in memories} == set(get_args(Origin))
        return [
            each.as_dict() | {"history": [step.as_dict() for step in store.history(each.id)]}
            for each in memories
        ]


def copy_store(box, target, placeless):
    with closing(sqlite3.connect(box.home / "recall.db")) as db:
        db.create_function("placeless", 1, placeless)
        for [table] in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            assert db.execute(f"SELECT 1 FROM {table}").fetchone(), f"{table} has no row"
            for [name] in db.execute("SELECT name FROM pragma_table_info(?)", [table]).fetchall():
                sql = f'UPDATE {table} SET "{name}" = placeless("{name}") WHERE instr("{name}", ?)'
                if not table.startswith("memory_terms"):
                    db.execute(sql, [str(box.root)])
        copy_compacted(db, target)


def write(box, folder):
    def placeless(text):
        return text.replace(str(box.root), PLACE).replace(str(BIN), f"{PLACE}/bin")

    box.env["RECALL_LLM"] = "off"
    box.project = box.repository("shop", REMOTE)
    for name, value in SETTINGS.items():
        box.recall("config", "set", name, str(value))
    teach_rules(box)
    state_facts(box)
    import_one_from_claude_recall(box)
    team = share_rules(box)
    handoff, hooks = work(box), list(wired_hooks(box))
    eventually(lambda: not box.processes())
    synced, sync_settings = sync(box)
    expected = {
        "remote": REMOTE,
        "team": team,
        "settings": SETTINGS,
        "remaining": "the checkout page",
        "handoff": handoff,
        "stopped": ["npm install", "make deploy"],
        "waiting": WAITING_RULE,
        "hooks": hooks,
        "history": keep_history(box),
        "memories": recorded_memories(box),
    }
    texts = {
        "expected.json": json.dumps(expected, indent=1, ensure_ascii=False) + "\n",
        "export.json": box.recall("export", "--global").stdout,
        "sync-settings.json": sync_settings,  # not in home/, or each test of that would start a sync
        **{f"sync/{path}": data.decode() for path, data in synced.items()},
        **{f"team/{name}.txt": (box.project / name).read_text() for name in TEAM_FILES},
    }
    with no_worker(box):
        leave_entries(box)
        for pattern in ("config.toml", "journal/*.json", "handoffs/*/*"):
            texts |= {f"home/{p.relative_to(box.home)}": p.read_text() for p in box.home.glob(pattern)}
        for name, text in texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(placeless(text), encoding="utf-8")
        copy_store(box, store := folder / "home/recall.db", placeless)
        copy_history(box, history := folder / "history.db", placeless)

    for path in (box.root.name, BIN, TESTS.parent):
        assert str(path).encode() not in content_of(folder), f"{path} is in the fixture"
    for file in (store, history):  # mostly empty pages
        (folder / f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
        file.unlink()
    size = len(content_of(folder))
    assert size < MAX_BYTES, size
    return size


def content_of(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def main():
    target = TESTS / "data/releases" / version("recall-core").partition("+")[0]
    if target.exists():
        sys.exit(f"{target} exists. Raise the version, or delete that folder if it was never released.")
    with tempfile.TemporaryDirectory(prefix="recallrelease") as root:
        size = write(Sandbox(Path(root)), draft := Path(root, "fixture"))
        shutil.copytree(draft, target)
    print(f"Wrote {target}: {size:,} bytes.")


if __name__ == "__main__":
    main()
