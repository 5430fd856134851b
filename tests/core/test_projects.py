"""Which folders share memories, with real git."""

import os
import shutil

import pytest

from recall_core import Selection

REMOTE = "git@git.example.test:team/shop.git"


def seen(sandbox, folder, **variables):
    recall = sandbox.open(**variables)
    with recall.read() as store:
        return sorted(memory.text for memory in store.memories(Selection(project=recall.project(folder))))


def test_subfolders_worktrees_and_links_share(sandbox):
    (sandbox.project / "src/deep").mkdir(parents=True)
    sandbox.git("worktree", "add", "-q", sandbox.root / "feature")
    (sandbox.root / "link").symlink_to(sandbox.project)

    sandbox.remember("rule", cwd=sandbox.root / "feature")

    for folder in (sandbox.project, sandbox.project / "src/deep", sandbox.root / "link"):
        assert seen(sandbox, folder) == ["rule"]
    assert sandbox.json("list")[0]["project"] == str(sandbox.project)


def test_one_folder_name_or_a_nested_repository_does_not_share(sandbox):
    sandbox.remember("rule")

    assert seen(sandbox, sandbox.repository("elsewhere/app")) == []
    assert seen(sandbox, sandbox.repository("app/vendor/lib")) == []


@pytest.mark.parametrize(
    "spelling",
    [REMOTE, "https://git.example.test/Team/shop", "ssh://git@git.example.test:2222/team/shop.git/"],
)
def test_a_new_clone_keeps_them_however_the_remote_is_spelt(sandbox, spelling):
    sandbox.remember("rule", cwd=sandbox.repository("first", REMOTE))

    assert seen(sandbox, sandbox.repository("second", spelling)) == ["rule"]


def test_a_remotes_password_is_never_stored(sandbox):
    password = "pa" + "ss/w0rd@" + "zz9"
    folder = sandbox.repository("first", f"https://me:{password}@git.example.test/team/shop.git")

    sandbox.remember("rule", cwd=folder)

    assert b"w0rd" not in sandbox.bytes_on_disk()
    assert seen(sandbox, sandbox.repository("second", REMOTE)) == ["rule"]


def test_a_moved_repository_keeps_them_and_its_old_path_starts_afresh(sandbox):
    sandbox.remember("rule")
    sandbox.recall("checkpoint", "save", "--completed", "a", "--remaining", "b")
    moved = sandbox.project.rename(sandbox.root / "moved")

    assert sandbox.json("checkpoint", "load", cwd=moved)["found"]  # before any worker has seen the move
    assert "rule" in sandbox.briefing(cwd=moved)
    sandbox.recall("flush", cwd=moved)

    assert sandbox.json("list", cwd=moved)[0]["project"] == str(moved)
    assert sandbox.json("checkpoint", "load", cwd=moved)["found"]
    assert seen(sandbox, sandbox.repository("app")) == []


def test_adding_renaming_or_changing_a_remote_loses_nothing(sandbox):
    sandbox.remember("rule")
    for change in (["add", "origin", "x:y"], ["rename", "origin", "hub"], ["set-url", "hub", REMOTE]):
        sandbox.git("remote", *change)
        assert seen(sandbox, sandbox.project) == ["rule"]

    sandbox.briefing()
    sandbox.recall("flush")

    assert seen(sandbox, sandbox.repository("clone", REMOTE)) == ["rule"]


def test_two_projects_become_one_when_they_share_work_and_gain_the_same_remote(sandbox):
    clone = sandbox.clone("clone", REMOTE)
    sandbox.remember("there", cwd=clone)
    sandbox.remember("here")
    sandbox.recall("pause", cwd=clone)

    sandbox.git("remote", "add", "origin", REMOTE)
    sandbox.remember("both")

    assert seen(sandbox, sandbox.project) == seen(sandbox, clone) == ["both", "here", "there"]
    assert sandbox.json("status")["paused"]


def test_a_fork_shares_but_projects_from_one_template_do_not(sandbox):
    sandbox.remember("rule", cwd=sandbox.repository("upstream", REMOTE))
    fork, unrelated = sandbox.repository("fork", "git@h:me/shop"), sandbox.repository("blog", "git@h:me/blog")
    for folder in (fork, unrelated):
        sandbox.git("remote", "add", "upstream", REMOTE, cwd=folder)

    assert (seen(sandbox, fork), seen(sandbox, unrelated)) == (["rule"], [])


def test_projects_cloned_from_one_starter_part_ways_with_it(sandbox):
    shop = sandbox.repository("shop", "git@h:acme/starter")
    sandbox.remember("from the start", cwd=shop)
    sandbox.git("remote", "set-url", "origin", REMOTE, cwd=shop)
    sandbox.remember("rule", cwd=shop)

    assert seen(sandbox, sandbox.repository("blog", "git@h:acme/starter")) == []
    assert seen(sandbox, shop) == ["from the start", "rule"]


def test_a_second_remote_never_merges_two_projects(sandbox):
    first, second = sandbox.repository("a", REMOTE), sandbox.repository("b", "git@h:other/shop")
    sandbox.remember("first", cwd=first)
    sandbox.remember("second", cwd=second)

    sandbox.git("remote", "add", "reference", REMOTE, cwd=second)
    sandbox.remember("other fact", cwd=second)
    sandbox.remember("one more", cwd=first)

    assert (seen(sandbox, first), seen(sandbox, second)) == (
        ["first", "one more"],
        ["other fact", "second"],
    )


def test_another_repository_at_the_same_path_starts_afresh(sandbox):
    folder = sandbox.repository("scratch", REMOTE)
    sandbox.remember("rule", cwd=folder)
    shutil.rmtree(folder)

    assert seen(sandbox, sandbox.repository("scratch", "git@h:other/thing")) == []


def test_outside_git_it_is_the_folder_which_keeps_them_after_git_init(sandbox):
    folder = sandbox.root / "plain"
    (folder / "sub").mkdir(parents=True)
    sandbox.remember("rule", cwd=folder)
    assert seen(sandbox, folder / "sub") == []

    sandbox.git("init", "-q", cwd=folder)
    sandbox.git("remote", "add", "origin", REMOTE, cwd=folder)

    assert seen(sandbox, folder / "sub") == ["rule"]


def test_a_repository_at_the_home_folder_does_not_claim_the_folders_under_it(sandbox):
    client, thesis = sandbox.user / "clientA", sandbox.user / "notes/thesis"
    for folder in (client, thesis):
        folder.mkdir(parents=True)
    sandbox.git("init", "-q", cwd=sandbox.user)
    sandbox.remember("keep the dotfiles sorted", cwd=sandbox.user)
    sandbox.prompt("never run make clean", cwd=client)
    sandbox.recall("flush")

    def decisions():
        folders = (client, thesis, sandbox.user)
        return [sandbox.tool(os.urandom(4).hex(), "make clean", cwd=each).decision for each in folders]

    assert decisions() == ["deny", None, None]
    sandbox.git("init", "-q", cwd=client)
    assert decisions() == ["deny", None, None]
    assert (seen(sandbox, thesis), seen(sandbox, sandbox.user)) == ([], ["keep the dotfiles sorted"])


def test_a_pinned_id_overrides_the_folder(sandbox):
    sandbox.remember("unpinned")
    sandbox.remember("pinned", env={"RECALL_PROJECT_ID": "suite"})

    assert seen(sandbox, sandbox.root, CLAUDE_RECALL_PROJECT_ID="suite") == ["pinned"]
    assert seen(sandbox, sandbox.project) == ["unpinned"]


def test_checkpoints_belong_to_the_worktree(sandbox):
    sandbox.git("worktree", "add", "-q", sandbox.root / "feature")

    sandbox.recall("checkpoint", "save", "--completed", "a", "--remaining", "b", cwd=sandbox.root / "feature")

    assert sandbox.json("checkpoint", "load") == {"found": False}
    assert sandbox.json("checkpoint", "load", cwd=sandbox.root / "feature")["remaining"] == "b"
    assert "load_checkpoint" in sandbox.briefing(cwd=sandbox.root / "feature")
    sandbox.recall("checkpoint", "clear", cwd=sandbox.root / "feature")
    assert sandbox.briefing(cwd=sandbox.root / "feature") == ""
