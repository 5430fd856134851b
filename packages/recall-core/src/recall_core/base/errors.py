"""Expected failures. Each message is one line that says what to do next."""

from recall_core.base.public import public


class RecallError(Exception):
    """Shown to the user or the agent as it is, without a traceback."""


class StoreError(RecallError):
    """The database is locked, damaged, full or from another version."""


@public("__init__", "signed_out")
class ModelError(RecallError):
    """A model backend gave no answer. Recall backs off from it, and for longer if it is signed out."""

    def __init__(self, message: str, *, signed_out: bool = False) -> None:
        super().__init__(message)
        self.signed_out = signed_out


class UnknownMemoryError(RecallError):
    """An id names no memory, or several."""
