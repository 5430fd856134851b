"""Which folder is Recall's home. In plain strings, for a hook that has no time to import pathlib."""

import os

TYPE_CHECKING = False  # typing is slow to import

if TYPE_CHECKING:
    from collections.abc import Mapping

#: Each names a folder for the store, as claude-recall's did. The first that is set counts.
STORE_FOLDER_VARIABLES = ("RECALL_DB_PATH", "CLAUDE_RECALL_DB_PATH")
#: That folder is not ours alone, and Recall prunes its `logs` and `backups`. So the rest goes in this one.
BESIDE_THE_STORE = "recall.db.d"


def of_user(environ: "Mapping[str, str]") -> str:
    return environ.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")


def of_home(environ: "Mapping[str, str]") -> str:
    variable = next(filter(environ.get, ("RECALL_HOME", *STORE_FOLDER_VARIABLES)), None)
    usual = os.path.join(of_user(environ), ".recall")
    if variable is None:
        return usual
    # A relative path starts at the user's folder: from a hook's, it would litter a repository.
    named = os.path.join(of_user(environ), f"{environ[variable]}/".removeprefix("~/"))
    is_home = variable == "RECALL_HOME" or os.path.normpath(named) == os.path.normpath(usual)
    return named if is_home else os.path.join(named, BESIDE_THE_STORE)
