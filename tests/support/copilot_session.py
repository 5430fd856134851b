"""A Copilot session's files and payloads, in the form that Copilot CLI 1.0.102 writes them."""

import json
from itertools import count

SESSION = "3c347c5e-7fed-4843-a68d-a4e8cc74761f"
#: Before every row, so that no hook waits for the transcript.
BEGINNING = "2026-12-26T08:00:00.000Z"

_ids = count()


def row(kind, agent=None, **data):
    return {"type": kind, "data": data} | ({"agentId": agent} if agent else {})


def said(text, delivery="idle", **more):
    return row("user.message", content=text, delivery=delivery, **more)


def ran(tool, result, exit_code=None, **arguments):
    """The two rows of a call."""
    call = {"toolCallId": f"call {next(_ids)}"}
    shell = {} if exit_code is None else {"shellExecution": {"exitCode": exit_code}}
    return [
        row("tool.execution_start", **call, toolName=tool, arguments=arguments),
        row("tool.execution_complete", **call, **shell, success=True, result={"content": result}),
    ]


def transcript(*rows, cwd="/home/dev/shop"):
    start = row("session.start", sessionId=SESSION, context={"cwd": str(cwd)})
    dated = (each | {"timestamp": f"2026-12-26T09:00:{n:02d}.000Z"} for n, each in enumerate([start, *rows]))
    return "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in dated)


def save(user_folder, *rows, **options):
    path = user_folder / f".copilot/session-state/{SESSION}/events.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(transcript(*rows, **options))
    return path


def payload(event, cwd="/home/dev/shop", **fields):
    return {
        "hook_event_name": event,
        "session_id": SESSION,
        "timestamp": BEGINNING,
        "cwd": str(cwd),
        **fields,
    }


def result(tool, text, **arguments):
    outcome = {"result_type": "success", "text_result_for_llm": text}
    return payload("PostToolUse", tool_name=tool, tool_input=arguments, tool_result=outcome)
