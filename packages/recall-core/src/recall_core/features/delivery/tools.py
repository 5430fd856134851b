"""The `load_rules` tool, which gives the agent its briefing on request."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from recall_core.app import Recall
from recall_core.base.memory import Memory
from recall_core.base.text import counted
from recall_core.base.tool import Tool
from recall_core.contexts.project_names import ProjectId, tool_project
from recall_core.memories.briefing import BYTES_PER_TOKEN, brief
from recall_core.memories.frame import as_text
from recall_core.memories.places import Place
from recall_core.store import search_log

Folder = Annotated[str | None, Field(description="A folder that you will work in, to get its rules too.")]
MAX_FOLDERS_NAMED = 10


def load_rules(recall: Recall, projectId: ProjectId = None, folder: Folder = None) -> dict[str, Any]:
    """Load the user's stored rules for this project, most important first.

    Call it before you act if you have not been given them in this conversation.
    """
    project = tool_project(recall, projectId)
    with recall.read() as store:
        limit = recall.settings.load_budget_tokens * BYTES_PER_TOKEN
        place = Place(project, [folder] if folder else [recall.folder, "."])
        briefing = brief(store, project, recall.plugins, limit, counts_all=True, place=place)
        elsewhere = [
            each for each in store.scoped(project) if place.holds_somewhere(each) and not place.holds(each)
        ]
        is_unknown = bool(projectId) and store.project_id(project) is None
    search_log.note(recall.home, project, "load_rules", "", len(briefing.shown))
    types = Counter(memory.type for memory in briefing.shown)
    return {
        "rules": briefing.text or "No rules to load.",
        "counts": {
            "preferences": types["preference"],
            "corrections": types["correction"],
            "failures": types["failure"],
            "devops": types["devops"],
            "solutions": types["solution"],
            "knowledge": types["project-knowledge"],
            "total": len(briefing.shown),
            "dropped": briefing.left_out,
        },
        "summary": f"Loaded {counted(len(briefing.shown), 'rule')}; {briefing.left_out} left out."
        + _about_folders(elsewhere)
        + (" Nothing is stored under that projectId; omit it for the current project." if is_unknown else ""),
    }


def _about_folders(rules: Sequence[Memory]) -> str:
    """Name the folders that have rules of their own, since no hook may be there to send them."""
    folders = list(dict.fromkeys(each for rule in rules for each in as_text(rule.folder or "").split("|")))
    named = ", ".join(folders[:MAX_FOLDERS_NAMED]) + (" and others" if folders[MAX_FOLDERS_NAMED:] else "")
    return f" Other rules hold in {named}: before you work there, call this with `folder`." if folders else ""


TOOLS = (Tool(function=load_rules, read_only=True, idempotent=True),)
