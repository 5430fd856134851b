"""Starting Python, and finding modules, without regard to the project in whose environment Recall runs."""

import sys

#: Folders that hold more plugins, as `pip install --target` fills them.
PLUGIN_PATH_VARIABLE = "RECALL_PLUGIN_PATH"


def python_command(*arguments: str) -> list[str]:
    """Return a command that runs this Python, ignoring PYTHONPATH, PYTHONHOME and the current folder.

    It lacks `-I`, which would also hide what `pip install --user` has installed.
    """
    return [sys.executable, "-E", "-P", *arguments]


def complete_module_path() -> None:
    """Add the installed packages to `sys.path` if Python's start has skipped them, and the plugin folders."""
    import os  # Neither is needed when a resident answers.
    import site

    if sys.flags.no_site and site.ENABLE_USER_SITE is None:  # `site.main` sets it.
        site.main()
    for folder in os.environ.get(PLUGIN_PATH_VARIABLE, "").split(os.pathsep):
        if os.path.isabs(folder):  # A relative one would load code from whichever repository this is.
            site.addsitedir(folder)
    script = os.path.basename(sys.argv[0]).partition(".")[0]
    if script in ("recall", "recall-hook") and not sys.flags.ignore_environment:
        _search_pythonpath_last()


def _search_pythonpath_last() -> None:
    """Let Recall's own modules win where the installer's script has started Python, as on Windows."""
    import os

    if pythonpath := os.environ.get("PYTHONPATH"):
        theirs = {os.path.abspath(folder) for folder in pythonpath.split(os.pathsep)}
        sys.path.sort(key=lambda folder: folder in theirs)
