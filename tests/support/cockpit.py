"""The cockpit in this process, as a real server, and in a headless browser."""

import contextlib
import html
import os
import re
import shutil
import signal
import subprocess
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
