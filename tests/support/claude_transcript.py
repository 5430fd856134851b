"""Writing a session's transcript as Claude Code does, with all the fields of its rows."""

import json
import re
import uuid
from datetime import timedelta


class ClaudeTranscript:
    """The rows of one session. `rng` makes its ids, and each row is a few seconds after the last."""

    def __init__(self, folder, started, rng):
        self.folder, self.at, self._rng = folder, started, rng
        self.id = self._uuid()
        self._lines, self._parent = [], None
        self.size = 0

    def user(self, text):
        origin = {"origin": {"kind": "human"}, "promptSource": "typed", "permissionMode": "default"}
        self._row("user", message={"role": "user", "content": text}, promptId=self._uuid(), **origin)

    def agent(self, text):
        self._assistant({"type": "text", "text": text}, "end_turn")

    def thinking(self, text):
        self._assistant({"type": "thinking", "thinking": text, "signature": self._hex(400)}, None)

    def injected(self, text):
        context = {"type": "hook_additional_context", "content": [text], "hookEvent": "UserPromptSubmit"}
        self._row("attachment", attachment=context)

    def tool(self, name, arguments, output, result, *, is_error=False):
        call = f"toolu_{self._hex(24)}"
        self._assistant({"type": "tool_use", "id": call, "name": name, "input": arguments}, "tool_use")
        block = {"type": "tool_result", "content": output, "is_error": is_error, "tool_use_id": call}
        message = {"role": "user", "content": [block]}
        self._row("user", message=message, toolUseResult=result, sourceToolAssistantUUID=self._parent)

    def save(self, user_folder):
        """Write the file where Claude Code keeps it, and return its path."""
        project = re.sub("[^A-Za-z0-9]", "-", str(self.folder))
        path = user_folder / ".claude" / "projects" / project / f"{self.id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(self._lines))
        return path

    def _assistant(self, block, stop_reason):
        usage = {
            "input_tokens": self._rng.randrange(10_000),
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": self._rng.randrange(100_000),
            "output_tokens": self._rng.randrange(1_000),
            "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
            "service_tier": "standard",
            "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": 0},
        }
        message = {"id": f"msg_{self._hex(24)}", "type": "message", "role": "assistant", "model": "claude"}
        message |= {"content": [block], "stop_reason": stop_reason, "stop_sequence": None, "usage": usage}
        self._row("assistant", message=message, requestRef=self._uuid())

    def _row(self, kind, **fields):
        self.at += timedelta(seconds=5)
        row = {"parentUuid": self._parent, "isSidechain": False, "type": kind, **fields}
        self._parent = self._uuid()
        row |= {
            "uuid": self._parent,
            "timestamp": self.at.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "userType": "external",
            "entrypoint": "cli",
            "cwd": str(self.folder),
            "sessionId": self.id,
            "version": "2.1.358",
            "gitBranch": "main",
        }
        self._lines.append(json.dumps(row, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")
        self.size += len(self._lines[-1])

    def _uuid(self):
        return str(uuid.UUID(int=self._rng.getrandbits(128), version=4))

    def _hex(self, length):
        return self._rng.randbytes(length // 2).hex()
