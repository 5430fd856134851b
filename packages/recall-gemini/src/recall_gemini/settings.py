"""The adapter's settings."""

from recall_core import Setting

MODEL = Setting(
    name="gemini_model", default="flash", help="The model for background calls through Gemini CLI."
)
TIMEOUT_MS = Setting(
    name="gemini_llm_timeout_ms",
    default=180_000,
    help="The limit on one headless call of Gemini CLI.",
    minimum=1,
)
