"""Which files a handoff may ask the next agent to read."""

import codecs
import hashlib
import os
import re
import stat
from pathlib import Path

from recall_core import redact
from recall_repo.handoff.pack import Read

MAX_READ_BYTES = 256 * 1024
ABSENT = "it is not there"

_SECRET_PATH = re.compile(
    r"""(?ix) (?:^|/) (?:
        (?: \.env[^/]* | [^/]*\.env | [^/]*\.env\.(?![cm]?[jt]sx?\Z|py\Z)[^/]* )
        (?<!\.example) (?<!\.sample) (?<!\.template)
      | [^/]*\.(?: pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|ovpn|tfvars|tfvars\.json|tfstate[^/]* )
      | [._](?: netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|dev\.vars|vault-token )
      | id_(?:rsa|dsa|ecdsa|ed25519)[^/]* | kubeconfig
      | \.(?:git|ssh|aws|gnupg|kube|secrets) (?:/.*)? | \.docker/config\.json
      # Code that handles secrets is not one, so these count only as data files.
      | (?:[^/]*[._-])? (?:secrets?|credentials?|passwords?|service[_-]?account) (?:[._-][^/]*)?
        \.(?:json|ya?ml|toml|ini|cfg|conf|txt|csv|xml|properties|enc)
      | \.?(?:secrets?|credentials?|passwords?) | secrets/[^/.]*(?:\.(?:json|ya?ml|toml|txt))?
    ) \Z""",
    re.DOTALL,
)
_PRIVATE_KEY = re.compile(rb"^-----BEGIN [A-Z ]*PRIVATE KEY", re.MULTILINE)
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def examine(worktree: str, path: str) -> Read | str:
    """The file as a required read, or else why it cannot be one."""
    if "\0" in path or os.path.isabs(path):
        return "it is outside the worktree"
    if redact(path) != path:
        return "its name looks like a credential"
    try:
        root = Path(os.path.realpath(worktree))
        real = Path(os.path.realpath(root / path))
        if not real.is_relative_to(root):
            return "it is outside the worktree"
        if _SECRET_PATH.search(path) or _SECRET_PATH.search(real.relative_to(root).as_posix()):
            return "it may hold secrets"
        if not stat.S_ISREG(real.stat().st_mode):  # opening a pipe would hang
            return "it is not a regular file"
        with real.open("rb") as file:
            content = file.read(MAX_READ_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return "its name is not UTF-8" if "\ufffd" in path else ABSENT
    except (OSError, UnicodeError):
        return "it cannot be read"
    if b"\0" in content and not content.startswith(_UTF_16_MARKS):
        return "it is binary"
    if len(content) > MAX_READ_BYTES:
        return f"it is over {MAX_READ_BYTES // 1024} KiB"
    if _PRIVATE_KEY.search(content):
        return "it may hold secrets"
    return Read(path, hashlib.sha256(content).hexdigest(), len(content))
