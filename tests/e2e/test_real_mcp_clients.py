"""The read-only server's dotted tools, in the real hosts."""

import pytest

from support.real_host import CLAUDE_CODE, CODEX, NODE, claude, codex

FACT = "The staging database is called heron."
TOOLS = ("memory_recall", "context_profile", "context_pack", "graph_search", "graph_trace", "graph_impact")
# A host offers a server's tools only once it has started, so the model marks time until it has the fact.
DONE = {"text": "done", "when": FACT}


def install(sandbox, client, env=None):
    sandbox.remember(FACT, subject="staging database", predicate="name", object="heron", env=env)
    sandbox.recall("mcp", "install", "--client", client, "--yes")


@pytest.mark.host(CLAUDE_CODE)
def test_claude_code_offers_the_tools_and_gets_a_fact(sandbox):
    install(sandbox, "claude-code")
    name = "mcp__recall-context__memory_recall"
    call = {"tool": name, "input": {"query": "staging database"}, "when": name}
    wait = {"tool": "Bash", "input": {"command": "true"}, "delay": 1}

    requests = claude(sandbox, "hello", turns=[DONE, call, *[wait] * 20], allowed="Bash,mcp__recall-context")

    assert [tool for tool in TOOLS if f"mcp__recall-context__{tool}" not in requests[-1]] == []
    assert (FACT in requests[0], FACT in requests[-1]) == (False, True)


@pytest.mark.host(NODE, CODEX)
@pytest.mark.slow
def test_codex_offers_the_tools_and_gets_a_fact_from_the_users_store(sandbox):
    elsewhere = {"RECALL_HOME": str(sandbox.root / "memory")}
    install(sandbox, "codex", elsewhere)
    script = {"tool": "exec", "namespace": "functions"}
    source = """
        text(ALL_TOOLS.map(tool => tool.name).join(" "));
        text(await tools.mcp__recall_context__memory_recall({query: "staging database"}))
    """
    wait = script | {"input": "text('waiting')", "delay": 1}
    call = script | {"input": source, "when": "mcp__recall_context: "}

    requests = codex(sandbox, "hello", turns=[DONE, call, *[wait] * 20], env=elsewhere)

    assert [tool for tool in TOOLS if f"mcp__recall_context__{tool}" not in requests[-1]] == []
    assert (FACT in requests[0], FACT in requests[-1]) == (False, True)
