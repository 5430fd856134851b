"""The `load_rules` tool, which gives the agent its briefing on request."""

from collections import Counter
from typing import Any

from recall_core.app import Recall
from recall_core.base.text import counted
from recall_core.base.tool import Tool
from recall_core.contexts.project_names import ProjectId, tool_project
from recall_core.memories.briefing import BYTES_PER_TOKEN, brief
from recall_core.store import search_log


def load_rules(recall: Recall, projectId: ProjectId = None) -> dict[str, Any]:
    """Load the user's stored rules for this project, most important first.

    Call it before you act if you have not been given them in this conversation.
    """
    project = tool_project(recall, projectId)
    with recall.read() as store:
        limit = recall.settings.load_budget_tokens * BYTES_PER_TOKEN
        briefing = brief(store, project, recall.plugins, limit, counts_all=True)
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
        + (" Nothing is stored under that projectId; omit it for the current project." if is_unknown else ""),
    }


TOOLS = (Tool(function=load_rules, read_only=True, idempotent=True),)
