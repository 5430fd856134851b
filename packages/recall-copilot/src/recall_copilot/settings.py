"""The adapter's settings."""

from recall_core import Setting

MODEL = Setting(
    name="copilot_model",
    default="",
    help="The model for background calls through Copilot CLI; by default the session's.",
)
TIMEOUT_MS = Setting(
    name="copilot_llm_timeout_ms",
    default=180_000,
    help="The limit on one headless call of Copilot CLI.",
    minimum=1,
)
