"""The fields of what commands print as JSON. To list them, run from tests/: python -m support.json_fields"""

import json
import shlex
import tempfile
from pathlib import Path

from support.agent import Agent
from support.past_sessions import PastSession, index
from support.sandbox import Sandbox

COMMANDS = """
    store "use tabs" | list | search pnpm | show RULE | classify "never edit dist/" | review list | stats
    status | log | doctor | plugins | config list | config get llm | checkpoint load | failures | outcomes
    monitor | evolution | guard list | guard show RULE | guard test "npm i" | guard backtest | project list
    project show | hooks check | mcp status | skills list | learn --dry-run | export | import EXPORT --dry-run
    memory ingest | memory review | memory approve --all | memory refine
    memory remember --subject api --predicate uses --object redis | memory fact get --subject api
    memory fact history --subject api | memory explain --entity api | memory path --from api --to redis
    graph stats | graph search --query check | graph trace --symbol check | graph impact | handoff
    guard stops | guard compile --dry-run | context receive | token-saver | connect cursor --dry-run
    sync status | history index | history | history search sqlite | history show SESSION
    history forget --all | claude-code doctor | verify | hooks test-enforcement | mcp test | context handoff
    mcp install --client cursor | mcp uninstall --client cursor | disconnect cursor --dry-run | wiki
    memory reject --all | adopt style.md --dry-run | share RULE --yes | trust --status | unshare RULE
"""
# Their keys are data, such as the names of settings.
MAPPINGS = {"metadata", "before"}


def a_day_of_use(sandbox):
    """Returns what the commands' placeholders stand for."""
    sandbox.env["RECALL_LLM"] = "off"
    (sandbox.project / "package.json").write_text('{"packageManager": "pnpm@9.1.0"}')
    (sandbox.project / "style.md").write_text("- Never edit dist/.\n- Keep names short.\n")
    (code := sandbox.project / "app.py").write_text("def check(): pass\ndef run(): check()\n")
    sandbox.git("add", ".")
    sandbox.git("commit", "-m", "Add the app")
    code.write_text(code.read_text().replace("pass", "return 1"))
    sandbox.recall("claude-code", "setup")
    sandbox.recall("checkpoint", "save", "--completed", "the form", "--remaining", "its tests")
    rule = sandbox.remember("use pnpm here, not npm").memory
    sandbox.remember("keep commits small", doubt="unsure")
    agent = Agent(sandbox)
    agent.starts(), agent.hears("never commit to main"), agent.tries("npm install")
    agent.runs("pytest", 1, "ModuleNotFoundError: No module named 'app'"), agent.runs("python -m pytest")
    agent.settle()
    sandbox.recall("export", export := sandbox.root / "export.json")
    past = PastSession(sandbox).agent("We chose SQLite.")
    past.call("Write", file_path=str(code), content="").result("ok")
    index(sandbox)
    return {"RULE": rule.id, "SESSION": past.id, "EXPORT": str(export)}


def paths_in(value, path):
    if isinstance(value, list):
        for item in value:
            yield from paths_in(item, f"{path}[]")
    for name, item in value.items() if isinstance(value, dict) else ():
        yield f"{path}.{name}"
        yield from () if name in MAPPINGS else paths_in(item, f"{path}.{name}")


def json_fields(sandbox):
    values, found = a_day_of_use(sandbox), set()
    for command in filter(None, map(str.strip, COMMANDS.replace("\n", "|").split("|"))):
        words = [values.get(word, word) for word in shlex.split(command)]
        found.update(paths_in(json.loads(sandbox.recall(*words, "--json").stdout), f"{command} "))
    return sorted(found)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(*json_fields(Sandbox(Path(folder))), sep="\n")
