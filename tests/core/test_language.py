"""The one tokeniser, stemmer and negation detector."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core.language.negation import is_negative
from recall_core.language.stems import root, stem, subject_roots
from recall_core.language.terms import index_terms
from recall_core.language.words import spelled_out, tokens, words_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("call getUserName(user_id)", "call get user name user id"),
        ("Maria's URLs don’t use C++, k8s or i18n", "maria urls dont use c++ k8s or i18n"),
        ("Größe prüfen", "grosse prufen"),
        ("用pnpm安装依赖", "pnpm 安装 装依 依赖"),
    ],
)
def test_words_are_folded_and_identifiers_taken_apart(text, expected):
    assert words_of(text) == expected.split()


def test_tokens_keep_paths_flags_and_punctuation():
    assert " ".join(tokens("Use `rg --files`, not src/a.py; 不要")) == "Use rg --files , not src/a.py ; 不 要"


def test_contractions_are_written_in_full():
    assert spelled_out("Don’t, we're sure it cant") == "Do not, we are sure it can not"
    assert spelled_out("no 're-export' or 'd'") == "no 're-export' or 'd'"


@pytest.mark.parametrize(
    "forms",
    [
        "push pushes Pushed pushing",
        "query queries queried querying",
        "cookie cookies",
        "commit commits committed committing",
        "overwrite overwrote overwritten",
        "use uses used using",
    ],
)
def test_inflections_share_a_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1


@pytest.mark.parametrize("words", ["note not", "news new", "string str", "migration migrate"])
def test_other_words_keep_their_own_stems(words):
    assert len(set(map(stem, words.split()))) == 2


def test_derived_words_share_a_root():
    assert subject_roots("Never migrate or deploy") == subject_roots("the migrations of a deployment")
    assert root("settings") != root("set")


@pytest.mark.parametrize(
    "text",
    [
        *("Don’t push", "avoid mocks", "stop adding emoji", "quit it", "uv instead of pip", "No !important"),
        *("moment is banned", "prefer tabs over spaces", "leave dist/ alone", "vendor/ is off-limits"),
        *("no, never npm", "n'utilise pas npm", "не пушь в main", "不要用 npm", "npm を使わない"),
    ],
)
def test_a_negation_is_noticed(text):
    assert is_negative(text)


@pytest.mark.parametrize(
    "text",
    ["use pnpm", "no, use pnpm", "keep notes in Notion", "assert non-null", "usa siempre pnpm", "用 pnpm"],
)
def test_other_text_is_not_negative(text):
    assert not is_negative(text)


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(st.characters() | st.sampled_from("aB_'’#+ 数ก")))
def test_any_text_can_be_read(text):
    assert all(tokens(text) + words_of(text) + index_terms(text))
    assert is_negative(f"never {text}")


def test_importing_compiles_no_pattern():
    """Hooks import these modules for every tool call."""
    program = "import re, recall_core.base.text\nre._compile = None\nimport recall_core.language.negation"

    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
