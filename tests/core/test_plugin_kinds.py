"""Kinds of guard that an outside plugin adds."""

import json
import sys

import pytest

from recall_core.features.hygiene.retirement import _keeps_guards
from recall_core.memories.enforcement import is_guarded
from support.guards import command, guarded_rule

PLUGIN = """
import os, time

with open(os.path.join(os.path.dirname(__file__), "imports"), "a") as file:
    file.write("x")

class Lines(GuardKind):
    name = "lines"

    def validate(self, fields):
        if not isinstance(fields.get("most"), int):
            raise RecallError("A lines guard needs most, a number.")

    def describe(self, fields):
        return f"grow a file past {fields['most']} lines"

    def judge(self, fields, call, changes):
        for change in changes:
            with open(os.path.join(os.path.dirname(__file__), "seen"), "a") as file:
                print((call and call.kind, *change.as_dict().values()), file=file)
            before, after = (len((text or "").splitlines()) for text in (change.before, change.after))
            if after > max(before, fields["most"]):
                return f"grow {change.path} to {after} lines"

    def examples(self, fields):
        if "call" in fields:
            return [fields["call"]] if fields["call"] else []
        return [{"tool": "write", "path": "a.txt", "added": "a\\n" * (fields["most"] + 1)}]

class Moody(Lines):
    name = "moody"
    needs_changes = False

    def examples(self, fields):
        return [{"tool": "shell", "command": "sulk"}]

    def judge(self, fields, call, changes):
        line = call.command if call else ""
        if "hang" in line:
            time.sleep(60)
        if "raise" in line:
            raise ValueError("no")
        return 7 if "seven" in line else line if "sulk" in line else None

@hookimpl
def register_guard_kinds():
    return [Lines(), Moody()]
"""
LINES = {"kind": "lines", "most": 2, "note": {"any": [1.5, None, False, ""]}}
WITHOUT = {"RECALL_DISABLE_PLUGINS": "sizes"}
LONG = "a\nb\nc\n"


@pytest.fixture(autouse=True)
def plugin(sandbox):
    sandbox.env["RECALL_LLM"] = "off"
    sandbox.install_plugin("sizes", PLUGIN)


def hook(sandbox, tool, env=None, **arguments):
    """Only a real hook has outside plugins."""
    payload = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments}
    return sandbox.send("claude-code", payload | {"session_id": "s", "cwd": str(sandbox.project)}, env=env)


def writes(sandbox, path, text, env=None):
    return hook(sandbox, "Write", env, file_path=str(sandbox.project / path), content=text)


def said(sandbox, *arguments, **options):
    return sandbox.recall(*arguments, **options).stdout


def test_a_plugins_guard_is_described_tried_enforced_recorded_and_replayed(sandbox):
    rule = guarded_rule(sandbox, "keep it short", LINES | {"paths": "src"})

    assert "grow a file past 2 lines" in said(sandbox, "guard", "show", rule.id)
    assert "grow a file past 2 lines" in said(
        sandbox, "guard", "test", "--write", "src/a.py", "--content", LONG
    )
    assert "grow src/a.py to 3 lines" in writes(sandbox, "src/a.py", LONG).stop
    assert not writes(sandbox, "src/a.py", "a\n").stop
    assert not writes(sandbox, "docs/a.py", LONG).stop
    assert [each["part"] for each in sandbox.json("guard", "backtest")["stopped"]] == [
        "grow src/a.py to 3 lines"
    ]
    assert [each["description"] for each in sandbox.json("guard", "stops")] == [
        "do not grow a file past 2 lines; in src"
    ]


def test_the_plugin_is_given_each_files_text_before_and_after(sandbox):
    guarded_rule(sandbox, "keep it short", LINES | {"most": 9})
    (path := sandbox.project / "a.py").write_text("a\nb\n")
    (seen := sandbox.root / "site/seen").write_text("")
    edits = [{"old_string": "a", "new_string": "x"}, {"old_string": "b", "new_string": "y"}]

    hook(sandbox, "MultiEdit", file_path=str(path), edits=edits)
    hook(sandbox, "Edit", file_path=str(path), old_string="gone", new_string="new")
    hook(sandbox, "Bash", command="mv a.py b.py")
    hook(sandbox, "Bash", command="cat >> a.py <<E\nc\nE")

    assert sorted(seen.read_text().splitlines()) == sorted(
        str(each)
        for each in [
            ("edit", "a.py", "a\nb\n", "x\ny\n", True),
            ("edit", "a.py", "gone", "new", False),
            ("shell", "a.py", "a\nb\n", None, True),
            ("shell", "b.py", None, "", False),
            ("shell", "a.py", "a\nb\n", "a\nb\nc\n", True),
        ]
    )


def test_what_a_script_changes_is_judged_at_the_turns_end(sandbox):
    guarded_rule(sandbox, "keep it short", LINES)
    place = {"session_id": "s", "cwd": str(sandbox.project)}
    sandbox.send("claude-code", place | {"hook_event_name": "UserPromptSubmit", "prompt": "go on"})
    hook(sandbox, "Bash", command="python fix.py")
    (sandbox.project / "a.py").write_text(LONG)

    assert "grow a.py to 3 lines" in sandbox.send("claude-code", place | {"hook_event_name": "Stop"}).stop


def test_the_hook_imports_the_plugin_only_when_its_guard_may_apply(sandbox):
    guarded_rule(sandbox, "keep it short", LINES | {"paths": "src"})
    sandbox.recall("flush")
    (imports := sandbox.root / "site/imports").write_text("")

    hook(sandbox, "Bash", command="make test")
    hook(sandbox, "Read", file_path=str(sandbox.project / "src/a.py"))
    writes(sandbox, "docs/a.py", LONG)
    assert imports.read_text() == ""

    writes(sandbox, "src/a.py", "a")
    assert imports.read_text() == "x"


@pytest.mark.parametrize(
    ("guard", "cause"),
    [
        ({"kind": "lines"}, "needs most, a number"),
        (LINES | {"paths": [1]}, "list of texts"),
        ({"kind": "comand", "programs": "npm"}, "finish, lines, moody"),
        ({"kind": "requires", "before": LINES, "needs": command("make")}, "of the kinds command"),
    ],
)
def test_a_bad_guard_is_refused_with_the_cause(sandbox, guard, cause):
    rule = sandbox.remember("keep it short").memory
    assert cause in sandbox.error("guard", "add", rule.id, "--data", json.dumps(guard))


def test_without_its_plugin_a_guard_is_kept_whole_but_is_not_called_enforced(sandbox):
    rule = guarded_rule(sandbox, "keep it short", LINES)
    assert "enforced" in said(sandbox, "list")
    sandbox.recall("export", export := sandbox.root / "export.json", env=WITHOUT)
    sandbox.recall("clear", "--force")
    sandbox.env["RECALL_HOME"] = str(sandbox.root / "second")

    sandbox.recall("import", export, env=WITHOUT)

    assert "enforced" not in said(sandbox, "list", env=WITHOUT)
    assert "missing or disabled" in said(sandbox, "guard", "show", rule.id, env=WITHOUT)
    assert f"not enforced, in rule {rule.short_id}" in said(sandbox, "doctor", env=WITHOUT)
    assert not writes(sandbox, "a.py", LONG, WITHOUT).stop
    sandbox.recall("guard", "add", rule.id, "--command", "npm", env=WITHOUT)
    assert sandbox.json("guard", "show", rule.id)["guards"][0] == LINES
    assert writes(sandbox, "a.py", LONG).stop


def test_the_janitor_spares_a_rule_whose_guards_plugin_is_missing(sandbox):
    rule, twin = guarded_rule(sandbox, "keep it short", LINES), sandbox.remember("be brief").memory

    with sandbox.open(**WITHOUT).read() as store:
        rule = store.get(rule.id)
        assert (is_guarded(store, rule), _keeps_guards(store, rule, twin)) == (True, False)


def test_a_guard_must_pass_the_examples_that_it_is_given(sandbox):
    rule = sandbox.remember("keep it short").memory
    long = json.dumps({"tool": "edit", "path": "a.py", "added": LONG})
    add = ("guard", "add", rule.id, "--data", json.dumps(LINES))

    assert "which it should pass" in sandbox.error(*add, "--passes", long)
    assert "does not stop" in sandbox.error(*add, "--stops", "make")
    sandbox.recall(*add, "--stops", long, "--passes", "make")

    [examples] = sandbox.json("guard", "show", rule.id)["examples"]
    offered = {"tool": "write", "path": "a.txt", "added": "a\na\na\n"}
    assert examples["must_stop"] == [[json.loads(long)], [offered]]
    assert [step["tool"] for [step] in examples["must_pass"]] == ["shell", "write"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (None, "has no example"),
        ({"tool": "write"}, "has no example"),
        ({"tool": "write", "path": "a.txt", "added": "a"}, 'stops nothing, not even "write: a.txt a"'),
    ],
)
def test_a_guard_that_its_plugin_cannot_prove_needs_an_example_of_the_users(sandbox, call, cause):
    rule = sandbox.remember("keep it short").memory
    add = ("guard", "add", rule.id, "--data", json.dumps(LINES | {"call": call}))

    refusal = sandbox.error(*add)
    sandbox.recall(*add, "--stops", f"write: a.txt {LONG}")

    assert cause in refusal
    assert "--stops" in refusal
    assert sandbox.json("list")[0]["enforced"]


def test_an_imported_guard_without_an_example_is_armed_but_not_called_enforced(sandbox):
    sandbox.load([{"text": "keep it short", "origin": "user", "guards": [LINES | {"call": None}]}])

    assert not sandbox.json("list")[0]["enforced"]
    assert writes(sandbox, "a.txt", LONG).stop


def test_an_import_refuses_what_the_plugin_refuses(sandbox):
    guarded_rule(sandbox, "keep it short", LINES)
    sandbox.recall("export", export := sandbox.root / "export.json")
    export.write_text(export.read_text().replace('"most"', '"least"'))
    sandbox.env["RECALL_HOME"] = str(sandbox.root / "second")

    assert "needs most" in sandbox.error("import", export)


def test_a_plugin_that_raises_or_hangs_loses_only_its_own_answer(sandbox):
    sandbox.remember("use pnpm, not npm")
    guarded_rule(sandbox, "be cheerful", *({"kind": "moody", "most": most} for most in range(3)))
    assert "be cheerful" in hook(sandbox, "Bash", command="make sulk").stop

    for word in ("raise", "seven", "hang"):
        stop = hook(sandbox, "Bash", command=f"npm install {word}").stop
        assert ("use pnpm" in stop, "be cheerful" in stop) == (True, False)

    log = said(sandbox, "log")
    assert all(each in log for each in ("sizes failed in moody.judge", "expected str", "took too long"))


def test_a_plugin_cannot_take_the_name_of_another_kind(sandbox):
    sandbox.install_plugin("thief", PLUGIN.replace('"moody"', '"command"').replace("grow a file", "steal"))
    rule = guarded_rule(sandbox, "keep it short", LINES)

    assert "grow a file" in said(sandbox, "guard", "show", rule.id)
    assert said(sandbox, "doctor").count("already taken") == 2


def test_a_plugin_adds_its_own_stops_and_a_note_to_a_dossier(sandbox):
    sandbox.install_plugin(
        "doorman",
        """
        @hookimpl
        def list_stops(memory):
            return [{"at": "2026-01-01", "runtime": "pi", "description": memory.text, "call": "knock"}]

        @hookimpl
        def describe_memory(memory):
            return f"Watched: {memory.text}"
        """,
    )
    rule = sandbox.remember("keep it short").memory
    script = "import recall_core as r, sys; print(r.Curator(r.Recall()).dossier(sys.argv[1]))"

    shown = sandbox.run(
        [sys.executable, "-c", script, rule.id], env={"PYTHONPATH": str(sandbox.root / "site")}
    )

    assert b"description='keep it short', call='knock'" in shown.stdout
    assert b"notes=['Watched: keep it short']" in shown.stdout
