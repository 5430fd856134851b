"""The declarations of the settings. `plugin.configuration` reads and validates their values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from recall_core.base.public import public
from recall_core.base.records import Record

PREFIX = "RECALL_"
LEGACY_PREFIX = "CLAUDE_RECALL_"
#: Set around a model call, by Recall or by claude-recall. A hook that fires inside one does nothing.
RECURSION_GUARDS = (f"{PREFIX}NESTED", f"{LEGACY_PREFIX}NESTED")
#: Set beside those, to a folder that lasts as long as the call. Without it, they have leaked.
MODEL_CALL_VARIABLE = f"{PREFIX}MODEL_CALL"


class About:
    """Describes a setting: its help, its bounds, and whether claude-recall's variable is also read."""

    def __init__(
        self, help: str, *, minimum: int | None = None, pattern: str | None = None, legacy: bool = False
    ) -> None:
        self.help, self.minimum, self.pattern, self.legacy = help, minimum, pattern, legacy


class Setting(Record):
    """Declares a plugin's own setting, which has its default's type. Read it with `Settings.value_of`."""

    name: str
    default: bool | int | float | str
    help: str
    minimum: int | None = None
    #: A regular expression that a text must match.
    pattern: str | None = None
    #: Also read it from claude-recall's `CLAUDE_RECALL_` variable.
    legacy: bool = False
    #: Read it from `config.toml` alone. For one that limits an agent, which can set a variable in its shell.
    file_only: bool = False


@public("value_of", internal_fields=["of_plugins"])
class Settings(Record):
    """The values of all settings, after the environment and `config.toml` have been read."""

    load_budget_tokens: Annotated[
        int, About("The most that one briefing may cost, at four bytes a token.", minimum=0, legacy=True)
    ] = 2000
    review: Annotated[
        Literal["doubtful", "all"], About("Which new memories wait for your approval: doubtful or all.")
    ] = "doubtful"
    capture_headless: Annotated[
        bool, About("Treat a headless prompt as typed by you, instead of proposing its rules.")
    ] = False
    enforce_mode: Annotated[
        Literal["on", "off", "warn", "block"],
        About("With off, a missed briefing is not sent later; all else means on.", legacy=True),
    ] = "on"
    guards: Annotated[
        Literal["on", "warn", "off"], About("With warn, a guard only tells the agent, and stops nothing.")
    ] = "on"
    project_id: Annotated[str, About("Use this project, whatever the folder.", legacy=True)] = ""
    capture_gate: Annotated[
        Literal["on", "off"], About("With off, every prompt goes to the model, not only the likely ones.")
    ] = "on"
    llm: Annotated[str, About("The model to use: auto, off, command, api, or a host's name.")] = "auto"
    llm_command: Annotated[
        str, About("A shell command that reads a prompt on stdin and prints a model's answer.")
    ] = ""
    llm_daily_cap: Annotated[int, About("The most model calls in any 24 hours.", minimum=0)] = 200
    llm_timeout_ms: Annotated[
        int, About("The limit on one call of api or command; 0 is 180 s.", minimum=0, legacy=True)
    ] = 0
    prefer_api_key: Annotated[
        bool, About("Call Anthropic's API with ANTHROPIC_API_KEY, which is billed.", legacy=True)
    ] = False
    api_model: Annotated[str, About("The model that the api backend asks.")] = "claude-haiku-5-5"
    auto_cleanup: Annotated[
        bool, About("As an MCP server starts, end those whose agent is gone.", legacy=True)
    ] = False
    resident_hooks: Annotated[bool, About("Let a running MCP server answer hooks, which is quicker.")] = True
    disable_plugins: Annotated[str, About("Plugins not to load, separated by commas.")] = ""
    trace: Annotated[bool, About("Log each call of a plugin's hook; see it with recall log.")] = False
    #: The values of plugins' own settings that are not at their default.
    of_plugins: Mapping[str, Any] = {}

    def value_of(self, setting: Setting) -> Any:
        """Return the value of a plugin's own setting."""
        return self.of_plugins.get(setting.name, setting.default)

    @property
    def disabled_plugins(self) -> frozenset[str]:
        """The names in `disable_plugins`."""
        return frozenset(self.disable_plugins.replace(",", " ").split())

    @property
    def variables(self) -> list[str]:
        """The names of the environment variables that core reads."""
        names = [name.upper() for name in self.field_names if name != "of_plugins"]
        legacy = [LEGACY_PREFIX + name for name in ("PROJECT_ID", "DB_PATH", "AUTO_CLEANUP")]
        return [PREFIX + name for name in ("HOME", "DB_PATH", *names)] + legacy
