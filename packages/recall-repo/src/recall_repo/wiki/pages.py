"""The wiki's pages, by their paths. They have no time of writing, so the same state gives the same files."""

import re

from recall_core import Memory, Project, Recall, Selection, Withholding
from recall_repo.git import ask_git
from recall_repo.graph.index import Stats, opened
from recall_repo.wiki.markdown import capped, section, text
from recall_repo.wiki.modules import Modules

MAX_MEMORIES = 2000
MAX_PAST = 200
MAX_COMMITS = 50
MAX_HIGHLIGHTS = 10

_NAVIGATION = (
    "[Home](index.md) · [Modules](modules.md) · [Facts](facts.md) · [Decisions](decisions.md) · "
    "[History](history.md)"
)
_SOURCES = {"agent": "agent's note", "observed": "observed", "repo": "from the repository"}
_DECISION_RECORD = re.compile(r"(?i)(?:^|[/_ -])(?:adrs?|decisions?)(?:$|[/_ .-])")


def pages_of(recall: Recall, project: Project) -> dict[str, str]:
    with opened(recall, project) as graph:
        modules, stats = Modules(graph), graph.stats()
        about_code = modules.pages()
    with recall.read() as store:
        # Not the universal ones: they are the user's own, and a wiki may be published.
        own = store.project_id(project)
        active, past = (
            [memory for memory in store.memories(selection) if own and memory.project_id == own]
            for selection in (Selection(project=project), Selection(project=project, state="superseded"))
        )
        current = Withholding(store, project, recall.plugins).removed_from(active)
    groups: dict[str, list[Memory]] = {"records": [], "facts": [], "knowledge": [], "rules": [], "notes": []}
    for memory in current:
        groups[_group_of(memory)].append(memory)
    groups["facts"].sort(key=lambda fact: (fact.subject or "", fact.predicate or ""))
    past.sort(key=lambda memory: memory.valid_until or "", reverse=True)

    def listed(heading: str, memories: list[Memory], limit: int = MAX_MEMORIES) -> list[str]:
        entries = [_entry(memory, modules) for memory in memories[:limit]]
        return section(heading, capped(entries + [""] * (len(memories) - len(entries)), limit))

    facts = listed("Current facts", groups["facts"]) + listed("Project knowledge", groups["knowledge"])
    decisions = [
        *listed("Decision records", groups["records"]),
        *listed("Rules", groups["rules"]),
        *listed("Fixes, failures and unconfirmed notes", groups["notes"]),
    ]
    history = listed("No longer true", past, MAX_PAST) + section("Latest commits", _commits(project))
    return about_code | {
        "modules.md": _page("Modules", modules.listing(), "No source file is in a language of the graph's."),
        "facts.md": _page("Facts", facts, "None yet. See `recall memory ingest`."),
        "decisions.md": _page("Decisions", decisions, "None yet."),
        "history.md": _page("History", history, "None yet."),
        "index.md": _page(project.name, _overview(stats, modules), "No source file is indexed."),
    }


def _page(title: str, lines: list[str], if_empty: str) -> str:
    return "\n".join([f"# {text(title)}", "", _NAVIGATION, *(lines or ["", if_empty]), ""])


def _overview(stats: Stats, modules: Modules) -> list[str]:
    languages = sorted(stats.languages.items(), key=lambda item: (-item[1], item[0]))
    called = [
        f"{modules.link_to(hot.symbol.path, hot.symbol.name)} in {text(hot.symbol.path)} ({hot.callers:,})"
        for hot in stats.hotspots[:MAX_HIGHLIGHTS]
    ]
    starts = [modules.link_to(path, path) for path in stats.entry_points[:MAX_HIGHLIGHTS]]
    return [
        *section("Files by language", (f"{text(name)} ({count:,})" for name, count in languages)),
        *section("Entry points", starts),
        *section("Most called", called),
    ]


def _group_of(memory: Memory) -> str:
    if memory.subject:
        places = ((memory.predicate or "").partition(":")[0], memory.source or "")
        return "records" if any(map(_DECISION_RECORD.search, places)) else "facts"
    if memory.type == "project-knowledge":
        return "knowledge"
    return "rules" if memory.trusted and memory.type not in ("failure", "solution") else "notes"


def _entry(memory: Memory, modules: Modules) -> str:
    """One line that ends with the id, by which a purge finds it."""
    until = f" until {memory.valid_until[:10]}" if memory.valid_until else ""
    remarks = [text(f"from {memory.valid_from[:10]}{until}")]
    if memory.source:
        remarks.append(f"source: {modules.link_to(memory.source, memory.source)}")
    if not memory.trusted:
        remarks.append(f"{_SOURCES[memory.origin]}, not confirmed by the user")
    words = f"{memory.text} Fix: {memory.fix}" if memory.fix else memory.text
    return f"{text(words)} ({'; '.join(remarks)}) `{memory.short_id}`"


def _commits(project: Project) -> list[str]:
    if not project.git_dir:
        return []
    options = (f"--max-count={MAX_COMMITS}", "--no-show-signature", "-z", "--format=%cs %h %s")
    log = ask_git(project.worktree, "log", *options, "HEAD", "--") or ""
    return [text(entry[:1000]) for entry in log.split("\0") if entry]
