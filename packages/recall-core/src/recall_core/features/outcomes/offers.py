"""Telling the agent what fixed this error before. Only commands are quoted, and never their output."""

from __future__ import annotations

from recall_core.base.errors import StoreError
from recall_core.base.events import Reply
from recall_core.contexts.hook import HookContext
from recall_core.features.outcomes.lesson_text import failure_text, fix_text
from recall_core.memories.frame import as_text, framed, line_for

MAX_OFFERED = 2
HEADING = "This error has been fixed here before. It is a hint, so check that it fits:"


def offer(signature: str, context: HookContext, command: str = "") -> Reply | None:
    try:
        store = context.store
    except StoreError:  # dispatch has reported it
        return None
    sql = (
        "SELECT * FROM lessons WHERE project_id = ? AND signature = ? AND fix != ? "
        "ORDER BY sessions DESC, at DESC LIMIT ?"
    )
    lessons = store.query(sql, [store.project_id(context.project), signature, command, MAX_OFFERED])
    promoted = store.with_ids(list(dict.fromkeys(each["memory_id"] for each in lessons if each["memory_id"])))
    active = [memory for memory in promoted if memory.state == "active"]
    memories = context.holding_at(context.own_folder, active)
    lines = list(map(line_for, memories))
    if context.settings.review != "all":
        lines += (
            f"- (observed once) {as_text(failure_text(each['failed'], each['cause']))} "
            f"Fix: {as_text(fix_text(each['fix'], each['change']))}"
            for each in lessons
            if not each["memory_id"]
        )
    if not lines or len((text := framed(HEADING, *lines)).encode()) > context.bytes_left:
        return None
    context.note_delivery(memories, "advice")
    return Reply(context=text)
