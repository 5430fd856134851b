"""Guards of the kind `syntax`, which ban an ast-grep pattern in code."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core import GuardKind, hookimpl
from recall_repo.syntax.kind import Syntax


@hookimpl
def register_guard_kinds() -> Sequence[GuardKind]:
    return [Syntax()]
