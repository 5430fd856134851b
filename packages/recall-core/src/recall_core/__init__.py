"""Recall: local, persistent memory for coding agents.

The names below are the public API, and all that a plugin should import. Each is loaded on first use,
so that a hook pays only for what it touches.
"""

TYPE_CHECKING = False  # typing is slow to import

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.checks import Check
    from recall_core.contexts import HookContext
    from recall_core.errors import ModelError, RecallError, StoreError
    from recall_core.events import (
        BeforeTool,
        Event,
        FileAccess,
        Message,
        Outcome,
        Prompt,
        Reply,
        SessionEnd,
        SessionStart,
        Task,
        ToolCall,
    )
    from recall_core.framing import as_text
    from recall_core.hookspecs import hookimpl
    from recall_core.hosts.commands import host_commands, set_up_host
    from recall_core.hosts.hook_groups import HookGroups
    from recall_core.hosts.installer import Installer, McpClient, McpConfig, Target
    from recall_core.hosts.mcp_entry import McpEntry
    from recall_core.hosts.skill import Skill
    from recall_core.jobs import Job
    from recall_core.json_replies import JsonReplyRuntime
    from recall_core.memory import Change, Draft, Memory, Remembered, Rule
    from recall_core.models.backend import ModelBackend, ModelRequest
    from recall_core.models.model import Model
    from recall_core.models.process import Finished
    from recall_core.models.questions import Question
    from recall_core.oversight.curator import Curator
    from recall_core.oversight.inspector import Inspector
    from recall_core.oversight.undoing import Receipt
    from recall_core.payload import Payload
    from recall_core.project import Project
    from recall_core.redaction import redact
    from recall_core.runtime import Capabilities, HookCall, Response, Runtime
    from recall_core.scope import Scope, scoped
    from recall_core.sessions import SessionState
    from recall_core.settings import Setting, Settings
    from recall_core.sourcing import SourcedFacts
    from recall_core.store.reader import Selection, Store
    from recall_core.store.writer import Transaction
    from recall_core.text import checksum
    from recall_core.tools import Tool
    from recall_core.transfer.markdown_reading import rules_in
    from recall_core.trust import looks_planted
    from recall_core.wiring.documents import Document
    from recall_core.wiring.edits import Edit, JsonEdit, OwnFile, TomlEdit
    from recall_core.wiring.updating import update_files
    from recall_core.withholding import Withholding
    from recall_core.worker_contexts import ClassifyContext, JobContext, WorkerContext

_MODULES = {
    "app": ["Recall"],
    "checks": ["Check"],
    "contexts": ["HookContext"],
    "errors": ["ModelError", "RecallError", "StoreError"],
    "events": [
        "BeforeTool",
        "Event",
        "FileAccess",
        "Message",
        "Outcome",
        "Prompt",
        "Reply",
        "SessionEnd",
        "SessionStart",
        "Task",
        "ToolCall",
    ],
    "framing": ["as_text"],
    "hookspecs": ["hookimpl"],
    "hosts.commands": ["host_commands", "set_up_host"],
    "hosts.hook_groups": ["HookGroups"],
    "hosts.installer": ["Installer", "McpClient", "McpConfig", "Target"],
    "hosts.mcp_entry": ["McpEntry"],
    "hosts.skill": ["Skill"],
    "jobs": ["Job"],
    "json_replies": ["JsonReplyRuntime"],
    "memory": ["Change", "Draft", "Memory", "Remembered", "Rule"],
    "models.backend": ["ModelBackend", "ModelRequest"],
    "models.model": ["Model"],
    "models.process": ["Finished"],
    "models.questions": ["Question"],
    "oversight.curator": ["Curator"],
    "oversight.inspector": ["Inspector"],
    "oversight.undoing": ["Receipt"],
    "payload": ["Payload"],
    "project": ["Project"],
    "redaction": ["redact"],
    "runtime": ["Capabilities", "HookCall", "Response", "Runtime"],
    "scope": ["Scope", "scoped"],
    "sessions": ["SessionState"],
    "settings": ["Setting", "Settings"],
    "sourcing": ["SourcedFacts"],
    "store.reader": ["Selection", "Store"],
    "store.writer": ["Transaction"],
    "text": ["checksum"],
    "tools": ["Tool"],
    "transfer.markdown_reading": ["rules_in"],
    "trust": ["looks_planted"],
    "wiring.documents": ["Document"],
    "wiring.edits": ["Edit", "JsonEdit", "OwnFile", "TomlEdit"],
    "wiring.updating": ["update_files"],
    "withholding": ["Withholding"],
    "worker_contexts": ["ClassifyContext", "JobContext", "WorkerContext"],
}

__all__ = [
    "BeforeTool", "Capabilities", "Change", "Check", "ClassifyContext", "Curator", "Document", "Draft",
    "Edit", "Event", "FileAccess", "Finished", "HookCall", "HookContext", "HookGroups", "Inspector",
    "Installer", "Job", "JobContext", "JsonEdit", "JsonReplyRuntime", "McpClient", "McpConfig", "McpEntry",
    "Memory", "Message", "Model", "ModelBackend", "ModelError", "ModelRequest", "Outcome", "OwnFile",
    "Payload", "Project", "Prompt", "Question", "Recall", "RecallError", "Receipt", "Remembered", "Reply",
    "Response", "Rule", "Runtime", "Scope", "Selection", "SessionEnd", "SessionStart", "SessionState",
    "Setting", "Settings", "Skill", "SourcedFacts", "Store", "StoreError", "Target", "Task", "TomlEdit",
    "Tool", "ToolCall", "Transaction", "Withholding", "WorkerContext", "as_text", "checksum", "hookimpl",
    "host_commands", "looks_planted", "redact", "rules_in", "scoped", "set_up_host", "update_files",
]  # fmt: skip

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                import importlib

                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
