"""Checking the address of a remote before it is stored or given to git."""

import os
import re

from recall_core import RecallError

_SCHEMES = ("ssh", "https", "file", "http", "git")
_UNENCRYPTED = ("http://", "git://")
# No message here repeats the address, which may hold a credential.
_HAS_CREDENTIAL = (
    "That address has a login or a token in it, which Recall will not store. Give it without, and let git "
    "supply the login: use ssh, or a credential helper (see `git help credentials`)."
)


def checked_address(given: str) -> str:
    """Return the address to store, with a local path made absolute. Raises `RecallError` if it is unfit."""
    url = given.strip()
    if not url or not url.isprintable() or url.startswith("-"):
        raise RecallError("That is not a git remote. Give one such as git@github.com:you/memories.git.")
    if re.match(r"[\w+.-]+::", url):
        raise RecallError(
            "Sync runs no remote helper, such as ext::. Give an ssh or https address, or a path."
        )
    scheme, has_scheme, rest = url.partition("://")
    if has_scheme:
        _check_url(scheme, rest)
    elif url.partition("/")[0].find(":") > 1:  # As in git@host:path. One letter would be a Windows drive.
        if re.match(r"[^@/]*:[^@]*@[^/]*:", url):
            raise RecallError(_HAS_CREDENTIAL)
    else:
        return os.path.abspath(os.path.expanduser(url))
    return url


def is_unencrypted(url: str) -> bool:
    """True if whoever is on the network can read what is sent to this address."""
    return url.startswith(_UNENCRYPTED)


def _check_url(scheme: str, rest: str) -> None:
    if scheme not in _SCHEMES:
        raise RecallError(f"The address must be a path, or begin with one of {', '.join(_SCHEMES)}.")
    if scheme == "file":
        return
    # A password may hold a slash, so look past the first. Over https, a token may stand as the name.
    login = rest.rpartition("@")[0]
    if "?" in rest or "#" in rest or (login and (scheme != "ssh" or ":" in login)):
        raise RecallError(_HAS_CREDENTIAL)
