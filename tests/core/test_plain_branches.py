"""Bans that name a branch: which branch is meant, what is stopped, and how the guard is put in words."""

import pytest

from recall_core.base.guard import guard_from
from recall_core.features.capture.classifier import find_rules
from recall_core.features.guards.deriving.sentences import sentence_for
from recall_core.features.guards.kinds.descriptions import described
from recall_core.features.guards.matcher import breach
from recall_core.features.guards.plain import compile_rule
from recall_core.features.guards.proving.proof import fault_of
from support.actions import shell


@pytest.mark.parametrize(
    ("wordy", "bare"),
    [
        ("main is protected. Never push to it.", "Never push to main"),
        ("The main branch is protected, never push to it directly.", "Never push to main"),
        ("main is protected. Never push there.", "Never push to main"),
        ("main is shared, so never force push to that branch", "Never force push to main"),
        ("main and develop are shared. Don't commit to them.", "Never commit to main or develop"),
        ("We deploy from master. Never commit or push to it.", "Never commit or push to master"),
        ("`gh-pages` is generated. Ask me before pushing to it.", "Ask me before pushing to `gh-pages`"),
        ("src/core is pure. Never use `print` in it.", "Never use `print` in src/core"),
    ],
)
def test_a_pronoun_means_the_place_before_it(wordy, bare):
    guards = compile_rule(wordy)
    assert guards == compile_rule(bare) != []
    assert not any(fault_of(guard, wordy) for guard in guards)


def test_a_prompt_keeps_the_sentence_that_names_the_branch():
    prompt = "main is protected. Never push to it."
    assert [(rule.text, rule.doubtful) for rule in find_rules(prompt)] == [(prompt, False)]


@pytest.mark.parametrize(
    "rule",
    [
        "The main server is slow. Never push to it.",
        "Make a branch from main. Never push to it.",
        "main is protected. Feature branches are yours. Never push to them.",
        "Never push to `ghcr.io`",
        "Never commit to `dist/`",
        "Never push to the wrong branch",
    ],
)
def test_what_may_be_no_branch_gets_no_guard(rule):
    assert compile_rule(rule) == []


@pytest.mark.parametrize(
    ("rule", "stopped", "passed"),
    [
        ("Never push to `dev`", "git push origin HEAD:dev", "git push origin dev-notes"),
        ("Never push to the `team/ui` branch", "git push origin team/ui", "git push origin team/api"),
        ("Never push to release branches", "git push origin release/1.2", "git push origin releases-page"),
        ("Never push to `hotfix/*`", "git push origin a:hotfix/b", "git push origin fix/b"),
        ("Never push to origin/main/master", "git push origin master", "git push origin a"),
        ("Never force push to main", "git push origin +main", "git push origin main +a"),
        ("Never force push to main", "git push origin +HEAD:refs/heads/main", "git push origin main"),
        ("Never commit to `dev`", "git switch dev && git commit", "git switch a && git commit"),
    ],
)
def test_what_is_stopped_and_what_passes(rule, stopped, passed):
    guards = compile_rule(rule)
    assert any(breach(guard, shell(stopped)) for guard in guards)
    assert not any(breach(guard, shell(passed)) for guard in guards)


@pytest.mark.parametrize(
    ("rule", "sentence"),
    [
        ("Never commit to main", "Stops `git commit` on `main`."),
        ("Never force push to main or `dev`", "Stops `git push --force` to `main` or `dev`."),
        (
            "Run `make test` before pushing to main",
            "Stops `git push` to `main` until `make test` has passed.",
        ),
        (
            "Never push to main or master",
            "Stops `git push` to `main` or `master`, and the tool `push_files`, `create_or_update_file` or"
            " `git_push` with `branch=main` or `branch=master`.",
        ),
    ],
)
def test_the_sentence_names_the_branch_apart_from_the_command(rule, sentence):
    assert sentence_for(compile_rule(rule)) == sentence


def test_the_order_to_the_agent_does_too():
    (guard,) = compile_rule("Never commit to main or master")
    assert described(guard) == "do not run git commit on main or master"


@pytest.mark.parametrize(("argument", "words"), [("main", "`git commit` on `main`"), (".", "`git commit .`")])
def test_a_written_argument_is_called_a_branch_only_if_it_is_a_usual_one(argument, words):
    guard = guard_from({"kind": "command", "programs": "git", "subcommand": "commit", "arguments": argument})
    assert sentence_for([guard]) == f"Stops {words}."
