"""The keys of this feature's values in a session's scratch record."""

#: Whose checkpoints the session's opening briefing named, and when.
TOLD = "told of checkpoints"
