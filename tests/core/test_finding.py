"""Search as a person types it."""

import random

import pytest

from recall_core import Curator, Selection

WORDS = ["terraform", "migrations", "deployment", "configuration", "policies", "getUserName", "größer"]
WORDS += ["keyboard", "aging", "days"]


@pytest.fixture
def find(sandbox):
    recall = sandbox.open()

    def texts(query, limit=50, offset=0):
        selection = Selection(project=recall.project(sandbox.project))
        return [
            each.memory.text for each in Curator(recall).find(selection, query, limit=limit, offset=offset)
        ]

    return texts


def test_every_start_of_a_word_finds_it_and_its_middle_does_not(sandbox, find):
    sandbox.load([{"text": f"mind {word}"} for word in WORDS])

    for word in WORDS:
        for length in range(3, len(word) + 1):
            assert find(word[:length]) == [f"mind {word}"], word[:length]
    assert (find("erraform"), find("te"), find('" * ( NEAR \0 \ud800')) == ([], [], [])


def test_whole_words_keep_their_order_ahead_of_starts_on_every_page(sandbox, find):
    rng, words = random.Random(1), ["type", "typescript", "java", "javascript", "lint", "linter", "docs"]
    sandbox.load([{"text": f"{' '.join(rng.sample(words, 2))} {n}"} for n in range(30)])

    for query in ("type", "java lint", "the docs typ"):
        with sandbox.open().read() as store:
            whole = [memory.text for memory in store.search(query, Selection(), 50)]
        found = find(query)
        assert (found[: len(whole)], len(set(found)) == len(found) > len(whole)) == (whole, True)
        assert [text for offset in range(0, 32, 4) for text in find(query, 4, offset)] == found


def test_an_id_is_found_first_in_any_state_but_only_in_the_project(sandbox, find):
    held = sandbox.remember("keep commits small", doubt="unsure").memory
    note = sandbox.remember(f"see {held.short_id} for why").memory
    other = sandbox.remember("log in JSON", cwd=sandbox.repository("other")).memory

    assert find(f"({held.short_id.upper()})") == [held.text, note.text]
    assert (find(held.id), find(other.id)) == ([held.text], [])
    assert "proposed" in sandbox.recall("search", held.id).stdout
    assert [row["id"] for row in sandbox.json("search", "--global", "jso")] == [other.id]
