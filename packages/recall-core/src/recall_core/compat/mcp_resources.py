"""Memories as Markdown, under the addresses that claude-recall's users know."""

from collections.abc import Callable, Mapping

from mcp.server import MCPServer

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.memory import Memory, MemoryType
from recall_core.base.project import Project
from recall_core.contexts.project_names import tool_project
from recall_core.features.delivery.tools import load_rules
from recall_core.memories.frame import framed, line_for
from recall_core.memories.places import Place
from recall_core.memories.withholding import Withholding
from recall_core.store import daily
from recall_core.store.reader import Selection, Store

MAX_LISTED = 100


class Views:
    """Text about the current project. A fault is reported in the text, where the agent can read it."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ

    def rules(self) -> str:
        recall = Recall(self._environ)
        try:
            return _record_output(recall, str(load_rules(recall)["rules"]))
        except RecallError as error:
            return str(error)

    def newest(self, title: str, *types: MemoryType) -> str:
        def find(store: Store, project: Project) -> list[Memory]:
            selections = [Selection(project=project, type=each) for each in types]
            return [memory for each in selections for memory in store.memories(each, MAX_LISTED + 1)]

        return self._section(title, find)

    def about(self, topic: str) -> str:
        return self._section(
            "Notes on this topic", lambda store, project: store.search(topic, Selection(project=project), 20)
        )

    def from_session(self, session: str) -> str:
        def find(store: Store, project: Project) -> list[Memory]:
            return [
                memory for memory in store.memories(Selection(project=project)) if memory.session == session
            ]

        return self._section("Learned in that session", find)

    def _section(self, title: str, find: Callable[[Store, Project], list[Memory]]) -> str:
        recall = Recall(self._environ)
        try:
            project = tool_project(recall)
            with recall.read() as store:
                withholding = Withholding(store, project, recall.plugins).at(
                    Place(project, [recall.folder, "."])
                )
                memories = withholding.removed_from(find(store, project))
        except RecallError as error:
            return str(error)
        more = "More were left out; find them with search_memory." if len(memories) > MAX_LISTED else ""
        notes = framed("The user's stored notes:", *map(line_for, memories[:MAX_LISTED]), more)
        return _record_output(recall, f"# {title}\n\n{notes if memories else 'None.'}")


def _record_output(recall: Recall, text: str) -> str:
    """Add the text's size to the day's total of tool output, and return the text."""
    daily.note_tool_output(recall, text)
    return text


def add_resources(server: MCPServer, views: Views) -> None:
    @server.resource("claude-recall://preferences/all", mime_type="text/markdown")
    def preferences() -> str:
        """The user's preferences."""
        return views.newest("Preferences", "preference")

    @server.resource("claude-recall://project/knowledge", mime_type="text/markdown")
    def knowledge() -> str:
        """Facts about this project, and how it is built and shipped."""
        return views.newest("Project knowledge", "project-knowledge", "devops")

    @server.resource("claude-recall://corrections/recent", mime_type="text/markdown")
    def corrections() -> str:
        """The user's corrections, newest first."""
        return views.newest("Corrections", "correction")

    @server.resource("claude-recall://context/active", mime_type="text/markdown")
    def active_context() -> str:
        """The briefing that a new session gets."""
        return f"# Active context\n\n{views.rules()}"
