"""The keys of this feature's values in a session's scratch record."""

#: The signature of the last error, for a host that cannot be told of its fix until the next prompt.
PENDING_ERROR_KEY = "error whose fix is untold"
