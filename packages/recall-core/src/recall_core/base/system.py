"""The few system calls that `recall-hook` makes before a resident answers.

They are the functions of `os`, from the built-in module that `os` takes them from. Importing `os` itself
would add a tenth to such a call's process.
"""

import sys

if sys.platform == "win32":
    from os import _exit as exit_at_once
    from os import chdir, environ, getcwd, getpid, listdir, scandir, urandom
else:
    from posix import _exit as exit_at_once
    from posix import chdir, environ, getcwd, getpid, listdir, scandir, urandom

__all__ = ["chdir", "exit_at_once", "getcwd", "getpid", "listdir", "scandir", "urandom", "variables"]


def variables() -> dict[str, str]:
    """Return the environment's variables, as `os.environ` has them."""
    if sys.platform == "win32":
        return dict(environ)
    codec = sys.getfilesystemencoding(), "surrogateescape"
    return {name.decode(*codec): value.decode(*codec) for name, value in environ.items()}
