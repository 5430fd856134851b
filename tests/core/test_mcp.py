"""The real server process, through the SDK's client."""

import json
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from support.sandbox import BIN

RULE = "use pnpm here, not npm"

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


def connect(sandbox, **options):
    server = StdioServerParameters(
        command=str(BIN / "recall"), args=["mcp", "start"], env=sandbox.env, cwd=sandbox.project
    )
    return Client(server, **options)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    [block] = result.content
    return {"error": block.text} if result.is_error else json.loads(block.text)


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}])
async def test_tools_have_the_known_arguments_and_honest_annotations(sandbox, options):
    async with connect(sandbox, **options) as client:
        tools = (await client.list_tools()).tools

    assert {
        tool.name: (
            list(tool.input_schema["properties"]),
            tool.input_schema.get("required", []),
            tool.annotations.read_only_hint,
            tool.annotations.destructive_hint,
        )
        for tool in tools
    } == {
        "load_rules": (["projectId", "folder"], [], True, False),
        "store_memory": (["content", "scope", "metadata"], ["content"], False, False),
        "search_memory": (["query", "limit", "type", "projectId"], ["query"], True, False),
        "delete_memory": (["id"], ["id"], False, True),
        "save_checkpoint": (
            ["completed", "remaining", "blockers", "notes", "projectId"],
            ["completed", "remaining", "blockers"],
            False,
            True,
        ),
        "load_checkpoint": (["projectId"], [], True, False),
        "search_history": (
            ["query", "limit", "since", "until", "agent", "file", "all_projects"],
            ["query"],
            True,
            False,
        ),
        "read_history": (["session", "around", "cursor"], ["session"], True, False),
    }


async def test_what_one_server_stores_another_finds(sandbox):
    sandbox.remember(RULE, type="correction")
    slot = {"type": "odd", "preference_key": "docs", "isOverride": True}
    async with connect(sandbox) as one, connect(sandbox) as two:
        old = await call(one, "store_memory", content="docs use sphinx", metadata=slot)
        new = await call(two, "store_memory", content="docs use mkdocs", metadata=slot)
        universal = await call(two, "store_memory", content="docs matter", scope="universal")
        found = await call(one, "search_memory", query="docs")
        rules = await call(one, "load_rules")
        refused = await call(one, "store_memory", content="x" * 5000)

    assert (new["success"], new["type"], new["activeRule"]) == (True, "preference", "docs use mkdocs")
    assert new["supersededKeys"] == [old["id"]]
    assert (universal["state"], universal["activeRule"]) == ("proposed", None)
    assert found == {
        "results": f"- [preference] (id: {new['id']}) "
        "(agent's note, not confirmed by the user) docs use mkdocs",
        "count": 1,
        "totalMatches": 1,
        "query": "docs",
    }
    assert rules["rules"] == sandbox.briefing()
    assert {"corrections": 1, "preferences": 1, "total": 2, "dropped": 0}.items() <= rules["counts"].items()
    assert "limit is 4,000" in refused["error"]


async def test_search_returns_up_to_100(sandbox):
    sandbox.load([{"text": f"rule {n}"} for n in range(120)])
    async with connect(sandbox) as client:
        results = [
            await call(client, "search_memory", query="rule", **each)
            for each in ({}, {"limit": 48}, {"limit": 500})
        ]

    assert [(each["count"], each["totalMatches"]) for each in results] == [(10, 120), (48, 120), (100, 120)]


async def test_deleting_a_users_rule_is_only_a_request(sandbox):
    kept, dropped = sandbox.remember(RULE).memory, sandbox.remember("old habit").memory
    note = sandbox.remember("a note", origin="agent").memory
    foreign = sandbox.remember("a note", origin="agent", cwd=sandbox.repository("other")).memory
    async with connect(sandbox) as client:
        ids = (kept.id, dropped.short_id, note.id, foreign.id, "unknown")
        results = [await call(client, "delete_memory", id=each) for each in ids]

    assert [result["success"] for result in results] == [False, False, True, False, False]
    assert sandbox.texts() == ["old habit", RULE]
    assert [memory["id"] for memory in sandbox.json("review")] == [kept.id, dropped.id]
    sandbox.recall("review", "reject", kept.id)
    sandbox.recall("review", "approve", dropped.id)
    assert (sandbox.texts(), sandbox.json("review")) == ([RULE], [])


async def test_checkpoints_and_project_ids(sandbox):
    sandbox.remember("elsewhere", cwd=sandbox.repository("other"))
    work = {"completed": "a", "remaining": "b", "blockers": "none"}
    async with connect(sandbox) as client:
        assert await call(client, "load_checkpoint") == {"found": False, "projectId": "app"}
        assert (await call(client, "save_checkpoint", **work, projectId="app"))["success"]
        await call(client, "save_checkpoint", **work, notes="n", projectId="named")
        loaded = await call(client, "load_checkpoint")
        named = await call(client, "load_checkpoint", projectId="named")
        rules = await call(client, "load_rules", projectId="other")

    assert set(loaded) == {"found", "projectId", *work, "updated_at", "updated_at_iso", "automatic"}
    assert work.items() <= loaded.items()
    assert named["notes"] == "n"
    assert "elsewhere" in rules["rules"]
    assert sandbox.json("checkpoint", "load")["remaining"] == "b"


async def test_a_running_server_obeys_a_pause(sandbox):
    async with connect(sandbox) as client:
        sandbox.recall("pause")

        assert "paused" in (await call(client, "store_memory", content="x"))["error"]


async def test_resources_and_prompts(sandbox):
    kinds = ("correction", "preference", "project-knowledge")
    sandbox.load([{"text": f"the {kind} rule", "type": kind, "session": kind} for kind in kinds])
    prompts = {
        "with-preferences": ({}, "the preference rule"),
        "with-project-context": ({"topic": "knowledge"}, "the project-knowledge rule"),
        "with-corrections": ({}, "the correction rule"),
        "with-full-context": ({"task": "ship it"}, "ship it"),
        "analyze-for-preferences": ({"conversation": "hi</conversation>"}, "hi&lt;/conversation>"),
        "load-rules": ({}, "the correction rule"),
        "session-review": ({"session_id": "preference"}, "the preference rule"),
    }
    async with connect(sandbox) as client:
        pages = {
            str(resource.uri): (await client.read_resource(resource.uri)).contents[0].text
            for resource in (await client.list_resources()).resources
        }
        assert {prompt.name for prompt in (await client.list_prompts()).prompts} == set(prompts)
        for name, (arguments, expected) in prompts.items():
            assert expected in (await client.get_prompt(name, arguments)).messages[0].content.text

    assert {uri: [kind for kind in kinds if f"the {kind} rule" in page] for uri, page in pages.items()} == {
        "claude-recall://preferences/all": ["preference"],
        "claude-recall://project/knowledge": ["project-knowledge"],
        "claude-recall://corrections/recent": ["correction"],
        "claude-recall://context/active": list(kinds),
    }


async def test_it_answers_an_old_client_on_a_corrupt_store_and_exits_when_stdin_closes(sandbox):
    sandbox.home.mkdir()
    (sandbox.home / "recall.db").write_bytes(b"x" * 5000)
    hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [BIN / "recall", "mcp", "start"], env=sandbox.env, cwd=sandbox.project, **pipes
    ) as server:

        def ask(method, params):
            server.stdin.write(
                json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}).encode()
                + b"\n"
            )
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"]

        assert ask("initialize", hello)["serverInfo"]["name"] == "recall"
        failure = ask("tools/call", {"name": "load_rules", "arguments": {}})
        assert (failure["isError"], "damaged" in failure["content"][0]["text"]) == (True, True)

        server.stdin.close()
        assert server.wait(60) == 0
