"""Replacing this installation's extensions, which are copies. `recall upgrade` runs it with the new code."""

from __future__ import annotations

from collections.abc import Iterator

from recall_core.app import Recall
from recall_core.hosts.bridge.extension import Extension
from recall_core.hosts.installer import target_for
from recall_core.hosts.repairs import is_same_program
from recall_core.hosts.wiring.plan import apply, plan_setup


def _own_extensions(recall: Recall) -> Iterator[Extension]:
    """Yield the extensions that are installed and run this installation's hook."""
    for runtime in recall.runtimes.values():
        if not (installer := runtime.installer()):
            continue
        for target in target_for(recall, runtime).both_scopes:
            for edit in (each for each in installer.edits(target) if isinstance(each, Extension)):
                program = edit.installed_program()
                if program and is_same_program(program, target.hook_program, target):
                    yield edit


def refresh(recall: Recall) -> None:
    plan = plan_setup(list({edit.path: edit for edit in _own_extensions(recall)}.values()))
    apply(recall.home, plan)
    for step in plan.steps:
        print(f"Replaced {step.summary}: {step.path}")


if __name__ == "__main__":
    refresh(Recall())
