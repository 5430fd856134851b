"""The adapter's settings."""

from recall_core import Setting

MODEL = Setting(
    name="opencode_model",
    default="",
    help="The provider/id for background calls through OpenCode; by default the session's.",
)
TIMEOUT_MS = Setting(
    name="opencode_llm_timeout_ms",
    default=180_000,
    help="The limit on one headless call of OpenCode.",
    minimum=1,
)
