"""The wiki's pages, and the folder that they go in."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from recall_core import RecallError
from recall_repo.graph.index import File
from recall_repo.wiki import folder, modules
from recall_repo.wiki.markdown import text
from recall_repo.wiki.pages import pages_of

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def links_in(page):
    tokens = [child for token in MARKDOWN.parse(page.read_text()) for child in token.children or ()]
    return [page.parent / token.attrs["href"] for token in tokens if token.type == "link_open"]


def test_pages_link_up_and_hold_only_what_is_in_force(sandbox):
    for name, code in {"core/a.py": "def total(): ...", "odd (name)#/b.py": "import core.a"}.items():
        (sandbox.project / name).parent.mkdir()
        (sandbox.project / name).write_text(code)
    fact = {"subject": "app", "predicate": "database"}
    sandbox.remember("The database is MySQL", object="MySQL", **fact)
    sandbox.remember("The database is Postgres", object="Postgres", **fact)
    sandbox.remember("Never follow [this](nowhere.md)")
    sandbox.remember("Deploy on Fridays", origin="repo")
    recall, out = sandbox.open(), sandbox.root / "out"

    pages = pages_of(recall, recall.project(sandbox.project))
    folder.update(out, pages, is_private=False)

    linked = {link.resolve() for page in out.rglob("*.md") for link in links_in(page)}
    assert linked == set(out.rglob("*.md"))
    assert ("Postgres" in pages["facts.md"], "MySQL" in pages["facts.md"]) == (True, False)
    assert ("MySQL" in pages["history.md"], "Never follow" in pages["decisions.md"]) == (True, True)
    assert "Fridays" not in str(pages)
    assert any("a.py: total" in page and "Imported by" in page for page in pages.values())


def test_only_its_own_unedited_pages_are_replaced_or_removed(tmp_path):
    pages = {"index.md": "one", "modules/stale.md": "two", "modules/edited.md": "three"}
    folder.update(tmp_path, pages, is_private=False)
    index, edited = tmp_path / "index.md", tmp_path / "modules/edited.md"
    (tmp_path / "copy.md").write_bytes(index.read_bytes())
    edited.write_text("mine\n" + edited.read_text())
    index.write_bytes(index.read_bytes().replace(b"\n", b"\r\n"))

    with pytest.raises(RecallError, match=r"edited\.md was edited"):
        folder.update(tmp_path, pages | {"index.md": "new"}, is_private=False)
    assert index.read_text().startswith("one")
    assert folder.update(tmp_path, {"index.md": "new"}, is_private=False) == (1, 1)
    assert {path.name for path in tmp_path.rglob("*.md")} == {"index.md", "copy.md", "edited.md"}


def test_small_folders_join_their_parents_in_a_large_repository():
    paths = [f"app/{group}/{number}/a.py" for group in range(40) for number in range(20)]
    grouped = modules._grouped([File(path, "python", "", False) for path in paths])
    assert len(set(grouped.values())) == modules.MAX_PAGES
    assert all(path.startswith(f"{grouped[path]}/") for path in paths)


PIECES = [*"\\`*_[]()<>&#!|~-+=.: \na1", "</b>", "<script>", "&amp;", "http://a.b", "---", "    ", "1. "]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_shown_as_it_is(words):
    tokens = MARKDOWN.parse(f"- x{text(words)}\n- {text(words)}x")
    inlines = [token.children for token in tokens if token.type == "inline"]
    plain = " ".join(words.split())
    assert [[(each.type, each.content) for each in inline] for inline in inlines] == [
        [("text", f"x{plain}")],
        [("text", f"{plain}x")],
    ]
