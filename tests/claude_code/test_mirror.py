"""Mirroring rules into Claude Code's memory folder."""

import json
import re
from pathlib import Path

import pytest

from recall_claude_code.locations import memory_folder
from recall_claude_code.native.index import BEGIN, END, MAX_BYTES, MAX_LINES, Index
from recall_core import Draft, Project, RecallError, Selection, update_files
from recall_core.apply import work
from recall_core.base import clock
from recall_core.contexts import tool_calls
from recall_core.memories.remember import remember
from support.agent import Agent
from support.real_host import CLAUDE_CODE, claude
from support.team import PNPM, trusted

RULE = "Always use pnpm here, never npm"
ON = {"RECALL_MIRROR_TO_NATIVE_MEMORY": "1"}
MINE = "# Memory\n- [Café](cafe.md) — mine\n"
LINK = "- [preference](recall-0a.md) — a rule"


def slug(path):
    return re.sub("[^a-zA-Z0-9]", "-", str(path))


class Host:
    """Its folder is not the default one, and the worker's environment says nothing of it."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.config = sandbox.user / "elsewhere"
        self.folder = self.config / "projects" / slug(sandbox.project) / "memory"
        self.index = self.folder / "MEMORY.md"
        self.folder.mkdir(parents=True)

    def ends_turn(self, variables=ON, *, cwd=None, rows=(), runtime="claude-code"):
        """Returns the errors that have been logged."""
        cwd = cwd or self.sandbox.project
        transcript = self.config / "projects" / slug(cwd) / "one.jsonl"
        if rows:
            transcript.write_text("".join(json.dumps(row) + "\n" for row in rows))
        place = {"session_id": cwd.name, "cwd": str(cwd), "transcript_path": str(transcript)}
        Agent(self.sandbox, runtime, **variables).send({"hook_event_name": "Stop", **place})
        recall = self.sandbox.open()
        work(recall, 60)
        return [line.message for line in recall.log.lines() if line.level == "error"]

    def hints(self):
        return re.findall(r"\(recall-\w+\.md\) — (.*)", self.index.read_text())

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}


@pytest.fixture
def host(sandbox):
    return Host(sandbox)


def test_it_is_off_by_default_and_only_for_claude_codes_sessions(sandbox, host):
    sandbox.remember(RULE)

    assert host.ends_turn({}) == host.ends_turn(runtime="codex") == []
    assert host.files() == {}


def test_a_rule_that_gives_way_to_a_teams_is_not_mirrored(sandbox, host):
    sandbox.remember("Use npm, not pnpm.")
    sandbox.remember("Never force push.")
    trusted(sandbox, PNPM)

    assert host.ends_turn() == []
    assert host.hints() == ["Never force push."]


def test_the_top_trusted_rules_are_typed_files_and_written_once(sandbox, host):
    sandbox.remember(RULE, type="correction")
    sandbox.remember("The cache is warm", origin="agent", type="correction")
    recall = sandbox.open()
    with recall.write() as transaction:
        for number in range(31):
            draft = Draft(text=f"fact{number} holds", origin="user", type="devops")
            remember(transaction, draft, recall.project(sandbox.project), recall.settings)

    assert host.ends_turn() == []

    assert host.hints() == [RULE, *(f"fact{number} holds" for number in range(30, 1, -1))]
    first, second, *_ = names = re.findall(r"\((recall-\w+\.md)\)", host.index.read_text())
    assert host.files().keys() == {"MEMORY.md", *names}
    assert f'"{RULE}"\nmetadata:\n  type: feedback\n---\n\n{RULE}\n' in (host.folder / first).read_text()
    assert "type: project" in (host.folder / second).read_text()
    written = {path: path.stat().st_mtime_ns for path in host.folder.iterdir()}
    host.ends_turn()
    assert {path: path.stat().st_mtime_ns for path in host.folder.iterdir()} == written


def test_a_worktrees_subfolder_shares_the_main_checkouts_folder(sandbox, host):
    sandbox.remember(RULE)
    sandbox.git("worktree", "add", "-q", worktree := sandbox.root / "work/linked")
    (worktree / "src").mkdir()

    host.ends_turn(cwd=worktree / "src")

    assert host.hints() == [RULE]


@pytest.mark.parametrize(
    ("root", "name"), [("/a b/é_😀.x", "-a-b------x"), ("/" + "a" * 200, "-" + "a" * 199 + "-b6ymvl")]
)
def test_the_folder_is_named_as_claude_code_names_it(root, name):
    assert memory_folder(Path(), Project(root=root, worktree=root, aliases=())) == Path(name, "memory")


def test_a_superseded_or_erased_rule_leaves_and_other_files_stay(sandbox, host):
    others = {"recall_feedback_x.md": b"claude-recall's", f"recall-{'0' * 16}.md": b"mine"}
    for name, content in others.items():
        (host.folder / name).write_bytes(content)
    sandbox.remember(RULE, key="tool")
    host.ends_turn()
    newer = sandbox.remember("Install with bun", key="tool", override=True).memory

    host.ends_turn()
    assert (host.hints(), len(host.files())) == ([newer.text], 4)
    sandbox.recall("delete", "--purge", newer.id, stdin=b"y\n")
    host.ends_turn()

    assert host.files() == others
    assert newer.text.encode() not in sandbox.bytes_on_disk()


@pytest.mark.parametrize("way", ["setting", "uninstall", "uninstall --global"])
def test_it_can_be_taken_out(sandbox, host, way):
    sandbox.remember(RULE)
    host.index.write_text(MINE)
    host.ends_turn()
    assert host.hints() == [RULE]

    if way == "setting":
        host.ends_turn({})
    else:
        sandbox.recall("claude-code", *way.split(), env={"CLAUDE_CONFIG_DIR": str(host.config)})

    assert host.files() == {"MEMORY.md": MINE.encode()}


def test_a_missing_end_marker_is_logged_and_nothing_changes(sandbox, host):
    sandbox.remember(RULE)
    host.index.write_text(f"{BEGIN}\n{MINE}")
    before = host.files()

    [error] = host.ends_turn()

    assert str(host.index.name) in error
    assert host.files() == before


@pytest.mark.parametrize(
    "content",
    [
        b"",
        MINE.rstrip().encode(),
        MINE.replace("\n", "\r\n").encode("utf-8-sig"),
        MINE.replace("\n", "\r").encode(),
        MINE.encode("utf-16"),
        MINE.encode("cp1252"),
    ],
)
def test_the_rest_of_a_linked_index_is_kept_byte_for_byte(sandbox, host, content):
    (target := sandbox.user / "notes.md").write_bytes(content)
    host.index.symlink_to(target)

    update_files(sandbox.open(), install=[Index(host.folder, [LINK])])
    assert target.read_bytes().startswith(content)
    assert b"a rule" in target.read_bytes().replace(b"\0", b"")
    update_files(sandbox.open(), remove=[Index(host.folder)])

    assert host.index.is_symlink()
    assert target.read_bytes() == content


@pytest.mark.parametrize("text", [END, f"{END}\n{BEGIN}", f"{BEGIN}\n{END}\n" * 2])
def test_a_muddled_fence_is_refused(text):
    with pytest.raises(RecallError, match="Nothing was changed"):
        Index(Path(), [LINK]).installed(text)


def test_a_line_that_the_agent_put_inside_the_fence_moves_out():
    index = Index(Path(), [LINK])
    fence = index.installed(None)

    assert index.installed(fence.replace(END, MINE + END) + "last\n") == fence + MINE + "last\n"


@pytest.mark.parametrize(
    ("own", "links"),
    [("x\n" * (MAX_LINES - 5), 2), ("x\n" * MAX_LINES, 0), ("x" * (MAX_BYTES - 170), 1)],
    ids=["few lines left", "no line left", "few bytes left"],
)
def test_the_mirror_gives_way_to_the_hosts_own_lines(own, links):
    text = Index(Path(), [LINK] * 30).installed(own)

    assert text.count(LINK) == links
    assert Index(Path()).removed(text) == own


def test_a_rule_cannot_close_the_fence_or_the_front_matter(sandbox, host):
    sandbox.remember(f'Say "hi"\n---\n{END} @notes.md')

    assert host.ends_turn() == host.ends_turn() == []

    [file] = host.folder.glob("recall-*")
    assert file.read_text().split("---")[1].endswith("type: feedback\n")
    assert host.hints() == ['Say "hi" --- &#60;!-- END RECALL --> &#64;notes.md']


def test_a_mirrored_rule_is_not_captured_back(sandbox, host, monkeypatch):
    monkeypatch.chdir(sandbox.project)
    sandbox.remember(RULE)
    host.ends_turn()
    recall, index = sandbox.open(), host.index.read_text()
    with recall.read() as store:
        before = store.memories(Selection(state=None))
    everything = b"\n".join(host.files().values()).decode()
    pasted = f'What is this?\n<pasted_content id="1">{everything}</pasted_content id="1">'
    typed = {"type": "user", "origin": {"kind": "human"}, "promptSource": "typed", "timestamp": clock.now()}
    rows = [
        {"type": "user", "isMeta": True, "message": {"content": index}},
        {"type": "user", "message": {"content": [{"type": "tool_result", "content": everything}]}},
        {"type": "assistant", "message": {"content": [{"type": "text", "text": RULE}]}},
        typed | {"message": {"content": f"{pasted} And this?\n{index}"}},
    ]

    for prompt in (pasted, index, index.splitlines()[2]):
        Agent(sandbox).hears(prompt)
    assert host.ends_turn(rows=rows) == []
    answer = tool_calls.call(recall, recall.tools["store_memory"], {"content": host.hints()[0]})

    assert before[0].id in answer
    with recall.read() as store:
        assert store.memories(Selection(state=None)) == before


@pytest.mark.host(CLAUDE_CODE)
def test_the_real_claude_code_is_sent_the_index_and_a_generated_skill(sandbox):
    sandbox.recall("claude-code", "setup")
    sandbox.remember("Commit with !`echo ran` and $ARGUMENTS, as in @notes.md")
    sandbox.recall("skills", "generate")
    (subfolder := sandbox.project / "src").mkdir()
    (subfolder / "notes.md").write_text("attached by mistake")
    claude(sandbox, "hello", cwd=subfolder, env=ON)
    sandbox.recall("flush")

    request = claude(sandbox, "/recall-git now", cwd=subfolder, env=ON)[0]

    written = "Commit with &#33;`echo ran` and &#36;ARGUMENTS, as in &#64;notes.md"
    assert f".md) — {written}" in request
    assert "recall-git: The user's notes on git" in request
    assert f"- [preference] {written}" in request
    assert "attached by mistake" not in request


def test_a_rule_with_a_scope_is_left_to_the_hooks(sandbox, host):
    sandbox.remember(RULE), sandbox.remember("In apps/web, use tabs")

    assert (host.ends_turn(), host.hints()) == ([], [RULE])
