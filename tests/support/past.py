"""A repository with a past, and rules whose guards have been tried on it."""

from recall_core.base import clock
from recall_core.base.memory import Memory, new_id
from recall_core.features.guards import backtesting
from recall_core.features.guards.deriving.derivation import GuardDerivation
from recall_core.features.guards.lookup import KIND
from recall_core.store import derived


def write(sandbox, files):
    """A text of None deletes the file."""
    for name, text in files.items():
        path = sandbox.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            path.unlink()
        else:
            path.write_bytes(text if isinstance(text, bytes) else text.encode())


def commit(sandbox, files, message="Work", author="Ann <ann@example.test>"):
    write(sandbox, files)
    sandbox.git("add", "-A")
    sandbox.git("commit", "-q", "--allow-empty", "-m", message, "--author", author)


def from_file(text, **fields):
    """An adopted rule that is not stored."""
    times = dict.fromkeys(("created_at", "updated_at", "valid_from", "approved_at"), clock.now())
    place = {"source": "AGENTS.md", "metadata": {"adopted": True, "line": 1}, "project_id": None}
    return Memory(id=new_id(), text=text, origin="repo", state="active", **(times | place | fields))


def evidence(sandbox):
    recall = sandbox.open()
    return backtesting.Evidence(recall, recall.project(sandbox.project))


def examples(sandbox, guard, text="A rule.", **fields):
    """Why a guard of an adopted rule would be held. Empty if it would be armed."""
    entries = evidence(sandbox).against(from_file(text, **fields), [guard]).entries
    return [example for entry in entries for example in entry["examples"]]


def adopt(sandbox, text, name="AGENTS.md"):
    write(sandbox, {name: f"- {text}\n"})
    sandbox.recall("adopt", name, "--yes")
    with sandbox.open().read() as store:
        [rule] = store.where("source = ?", [name])
    return rule


def answer(sandbox, rule, *guards, must_pass=()):
    """Store a model's guards for a rule, as the queue does."""
    given = {"guards": list(guards), "must_pass": list(must_pass)}
    findings = evidence(sandbox).against_answer(rule, given)
    with sandbox.open().write() as transaction:
        derived.keep_answer(transaction, KIND, rule, given)
        backtesting.record(transaction, rule.id, findings)
        GuardDerivation().refresh(transaction, [rule.id])
        return transaction.get(rule.id)
