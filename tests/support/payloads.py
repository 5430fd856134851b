"""Hosts' payload files, and decoding them in this process."""

import json
from pathlib import Path

from recall_core import HookCall, Payload, SessionState
from recall_core.base.home import Home


def load(test_file):
    """The payloads beside a test module, by name."""
    return {
        path.stem: json.loads(path.read_text()) for path in Path(test_file).parent.glob("payloads/*.json")
    }


def decode(runtime, folder, payload, **environ):
    def session_state(session):
        return SessionState(Home(folder), runtime.name, session)

    return runtime.decode(HookCall(payload=Payload(payload), environ=environ, session_state=session_state))


def summary(events):
    """Such as "Outcome shell failed 1"."""
    words = []
    for event in events:
        words += [type(event).__name__, event.call.kind if hasattr(event, "call") else None]
        words += [getattr(event, name, None) for name in ("status", "reason", "author", "exit_code")]
    return " ".join(str(word) for word in words if word is not None)
