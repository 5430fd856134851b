"""The History page, over the real recall-history."""

import html
import re

from support.cockpit import Client, words
from support.past_sessions import CFG_ERROR, PastSession, index


def link_in(page, marker):
    return html.unescape(re.search(f'{marker} href="([^"]*)"', page)[1])


def test_the_page_is_there_only_with_the_package_and_says_what_to_run(sandbox):
    without = Client(sandbox, RECALL_DISABLE_PLUGINS="history")

    assert "/history" not in without.get("/memory")
    assert "needs the recall-history package" in without.get("/history", 404)
    assert 'href="/history"' in Client(sandbox).get("/memory")
    assert "<code>recall history index</code>" in Client(sandbox).get("/history")


def test_sessions_are_listed_searched_and_read_within_the_chosen_project(sandbox):
    fix = PastSession(sandbox, at="2024-03-04T12:00:00Z").user("The build is broken")
    fix.ran("node app.js", CFG_ERROR, 1).call("Write", file_path="app.js", content="x").result("ok")
    PastSession(sandbox, sandbox.repository("shop")).user("Keep the cart in a module")
    index(sandbox)
    client = Client(sandbox)

    latest, found = (
        words(client.get("/history")),
        client.get("/history?q=module&project=all&until=2024-03-09"),
    )
    read = client.get(address := link_in(found, 'class="plain"'))

    assert ("The build is broken" in latest, "app.js now gone" in latest, "cart" in latest) == (
        True,
        True,
        False,
    )
    assert ("<mark>module</mark>" in found, "cart" in found) == (True, False)
    assert address == f"/history/{fix.id[:8]}?project=all&around=2#entry-2"
    assert f"node app.js exit 1 {CFG_ERROR}" in words(read)
    assert f"claude --resume {fix.id}" in read
    assert "cart" in client.get("/history?project=all&agent=claude-code&since=yesterday")
    assert "since cannot be" in client.get("/history?since=soon")
    assert "no such session" in client.get("/history/zz?around=x", 404)
    assert client.recall.log.last_failure("plugins") is None


def test_long_lists_and_long_sessions_have_pages(sandbox):
    for number in range(26):
        last = PastSession(sandbox, at=f"2024-03-{number + 1:02}T12:00:00Z").user(f"task {number}.")
    for number in range(40):
        last.agent(f"step {number}.")
    index(sandbox)
    client = Client(sandbox)

    first, start = client.get("/history"), client.get(f"/history/{last.id}")

    assert re.findall(r"task \d+", client.get(link_in(first, 'rel="next"'))) == ["task 0"]
    assert ("step 28." in start, "step 29." in start) == (True, False)
    assert "step 29." in client.get(link_in(start, 'rel="next"'))
    assert "step 39." in client.get(f"/history/{last.id}?around=999")
