"""`recall project`, and `--project` on other commands."""

import shutil

import pytest

from recall_core import RecallError
from recall_core.contexts.console import chosen_project
from recall_core.features.library import registry


@pytest.fixture
def shop(sandbox):
    folder = sandbox.repository("shop-api", "git@example.test:team/shop-api.git")
    sandbox.remember("prices are in cents", cwd=folder)
    return folder


def listed(sandbox):
    recall = sandbox.open()
    with recall.read() as store:
        return [entry.root for entry in registry.entries(recall.home, store) if entry.registered]


def id_of(sandbox, name, monkeypatch):
    monkeypatch.chdir(sandbox.project)
    recall = sandbox.open()
    with recall.read() as store:
        return store.project_id(chosen_project(recall, name))


def test_a_project_is_named_by_its_id_its_name_or_any_path_into_it(sandbox, shop, monkeypatch):
    (shop / "src").mkdir()
    shown = sandbox.json("project", "show", cwd=shop)
    names = [shown["id"], "shop-api", str(shop), f"{shop}/", "../shop-api/src"]

    assert (shown["root"], shown["active"], shown["registered"]) == (str(shop), 1, True)
    assert {id_of(sandbox, name, monkeypatch) for name in names} == {shown["id"]}


def test_a_name_that_is_unknown_empty_or_shared_is_an_error(sandbox, shop, monkeypatch):
    assert "Did you mean shop-api?" in sandbox.error("search", "cents", "--project", "shop-apu")
    assert "only one of" in sandbox.error("stats", "--project", "shop-api", "--global")
    sandbox.remember("prices are in euros", cwd=sandbox.repository("old/shop-api"))
    for name, cause in {"SHOP": "Did you mean shop-api", " ": "is empty", "shop-api": "Several"}.items():
        with pytest.raises(RecallError, match=cause):
            id_of(sandbox, name, monkeypatch)


def test_commands_reach_the_named_project(sandbox, shop):
    there = ("--project", "shop-api")
    sandbox.recall("checkpoint", "save", "--completed", "cart", "--remaining", "tax", *there)

    assert [row["text"] for row in sandbox.json("search", "cents", *there)] == ["prices are in cents"]
    assert sandbox.json("stats", *there)["total"] == 1
    assert sandbox.json("checkpoint", "load", cwd=shop)["remaining"] == "tax"
    assert "Removed 1 checkpoint" in sandbox.recall("checkpoint", "clear", *there).stdout


def test_a_checkpoint_saved_under_a_new_name_is_found_by_it(sandbox):
    sandbox.recall("checkpoint", "save", "--completed", "a", "--remaining", "b", "--project", "thesis")

    assert sandbox.json("checkpoint", "load", "--project", "thesis")["remaining"] == "b"


def test_an_unregistered_project_keeps_its_memories_and_returns_when_used(sandbox, shop):
    assert "keeping its 1 memory" in sandbox.recall("project", "unregister", "shop-api").stdout
    assert "1 unregistered" in sandbox.recall("project", "list").stdout
    assert sandbox.texts(cwd=shop) == ["prices are in cents"]

    sandbox.remember("tax is added last", cwd=shop)
    assert listed(sandbox) == [str(shop)]


def test_clean_unlists_a_lost_folder_and_a_new_clone_gets_its_memories(sandbox, shop):
    sandbox.remember("logs are in UTC")
    shutil.rmtree(shop)

    assert f"Would unregister {shop}" in sandbox.recall("project", "clean", "--dry-run").stdout
    assert len(listed(sandbox)) == 2
    undo = sandbox.recall("project", "clean").stdout.partition("(undo: recall ")[2].rstrip(")\n")
    assert listed(sandbox) == [str(sandbox.project)]
    sandbox.recall(*undo.split())
    assert len(listed(sandbox)) == 2

    clone = sandbox.repository("elsewhere", "https://example.test/team/shop-api")
    sandbox.recall("project", "register", cwd=clone)
    assert sandbox.json("project", "show", "elsewhere")["active"] == 1
