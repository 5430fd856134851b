"""A command that really fails and is then fixed has its fix delivered in the next session, in any agent."""

import pytest

from support.real_host import CLAUDE_CODE, NEW_PI, NODE, claude, pi

QUIET = {"RECALL_LLM": "off"}
HOSTS = {
    "claude-code": lambda box, lines: claude(box, "build", turns=calls("Bash", lines), env=QUIET),
    "pi": lambda box, lines: pi(box, "build", turns=calls("bash", lines), env=QUIET, package=NEW_PI),
}

pytestmark = pytest.mark.host(CLAUDE_CODE, NODE, NEW_PI)


def calls(tool, lines):
    return [{"tool": tool, "input": {"command": line}} for line in lines]


@pytest.mark.parametrize(("first", "second"), [("claude-code", "pi"), ("pi", "claude-code")])
def test_a_fix_is_delivered_in_the_next_session(sandbox, first, second):
    builder = sandbox.tools / "builder"
    builder.write_text(
        f'#!{sandbox.tools}/sh\n[ -n "$SDK_ROOT" ] || {{ echo "Error: SDK_ROOT is not set"; exit 2; }}'
    )
    builder.chmod(0o755)
    for host in HOSTS:
        sandbox.recall(host, "setup")
    HOSTS[first](sandbox, ["builder all", "SDK_ROOT=/opt/sdk builder all"])
    sandbox.recall("flush")

    requests = HOSTS[second](sandbox, ["builder all"])

    assert ["SDK_ROOT=/opt/sdk builder all" in request for request in requests] == [False, True]
