import fcntl
import gc
import os
import shutil

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

from support.real_host import install  # noqa: E402
from support.sandbox import Sandbox, eventually  # noqa: E402

settings.register_profile("quick", derandomize=True, database=None, deadline=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--cold", action="store_true", help="Start every process from nothing, as for a user.")
    parser.addoption("--all", action="store_true", help="Also run the slower cases in real hosts.")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is collected lives to the end, and walking it again and again costs a third of the time."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests often wait for a host or a time-out."""
    return (yield) + 1


@pytest.fixture(scope="session", autouse=True)
def hosts_first(request):
    """Install hosts before any test runs: the download stalls the disk, and hooks have a deadline."""
    packages = {
        each for item in request.session.items for mark in item.iter_markers("host") for each in mark.args
    }
    for package in sorted(packages) if shutil.which("npm") else ():
        install(package)


@pytest.fixture(autouse=True)
def room(request, tmp_path_factory):
    """A test that overloads the machine runs alone, or other tests' hooks would overrun their deadline."""
    with (tmp_path_factory.getbasetemp().parent / "recall-tests.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX if request.node.get_closest_marker("alone") else fcntl.LOCK_SH)
        yield


@pytest.fixture
def sandbox(tmp_path, request):
    is_cold = request.config.getoption("--cold") or request.node.get_closest_marker("cold")
    box = Sandbox(tmp_path, starts_warm=not is_cold)
    yield box
    eventually(lambda: not box.processes())  # no test may leave a process behind


@pytest.fixture
def recall_sandbox(sandbox):
    """For the conformance suite, whose commands then start warm. The clean installs run it as shipped."""
    return sandbox


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", str(report.longrepr)
    return report
