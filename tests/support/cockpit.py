"""The cockpit in this process, as a real server, and in a headless browser."""

import contextlib
import html
import os
import re
import shutil
import signal
import socket
import subprocess
import threading
from pathlib import Path
from urllib.parse import urlsplit

from support.sandbox import BIN

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# Without these, Chromium calls its maker's hosts at every start.
QUIET = (
    "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
    "--no-first-run", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)  # fmt: skip
# The first four cost a third of the test's time. The rest are from Playwright's list, which this replaces.
UNUSED_FEATURES = (
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,RenderDocument,"
    "AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,LensOverlay,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding"
)


class Client:
    """A signed-in visitor, with no socket between it and the application."""

    def __init__(self, sandbox, **variables):
        from starlette.testclient import TestClient

        from recall_cockpit.application import build
        from recall_cockpit.checkup import Checkup
        from recall_cockpit.gate import Access
        from recall_core import Recall

        self.recall = Recall(sandbox.env | variables, folder=sandbox.project)
        self.access = Access(8765)
        application = build(self.recall, self.access, Checkup(self.recall))
        self.http = TestClient(application, base_url=self.access.origin)
        self.http.get(self.access.entrance, follow_redirects=False)

    def get(self, path, status=200):
        return self._text(self.http.get(path), status)

    def post(self, path, status=200, **form):
        sent = {"csrf": self.access.csrf} | form
        return self._text(self.http.post(path, data=sent, headers={"Origin": self.access.origin}), status)

    def version(self, memory):
        return field(self.get(f"/memory/{memory.id}"), "version")

    def _text(self, response, status):
        assert response.status_code == status, response.text
        return response.text


def field(page, name):
    return html.unescape(re.search(f'name="{name}" value="([^"]*)"', page)[1])


def words(page):
    """What a reader sees."""
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


class Server:
    """`recall ui`, which leaving the block stops as Ctrl-C would."""

    def __init__(self, sandbox, *arguments, **variables):
        self._process = subprocess.Popen(
            [BIN / "recall", "ui", *arguments],
            cwd=sandbox.project,
            env=sandbox.env | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            # A shell's background job ignores the signal, and its children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        line = self._process.stdout.readline()
        assert "http://" in line, line + self._process.communicate()[0]
        self.entrance = line.split()[-1]
        self.port = urlsplit(self.entrance).port
        self.origin = f"http://127.0.0.1:{self.port}"

    def cpu_ms(self):
        """Used so far. Unlike the time on the clock, it hardly depends on what else the machine is doing."""
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) * 1000 / os.sysconf("SC_CLK_TCK")

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.send_signal(signal.SIGINT)
        try:
            self.output = self._process.communicate(timeout=60)[0]
        finally:
            self._process.kill()
        self.exit_code = self._process.returncode


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, UNUSED_FEATURES])
        yield browser
        browser.close()


class Tab:
    """The shared tab, signed in to a cockpit that a thread of this process serves. See the `tab` fixture."""

    def __init__(self, sandbox, page):
        import uvicorn

        from recall_cockpit.application import build
        from recall_cockpit.checkup import Checkup
        from recall_cockpit.gate import ADDRESS, Access
        from recall_core import Recall

        self.page, self.recall = page, Recall(sandbox.env, folder=sandbox.project)
        listener = socket.create_server((ADDRESS, 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        access = Access(listener.getsockname()[1])
        self.origin, self._checkup = access.origin, Checkup(self.recall)
        application = build(self.recall, access, self._checkup)
        self._server = uvicorn.Server(uvicorn.Config(application, log_config=None, lifespan="off", ws="none"))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        page.context.clear_cookies()
        page.context.add_cookies([{"name": access.cookie_name, "value": access.cookie, "url": self.origin}])

    def open(self, path):
        self.page.goto(self.origin + path)
        return self.page

    def follow(self, selector):
        """Click, and wait until the next page has loaded, with its script."""
        with self.page.expect_navigation():
            self.page.click(selector)

    def text(self, selector="main"):
        return " ".join(self.page.inner_text(selector).split())

    def close(self):
        self._server.should_exit = True
        self._thread.join()
        self._checkup.close()
