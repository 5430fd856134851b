"""`recall-hook RUNTIME`: the host's payload on stdin, the host's reply on stdout, and the agent goes on."""

import gc
import os
import sys

from recall_core.hook.request import HookRequest


def main() -> None:
    # The process lives for milliseconds: collecting garbage and finalising would be a fifth of them.
    gc.disable()
    exit_code = 0
    try:
        errand = HookRequest(sys.argv[1:])
        answered = errand.ask_a_resident()
        exit_code = _do_it_here(errand) if answered is None else answered
    finally:  # whatever was raised, and with no Python call first that the deadline could interrupt
        os._exit(exit_code)


def _do_it_here(errand: HookRequest) -> int:
    from recall_core.hook.bundle import Bundle

    sys.meta_path.insert(0, bundle := Bundle())
    from recall_core.hook.deferring import importing_lightly

    with importing_lightly():
        from recall_core.hook.process import run
    bundle.covers_standard_library = False

    exit_code = run(errand)
    bundle.save()
    return exit_code
