"""Sending only what changed, with nothing kept on the server.

A cursor lists what the client holds: each item's id and a digest of it. A position in the history would
not do, since it misses what was erased, what a plugin now withholds, and what has changed rank.
"""

from __future__ import annotations

import base64
import hashlib
import json
import struct
import time
from collections.abc import Mapping, Sequence
from typing import Any

from recall_core.base.memory import SHORT_ID_LENGTH

MAX_AGE_SECONDS = 24 * 3600
MAX_LENGTH = 4096
_DIGEST_BYTES = 4
_HEAD = struct.Struct(f">{_DIGEST_BYTES}sI")  # what was asked of which store, and when

Item = Mapping[str, Any]


class _UnusableError(Exception):
    """The cursor cannot be used. The message tells the client why everything is sent."""


def reply(asked: object, lists: Mapping[str, Sequence[Item]], since: str | None) -> dict[str, Any]:
    """Build the reply: what changed since the cursor, or else everything, with shortened ids.

    `asked` identifies the store, the project and the question.
    """
    ids = [item["id"] for items in lists.values() for item in items]
    length = SHORT_ID_LENGTH if len({each[:SHORT_ID_LENGTH] for each in ids}) == len(ids) else len(ids[0])
    short = {name: [{**item, "id": item["id"][:length]} for item in items] for name, items in lists.items()}
    now = {item["id"]: _digest([name, item]) for name, items in short.items() for item in items}
    question = _digest([asked, length])
    cursor = _encode(question, now)
    try:
        held = _decode(since, question, length // 2)
    except _UnusableError as reason:
        return {"full": True, "reason": str(reason), **short, "cursor": cursor}
    drop = [item_id for item_id, digest in held.items() if now.get(item_id) != digest]
    new = {name: [i for i in items if held.get(i["id"]) != now[i["id"]]] for name, items in short.items()}
    return {"full": False, "drop": drop, **new, "cursor": cursor}


def _digest(value: object) -> bytes:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=_DIGEST_BYTES).digest()


def _encode(question: bytes, items: Mapping[str, bytes]) -> str:
    body = _HEAD.pack(question, int(time.time()))
    body += b"".join(bytes.fromhex(item_id) + digest for item_id, digest in items.items())
    return base64.urlsafe_b64encode(body + _digest(body.hex())).decode().rstrip("=")


def _decode(cursor: str | None, question: bytes, id_bytes: int) -> dict[str, bytes]:
    if not cursor:
        raise _UnusableError("no cursor was given")
    try:
        data = base64.urlsafe_b64decode(cursor[:MAX_LENGTH].strip() + "==")
    except ValueError:
        data = b""
    body, check = data[:-_DIGEST_BYTES], data[-_DIGEST_BYTES:]
    if len(body) < _HEAD.size or check != _digest(body.hex()):
        raise _UnusableError("the cursor is damaged")
    its_question, issued = _HEAD.unpack_from(body)
    if its_question != question:
        raise _UnusableError("the cursor is from another question, project or store")
    if abs(time.time() - issued) > MAX_AGE_SECONDS:
        raise _UnusableError("the cursor is too old")
    size = id_bytes + _DIGEST_BYTES
    entries = (body[start : start + size] for start in range(_HEAD.size, len(body), size))
    return {entry[:id_bytes].hex(): entry[id_bytes:] for entry in entries}
