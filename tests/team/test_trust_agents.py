"""An agent cannot trust, share or change the file unasked."""

from recall_core import Reply
from support.team import PNPM, VARIABLE, agent, stopped, write


def test_an_agents_shell_can_neither_trust_nor_read_what_waits(sandbox):
    write(sandbox, PNPM)
    shell = VARIABLE | {"CLAUDECODE": "1"}

    for arguments in (["--yes"], ["--revoke"], ["--off", "pnpm"]):
        assert "Only the user" in sandbox.error("trust", *arguments, env=shell)
    listing = sandbox.recall("trust", "--status", "--yes", env={"CLAUDECODE": "1"}).stdout

    assert "waiting" in listing
    assert "pnpm" not in listing
    assert stopped(sandbox, "npm i") == []


def test_the_commands_are_stopped_even_without_the_hosts_variable(sandbox):
    lines = ["env -u CLAUDECODE recall trust --yes", "CLAUDECODE= recall share abcd", "recall unshare pnpm"]

    assert stopped(sandbox, *lines, "recall trust --status", "recall check --staged") == lines


def test_changing_the_file_is_put_to_the_user_and_using_it_is_not(sandbox):
    write(sandbox, PNPM)
    (sandbox.project / "docs").mkdir()
    changing = [
        "echo x >> recall.toml",
        "sed -i s/a/b/ recall.toml",
        "rm *.toml",
        "git mv recall.toml old.toml",
        "cd docs && cp x ../recall.toml",
        "git checkout --theirs recall.toml",
        "python3 - <<'EOF'\nopen('recall.toml', 'a').write('x')\nEOF",
    ]
    using = [
        "cat recall.toml",
        "git pull && git switch main",
        "git add recall.toml && git commit -m 'Add recall.toml'",
        "git restore --staged recall.toml",
        "git diff main -- recall.toml",
        "cp recall.toml /tmp/copy.toml",
        "echo x > docs/recall.toml",
        "python3 -c \"print(open('recall.toml').read())\"",
    ]
    session, path = agent(sandbox), str(sandbox.project / "recall.toml")

    assert [line for line in changing + using if session.tries(line) != Reply()] == changing
    assert "team's rules" in session.uses("Edit", file_path=path, old_string="a", new_string="b").ask
    assert session.uses("Read", file_path=path) == Reply()


def test_where_the_host_cannot_ask_a_typed_yes_allows_it_even_to_create_the_file(sandbox):
    session, line = agent(sandbox, "codex"), "echo version = 1 > recall.toml"
    session.hears("add a rule for the team")

    assert "create recall.toml" in session.tries(line).stop
    assert session.tries(line).stop
    session.hears("yes")
    assert not session.tries(line).stop
    session.settle()


def test_a_project_without_the_file_does_not_load_the_package_in_a_hook(sandbox):
    sandbox.remember("Use pnpm, not npm.")
    recall = sandbox.open()
    [team] = [each for each in recall.plugins.installed if each.name == "team"]
    of_hooks = {"on_session_start", "on_prompt", "before_tool", "on_outcome", "before_turn_end", "withhold"}

    assert recall.plugins.team_files_in(str(sandbox.project)) == []
    assert of_hooks.isdisjoint(team.hooks)
