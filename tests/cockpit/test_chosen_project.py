"""The chosen project holds on every page."""

import re
import shutil

import pytest

from recall_cockpit.application import ROUTES
from recall_core.hosts.installer import target_for
from support.cockpit import Client, field, words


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


def test_a_paused_or_unwired_project_is_not_shown_as_working(sandbox, tab, shop):
    sandbox.recall("claude-code", "setup")
    sandbox.recall("pause", cwd=sandbox.root / "work/shop")
    tab.open("/health")
    assert ("Claude Code Wired" in tab.text(), tab.page.locator(".callout.warning").count()) == (True, 0)

    tab.open(f"/health?project={shop.project_id}")
    tab.follow("text=Check now")

    for expected in ("paused in shop: guards are off", "No agent is wired in shop", "Claude Code Not wired"):
        assert expected in tab.text()
    assert ("project Paused." in tab.text("#doctor"), "Nothing wrong" in tab.text()) == (True, False)


def test_doctors_findings_last_only_while_they_may_be_true(sandbox, shop):
    client = Client(sandbox)
    assert "checks passed" in client.post("/health/check", back="/health")

    assert "Check now" in client.get(f"/health?project={shop.project_id}")
    sandbox.recall("pause")
    assert "Check now" in client.get("/health")


@pytest.mark.parametrize(
    ("command", "warning"),
    [
        (
            "config set guards off",
            "Guards are off, so nothing is stopped. To turn them on, run",
        ),
        ("config set guards warn", "Guards only warn"),
        ("config set disable_plugins guards,team", "run recall config set disable_plugins team"),
        ("pause", "Recall is paused in shop"),
    ],
)
def test_every_page_warns_that_guards_are_off(sandbox, shop, command, warning):
    client = Client(sandbox)
    assert "data-lapse" not in client.get("/memory?project=all")
    sandbox.recall(*command.split(), cwd=sandbox.root / "work/shop")

    for path in ("/memory", f"/memory/{shop.id}", "/review", "/history", "/health", "/try"):
        page = words(client.get(f"{path}?project={shop.project_id}"))
        assert (warning in page, "Enforced" in page) == (True, False)
    assert warning in words(client.get("/memory?project=all"))
    assert ("data-lapse" in client.get("/memory")) == (command != "pause")


def test_a_variable_that_turns_guards_off_is_named(sandbox):
    assert "set by RECALL_GUARDS" in words(Client(sandbox, RECALL_GUARDS="off").get("/memory"))


@pytest.mark.parametrize("is_reused", [False, True])
def test_a_project_without_its_folder_shows_its_memories_and_nothing_of_another(sandbox, shop, is_reused):
    sandbox.git("remote", "add", "origin", "https://example.test/shop", cwd=sandbox.root / "work/shop")
    sandbox.remember("never force push", cwd=sandbox.root / "work/shop")
    shutil.rmtree(sandbox.root / "work/shop")
    if is_reused:
        sandbox.repository("shop")
    client, query = Client(sandbox), f"?project={shop.project_id}"

    listed, health = client.get(f"/memory{query}"), client.get(f"/health{query}")
    tried = client.post(f"/try{query}", text="npm install")

    assert ("does not find this project" in listed, shop.text in listed) == (True, True)
    assert ("wired" in health.lower(), "doctor" in health) == (False, False)
    assert ("A trial needs the project" in tried, "verdict" in tried) == (True, False)


def test_all_projects_claims_no_wiring_and_names_the_project_of_a_trial(sandbox, shop):
    client = Client(sandbox)

    assert "wired" not in client.get("/health?project=all").lower()
    assert f"This one is for {sandbox.project.name}" in client.post("/try?project=all", text="npm install")


def test_a_check_is_for_the_handles_folder_and_not_the_processes(sandbox, monkeypatch):
    def warns(folder):
        recall = sandbox.open().reopened(folder=folder)
        runtime = recall.runtime("gemini")
        return "folder" in [
            check.subject for check in runtime.installer().checks(target_for(recall, runtime))
        ]

    (below := sandbox.project / "web").mkdir()
    monkeypatch.chdir(below)
    assert (warns(sandbox.project), warns(below)) == (False, True)
