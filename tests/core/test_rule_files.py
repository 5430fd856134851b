import pytest

from recall_core.rule_files import WrittenRule, rules_in_file


def test_a_rule_has_its_line_and_headings():
    text = "# Shop\n\n## Git\n\n- The trunk is called main\n- Never force-push\n"

    assert rules_in_file("AGENTS.md", text) == [
        WrittenRule(text="Never force-push", line=6, headings=("Shop", "Git"))
    ]


@pytest.mark.parametrize(
    ("path", "folder"),
    [
        ("AGENTS.md", None),
        ("packages/cli/AGENTS.md", "./packages/cli"),
        (".cursor/rules/git/push.mdc", None),
        (".github/instructions/git.instructions.md", None),
        ("web/.claude/CLAUDE.md", "./web"),
        ("web/.kiro/steering/git.md", "./web"),
        ("../AGENTS.md", None),
    ],
)
def test_a_file_speaks_for_its_own_folder(path, folder):
    assert [rule.folder for rule in rules_in_file(path, "- Never force-push")] == [folder]
