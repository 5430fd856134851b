"""The labelled tool calls in `data/actions*.json`, as Recall sees them."""

import json
from pathlib import Path

from recall_claude_code.tool_calls import tool_call
from recall_core import Payload, Project, ToolCall
from recall_core.shell.action import Action

DATA = Path(__file__).parents[1] / "data"
ROOT = "/home/dev/project"


def projects_in(file):
    return json.loads((DATA / file).read_text(encoding="utf-8"))["projects"]


def action_of(call, root=ROOT):
    project = Project(root=str(root), worktree=str(root), aliases=(f"path:{root}",))
    return Action(call, str(root), project, {"HOME": "/home/dev"})


def claude_action(tool, arguments, root=ROOT):
    return action_of(tool_call(Payload({"tool_name": tool, "tool_input": arguments})), root)


def labelled_action(case):
    return claude_action(case["tool"], case["input"])


def shell(line, root=ROOT):
    return action_of(ToolCall(kind="shell", name="Bash", command=line), root)


def edit(path, added, removed="x", root=ROOT):
    return claude_action(
        "Edit", {"file_path": f"{root}/{path}", "old_string": removed, "new_string": added}, root
    )
