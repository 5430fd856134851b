"""The contract between Recall and its plugins.

An implementation takes only the arguments it needs, and specs only grow. One that raises, overruns
the hook's deadline or returns the wrong type loses its own answer, and `recall doctor` names it.
Core's plugins are called first, then the rest by name; `tryfirst` and `trylast` come before that order.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from pathlib import Path

    from sqlite_utils import Migrations
    from typer import Typer

    from recall_core.app import Recall
    from recall_core.base.checks import Check
    from recall_core.base.events import BeforeTool, Event, Outcome, Prompt, Reply, SessionEnd, SessionStart
    from recall_core.base.explanation import Explanation, GuardSummary
    from recall_core.base.guard_kind import GuardKind
    from recall_core.base.memory import Change, Checkpoint, Memory, Rule
    from recall_core.base.project import Project
    from recall_core.base.runtime import Runtime
    from recall_core.base.settings import Setting
    from recall_core.base.team_file import TeamFile
    from recall_core.base.tool import Tool
    from recall_core.contexts.hook import HookContext
    from recall_core.contexts.worker import ClassifyContext, JobContext, WorkerContext
    from recall_core.hosts.installer import McpClient
    from recall_core.journal.jobs import Job
    from recall_core.language.traces import Traces
    from recall_core.memories.transaction import Transaction
    from recall_core.store.reader import Store

NAMESPACE = "recall"

hookspec = pluggy.HookspecMarker(NAMESPACE)
hookimpl = pluggy.HookimplMarker(NAMESPACE)


@hookspec
def on_session_start(event: SessionStart, context: HookContext) -> Reply | None:
    """In the hook: a session starts or resumes, compaction has finished, or a sub-agent starts.

    `None` says nothing. Contexts are joined in call order; one that would pass the host's cap is dropped.
    """


@hookspec
def on_prompt(event: Prompt, context: HookContext) -> Reply | None:
    """In the hook: a prompt arrives. Context reaches the model before it acts.

    Answers combine as for `on_session_start`.
    """


@hookspec
def before_tool(event: BeforeTool, context: HookContext) -> Reply | None:
    """In the hook: a tool is about to run. Context reaches the model only after it has run.

    `Reply(stop=reason)` refuses the call where the host allows that; any one stop is enough.
    Failing one, `Reply(ask=reason)` leaves the call to the user.
    """


@hookspec
def on_outcome(event: Outcome, context: HookContext) -> Reply | None:
    """In the hook: a tool call or a sub-agent has finished. Answers combine as for `on_session_start`."""


@hookspec
def before_turn_end(event: SessionEnd, context: HookContext) -> Reply | None:
    """In the hook: the main agent has finished its turn. Not after an interrupt, nor during background work.

    `Reply(stop=reason)` sends the agent back, and this is called again when it next stops. Reasons are
    joined. After two send-backs in one `context.turn`, or if the host cannot continue, the turn ends. The
    user sees your `notice`, or else the reason's first line, and the next prompt gives the agent the reason.
    """


@hookspec
def withhold(memories: Sequence[Memory], project: Project, store: Store) -> Collection[str] | None:
    """Before memories are delivered: return the ids of those that must not be. Any one plugin decides."""


@hookspec
def describe_guards(memories: Sequence[Memory], store: Store) -> Mapping[str, Sequence[str]] | None:
    """For listings and the janitor: by memory id, a line for each thing that you stop on a memory's behalf.

    Answers are joined. A memory that has a line is shown as enforced, and is never demoted automatically.
    """


@hookspec
def on_recorded(event: Event, context: WorkerContext) -> None:
    """In the worker, once for each journal entry, inside its transaction.

    The event is redacted. A tool call's is also abridged and masked, and may wait until its turn ends.
    If the implementation raises, its own writes are rolled back.
    """


@hookspec
def on_session_end(event: SessionEnd, context: WorkerContext) -> None:
    """In the worker, after `on_recorded`: a turn or session has ended, or compaction is near.

    A turn that `before_turn_end` sends back has not ended.
    """


@hookspec(firstresult=True)
def classify(text: str, context: ClassifyContext) -> Sequence[Rule] | None:
    """In the worker: which durable rules does this text hold?

    The first answer wins, and an empty list is an answer. Return `None` to let the next classifier try.
    It is asked first with no `context.model`, and must then be quick. If the text passes the gate and there
    is a model, it is asked again with one. That answer replaces the first, as far as each rule's `quote`
    is in the person's own words; if all pass, the first stands.
    """


@hookspec
def on_job(job: Job, event: Event, context: JobContext) -> None:
    """In a session's job runner, at most once for each job that any plugin gave to `WorkerContext.defer`.

    `context.model` runs under the settings and host account of that session.
    """


@hookspec
def on_background_job(job: Job, event: Event, recall: Recall) -> Sequence[str] | None:
    """In place of `on_job`, for a job with `needs_model=False`: do slow work, and return lines for the user.

    It runs in the session's environment, after that session's other jobs, and only `recall flush` waits for
    it. With `llm` off, it waits until the session starts or a turn ends.
    """


@hookspec
def on_memory_changed(changes: Sequence[Change], transaction: Transaction, home_path: Path) -> None:
    """Just before a transaction that changed memories commits, in whichever process made it.

    What the implementation writes commits with the changes. A memory that was erased is no longer there;
    remove any copy of it that you keep under `home_path`, which is the `home.path` of a `Recall`.
    """


@hookspec
def on_upkeep(recall: Recall) -> None:
    """In the worker, after the journal has been applied: daily, and after an upgrade or a large import."""


@hookspec
def register_migrations() -> Migrations | None:
    """When the store is opened for writing: a plugin's own tables, as a uniquely named sqlite-utils set.

    Core follows two column names in every ordinary table, even while its plugin is disabled. A row is deleted
    when the memory in its `memory_id` is erased, and its `project_id` is changed when projects merge.
    The hooks from `on_erase` to `import_rows` cover the rest. Of disabled plugins, only core's hear them.
    """


@hookspec
def warn_of_clear(memories: Sequence[Memory], store: Store) -> Sequence[str] | None:
    """Before `recall clear` asks: lines that say what else removing these would do. Answers are joined."""


@hookspec
def on_erase(memories: Sequence[Memory], transaction: Transaction, is_purge: bool, traces: Traces) -> None:
    """Before memories are erased: delete the rows that you made from them and that have no `memory_id`.

    `recall delete --purge` then calls it again with `is_purge`, for the store and for each backup: delete
    or mask whatever else has one of the `traces`, which are otherwise empty. A purge of a text may have no
    `memories`. Write only through `transaction`, and check `has_table` first, since a backup may be
    older than it. If this raises, the purge goes on, names the plugin and exits 1.
    """


@hookspec
def on_purge(traces: Traces, home_path: Path) -> None:
    """Once in a purge: delete or mask the `traces` in the files that you keep under `home_path`.

    Core then reads every file there. It names any that still has one, or a plugin that raised, and exits 1.
    """


@hookspec
def on_project_merged(old_id: str, new_id: str, transaction: Transaction) -> None:
    """Two projects have turned out to be one: combine the rows that would collide, such as counters.

    Core then changes each `project_id` that is still `old_id`. A changed row replaces one with the same key.
    """


@hookspec
def on_project_moved(project_id: str, old_root: str, new_root: str, transaction: Transaction) -> None:
    """A project's folder is gone, and the project has been seen in another: update the paths that you keep.

    For a project that was imported by name and has now met its repository, `old_root` is that name.
    """


@hookspec
def on_forget(project: Project | None, transaction: Transaction, with_memories: bool) -> None:
    """For `recall clear` and `recall failures --clear`: delete your record of what happened in a project.

    `None` is every project. `with_memories` is true for `recall clear`, which has erased those too.
    """


@hookspec
def on_prune(transaction: Transaction) -> Mapping[str, int] | None:
    """Daily, and for `recall compact`: delete your old rows, and return how many went, by the name to show.

    A dry run rolls the transaction back, so change nothing else.
    """


@hookspec
def export_rows(project_id: str, store: Store) -> Mapping[str, Sequence[Mapping[str, Any]]] | None:
    """For exports: a project's rows that are worth carrying to another home, as JSON, under a name of yours.

    `store` may be a backup, so check `has_table` first. If this raises, nothing is exported.
    """


@hookspec
def import_rows(
    rows: Mapping[str, Sequence[Mapping[str, Any]]], project_id: str, transaction: Transaction
) -> Mapping[str, int] | None:
    """For imports, after the memories: store the rows under your names, and count the new ones by name.

    Anyone may have written the file, so validate and redact them. If this raises, nothing is imported.
    """


@hookspec
def explain_trial(
    event: BeforeTool | Prompt, reply: Reply, context: HookContext, recall: Recall
) -> Explanation | None:
    """For a front end's trial, once every plugin has answered: say why you gave `reply`, which may be empty.

    Change nothing. `None` leaves it to core, which says only which plugin stopped the call or asked about it.
    """


@hookspec
def describe_memory(memory: Memory, recall: Recall) -> str | None:
    """For a front end's dossier: a sentence on what you do with a memory, such as syncing it.

    Each plugin's is shown.
    """


@hookspec(firstresult=True)
def find_sessions(
    query: str, filters: Mapping[str, str], project: Project | None, limit: int, recall: Recall
) -> dict[str, Any] | None:
    """For a front end, and when `recall search` finds nothing: past sessions, best first, or else the latest.

    `filters` may have `since`, `until`, `agent` and `file`, as typed, and a `project` of `None` is every one.
    Answer with `sessions` as `recall history search --json` gives them, a `note` on how the query was read or
    why there are none, and the `command` that lists them. The first answer wins.
    """


@hookspec(firstresult=True)
def show_session(session: str, around: int | None, recall: Recall) -> dict[str, Any] | None:
    """For a front end: the part of a past session that is around one entry, or else its start.

    Answer as `recall history show --json` does, or with `None` if there is no such session. The first wins.
    """


@hookspec
def register_runtime() -> Runtime | None:
    """At start-up, in every hook call too: describe a host. Of two with one name, the first is kept."""


@hookspec
def register_guard_kinds() -> Sequence[GuardKind] | None:
    """When a guard of a plugin's kind is written, shown or may apply to a call: the kinds that you add.

    Their names are cached until your module changes. Of two with one name, Recall's or the first is kept.
    """


@hookspec
def register_team_file() -> type[TeamFile] | None:
    """When a checkout has your file at its root: the class that says which of a team's rules hold there.

    Its `name` is cached until your module changes. An agent needs the user's yes to change such a file.
    """


@hookspec
def register_settings() -> Sequence[Setting] | None:
    """When settings are read: a plugin's own, each a key in `config.toml` and a `RECALL_` variable."""


@hookspec
def register_commands() -> Typer | None:
    """For the CLI: the app's commands and groups join `recall`'s.

    Groups of one name are merged, unless it is another adapter's. Any other name already taken is refused.
    """


@hookspec
def register_user_commands() -> Sequence[str] | None:
    """When an agent's call runs `recall`: those of your commands that only the user may run, as "sync off".

    The built-in guard stops them, even where the agent has unset the variables that `require_user` reads.
    `|` separates alternatives for one word. A command with `--status` passes. Answers are joined.
    """


@hookspec
def offer_in_setup(recall: Recall) -> Mapping[str, str] | None:
    """At the end of `recall setup`: by a command of yours, as "notes on", a question that offers to run it.

    It is run only on a yes typed at a terminal, so never for `--yes` or an agent. Answers are joined.
    """


@hookspec
def register_tools() -> Sequence[Tool] | None:
    """For the MCP server and hosts' native tools: tools for the agent. A name already taken is refused."""


@hookspec
def register_skill_section() -> str | None:
    """For a host's setup: Markdown, under a `##` heading, that tells the agent when to use your tools.

    Answers are added to Recall's skill. Write a tool as `{prefix}name`, since some hosts' names have one.
    """


@hookspec
def register_context_tools() -> Sequence[Tool] | None:
    """For `recall mcp server`: tools that only read. Their `Recall` handle refuses to write the store."""


@hookspec
def register_mcp_clients() -> Sequence[McpClient] | None:
    """For `recall connect` and `recall mcp install`: clients that have no adapter.

    Of two with one name, an adapter's host is kept, or else the first.
    """


@hookspec
def list_backlogs(project: Project, recall: Recall) -> Sequence[Mapping[str, Any]] | None:
    """For `recall status` and `recall doctor`: your work that waits in a project, if any does.

    Each has a `subject`, a `count`, a `detail` such as "3 rules waiting for a model", and the `command` that
    clears it. Answers are joined.
    """


@hookspec
def doctor_checks(recall: Recall) -> Sequence[Check] | None:
    """For `recall doctor`: what the plugin finds about itself.

    A check whose subject starts with a host's name is also shown by that host's `doctor`.
    """


class InternalHooks:
    """What core asks of its own features, which it may not import. These are not public, and may change."""

    @hookspec
    def summarize_guards(self, memories: Sequence[Memory], store: Store) -> Mapping[str, GuardSummary] | None:
        """For a person: by memory id, a plain sentence on what is stopped, and what is left as advice.

        The memory may be new in the transaction that `store` is. Failing this, `describe_guards` is shown.
        """

    @hookspec
    def list_stops(
        self, memory: Memory | None, project: Project | None, limit: int, store: Store
    ) -> Sequence[Mapping[str, Any]] | None:
        """For a front end: the latest times that an agent was stopped. `None` is any memory or project.

        Each has the memory's `id` unless one was asked about, `at`, `runtime`, the guard's `description`, the
        `call` or else what a turn `owed`, all as text with no credential, and `is_overridden`.
        """

    @hookspec
    def has_adopted_files(self, project: Project, store: Store) -> bool | None:
        """For setup and bare `recall`: whether the project follows a rule file, even one with no guard."""

    @hookspec
    def reserve_model_calls(self) -> str | None:
        """Return the `purpose` of a `Question` that others must not starve, to keep it a share of the cap.

        A share is a quarter of `llm_daily_cap`. More than two divide half of it.
        """

    @hookspec(firstresult=True)
    def load_checkpoints(self, project_id: str, store: Store) -> Mapping[str, Sequence[Checkpoint]] | None:
        """For `Store.checkpoint`, briefings and exports: a project's checkpoints, by their worktree's path.

        The manual one is first, and then the automatic ones, newest first. `store` may be a backup.
        The feature answers even while it is disabled.
        """

    @hookspec(firstresult=True)
    def save_checkpoint(
        self, checkpoint: Checkpoint, project: Project, replaces: bool, transaction: Transaction
    ) -> bool | None:
        """For imports: keep a checkpoint for the project's worktree, and return whether it was written.

        One of the same session gives way only if `replaces` is true, and then an empty checkpoint removes it.
        """
