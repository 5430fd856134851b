"""Pairing a success with the failed attempts that it put right."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core.outcomes.reading.runs import Edit, Pairing, Run


def pair(earlier: Sequence[Run | Edit], success: Run) -> Pairing | None:
    for step in earlier:
        failed = isinstance(step, Run) and step.verdict == "failed"
        if isinstance(step, Run) and failed and success.command.endswith(f" {step.command}"):
            prefix = success.command.removesuffix(step.command).strip()
            return Pairing(failures=(step,), fix=success, change=f"add `{prefix}`")
    return None
