"""The chosen project holds on every page."""

import re

import pytest

from recall_cockpit.application import ROUTES
from support.cockpit import Client, field


@pytest.fixture
def shop(sandbox):
    """A rule in a project other than the one in which the cockpit is opened."""
    return sandbox.remember("use pnpm, not npm", cwd=sandbox.repository("shop")).memory


def test_the_project_is_chosen_once_and_holds_on_every_page(sandbox, tab, shop):
    page = tab.open("/memory")
    with page.expect_navigation():
        page.select_option(".chooser select", label="shop")
    assert "use pnpm" in tab.text()

    tab.follow("nav >> text=Try it")
    page.fill("#text", "npm install")
    tab.follow("text=Try as a command")

    assert "It would be stopped" in tab.text()
    assert page.input_value(".chooser select") == shop.project_id


@pytest.mark.parametrize("is_all", [False, True])
def test_every_link_form_and_redirect_carries_it(sandbox, shop, is_all):
    sandbox.remember("keep commits small", doubt="unsure", cwd=sandbox.root / "work/shop")
    client, query = Client(sandbox), f"project={'all' if is_all else shop.project_id}"
    paths = [path for method, path, _ in ROUTES if method == "GET" and "{" not in path]
    pages = [client.get(f"{path}?{query}") for path in (*paths, f"/memory/{shop.id}")]
    pages.append(client.get(f"/memory/none?{query}", 404))
    pages.append(deleted := client.post(f"/memory/{shop.id}/delete?{query}", version=client.version(shop)))
    pages.append(client.post(f"/undo?{query}", key=field(deleted, "key")))

    for page in (re.sub(r'(?s)<form class="chooser".*?</form>', "", each) for each in pages):
        for form in re.findall(r'(?s)<form(?![^>]*method="post").*?</form>', page):
            assert f"project={field(form, 'project')}" == query
            page = page.replace(form, "")
        addresses = re.findall(r'(?:href|action|name="back" value)="(/(?!static)[^"]*)"', page)
        assert addresses
        assert [each for each in addresses if not re.search(f"{query}|project=all", each)] == []


def test_an_unknown_project_is_an_error_with_a_way_out(sandbox):
    page = Client(sandbox).get("/review?project=none", 404)

    assert ("no such project" in page, "project=none" in page) == (True, False)
