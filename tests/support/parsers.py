"""Each parser behind one call, as the product drives it. For the fuzzer and the benchmark of growth."""

import contextlib
import os

from recall_core import RecallError, Selection
from recall_core.base.guard import guard_from
from recall_core.base.payload import parse
from recall_core.compat.importing.importer import import_export
from recall_core.compat.importing.places import place
from recall_core.compat.importing.source import FORMAT
from recall_core.features.guards.matcher import breach
from recall_core.features.transfer import loader
from recall_core.features.transfer.document import Document
from recall_core.features.transfer.exporter import export
from recall_core.features.transfer.importer import import_document
from recall_core.features.transfer.intake import Intake
from recall_core.features.transfer.rule_files import RuleFile, import_rules
from recall_core.hook.dispatch import Dispatch
from recall_core.hook.request import new_id
from recall_core.hosts.installer import target_for
from recall_core.hosts.transcripts import Transcript
from recall_core.hosts.wiring.plan import plan_setup, plan_uninstall
from recall_core.plugin.manager import Plugins
from support.actions import edit, shell

HOSTS = ("claude-code", "codex", "copilot", "gemini", "kiro", "opencode", "pi")
GUARDS = [
    guard_from(each)
    for each in (
        {"kind": "command", "programs": ["git"], "subcommand": ["push"], "flags": ["--force|-f"]},
        {"kind": "command", "programs": ["sh", "bash"], "fed_by": ["curl"]},
        {"kind": "path", "paths": ["data/raw", "*.lock", "**/a*a*b"]},
        {"kind": "content", "patterns": ["console.log(", "a*a*b"], "except_paths": ["tools/"]},
    )
]


def run_hook(recall, host, data):
    """All that a hook does but wake the worker."""
    dispatch = Dispatch(recall, host, "", new_id(), parse(data), lambda _: None)
    dispatch.record()
    dispatch.decide()
    dispatch.consult()
    dispatch.answer()
    dispatch.finish(was_delivered=True)
    if recall.plugins.failures:  # which the hook would only have logged
        raise AssertionError(recall.plugins.failures.pop())


def read_transcript(recall, host, path):
    return list(Transcript(recall.runtime(host), str(path)).messages(64 << 20))


class _UndoError(Exception):
    pass


def try_import(recall, path):
    """Returns what the store would then hold and what the user would be told, and leaves it as it was."""
    source = loader.read(path, Plugins(()), FORMAT)
    with contextlib.suppress(_UndoError), recall.write() as transaction:
        intake = Intake(transaction, recall.settings, recall.project(), False, False)
        if isinstance(source, Document):
            import_document(intake, source, place)
        elif isinstance(source, RuleFile):
            import_rules(intake, source)
        else:
            import_export(intake, source, {})
        result = repr([export(transaction, None), intake.report.as_json()])
        raise _UndoError
    return result


def match_line(line, guards=GUARDS):
    action = shell(line)
    return action.skimmed_touches, [breach(guard, action) for guard in guards]


def match_edit(path, added, guards=GUARDS):
    action = edit(path, added)
    return [breach(guard, action) for guard in guards]


def search(store, query):
    return store.search(query, Selection(), 10)


def config_files(recall, host):
    """Those that the host's setup edits and that are not wholly Recall's, each with its edit."""
    runtime = recall.runtime(host)
    edits = runtime.installer().edits(target_for(recall, runtime, is_global=True))
    return [each for each in edits if each.path.suffix in (".json", ".toml") and hasattr(each, "read")]


def edit_config(recall, change, content):
    """Plan a setup of a file with that content, then another setup and an uninstall."""
    os.makedirs(change.path.parent, exist_ok=True)
    change.path.write_bytes(content)
    with contextlib.suppress(RecallError):
        plan_uninstall(recall.home, [change])
    for step in plan_setup([change]).steps:
        step.path.write_bytes(step.after)
    try:
        assert not plan_setup([change]).steps, "a second setup would change it again"
        plan_uninstall(recall.home, [change])
    except RecallError as error:
        raise AssertionError(f"setup wrote what it cannot read: {error}") from error
