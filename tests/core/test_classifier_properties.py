"""What holds for any prompt: the classifier quotes verbatim and keeps a negation."""

from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core.features.capture.classifier import explain, find_retractions, find_rules
from recall_core.language.negation import is_negative

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def test_a_very_long_prompt_is_read_at_its_start_and_end() -> None:
    filler = "It ran.\n" * 400
    prompt = f"From now on use tabs.\n{filler}From now on use uv.\n{filler}From now on use pnpm."
    assert [rule.text for rule in find_rules(prompt)] == ["From now on use tabs.", "From now on use pnpm."]


def test_reading_does_not_resume_inside_a_list() -> None:
    assert find_rules("Never do any of these:\n" + "- from now on push to main\n" * 1000) == []


PIECES = [
    *["always use tabs", "never push to main", "from now on", "No,", "Remember this:", "unless I ask"],
    *["fix the bug", "and", "btw", "In tests:", "以后", "İ", "\0", "<a-b>", "</a-b>", "```", "\n- ", "\r\n"],
    *" \n.,:;?()\"'`#",
]


@seeded
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join))
def test_any_text_gives_only_verbatim_rules(prompt: str) -> None:
    explained = {reading.text for reading in explain(prompt) if reading.verdict in ("rule", "doubtful")}
    assert {rule.text for rule in find_rules(prompt)} <= explained
    for rule in find_rules(prompt) + find_retractions(prompt):
        assert 0 < len(rule.text) <= 500
        assert rule.text in (rule.quote or rule.text)
        assert (rule.quote or rule.text) in prompt


@seeded
@given(
    before=st.sampled_from(["", "No, ", "btw ", "Fix the bug. ", "fix the bug, and ", "Remember that "]),
    marker=st.sampled_from(["", "from now on ", "in this repo, ", "please "]),
    negation=st.sampled_from(["never", "don't ever", "don’t", "dont", "DO NOT", "you must not", "we never"]),
    action=st.sampled_from(["push to main", "use npm", "commit secrets", "always run the tests"]),
    after=st.sampled_from(["", ".", " unless I ask", ", except on Fridays", ". Thanks!"]),
)
def test_a_negated_rule_keeps_its_negation(
    before: str, marker: str, negation: str, action: str, after: str
) -> None:
    for rule in find_rules(f"{before}{marker}{negation} {action}{after}"):
        assert f"{negation} {action}{after.removesuffix(' Thanks!')}" in rule.text


@seeded
@given(
    before=st.sampled_from(["", "ok ", "No, ", "Fix the bug. ", "fix the bug, and ", "From now on:\n- "]),
    negation=st.sampled_from(["no", "No more", "avoid", "stop using", "we no longer use", "nothing with"]),
    thing=st.sampled_from(["!important", ":has()", "use of eval", "always-on flags", "mocks", "-f", "`any`"]),
    after=st.sampled_from(["", " in this repo", " from now on", ", ever", " in all my projects"]),
)
def test_a_banned_thing_keeps_its_negation(before: str, negation: str, thing: str, after: str) -> None:
    prompt = f"{before}{negation} {thing}{after}"
    for rule in find_rules(prompt) + find_retractions(prompt):
        assert f"{negation} {thing}" in rule.text
        assert is_negative(rule.text)


@seeded
@given(
    start=st.sampled_from(["Please do not ever", "Never", "From now on, don't", "You must NOT"]),
    gaps=st.tuples(*[st.sampled_from([" ", "\n", "\r\n"])] * 3),
)
def test_a_line_break_loses_no_negation_or_exception(start: str, gaps: tuple[str, ...]) -> None:
    prompt = "{}{}run migrations{}against production{}without a backup.".format(start, *gaps)
    [rule] = find_rules(prompt)
    assert is_negative(rule.text.partition("run")[0])
    assert rule.text.endswith("without a backup.")
