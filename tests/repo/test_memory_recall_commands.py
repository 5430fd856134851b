"""The command lines that Memory Recall's users type, exactly as they type them."""

import json
import shlex

STORE = "--root . --sqlite .local/memory.sqlite"
# Each line, and something that it must print.
LINES = [
    ("recall setup", "Claude Code"),
    ("recall verify", "handoff"),
    ("recall connect codex --dry-run --format json", "hooks.json"),
    ("recall mcp install --client claude-code --dry-run --format json", '"absent"'),
    ("recall mcp install --client claude-code --apply --confirm FINGERPRINT", "Created"),
    ("recall mcp server", ""),
    (f"recall memory ingest {STORE} --format json", "pnpm"),
    (f"recall memory review {STORE} --format summary", "pnpm"),
    (f"recall memory refine --read-only {STORE} --target-active-facts 200 --format json", "200"),
    ("recall token-saver", "tokens"),
    ("recall graph stats --root . --format summary", "symbols"),
    ('recall graph search --root . --query "auth workflow" --format summary', "runAuthWorkflow"),
    ("recall graph trace --root . --symbol runAuthWorkflow --format summary", "checkToken"),
    (
        'recall context handoff --read-only --from codex --root . --objective "Prepare handoff" '
        '--step "select next agent context" --target codex --changed apps/web/app.js --format json',
        "runAuthWorkflow",
    ),
    ("recall handoff", "apps/web/app.js"),
]


def test_every_line_works_as_typed(sandbox):
    manifest = {"packageManager": "pnpm@9.1.0", "scripts": {"test": "vitest"}}
    (sandbox.project / "package.json").write_text(json.dumps(manifest))
    (app := sandbox.project / "apps/web/app.js").parent.mkdir(parents=True)
    app.write_text("function checkToken() {}\n")
    sandbox.git("add", ".")
    sandbox.git("commit", "-m", "Add the app")
    app.write_text(app.read_text() + "export function runAuthWorkflow() { checkToken() }\n")
    fingerprint = ""

    for line, expected in LINES:
        printed = sandbox.recall(*shlex.split(line.replace("FINGERPRINT", fingerprint))[1:]).stdout

        assert expected.lower() in printed.lower(), line
        if "--format json" in line:
            answer = json.loads(printed)
            fingerprint = answer["fingerprint"] if "--dry-run" in line else fingerprint

    assert sandbox.git("status", "--porcelain") == " M apps/web/app.js\n"


def test_a_proposal_points_to_the_review_that_can_open_its_store(sandbox):
    (sandbox.project / "package.json").write_text('{"scripts": {"test": "vitest"}}')
    fact = ("memory", "remember", "--subject", "app", "--predicate", "port", "--object", "80")
    sandbox.env["RECALL_REVIEW"] = "all"

    for command, env in ((("memory", "ingest"), {}), (fact, {"CLAUDECODE": "1"})):
        assert "`recall review`" in sandbox.recall(*command, env=env).stdout
        assert "`recall memory review`" in sandbox.recall(*command, "--sqlite", "own.db", env=env).stdout
