"""Carrying purges to the remote, and from there to every machine."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from recall_core import Project, Recall, Replicas, Traces
from recall_sync import checkpoints, erasures, layout, masking, steps, tables
from recall_sync.layout import Contents, File
from recall_sync.memories import with_row
from recall_sync.projects import Projects
from recall_sync.records import ID, Record, read_shard


@dataclass(frozen=True)
class Purge:
    """A line of the remote's list of purges."""

    #: A memory's id, or a text's seal.
    id: str

    def as_json(self) -> dict[str, str]:
        """Return it as it is written."""
        return {"id": self.id}


def read_file(data: bytes) -> File[Purge]:
    """Read the list of purges."""

    def read(given: Any) -> Purge:
        layout.require(given["id"].isascii())
        return Purge(**given)

    return File(layout.PURGES, data, read)


def repeat_here(
    recall: Recall, contents: Contents, given: Collection[str], left_out: Collection[Project]
) -> Sequence[str]:
    """Repeat other machines' purges. Returns a sentence for each place where something remains."""
    outdated = _mask_outdated(recall, contents, given, left_out)
    with erasures.unrecorded():
        remains = Replicas.purge(recall, *_ids_and_seals(given), outdated)
    with recall.write() as transaction:
        tables.note_purges(transaction, given)
    return remains


def clean_remote(
    recall: Recall, contents: Contents, given: Collection[str], left_out: Collection[Project]
) -> dict[str, bytes | None]:
    """Return the changes that make this machine's purges on the remote, in every project.

    A purge keeps no text, so its traces are worked out again from the remote's own copy. That also finds
    what other machines have published since this one last looked.
    """
    data = contents.of([*layout.SHARDS, layout.CHECKPOINTS, layout.PURGES])
    shards = [read_shard(path, data[path]) for path in layout.SHARDS]
    saved, listed = checkpoints.read_file(data[layout.CHECKPOINTS]), read_file(data[layout.PURGES])
    records = {key: record for file in shards for key, record in file.lines.items()}
    ids, seals = _ids_and_seals(given)
    texts = (content.decode(errors="replace") for content in data.values())
    found, traces = Replicas.plan_purge(recall, _news(recall, records, left_out), ids, seals, texts)
    doomed = {*ids, *records.keys() & traces.memory_ids}
    erased = {key: Record(key, life=records[key].life | 1) for key in records.keys() & found}
    for file in shards:
        kept = (erased.get(record.id, record) for record in file.lines.values() if record.id not in doomed)
        file.lines = {record.id: masking.without_traces(record, traces) for record in kept}
    for key, entry in saved.lines.items():
        if entry.content:
            content = {
                name: masking.masked(each, traces) if isinstance(each, str) else each
                for name, each in entry.content.items()
            }
            saved.lines[key] = replace(entry, content=content)
    files: list[File[Any]] = [*shards, saved]
    for each in files:
        each.damaged = {
            n: line for n, line in each.damaged.items() if not _has_any(line, {*doomed, *found}, traces)
        }
    listed.lines |= {each: Purge(each) for each in (*given, *doomed)}
    return layout.changes_of([*files, listed])


def _mask_outdated(
    recall: Recall, contents: Contents, given: Collection[str], left_out: Collection[Project]
) -> list[str]:
    """Mask the purged words in wordings that the coming merge will replace. Returns those rows as they were.

    Otherwise a purge of a memory would spare each word that such a wording has, and this machine would
    publish its copies. A purge of a text would erase the memory, with what was done to it only here. The
    merge cannot come first, since the store keeps none that the remote lacks.
    """
    with recall.read() as store:
        replicas = Replicas(recall, store)
        projects = Projects(replicas, store, left_out)
        here = {key for key, (project_id, _, _) in replicas.stamps().items() if projects.travels(project_id)}
    data = contents.of(sorted(set(map(layout.shard_of, here))))
    lines = (record for path, each in data.items() for record in read_shard(path, each).lines.values())
    if not (news := _news(recall, {each.id: each for each in lines if each.id in here}, left_out)):
        return []
    behind = {each["id"] for each in news}
    with recall.read() as store:
        places = [layout.as_text(row) for row in Replicas(recall, store).rows(sorted(behind)).values()]
    doomed, traces = Replicas.plan_purge(recall, news, *_ids_and_seals(given), places)
    with recall.write() as transaction:
        replicas = Replicas(recall, transaction)
        projects = Projects(replicas, transaction, left_out)
        for key, row in replicas.rows(sorted(behind.difference(doomed))).items():
            ours = with_row(Record(key), row, projects)
            if (cleaned := masking.without_traces(ours, traces)) != ours:
                replicas.put([projects.inward(cleaned, row["project_id"])])  # if refused, the purge names it
    return places


def _news(recall: Recall, records: dict[str, Record], left_out: Collection[Project]) -> list[Any]:
    """Return the rows that the store would have if it took in all that the remote has."""
    news = []
    with recall.read() as store:
        replicas = Replicas(recall, store)
        projects, rows = Projects(replicas, store, left_out), replicas.rows(list(records))
    for record in records.values():
        row = rows.get(record.id)
        if record.steps.keys() - set(steps.ids_of(row["history"] if row else ())):
            merged = with_row(record, row, projects) if row else record
            # In the copy that a plan is made on, an unknown project's alias will do for its id.
            project_id = projects.find(merged.project) or next(iter(merged.project), None)
            news.append(projects.inward(merged, project_id))
    return news


def _has_any(line: bytes, ids: Collection[str], traces: Traces) -> bool:
    text = line.decode(errors="replace")
    return traces.found_in(text) or any(each in ids for each in ID.findall(text))


def _ids_and_seals(given: Collection[str]) -> tuple[list[str], list[str]]:
    ids = sorted(filter(ID.fullmatch, given))
    return ids, sorted(set(given).difference(ids))
