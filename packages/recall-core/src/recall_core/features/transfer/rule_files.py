"""Importing a list of rules, such as CLAUDE.md. Anyone may have written it, so each is only a proposal."""

from pathlib import Path

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import Memory, new_id
from recall_core.base.records import Record
from recall_core.features.transfer.intake import Intake
from recall_core.memories.screen import lost_a_credential
from recall_core.rule_files.finding import is_for_agents
from recall_core.rule_files.location import folder_of, within
from recall_core.store import projects
from recall_core.store.writer import wording_of


class RuleFile(Record):
    path: Path
    text: str
    #: SHA-256 of its bytes.
    hash: str


class NoRulesError(RecallError):
    """A file that can be read, but states no rule."""


def import_rules(intake: Intake, file: RuleFile) -> None:
    from recall_core.rule_files.markdown import items_in

    transaction, report, now = intake.transaction, intake.report, clock.now()
    items = items_in(file.text)
    if all(item.left_out for item in items):
        raise NoRulesError(f"{file.path} holds no rules. Nothing was imported. Write them as a list.")
    project_id = projects.register(transaction, intake.project).id
    path, worktree = file.path.parent.resolve() / file.path.name, intake.project.worktree
    source = str(path.relative_to(worktree) if path.is_relative_to(worktree) else path)
    blank = Memory(
        id="",
        text="",
        state="active",
        origin="repo",
        project_id=project_id,
        folder=folder_of(source) if is_for_agents(Path(source)) else None,
        source=source,
        source_hash=file.hash,
        created_at=now,
        updated_at=now,
        valid_from=now,
    )
    seen = set()
    for item in intake.each(items):
        if item.left_out:
            report.left_out.append((f"line {item.line}", item.left_out))
            continue
        try:
            folder = blank.folder and within(blank.folder, item.text)
            rule = blank.replace(id=new_id(), text=item.text, type=item.type, fix=item.fix, folder=folder)
            memory = intake.admitted(rule)
        except RecallError as error:
            raise RecallError(f"Nothing was imported, because of line {item.line}. {error}") from None
        if wording_of(memory.text) in seen or _is_known(intake, memory):
            report.duplicates += 1
            continue
        seen.add(wording_of(memory.text))
        intake.add(memory)
        report.redacted += lost_a_credential(item.text, memory.text)
    intake.finish()


def _is_known(intake: Intake, memory: Memory) -> bool:
    """True if the store has this wording in any state, so that a rejected rule is not proposed again."""
    same = intake.transaction.same_wording(memory.text, memory.project_id)
    return bool(
        any(_stands_for(each, memory) for each in same)
        or any(each.state == "active" for each in intake.transaction.same_wording(memory.text, None))
        or (memory.project_id, memory.text) in intake.former_texts
    )


def _stands_for(stored: Memory, read: Memory) -> bool:
    """False if the stored wording is for another folder, or is only a nested file's copy of a wider rule."""
    if not stored.folder or stored.limits[0] == read.limits[0]:
        return True
    return not read.folder and (stored.origin != "repo" or stored.source == read.source)
