"""One real `recall ui` in the browser. Each story has a project of its own."""

import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

from playwright.sync_api import expect

from support.cockpit import Server
from support.past_sessions import PastSession, index
from support.sandbox import Sandbox


def test_the_cockpit_in_a_browser(tmp_path, subtests, browser):
    """One test, so that the stories share the real command."""
    sandbox = Sandbox(tmp_path)
    with Server(sandbox, "--no-open") as server:
        page = browser.new_page()
        page.set_content(f'<a href="{server.entrance}">a link in a terminal that is itself a web page</a>')
        page.click("a")
        expect(page.locator("h1")).to_have_text("Memories")
        assert page.url == f"{server.origin}/memory"
        devtools = page.context.new_cdp_session(page)
        for story in (review_by_keyboard, bulk_review, edit_and_search, markup, history, another_origin):
            with subtests.test(story.__name__):
                devtools.send("Emulation.setScriptExecutionDisabled", {"value": story is edit_and_search})
                story(Scene(sandbox, server, page, story.__name__), page)
        assert f"Port {server.port} is in use" in sandbox.error("ui", "--port", str(server.port))
    assert (server.exit_code, sandbox.processes()) == (0, [])
    token = server.entrance.partition("=")[2]
    assert token not in server.output
    assert "Traceback" not in server.output
    assert token.encode() not in sandbox.bytes_on_disk()


class Scene:
    def __init__(self, sandbox, server, page, name):
        self.sandbox, self.origin, self._page = sandbox, server.origin, page
        self._folder = sandbox.repository(name)

    def open(self, path, *texts, **fields):
        self.memories = [self.sandbox.remember(text, cwd=self._folder, **fields).memory for text in texts]
        self._page.goto(f"{self.origin}{path}?project={self.memories[0].project_id}")

    def now(self, name="state"):
        with self.sandbox.open().read() as store:
            return [getattr(store.get(memory.id), name) for memory in self.memories]

    def press(self, *keys, until):
        with self._page.expect_navigation():
            for key in keys:
                self._page.keyboard.press(key)
        expect(self._page.locator("body")).to_contain_text(until)


def review_by_keyboard(scene, page):
    scene.open("/review", "keep commits small", "write docs first", "log in JSON", doubt="unsure")
    scene.press("j", "j", "a", until="Approved: write docs first")
    scene.press("r", until="Rejected: log in JSON")
    assert scene.now() == ["proposed", "active", "rejected"]
    scene.press("u", until="Undone.")
    assert scene.now() == ["proposed", "active", "proposed"]
    page.locator("article button").first.dispatch_event("click", {"detail": 2})  # ends a double click
    scene.press("k", "Enter", until="Where it came from")
    assert scene.now() == ["proposed", "active", "proposed"]


def bulk_review(scene, page):
    scene.open("/review", "keep commits small", "write docs first", doubt="unsure")
    scene.press("X", "A", until="Approve 2 entries?")
    assert scene.now() == ["proposed"] * 2
    page.click("text=Yes, approve")
    expect(page.locator("main")).to_contain_text("Nothing waits for review")
    assert scene.now() == ["active"] * 2


def edit_and_search(scene, page):
    scene.open("/memory", "keep commits small", "deploy on Tuesdays")
    page.fill("[name=q]", "deploying")
    scene.press("Enter", until="Best matches")
    expect(page.locator(".row .text")).to_have_text(["deploy on Tuesdays"])
    page.get_by_role("link", name="Edit", exact=True).click()
    page.fill("#text", "deploy on Mondays\nafter ten")
    page.click("button:text('Save')")
    expect(page.locator(".notice")).to_contain_text("Saved")
    assert scene.now("text")[1] == "deploy on Mondays\nafter ten"
    page.click("button:text('Undo')")
    expect(page.locator("h1")).to_have_text("deploy on Tuesdays")


def markup(scene, page):
    text = '</textarea><b id="made">bold</b><script>document.title = "ran"</script> {{ 7 * 7 }}'
    scene.open("/review", text, doubt="<b id=made>", quote=text)
    for link in ("article h2 a", "nav a[href^='/review']"):
        expect(page.locator("main")).to_contain_text(text)
        assert (page.locator("#made").count(), page.title() == "ran") == (0, False)
        page.click(link)


def history(scene, page):
    text = 'We chose SQLite <b id="made">over</b> Postgres <script>document.title = "ran"</script>'
    session = PastSession(scene.sandbox).user("Pick a database").agent(text)
    index(scene.sandbox)
    page.goto(f"{scene.origin}/memory")
    page.click("nav a[href='/history']")
    page.wait_for_url("**/history*")  # until it has loaded, the keys do nothing
    scene.press("/", *"postgres", "Enter", until=text)
    expect(page.locator("mark")).to_have_text("Postgres")
    scene.press("j", "Enter", until=f"claude --resume {session.id}")
    expect(page.locator(":target")).to_contain_text(text)
    assert (page.locator("#made").count(), page.title() == "ran") == (0, False)


def another_origin(scene, page):
    """Another port is sent the cookie, and here it even has the right CSRF token."""
    scene.open("/memory", "keep commits small")
    form = page.locator(".row form").evaluate("form => form.outerHTML")
    (site := scene.sandbox.root / "site").mkdir()
    (site / "index.html").write_text(form.replace('action="', f'action="{scene.origin}'))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as other:
        threading.Thread(target=other.serve_forever, args=(0.01,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}")
        read = "url => fetch(url, {credentials: 'include'}).then(() => 'read', () => 'refused')"
        assert page.evaluate(read, f"{scene.origin}/memory") == "refused"
        page.click("button")
        expect(page.locator("body")).to_contain_text("no requests from other pages")
        page.close()  # its idle connection would hold the server up
        other.shutdown()
    assert scene.now() == ["active"]
