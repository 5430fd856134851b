"""Finding Recall's home. For the usual homes this imports nothing, since a forwarded hook runs it."""

import sys

TYPE_CHECKING = False  # typing is slow to import

if TYPE_CHECKING:
    from collections.abc import Mapping

#: Each names a folder for the store, as claude-recall's did. The first that is set counts.
STORE_FOLDER_VARIABLES = ("RECALL_DB_PATH", "CLAUDE_RECALL_DB_PATH")
#: Recall's other files then go in this subfolder. The named folder may hold someone else's `logs` and
#: `backups`, which Recall would prune.
BESIDE_THE_STORE = "recall.db.d"


def user_folder(environ: "Mapping[str, str]") -> str:
    """Return the user's home folder in this environment."""
    if folder := environ.get("USERPROFILE" if sys.platform == "win32" else "HOME"):
        return folder
    import os

    return os.path.expanduser("~")


def recall_home(environ: "Mapping[str, str]") -> str:
    """Return the folder that this environment names for Recall's files, or else `~/.recall`."""
    variable = next(filter(environ.get, ("RECALL_HOME", *STORE_FOLDER_VARIABLES)), None)
    default = user_folder(environ).rstrip("/") + "/.recall"
    if variable is None:
        return default
    if variable == "RECALL_HOME" and environ[variable].startswith("/") and sys.platform != "win32":
        return f"{environ[variable]}/"
    import os

    # A relative path starts at the user's folder. From a hook's folder, it would leave files in a repository.
    named = os.path.join(user_folder(environ), f"{environ[variable]}/".removeprefix("~/"))
    is_home = variable == "RECALL_HOME" or os.path.normpath(named) == os.path.normpath(default)
    return named if is_home else os.path.join(named, BESIDE_THE_STORE)
