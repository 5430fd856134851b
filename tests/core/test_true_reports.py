"""What commands say after an adoption, a reversal, a refused login, an import and a long example."""

from recall_core.base import clock
from support.agent import Agent


def test_a_file_with_a_numbered_title_is_enforced(sandbox):
    (sandbox.project / "AGENTS.md").write_text("# Rules for the café app … № 42\n\n- Never use npm.\n")

    sandbox.recall("adopt", "--yes")

    assert 'rule: "Never use npm."' in Agent(sandbox).tries("npm test").stop


def test_a_reversal_names_the_lost_guard_as_the_list_of_guards_did(sandbox):
    sandbox.remember("never force push to main")
    stopped = "`git push --force` to `main`"
    assert stopped in sandbox.recall("guard", "list").stdout

    done = sandbox.recall("store", "you can force push to main now")

    assert done.stderr.endswith(f"against {stopped}.\n")


def test_adoption_is_not_offered_again_even_if_it_gave_no_guard(sandbox):
    def offers():
        return ["`recall adopt`" in sandbox.recall(*command).stdout for command in ([], ["setup"])]

    (sandbox.project / "AGENTS.md").write_text("- Write clear code.\n")
    assert offers() == [True, True]

    sandbox.recall("adopt", "--yes")
    assert offers() == [False, False]

    sandbox.recall("adopt", "--stop")
    assert offers() == [True, True]


def test_doctor_warns_once_of_a_signed_out_model_and_gives_the_fix(sandbox):
    program = sandbox.tools / "claude"
    program.write_text(f"#!{sandbox.tools / 'bash'}\necho Not logged in >&2; exit 1\n")
    program.chmod(0o755)
    (sandbox.project / "AGENTS.md").write_text("- Never hardcode colours in the views.\n")
    sandbox.recall("adopt", "--yes", env={"RECALL_LLM": "auto"})

    lines = sandbox.recall("doctor", env={"RECALL_LLM": "auto"}).stdout.splitlines()

    [warning] = [line for line in lines if "signed out" in line or "Not logged in" in line]
    assert "Sign in to claude-code, or set llm or llm_command" in warning

    with sandbox.open().write() as transaction:  # The pause ends, and nobody has signed in.
        transaction.db.execute("UPDATE model_calls SET at = ?", [clock.ago(24 * 3600)])
    later = sandbox.recall("doctor", env={"RECALL_LLM": "auto"}).stdout
    assert ("was last asked" in later, "Sign in to claude-code" in later) == (True, True)


def test_an_import_counts_the_checkpoints_that_it_brings_in(sandbox):
    path = sandbox.project / "export.json"
    sandbox.remember("use pnpm, not npm")
    sandbox.recall("checkpoint", "save", "--completed", "the parser", "--remaining", "the printer")
    sandbox.recall("export", str(path))
    sandbox.recall("checkpoint", "clear")

    assert "0 memories and 1 checkpoint;" in sandbox.recall("import", str(path), "--dry-run").stdout
    first, again = (sandbox.json("import", str(path)) for _ in range(2))

    assert [(each["rows"], each["checkpoints"]) for each in (first, again)] == [(2, 1), (1, 0)]


def test_a_long_example_is_shown_cut_and_kept_whole(sandbox):
    rule, example = sandbox.remember("be careful with releases").memory, "make deploy " + "x" * 1500

    shown = sandbox.recall("guard", "add", rule.id, "--command", "make deploy", "--stops", example).stdout

    assert f"{example[:199]}…\n" in shown
    assert example in str(sandbox.json("guard", "show", rule.id)["examples"])
