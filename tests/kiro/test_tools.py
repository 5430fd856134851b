"""Each of Kiro's tools is refused where its shell equivalent is. No shape here is a recording."""

import json
from functools import cache

import pytest

from recall_core import Payload
from recall_core.base.payload import parse
from recall_core.hook.dispatch import Dispatch
from recall_kiro.runtime import Kiro
from support import payloads
from support.guards import command, guarded_rule
from support.sandbox import Sandbox

# Each row: the tool's names, its arguments, and the shell line that does the same.
REFUSED = [
    (
        "execute_bash executeBash execute_pwsh executeCmd runCommand",
        {"command": "npm install"},
        "npm install",
    ),
    ("execute_bash", {"command": "rm 1.sql", "cwd": "PROJECT/migrations"}, "cd migrations && rm 1.sql"),
    ("executeBash", {"command": "rm 1.sql", "path": "migrations"}, "cd migrations && rm 1.sql"),
    ("shell", {"command": "rm 1.sql", "working_dir": "migrations"}, "cd migrations && rm 1.sql"),
    ("control_bash_process controlPwshProcess controlProcess", {"command": "npm install"}, "npm install &"),
    (
        "controlBashProcess control_pwsh_process",
        {"action": "start", "command": "rm 1.sql", "cwd": "migrations"},
        "cd migrations && rm 1.sql &",
    ),
    (
        "use_aws aws",
        {"service_name": "s3", "operation_name": "rb", "positional_args": ["s3://b"], "region": "eu-west-1"},
        "aws s3 rb s3://b --region eu-west-1",
    ),
    ("read_file readFile read_code readCode", {"path": ".env"}, "cat .env"),
    ("read_files readMultipleFiles", {"paths": ["app.py", ".env"]}, "cat app.py .env"),
    (
        "fs_read read",
        {"operations": [{"path": "app.py"}, {"mode": "Line", "path": ".env"}]},
        "cat app.py .env",
    ),
    ("fs_read", {"operations": [{"mode": "Image", "image_paths": ["secrets/a.png"]}]}, "cat secrets/a.png"),
    ("grep", {"pattern": "KEY", "path": ".env"}, "grep KEY .env"),
    ("grep_search grepSearch", {"query": "KEY", "includePattern": "**/.env"}, "grep KEY **/.env"),
    (
        "code",
        {"operation": "pattern_search", "pattern": "$A", "file_path": "secrets/a.py"},
        "cat secrets/a.py",
    ),
    ("knowledge", {"command": "add", "name": "keys", "value": ".env"}, "cat .env"),
    ("fs_write fsWrite", {"path": "migrations/1.sql", "text": "x"}, "echo x > migrations/1.sql"),
    ("write", {"command": "create", "path": "dist/a.js", "content": "x"}, "echo x > dist/a.js"),
    ("fs_append fsAppend", {"path": "app.py", "text": "breakpoint()"}, "echo 'breakpoint()' >> app.py"),
    ("str_replace strReplace", {"path": "migrations/1.sql", "oldStr": "x"}, "sed -i s/x// migrations/1.sql"),
    ("editCode", {"path": "app.py", "replacement": "breakpoint()"}, "echo 'breakpoint()' >> app.py"),
    (
        "semantic_rename semanticRename",
        {"path": "migrations/1.sql", "oldName": "x", "newName": "y"},
        "sed -i s/x/y/ migrations/1.sql",
    ),
    (
        "code",
        {"operation": "rename_symbol", "file_path": "migrations/1.sql", "new_name": "y"},
        "sed -i s/x/y/ migrations/1.sql",
    ),
    (
        "code",
        {"operation": "pattern_rewrite", "file_path": "migrations/1.sql", "pattern": "x", "dry_run": False},
        "sed -i s/x// migrations/1.sql",
    ),
    ("delete_file deleteFile", {"targetFile": "migrations/1.sql"}, "rm migrations/1.sql"),
    ("delete_file", {"target_file": "PROJECT/migrations"}, "rm -r migrations"),
    (
        "smart_relocate smartRelocate",
        {"sourcePath": "migrations/1.sql", "destinationPath": "1.sql"},
        "mv migrations/1.sql 1.sql",
    ),
    ("smart_relocate", {"source_path": "app.py", "destination_path": "dist/a.py"}, "mv app.py dist/a.py"),
]
ALLOWED = [
    ("execute_bash", {"command": "rm 1.sql", "cwd": "PROJECT/scratch"}, "cd scratch && rm 1.sql"),
    ("control_bash_process", {"action": "start", "command": "pnpm install"}, "pnpm install &"),
    ("control_bash_process", {"action": "stop", "terminalId": "1", "command": "npm install"}, "kill %1"),
    ("list_processes", {}, "jobs"),
    ("get_process_output", {"terminalId": "1"}, "jobs"),
    ("use_aws", {"service_name": "s3", "operation_name": "ls", "parameters": {"page_size": 5}}, "aws s3 ls"),
    ("read_files", {"paths": ["app.py", "migrations/1.sql", None]}, "cat app.py migrations/1.sql"),
    ("fs_read", {"operations": [{"mode": "Directory", "path": "secrets"}]}, "ls secrets"),
    ("list_directory", {"path": "secrets"}, "ls secrets"),
    ("file_search", {"query": ".env"}, "find . -name .env"),
    ("grep_search", {"query": ".env", "includePattern": "*.py"}, "grep .env *.py"),
    ("code", {"operation": "pattern_rewrite", "file_path": "migrations/1.sql"}, "sed s/x// migrations/1.sql"),
    (
        "code",
        {"operation": "format", "file_path": "migrations/1.sql", "dry_run": True},
        "cat migrations/1.sql",
    ),
    ("fs_write", {"path": "migrations/2.sql", "text": "npm install"}, "echo x > migrations/2.sql"),
    ("delete_file", {"targetFile": "app.py", "explanation": "migrations/1.sql"}, "rm app.py"),
    (
        "smart_relocate",
        {"sourcePath": "app.py", "destinationPath": "migrations/2.py"},
        "mv app.py migrations/2.py",
    ),
    ("mcp_notes_delete_file @notes/delete_file", {"targetFile": "migrations/1.sql"}, "true"),
]
GUARDS = {
    "Install with the other tool": [command("npm install"), command("aws s3 rb")],
    "Leave what has shipped alone": [
        {"kind": "path", "paths": "migrations/**", "access": ["edit", "delete"]}
    ],
    "Keep out of private things": [{"kind": "path", "paths": [".env", "secrets/**"], "access": ["read"]}],
    "Only the build adds output": [{"kind": "path", "paths": "dist/**", "access": ["create"]}],
    "Leave no debugging behind": [{"kind": "content", "patterns": ["breakpoint("]}],
}


def cases(rows):
    return [(name, arguments, line) for names, arguments, line in rows for name in names.split()]


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    sandbox = Sandbox(tmp_path_factory.mktemp("kiro"))
    for path in ("migrations/1.sql", "app.py", ".env"):
        (sandbox.project / path).parent.mkdir(exist_ok=True)
        (sandbox.project / path).write_text("x\n")
    for text, guards in GUARDS.items():
        guarded_rule(sandbox, text, *guards)
    return sandbox


def payload_of(sandbox, name, arguments):
    call = {"hook_event_name": "PreToolUse", "session_id": "sess_1", "cwd": "PROJECT", "tool_name": name}
    return json.dumps(call | {"tool_input": arguments}).replace("PROJECT", str(sandbox.project)).encode()


def rules_against(sandbox, name, arguments):
    """The hook's own steps, without starting a process for each."""
    payload = parse(payload_of(sandbox, name, arguments))
    dispatch = Dispatch(sandbox.open(), "kiro", "", "1", payload, pytest.fail)
    dispatch.decide()
    refusal = dispatch.answer().stderr
    assert dispatch.recall.plugins.failures == []
    return [text for text in GUARDS if text in refusal]


@cache
def rules_against_line(sandbox, line):
    return rules_against(sandbox, "execute_bash", {"command": line})


@pytest.mark.parametrize(("name", "arguments", "line"), cases(REFUSED))
def test_a_tool_is_refused_by_the_rule_that_refuses_its_equivalent(guarded, name, arguments, line):
    [rule] = rules_against_line(guarded, line)

    assert rules_against(guarded, name, arguments) == [rule]


@pytest.mark.parametrize(("name", "arguments", "line"), cases(ALLOWED))
def test_a_harmless_twin_passes(guarded, name, arguments, line):
    assert rules_against_line(guarded, line) == []
    assert rules_against(guarded, name, arguments) == []


@pytest.mark.parametrize(
    ("rows", "is_refused"),
    [
        pytest.param(REFUSED[1::8], True, id="some refused"),
        pytest.param(ALLOWED[:1], False, id="one allowed"),
        pytest.param(REFUSED, True, id="refused", marks=pytest.mark.slow),
        pytest.param(ALLOWED, False, id="allowed", marks=pytest.mark.slow),
    ],
)
def test_the_real_hook_answers_the_same(guarded, rows, is_refused):
    for names, arguments, _ in rows:
        reply = guarded.send("kiro", payload_of(guarded, names.split()[0], arguments))
        assert bool(reply.stop) == is_refused, (names, arguments)


@pytest.mark.parametrize(("name", "arguments", "line"), cases(REFUSED))
def test_a_result_and_a_transcript_give_the_same_call(tmp_path, name, arguments, line):
    payload = {"session_id": "sess_1", "tool_name": name, "tool_input": arguments}
    [before], [after] = (
        payloads.decode(Kiro(), tmp_path, payload | {"hook_event_name": event})
        for event in ("PreToolUse", "PostToolUse")
    )
    v3 = {"payload": {"type": "tool_call", "toolName": name, "args": arguments}}
    v2 = {"data": {"content": [{"kind": "toolUse", "data": {"name": name, "input": arguments}}]}}

    recorded = [record.call for row in (v3, v2) for record in Kiro().read_session("", Payload(row))]

    assert [after.call, *recorded] == [before.call] * 3


def test_no_matcher_keeps_a_tool_from_the_hook(sandbox):
    sandbox.recall("kiro", "setup", "--engine", "v3")

    hooks = json.loads((sandbox.project / ".kiro/hooks/recall.json").read_text())["hooks"]

    assert [hook.get("matcher") for hook in hooks if hook["trigger"].endswith("ToolUse")] == [None, None]
