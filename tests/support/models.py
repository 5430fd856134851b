"""A scripted model behind `RECALL_LLM_COMMAND`, and a session's background work done in this process."""

import json
import shlex

from recall_core import Prompt, journal
from recall_core.apply import work
from recall_core.base import clock
from recall_core.base.sessions import session_key
from recall_core.journal import notices
from recall_core.worker import job_runner

# Only the shell's own commands: the sandbox's PATH has no others.
SCRIPT = """
    cd {folder} && printf '%s\\0' "$(</dev/stdin)" >>requests && export -p >environment
    while [ -e hold ]; do read -t 0.05 <> <(:); done
    last=$(mapfile -d '' all <requests; echo "${{all[-1]}}")
    case $last in
        *'"older":'*) echo "$(<comparisons)" ;;
        *'"guarded":'*) echo "$(<guarded)" ;;
        *'"triggers":'*) echo "$(<triggers)" ;;
        *) echo "$(<rules)" ;;
    esac
"""


def found(quote, text=None, **fields):
    return {"quote": quote, "text": text or quote, **fields}


class ScriptedCommand:
    def __init__(self, sandbox, name="model"):
        self.folder = sandbox.root / name
        self.folder.mkdir()
        (self.folder / "run").write_text(SCRIPT.format(folder=shlex.quote(str(self.folder))))
        (self.folder / "requests").touch()
        self.variables = {"RECALL_LLM_COMMAND": f"bash {shlex.quote(str(self.folder / 'run'))}"}
        self.finds()
        self.judges()
        self.answers(guarded=[], triggers=[])

    def finds(self, *rules):
        self.prints(json.dumps({"rules": rules}))

    def prints(self, text):
        (self.folder / "rules").write_text(text)

    def judges(self, *relations):
        comparisons = [{"number": number, "relation": each} for number, each in enumerate(relations, 1)]
        (self.folder / "comparisons").write_text(json.dumps({"comparisons": comparisons}))

    def answers(self, **lists):
        """Each under the name of the list that its question asks for."""
        for name, items in lists.items():
            (self.folder / name).write_text(json.dumps({name: items}))

    def hold(self):
        (self.folder / "hold").touch()

    def release(self):
        (self.folder / "hold").unlink()

    @property
    def inputs(self):
        """The JSON object that ends each request so far."""
        requests = (self.folder / "requests").read_text().split("\0")[:-1]
        return [json.loads(request.splitlines()[-1]) for request in requests]

    @property
    def environment(self):
        return (self.folder / "environment").read_text()


class Session:
    """What a hook and its worker would do, without their start-up time."""

    def __init__(self, sandbox, name="one", runtime="claude-code", **variables):
        self.recall, self.name, self.runtime = sandbox.open(**variables), name, runtime
        self.project = self.recall.project(sandbox.project)
        self.transcript = sandbox.root / f"{name}.jsonl"

    def record(self, kind, **fields):
        """Only the first pass is made."""
        event = kind(session=self.name, cwd=self.project.root, transcript=str(self.transcript), **fields)
        place = {"runtime": self.runtime, "project": self.project, "settings": self.recall.settings}
        journal.append(self.recall.home, journal.Entry(at=clock.now(), event=event, **place))
        work(self.recall, 60)

    def run_jobs(self):
        job_runner.serve(self.recall, session_key(self.runtime, self.name))
        assert self.recall.plugins.failures == []
        assert [line.message for line in self.recall.log.lines() if line.source == "plugins"] == []

    def say(self, text, **fields):
        self.record(Prompt, text=text, **fields)
        self.run_jobs()

    def notices(self):
        return notices.take(self.recall.home, self.runtime, self.name, self.project, from_any_session=False)

    def memories(self):
        """Oldest first."""
        with self.recall.read() as store:
            return store.where("1 ORDER BY seq")

    def states(self):
        return [(memory.text, memory.state) for memory in self.memories()]

    def outcomes(self, purpose=None):
        """Of each model call, or each with this purpose, oldest first."""
        sql = "SELECT outcome FROM model_calls WHERE purpose = coalesce(?, purpose) ORDER BY seq"
        with self.recall.read() as store:
            return [row["outcome"] for row in store.query(sql, [purpose])]
