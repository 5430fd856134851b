"""Finding Recall's home. Paths are plain strings here, since a forwarded hook does not import pathlib."""

import os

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
    return environ.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")


def recall_home(environ: "Mapping[str, str]") -> str:
    """Return the folder that this environment names for Recall's files, or else `~/.recall`."""
    variable = next(filter(environ.get, ("RECALL_HOME", *STORE_FOLDER_VARIABLES)), None)
    default = os.path.join(user_folder(environ), ".recall")
    if variable is None:
        return default
    # A relative path starts at the user's folder. From a hook's folder, it would leave files in a repository.
    named = os.path.join(user_folder(environ), f"{environ[variable]}/".removeprefix("~/"))
    is_home = variable == "RECALL_HOME" or os.path.normpath(named) == os.path.normpath(default)
    return named if is_home else os.path.join(named, BESIDE_THE_STORE)
