"""Seeded coding sessions of any size, for measuring the history.

Words are drawn one by one, as often as the comments and docstrings of Python's standard library use them.
That gives a natural spread, and compresses worse than real prose. Each session also keeps returning to some
words and names of its own. Tool output is that library's source.
"""

import re
import sysconfig
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

from support.claude_transcript import ClaudeTranscript

LIBRARY = ("*.py", "asyncio/*.py", "email/*.py", "http/*.py", "logging/*.py", "unittest/*.py")
COMMANDS = ("pytest -q", "git diff", "npm run build --", "grep -rn", "python", "git commit -m", "ls -la")
ERRORS = ("Error: Cannot find", "AssertionError:", "TypeError:", "fatal:", "error[E0382]:")


class Work:
    def __init__(self, rng):
        self.rng = rng
        library = Path(sysconfig.get_path("stdlib"))
        files = [file for pattern in LIBRARY for file in sorted(library.glob(pattern))]
        sources = [file.read_text(encoding="utf-8") for file in files]
        self._source = "".join(sources)
        docstrings = [text for source in sources for text in source.split('"""')[1::2]]
        prose = " ".join([*docstrings, *re.findall("# .*", self._source)])
        self.words, counts = zip(*Counter(re.findall(r"\b[A-Za-z]+\b", prose)).most_common(), strict=True)
        self._cumulative = list(accumulate(counts))
        self._topic = []
        #: The bytes written of what was said, and of commands.
        self.said = self.commands = 0

    def drawn(self, count):
        """Return words as the library's prose would have them."""
        return self.rng.choices(self.words, cum_weights=self._cumulative, k=count)

    def session(self, folder, calls_per_turn):
        """Make a session of the last 300 days. Most have a few turns, and a few have hundreds."""
        rng = self.rng
        started = datetime.now(UTC) - timedelta(days=rng.uniform(2, 300))
        transcript = ClaudeTranscript(folder, started, rng)
        self._topic = [*rng.sample(self.words[200:8000], 30), *(self._name() for _ in range(15))]
        for _ in range(min(400, 1 + int(rng.lognormvariate(1.7, 1.1)))):
            transcript.user(self._said(25))
            transcript.injected(self._prose(40))
            for _ in range(round(rng.uniform(0, 2 * calls_per_turn))):
                if rng.random() < 0.3:
                    transcript.thinking(self._prose(60))
                if rng.random() < 0.5:
                    transcript.agent(self._said(20))
                rng.choices((self._run, self._read, self._edit), (4, 4, 2))[0](transcript)
            transcript.agent(self._said(170))
        return transcript

    def _run(self, transcript):
        rng = self.rng
        command = f"{rng.choice(COMMANDS)} {self._path()} {self._prose(3)}"
        if rng.random() < 0.1:
            command += f" <<'END'\n{self._code(600)}\nEND"
        self.commands += len(command.encode())
        output = self._code(700)
        if rng.random() < 0.15:
            output = f"Exit code 1\n{output}\n{rng.choice(ERRORS)} {self._prose(6)}"
            transcript.tool("Bash", {"command": command}, output, f"Error: {output}", is_error=True)
        else:
            result = {"stdout": output, "stderr": "", "interrupted": False}
            transcript.tool("Bash", {"command": command, "description": self._prose(5)}, output, result)

    def _read(self, transcript):
        path, content = f"{transcript.folder}/{self._path()}", self._code(2500)
        result = {"type": "text", "file": {"filePath": path, "content": content}}
        transcript.tool("Read", {"file_path": path}, content, result)

    def _edit(self, transcript):
        path, old, new = f"{transcript.folder}/{self._path()}", self._code(250), self._code(400)
        arguments = {"file_path": path, "old_string": old, "new_string": new}
        result = {"filePath": path, "oldString": old, "newString": new}
        transcript.tool("Edit", arguments, f"The file {path} has been updated.", result)

    def _said(self, typical):
        text = self._prose(typical)
        self.said += len(text.encode())
        return text

    def _prose(self, typical):
        """Return about `typical` words, of which a tenth are the session's own, and a few occur once."""
        words = self.drawn(self._length(typical))
        for place in range(self.rng.randrange(10), len(words), 10):
            is_unique = self.rng.random() < 0.05
            words[place] = self.rng.randbytes(4).hex() if is_unique else self.rng.choice(self._topic)
        return ". ".join(" ".join(words[start : start + 14]) for start in range(0, len(words), 14))

    def _code(self, typical):
        start = self.rng.randrange(len(self._source))
        return self._source[start : start + self._length(typical)]

    def _length(self, typical):
        return 1 + int(typical * self.rng.lognormvariate(-0.4, 0.9))

    def _name(self):
        parts = [word.lower() for word in self.rng.sample(self.words[50:3000], self.rng.randint(2, 3))]
        return "_".join(parts) if self.rng.random() < 0.5 else parts[0] + "".join(map(str.title, parts[1:]))

    def _path(self):
        return f"src/{self.rng.choice(self._topic[:4])}/{self.rng.choice(self._topic[30:])}.py"
