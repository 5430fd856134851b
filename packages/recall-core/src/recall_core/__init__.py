"""Recall: local, persistent memory for coding agents.

The names below are the public API, and all that a plugin should import. Each is loaded on first use,
so that a hook pays only for what it touches.
"""

TYPE_CHECKING = False  # typing is slow to import

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.base.checks import Check
    from recall_core.base.errors import ModelError, RecallError, StoreError
    from recall_core.base.events import (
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
    from recall_core.base.memory import Change, Draft, Memory, Remembered, Rule
    from recall_core.base.payload import Payload
    from recall_core.base.project import Project
    from recall_core.base.runtime import Capabilities, HookCall, Response, Runtime
    from recall_core.base.sessions import SessionState
    from recall_core.base.settings import Setting, Settings
    from recall_core.base.text import checksum
    from recall_core.base.tool import Tool
    from recall_core.contexts.hook import HookContext
    from recall_core.contexts.worker import ClassifyContext, JobContext, WorkerContext
    from recall_core.features.transfer.markdown_reader import rules_in
    from recall_core.frontend.curator import Curator
    from recall_core.frontend.inspector import Inspector
    from recall_core.frontend.undo import Receipt
    from recall_core.hookspecs import hookimpl
    from recall_core.hosts.commands import host_commands, set_up_host
    from recall_core.hosts.hook_groups import HookGroups
    from recall_core.hosts.installer import Installer, McpClient, McpConfig, Target
    from recall_core.hosts.json_replies import JsonReplyRuntime
    from recall_core.hosts.mcp_entry import McpEntry
    from recall_core.hosts.skill import Skill
    from recall_core.hosts.wiring.documents import Document
    from recall_core.hosts.wiring.edits import Edit, JsonEdit, OwnFile, TomlEdit
    from recall_core.hosts.wiring.generated_files import update_files
    from recall_core.journal.jobs import Job
    from recall_core.llm.backend import ModelBackend, ModelRequest
    from recall_core.llm.model import Model
    from recall_core.llm.process import Finished
    from recall_core.llm.questions import Question
    from recall_core.memories.frame import as_text
    from recall_core.memories.sourced_facts import SourcedFacts
    from recall_core.memories.trust import looks_planted
    from recall_core.memories.withholding import Withholding
    from recall_core.redaction import redact
    from recall_core.scope import Scope, scoped
    from recall_core.store.reader import Selection, Store
    from recall_core.store.writer import Transaction

_MODULES = {
    "app": ["Recall"],
    "base.checks": ["Check"],
    "base.errors": ["ModelError", "RecallError", "StoreError"],
    "base.events": [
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
    "base.memory": ["Change", "Draft", "Memory", "Remembered", "Rule"],
    "base.payload": ["Payload"],
    "base.project": ["Project"],
    "base.runtime": ["Capabilities", "HookCall", "Response", "Runtime"],
    "base.sessions": ["SessionState"],
    "base.settings": ["Setting", "Settings"],
    "base.text": ["checksum"],
    "base.tool": ["Tool"],
    "contexts.hook": ["HookContext"],
    "scope": ["Scope", "scoped"],
    "contexts.worker": ["ClassifyContext", "JobContext", "WorkerContext"],
    "features.transfer.markdown_reader": ["rules_in"],
    "frontend.curator": ["Curator"],
    "frontend.inspector": ["Inspector"],
    "frontend.undo": ["Receipt"],
    "hookspecs": ["hookimpl"],
    "hosts.commands": ["host_commands", "set_up_host"],
    "hosts.hook_groups": ["HookGroups"],
    "hosts.installer": ["Installer", "McpClient", "McpConfig", "Target"],
    "hosts.json_replies": ["JsonReplyRuntime"],
    "hosts.mcp_entry": ["McpEntry"],
    "hosts.skill": ["Skill"],
    "hosts.wiring.documents": ["Document"],
    "hosts.wiring.edits": ["Edit", "JsonEdit", "OwnFile", "TomlEdit"],
    "hosts.wiring.generated_files": ["update_files"],
    "journal.jobs": ["Job"],
    "llm.backend": ["ModelBackend", "ModelRequest"],
    "llm.model": ["Model"],
    "llm.process": ["Finished"],
    "llm.questions": ["Question"],
    "memories.frame": ["as_text"],
    "memories.sourced_facts": ["SourcedFacts"],
    "memories.trust": ["looks_planted"],
    "memories.withholding": ["Withholding"],
    "redaction": ["redact"],
    "store.reader": ["Selection", "Store"],
    "store.writer": ["Transaction"],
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
