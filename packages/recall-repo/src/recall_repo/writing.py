"""Writing a file whole or not at all."""

import os
from pathlib import Path


def write_whole(path: Path, text: str, *, is_private: bool = True) -> None:
    """Missing folders are made. What is private is for this user alone."""
    for folder in reversed(path.parents):
        if not folder.is_dir():
            folder.mkdir(mode=0o700 if is_private else 0o777, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    mode = 0o600 if is_private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
