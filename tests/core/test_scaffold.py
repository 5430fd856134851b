"""The package that `recall plugins new` writes passes its own tests, and those notice a broken adapter."""

import runpy
import sys
import tempfile
from pathlib import Path

import pytest

from recall_core.hosts.scaffold import write_adapter

with tempfile.TemporaryDirectory() as folder:
    Generated = runpy.run_path(write_adapter("acme", Path(folder)) / "tests/test_adapter.py")[
        "TestConformance"
    ]


@pytest.fixture(autouse=True)
def adapter(sandbox, monkeypatch):
    """Install a new package for the sandbox's commands and for this process, and give its main file."""
    site = write_adapter("acme", sandbox.root) / "src"
    metadata = site / "recall_acme-0.1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: recall-acme\nVersion: 0.1\n")
    (metadata / "entry_points.txt").write_text("[recall]\nacme = recall_acme\n")
    sandbox.env["RECALL_PLUGIN_PATH"] = ":".join(
        filter(None, [str(site), sandbox.env.get("RECALL_PLUGIN_PATH")])
    )
    monkeypatch.syspath_prepend(site)
    yield site / "recall_acme/__init__.py"
    for name in ("recall_acme", "recall_acme.installer"):
        sys.modules.pop(name, None)


class TestGenerated(Generated):
    pass


@pytest.mark.parametrize(
    ("fault", "test"),
    [
        (
            "encode = lambda self, call, reply: recall.Response()",
            Generated.test_a_rule_stops_a_call_also_when_it_is_repeated,
        ),
        (
            "rehearse = lambda self, event: {'hook_event_name': 'SessionStart'}",
            Generated.test_a_rule_stops_a_call_also_when_it_is_repeated,
        ),
        (
            "encode = lambda self, call, reply: recall.Response()",
            Generated.test_the_hosts_own_end_of_a_turn_can_be_sent_back,
        ),
    ],
    ids=["no refusal", "no rehearsed call", "no send-back"],
)
def test_the_suite_fails_an_adapter_that_cannot_hold_the_agent(sandbox, adapter, fault, test):
    adapter.write_text(adapter.read_text().replace("    def is_typed", f"    {fault}\n\n    def is_typed"))
    assert sandbox.open().runtime("acme")

    with pytest.raises(AssertionError):
        test(Generated(), sandbox)
