"""Ticks in Review, and search."""

import re

import pytest

from recall_cockpit.pages import review
from recall_core import Curator
from support.cockpit import Client, words


@pytest.fixture
def queue(sandbox):
    """Two pages of proposals. Returns a function that gives the texts which still wait."""
    sandbox.load([{"text": f"note {n}", "state": "proposed"} for n in range(27)])
    recall = sandbox.open()
    return lambda: [each.memory.text for each in Curator(recall).waiting(None, limit=99)]


def ticks(page):
    return re.findall(r'name="chosen" value="([^"]*)"[^>]* checked', page)


def entries(page):
    return re.findall(r'name="chosen" value="([^"]*)"', page)


def send(client, path, page, chosen=(), **form):
    """Post a page of the queue, as a browser would."""
    listed = [each.partition(":")[0] for each in entries(page)]
    return client.post(f"/review/{path}", back="/review", listed=listed, chosen=list(chosen), **form)


def test_ticks_outlast_cancel_a_single_decision_and_the_page(tab, queue):
    first, _, third, *rest = queue()
    page = tab.open("/review")
    page.locator("[name=chosen]").nth(0).check()
    tab.follow("text=Approve selected")
    tab.follow("text=Cancel")
    page.locator("[name=chosen]").nth(1).check()
    tab.follow("article >> nth=2 >> text=Reject:")
    assert (page.locator("[name=chosen]:checked").count(), third in queue()) == (2, False)

    page.locator("[name=chosen]").nth(0).uncheck()
    tab.follow("[rel=next]")
    page.check("[name=chosen]")
    assert "2 selected, 1 on other pages" in tab.text(".selection")
    tab.follow("text=Approve selected")
    tab.follow("text=Yes, approve")
    assert queue() == [first, *rest[:-1]]


def test_search_finds_an_id_and_the_start_of_a_word(sandbox, tab):
    rules = [sandbox.remember(text).memory for text in ("plan before terraform apply", "log in JSON")]

    for query, rule in zip(("terra", rules[1].short_id), rules, strict=True):
        page = tab.open(f"/memory?q={query}")
        assert page.locator(".row .text").all_inner_texts() == [rule.text]


def test_selecting_all_leaves_out_what_came_or_changed_after_the_page_was_shown(sandbox, queue):
    client = Client(sandbox)
    page = client.get("/review")
    changed, version = entries(page)[0].split(":")
    client.post(f"/memory/{changed}/edit", version=version, text="reworded meanwhile")
    sandbox.remember("came meanwhile", doubt="unsure")

    selected = send(client, "select", page, all=re.search(r'name="all" value="(\d+)"', page)[1])
    sandbox.remember("came later", doubt="unsure")
    asked = send(client, "approve", selected, ticks(selected))
    sandbox.remember("came last", doubt="unsure")
    client.post("/review/approve", chosen=entries(asked), confirmed="yes")

    assert "Approve 26 entries?" in asked
    assert queue() == ["reworded meanwhile", "came meanwhile", "came later", "came last"]


def test_a_selection_is_bounded_is_one_projects_lapses_with_a_change_and_clears(sandbox, queue, monkeypatch):
    monkeypatch.setattr(review, "MAX_SELECTED", 3)
    client = Client(sandbox)
    page = client.get("/review")
    assert "Select the first 3" in words(page)

    first, *others = ticks(send(client, "select", page, all="9999"))
    assert (len(others), ticks(client.get("/review?project=all"))) == (2, [])
    client.post(f"/memory/{first.split(':')[0]}/edit", version=first.split(":")[1], text="reworded")
    assert ticks(client.get("/review")) == others
    assert "<h1>Memories" in send(client, "select", page, others, all="x", to="//example.test")
    assert ticks(send(client, "select", page, others, none="yes")) == []
