"""A call meets the guards of each project that it acts in, wherever the agent was started."""

import pytest

from support.agent import Agent

RULES = (
    "never run make clean",
    "don't edit dist/",
    "no console.log",
    "never push to main",
    "never run rm -rf",
)


@pytest.fixture
def shop(sandbox):
    shop = sandbox.repository("the shop")
    sandbox.git("branch", "-M", "main", cwd=shop)
    (shop / "src").mkdir()
    (shop.parent / "shop").symlink_to(shop)
    for rule in RULES:
        sandbox.remember(rule, cwd=shop)
    return shop


def started_in(sandbox, folder, **variables):
    return Agent(sandbox, session=str(folder), CLAUDE_PROJECT_DIR=str(folder), **variables)


def stopped(sandbox, folder, lines):
    agent = started_in(sandbox, folder)
    replies = {line: agent.tries(line, cwd=str(folder)) for line in lines}
    return [line for line, reply in replies.items() if reply.stop or reply.ask]


def test_a_command_from_the_parent_folder_is_stopped_only_where_it_acts_in_the_repository(sandbox, shop):
    forbidden = [
        "cd 'the shop' && make clean",
        r"cd the\ shop/src; make clean",
        "cd shop && make clean",
        "make -C shop clean",
        "git -C shop push",
        "(cd app && make); (cd shop && make clean)",
        "bash -c 'cd shop && make clean'",
        "bash <<EOF\ncd shop\nmake clean\nEOF",
        "echo 1 > shop/dist/new.js",
        "rm -rf shop/src",
    ]
    allowed = [
        "make clean",
        "cd app && make clean",
        "(cd shop && make) && make clean",
        "cd shop && make && cd ../app && make clean",
        "git -C app push origin main",
        "cat shop/dist/a.js > app/dist/a.js",
        "cat shop/notes && rm -rf app/build",
    ]

    assert stopped(sandbox, shop.parent, forbidden + allowed) == forbidden


def test_file_tools_and_the_calls_own_folder_count_in_the_real_hook(sandbox, shop):
    def write(path, content="1"):
        arguments = {"file_path": str(path), "content": content}
        return sandbox.hook("PreToolUse", tool_name="Write", tool_input=arguments)

    assert " in the shop)" in write(shop / "dist/deep/a.js").reason
    assert write(shop / "src/a.js", "console.log(1)").decision == "deny"
    assert write(shop / "src/a.js").decision is None
    assert write(sandbox.project / "dist/a.js", "console.log(1)").decision is None
    assert sandbox.tool(command="make clean", cwd=shop / "src").decision == "deny"
    assert sandbox.json("guard", "test", "make -C ../shop clean")["verdict"] == "stop"


def test_kiro_names_the_calls_folder_among_its_arguments(sandbox, shop):
    agent = Agent(sandbox, "kiro")

    assert agent.uses("execute_bash", command="make clean", cwd="../shop").stop
    assert not agent.uses("execute_bash", command="make clean", cwd=None).stop


def test_a_nested_repository_a_worktree_and_a_plain_folder_have_their_guards(sandbox):
    plain = sandbox.root / "plain"
    plain.mkdir()
    sandbox.git("worktree", "add", "-q", sandbox.root / "feature")
    sandbox.remember("never run make clean", cwd=sandbox.repository("app/vendor/lib"))
    sandbox.remember("never run terraform apply", cwd=plain)
    sandbox.remember("don't edit dist/")
    forbidden = [
        "make -C vendor/lib/src clean",
        f"cd {plain} && terraform apply",
        "touch ../../feature/dist/a",
    ]

    assert stopped(sandbox, sandbox.project, [*forbidden, "make -C vendor clean"]) == forbidden


def test_a_universal_rule_about_a_path_holds_in_each_repository(sandbox):
    sandbox.remember("don't edit dist/", universal=True)
    lines = ["touch ../work/app/dist/a", "touch ../tools/dist/a"]

    assert stopped(sandbox, sandbox.user, lines) == lines[:1]


def test_a_paused_repository_stops_nothing(sandbox, shop):
    sandbox.recall("pause", cwd=shop)

    assert stopped(sandbox, shop.parent, ["cd shop && make clean"]) == []


def test_a_rule_is_withheld_by_its_own_project(sandbox, shop):
    sandbox.install_plugin(
        "stale",
        """
        @hookimpl
        def withhold(memories, project):
            return [each.id for each in memories if project.name == "app" or "push" in each.text]
        """,
    )

    assert sandbox.tool(command="make -C ../shop clean").decision == "deny"
    assert sandbox.tool(command="git -C ../shop push").decision is None
