"""`recall-hook RUNTIME`: read the host's payload from stdin, write the reply to stdout, let the agent go on.

`request` first offers the call to a `resident`, a process that has everything imported already. If none
answers, `process` handles the call here. `lines` serves a host that keeps one process for a whole session.
All three pass each payload to `handler`, which runs the steps of `dispatch` within a `deadline`.
`recorder` writes the journal.
"""

import gc
import sys

from recall_core.base.interpreter import complete_module_path
from recall_core.base.system import exit_at_once
from recall_core.hook.request import HookRequest


def main() -> None:
    """Answer one hook call and exit. Whatever fails, the exit code is 0."""
    # The process lives for milliseconds, and collecting garbage and finalising would take a fifth of them.
    gc.disable()
    exit_code = 0
    request = HookRequest(sys.argv[1:])
    try:
        forwarded_exit_code = request.forward_to_resident()
        if forwarded_exit_code is None:
            complete_module_path()
            from recall_core.hook.process import run  # not needed when a resident answers

            exit_code = run(request)
        else:
            exit_code = forwarded_exit_code
    except Exception:  # noqa: BLE001 - such as a dependency that is missing or half installed
        request.give_up()
    finally:  # Call no Python function first, since the deadline's alarm could interrupt it.
        exit_at_once(exit_code)
