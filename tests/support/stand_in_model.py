#!/usr/bin/env python3
"""A scripted stand-in for a model API, to drive real agent hosts offline.

Speaks the Anthropic Messages API (Claude Code, Copilot CLI, OpenCode), the OpenAI Responses
API (Codex) and Gemini's generateContent, on loopback only. Every request is appended to a JSONL log,
so a test can assert on what the model would have seen.

A script is a JSON list of turns. A request takes the first unused turn that fits:

    {"text": "hello"}                               reply with text
    {"tool": "Bash", "input": {"command": "ls"}}    call one tool
    {"calls": [{"tool": ..., "input": ...}, ...]}   call several tools at once
    {"status": 429, "error": "rate_limit_error"}    fail with an HTTP error

Optional keys: "when" (fits only requests whose body contains this text),
"repeat" (never used up), "delay" (seconds), "input_tokens" (reported usage), "stop_reason".
Without "when", a tool turn fits only requests that offer tools, so side requests
such as title generation do not eat it. (They can eat a text turn: interactive
sessions need "when".) When nothing fits, the reply is "ok".

Codex runs its tools from JavaScript; a string input makes such a call:

    {"tool": "exec", "namespace": "functions",
     "input": "text(await tools.exec_command({cmd: 'ls'}))"}
"""

from __future__ import annotations

import argparse
import contextlib
import json
import threading
import time
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def _new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def _calls(turn: Json) -> list[Json]:
    return [turn] if "tool" in turn else list(turn.get("calls", []))


def _offers_tools(body: Json) -> bool:
    return bool(body.get("tools")) or any("tools" in item for item in body.get("input", []))


def anthropic_message(turn: Json, model: str) -> Json:
    """Build the complete Messages API reply for one turn."""
    blocks: list[Json] = [{"type": "text", "text": turn["text"]}] if "text" in turn else []
    blocks += [
        {"type": "tool_use", "id": _new_id("toolu"), "name": c["tool"], "input": c["input"]}
        for c in _calls(turn)
    ]
    return {
        "id": _new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": blocks,
        "stop_reason": turn.get("stop_reason", "tool_use" if _calls(turn) else "end_turn"),
        "stop_sequence": None,
        "usage": {"input_tokens": turn.get("input_tokens", 10), "output_tokens": 5},
    }


def anthropic_events(message: Json) -> Iterator[Json]:
    """Split a Messages API reply into its stream events."""
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            start = {**block, "text": ""}
            delta = {"type": "text_delta", "text": block["text"]}
        else:
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": message["usage"]}
    yield {"type": "message_stop"}


def responses_events(turn: Json) -> Iterator[Json]:
    """Stream one turn as Responses API events. A string input is a custom tool call."""
    response_id = _new_id("resp")
    yield {"type": "response.created", "response": {"id": response_id}}
    item: Json
    output = []
    if "text" in turn:
        content = [{"type": "output_text", "text": turn["text"]}]
        item = {"type": "message", "role": "assistant", "id": _new_id("msg"), "content": content}
        output.append(item)
    for call in _calls(turn):
        item = {"call_id": _new_id("call"), "name": call["tool"]}
        if isinstance(call["input"], str):
            item |= {"type": "custom_tool_call", "input": call["input"]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call["input"])}
        if "namespace" in call:
            item["namespace"] = call["namespace"]
        output.append(item)
    yield from ({"type": "response.output_item.done", "item": each} for each in output)
    tokens = turn.get("input_tokens", 10)
    usage = {"input_tokens": tokens, "output_tokens": 5, "total_tokens": tokens + 5}
    yield {"type": "response.completed", "response": {"id": response_id, "usage": usage, "output": output}}


def gemini_reply(turn: Json) -> Json:
    """Build the complete generateContent reply for one turn."""
    parts: list[Json] = [{"text": turn["text"]}] if "text" in turn else []
    parts += [{"functionCall": {"name": c["tool"], "args": c["input"]}} for c in _calls(turn)]
    tokens = turn.get("input_tokens", 10)
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 5, "totalTokenCount": tokens + 5}
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }


class StandInModel(ThreadingHTTPServer):
    """The server. Port 0 picks a free port; read it back from `server_port`."""

    def __init__(self, turns: list[Json], log: Path, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self._turns = list(turns)
        self._log = log
        self._lock = threading.Lock()

    def record(self, entry: Json) -> None:
        with self._lock, self._log.open("a", encoding="utf-8") as log:
            log.write(json.dumps(entry) + "\n")

    def next_turn(self, raw: str, offers_tools: bool) -> Json:
        with self._lock:
            for index, turn in enumerate(self._turns):
                fits = turn["when"] in raw if "when" in turn else offers_tools or not _calls(turn)
                if fits:
                    return turn if turn.get("repeat") else self._turns.pop(index)
        return {"text": "ok"}


class _Handler(BaseHTTPRequestHandler):
    server: StandInModel

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body: Json = json.loads(raw or b"{}")
        path = self.path.partition("?")[0]
        # Header names only: a credential must never reach the log.
        auth = [name for name in ("x-api-key", "x-goog-api-key", "authorization") if self.headers.get(name)]
        self.server.record({"time": time.time(), "path": path, "bytes": len(raw), "auth": auth, "body": body})
        if path.endswith("/count_tokens"):
            return self._send_json(200, {"input_tokens": len(raw) // 4})
        if path.endswith(":countTokens"):
            return self._send_json(200, {"totalTokens": len(raw) // 4})
        if not path.endswith(("/messages", "/responses", ":generateContent", ":streamGenerateContent")):
            return self._send_json(404, {})

        turn = self.server.next_turn(raw.decode(), _offers_tools(body))
        time.sleep(turn.get("delay", 0))
        if "status" in turn:
            error = {"type": turn.get("error", "api_error"), "message": "scripted failure"}
            return self._send_json(turn["status"], {"type": "error", "error": error})
        if path.endswith(":generateContent"):
            return self._send_json(200, gemini_reply(turn))
        if path.endswith(":streamGenerateContent"):
            return self._send(200, "text/event-stream", f"data: {json.dumps(gemini_reply(turn))}\n\n")
        if path.endswith("/responses"):
            return self._send_events(responses_events(turn))
        message = anthropic_message(turn, body.get("model", "stand-in"))
        if body.get("stream"):
            return self._send_events(anthropic_events(message))
        return self._send_json(200, message)

    def _send_json(self, status: int, payload: Json) -> None:
        self._send(status, "application/json", json.dumps(payload))

    def _send_events(self, events: Iterator[Json]) -> None:
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        self._send(200, "text/event-stream", stream)

    def _send(self, status: int, content_type: str, text: str) -> None:
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        with contextlib.suppress(ConnectionError):  # the host hangs up when interrupted
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: the JSONL log is the record."""


def main() -> None:
    parser = argparse.ArgumentParser(description="Scripted stand-in for a model API.")
    parser.add_argument("script", type=Path, help="JSON list of turns")
    parser.add_argument("log", type=Path, help="JSONL file to append requests to")
    parser.add_argument("--port", type=int, default=0)
    args = parser.parse_args()
    with StandInModel(json.loads(args.script.read_text()), args.log, args.port) as server:
        print(server.server_port, flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
