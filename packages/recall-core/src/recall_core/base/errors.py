"""Expected failures. Each message is one line that says what to do next."""

from recall_core.base.public import public


class RecallError(Exception):
    """An expected failure. Its message is shown to the user or the agent, without a traceback."""


class StoreError(RecallError):
    """The database is locked, damaged, full or from another version."""


@public("__init__", "signed_out")
class ModelError(RecallError):
    """A model backend gave no answer. Recall stops asking it for a while, and longer if it is signed out."""

    def __init__(self, message: str, *, signed_out: bool = False) -> None:
        super().__init__(message)
        self.signed_out = signed_out


class Overdue(BaseException):
    """Raised in whatever runs at a hook's deadline. It is no `Exception`, so that no plugin catches it."""


class UnknownMemoryError(RecallError):
    """An id matches no memory, or several."""


class TakeBackError(Exception):
    """Raised and suppressed around a transaction or savepoint, to roll a dry run back."""
