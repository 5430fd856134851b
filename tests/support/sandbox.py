"""The shipped sandbox, with Claude Code as the host that core's tests speak through."""

import json
import os

from recall_core import testing
from recall_core.testing import eventually
from recall_core.testing.sandbox import BIN
from support import warm_start

__all__ = ["BIN", "Sandbox", "eventually"]


class Answer:
    """What the hook handed back to Claude Code."""

    def __init__(self, done):
        assert (done.returncode, done.stderr) == (0, b"")
        self.output = json.loads(done.stdout) if done.stdout else {}
        self.specific = self.output.get("hookSpecificOutput", {})
        self.context = self.specific.get("additionalContext", "")
        self.decision = self.specific.get("permissionDecision")
        self.reason = self.specific.get("permissionDecisionReason", "")
        self.notice = self.output.get("systemMessage", "")


class Sandbox(testing.Sandbox):
    def __init__(self, root, *, starts_warm=True):
        self._starts_warm = starts_warm
        super().__init__(root)
        if starts_warm:
            self.env["RECALL_PLUGIN_PATH"] = str(warm_start.folder())

    def run(self, argv, *, cwd=None, env=None, stdin=b""):
        environ = self.env | dict(env or {})
        # The interpreter reads these as it starts.
        is_plain = environ["LANG"] == "C.UTF-8" and not any(
            name.startswith(("PYTHON", "LC_", "TZ")) for name in environ
        )
        if argv[0] in (BIN / "recall", BIN / "recall-hook") and is_plain and self._starts_warm:
            return warm_start.run(argv, cwd or self.project, environ, stdin)
        return super().run(argv, cwd=cwd, env=env, stdin=stdin)

    def error(self, *arguments, exits=1, **options):
        """Run a command that must fail, and return its one line of error."""
        [line] = self.recall(*arguments, exits=exits, **options).stderr.splitlines()
        return line

    def clone(self, name, remote):
        """Commit in the project and clone it, so that both have work that was done in one of them."""
        self.git("commit", "-q", "--allow-empty", "-m", f"before {name}")
        path = self.root / "work" / name
        self.git("clone", "-q", self.project, path)
        self.git("remote", "set-url", "origin", remote, cwd=path)
        return path

    def texts(self, *arguments, **options):
        return [memory["text"] for memory in self.json("list", *arguments, **options)]

    def load(self, memories, **options):
        file = self.root / "import.json"
        file.write_text(json.dumps({"format": "recall", "version": 1, "memories": memories}))
        return self.recall("import", file, **options)

    def raw_hook(self, stdin, **options):
        return Answer(self.run([BIN / "recall-hook", "claude-code"], stdin=stdin, **options))

    def hook(self, event, session="one", *, cwd=None, env=None, **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(cwd or self.project), **fields}
        return self.raw_hook(json.dumps(payload).encode(), cwd=cwd, env=env)

    def prompt(self, text, session="one", **options):
        return self.hook("UserPromptSubmit", session, prompt=text, **options)

    def tool(self, session="one", command="ls", **options):
        return self.hook("PreToolUse", session, tool_name="Bash", tool_input={"command": command}, **options)

    def briefing(self, **options):
        """What a brand-new session is sent."""
        return self.hook("SessionStart", os.urandom(8).hex(), source="startup", **options).context

    def bytes_on_disk(self):
        chunks = []
        for file in self.user.rglob("*"):
            try:
                chunks.append(file.read_bytes())
            except OSError:  # a folder, or an entry that the worker has just removed
                continue
        return b"\0".join(chunks)
