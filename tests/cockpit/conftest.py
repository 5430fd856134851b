"""One Chromium, with one tab, for all the browser tests of a worker."""

import contextlib

import pytest

from support.cockpit import CHROMIUM, Tab, chromium


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH")
    with chromium() as started:
        yield started


@pytest.fixture(scope="package")
def shared_page(browser):
    return browser.new_page()


@pytest.fixture
def tab(sandbox, shared_page):
    """A cockpit over the sandbox. Start with `tab.open(path)`; `tab.page` is Playwright's."""
    with contextlib.closing(Tab(sandbox, shared_page)) as opened:
        yield opened
