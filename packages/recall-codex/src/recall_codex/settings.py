"""The adapter's settings."""

from recall_core import Setting

MODEL = Setting(
    name="codex_model",
    default="",
    help="The model for background calls through Codex; by default the session's.",
)
TIMEOUT_MS = Setting(
    name="codex_llm_timeout_ms", default=180_000, help="The limit on one headless call of Codex.", minimum=1
)
