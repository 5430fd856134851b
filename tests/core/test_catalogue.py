"""The features that know tools by name agree, since they share one catalogue."""

from itertools import permutations

import pytest

from recall_core.features.capture.classifier.lexicon.topics import TOOL
from recall_core.features.guards.matcher import breach
from recall_core.features.guards.plain import compile_rule
from recall_core.features.outcomes.analysis.verdicts import goal_words, is_test_run
from recall_core.features.relevance.match.rule_triggers import derive
from recall_core.language.compare import compare
from recall_core.shell import catalogue
from support.actions import shell


def pairs_of_rivals(*jobs):
    groups = [group for group in catalogue.rival_groups() if group.job in jobs or not jobs]
    return [(one[0], other[0]) for group in groups for one, other in permutations(group.tools, 2)]


def stops(rule, line):
    return any(breach(guard, shell(line)) for guard in compile_rule(rule))


def test_choosing_a_rival_reverses_the_earlier_choice():
    relations = {pair: compare(*(f"use {name}" for name in pair)) for pair in pairs_of_rivals()}
    assert {pair: relation for pair, relation in relations.items() if relation != "reverses"} == {}


def test_choosing_a_package_manager_stops_its_rivals_and_no_others():
    managers, rivals = catalogue.tools_for("packages"), pairs_of_rivals("packages")
    chosen = {one for one, _ in rivals}
    stopped = {
        (one, other)
        for one in chosen
        for other in managers
        if stops(f"Always use {one}", f"{other} install left-pad")
    }
    aliases = {(one, alias) for one, other in rivals for alias in catalogue.aliases_of(other)}
    assert stopped == {*rivals, *aliases}


def test_a_package_manager_may_fix_what_its_rival_failed_at():
    for one, other in pairs_of_rivals("packages"):
        assert goal_words(f"{one} install") == goal_words(f"{other} install")
    assert goal_words("npm install") != goal_words("pip install")


@pytest.mark.parametrize("job", ["packages", "test", "lint", "format", "typecheck"])
def test_every_feature_knows_a_program_by_its_name(job):
    for name in catalogue.programs(job):
        assert TOOL.fullmatch(name), name
        assert "tool" in derive(f"remember that {name} is slow here").values() or "-" in name, name
        assert stops(f"Never use {name}", f"{name} src") or name == "clippy", name  # it is `cargo clippy`


def test_every_test_runner_runs_tests():
    assert [name for name in catalogue.tools_for("test") if not is_test_run(f"{name} src")] == []


def test_a_name_has_one_reading():
    assert catalogue.programs().isdisjoint(catalogue.ambiguous_programs())
    assert not stops("Never make a mess", "make test")
    assert stops("Never run make clean", "make clean")
