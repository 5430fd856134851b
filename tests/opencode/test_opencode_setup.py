"""Wiring OpenCode, connecting it, and sealing its backend."""

import json
import shlex

import pytest

from recall_core import ModelError, ModelRequest
from recall_opencode.headless import HeadlessOpenCode
from support.sandbox import BIN


def test_setup_follows_xdg_and_writes_nothing_in_the_project(sandbox):
    sandbox.env["XDG_CONFIG_HOME"] = str(sandbox.user / "xdg")
    other, runtime = sandbox.open().project(sandbox.repository("other")), sandbox.open().runtime("opencode")

    said = sandbox.recall("opencode", "setup").stdout

    assert (sandbox.user / "xdg/opencode/plugins/recall.js").is_file()
    assert [path.name for path in sandbox.project.iterdir()] == [".git"]
    here = sandbox.open().project(sandbox.project)
    assert [runtime.is_enabled(project, sandbox.env) for project in (here, other)] == [True, False]
    assert "npm_config_offline" in said


def test_connect_writes_one_list_that_repair_mends_and_disconnect_takes_out(sandbox):
    before, file = sandbox.files(), sandbox.project / "opencode.json"
    sandbox.recall("connect", "opencode", "--yes")
    config = json.loads(file.read_text())
    assert config["mcp"] == {
        "recall-context": {"type": "local", "command": [str(BIN / "recall"), "mcp", "server"]}
    }
    config["$schema"] = "https://opencode.ai/config.json"  # as OpenCode does when it starts
    file.write_text(json.dumps(config).replace(str(BIN), "/gone"))

    sandbox.recall("repair", "--auto")

    assert json.loads(file.read_text()) == config
    sandbox.recall("disconnect", "opencode", "--yes")
    assert sandbox.files() == before


def test_disconnect_keeps_a_file_that_had_only_its_schema_and_a_trailing_comma(sandbox):
    (sandbox.project / "opencode.json").write_text('{\n  "$schema": "https://opencode.ai/config.json",\n}')
    before = sandbox.files()

    for command in ("install", "uninstall"):
        sandbox.recall("mcp", command, "--client", "opencode", "--yes")

    assert sandbox.files() == before


def ask(sandbox, *events, **variables):
    """Have a stand-in for OpenCode save its configuration and print these events."""
    program, scratch = sandbox.tools / "opencode", sandbox.root / "scratch"
    lines = shlex.join(map(json.dumps, events))
    save = 'printf %s "$OPENCODE_CONFIG_CONTENT" > given.json'
    program.write_text(f"#!{sandbox.tools}/sh\n{save}\nprintf '%s\\n' noise {lines}\n")
    program.chmod(0o755)
    scratch.mkdir()
    places = {"environ": sandbox.env | variables, "folder": sandbox.root, "scratch": scratch}
    settings = sandbox.open().settings
    request = ModelRequest(instructions="Sort", text="{}", schema={}, settings=settings, event=None, **places)
    return HeadlessOpenCode().complete(request)


def sealed_config(sandbox, **variables):
    ask(sandbox, **variables)
    return json.loads((sandbox.root / "given.json").read_text())


def test_the_backend_answers_with_the_models_text_alone(sandbox):
    events = [{"type": kind, "part": {"text": f"the {kind}"}} for kind in ("reasoning", "text")]

    assert ask(sandbox, *events) == "the text"


@pytest.mark.parametrize(("status", "is_signed_out"), [(401, True), (400, False)])
def test_the_backend_tells_a_refused_login_from_other_errors(sandbox, status, is_signed_out):
    error = {"name": "APIError", "data": {"message": "no", "statusCode": status}}

    with pytest.raises(ModelError, match="no") as raised:
        ask(sandbox, {"type": "error", "error": error})

    assert raised.value.signed_out == is_signed_out


def test_the_backend_turns_off_each_mcp_server_and_copies_nothing_from_a_file(sandbox):
    files = {
        ".config/opencode/opencode.jsonc": '{/* "b" */ "mcp": {"a": {"url": "SECRET://x/*,}"}, // c\n}}',
        ".opencode/opencode.json": '{"mcp": {"home": {}}}',
        "named.json": '{"mcp": {"named": {}}}',
    }
    for name, text in files.items():
        (sandbox.user / name).parent.mkdir(parents=True, exist_ok=True)
        (sandbox.user / name).write_text(text)
    given = json.dumps({"model": "local/m", "mcp": {"given": {"enabled": True}}})

    config = sealed_config(
        sandbox, OPENCODE_CONFIG=str(sandbox.user / "named.json"), OPENCODE_CONFIG_CONTENT=given
    )

    assert config["mcp"] == {name: {"enabled": False} for name in ("a", "home", "named", "given")}
    assert (config["model"], "SECRET" in str(config)) == ("local/m", False)


def test_the_backend_does_not_run_if_it_cannot_be_sealed(sandbox):
    with pytest.raises(ModelError, match="OPENCODE_CONFIG_CONTENT is not valid JSON"):
        sealed_config(sandbox, OPENCODE_CONFIG_CONTENT='{"mcp": ')
