"""A pytest plugin for plugin authors: the `recall_sandbox` fixture, and a suite for adapters to subclass."""

from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite(
    "recall_core.testing.conformance", "recall_core.testing.sandbox", "recall_core.testing.setup_conformance"
)

from recall_core.testing.conformance import AdapterConformance  # noqa: E402
from recall_core.testing.sandbox import Sandbox, eventually  # noqa: E402

__all__ = ["AdapterConformance", "Sandbox", "eventually"]


@pytest.fixture
def recall_sandbox(tmp_path: Path) -> Iterator[Sandbox]:
    """A throwaway home and git repository. The test fails if it leaves a process behind."""
    sandbox = Sandbox(tmp_path)
    yield sandbox
    eventually(lambda: not sandbox.processes())
