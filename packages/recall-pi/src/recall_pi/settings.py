"""The adapter's settings."""

from recall_core import Setting

MODEL = Setting(
    name="pi_model",
    default="",
    help="The provider/id for background calls through Pi; by default the session's.",
)
TIMEOUT_MS = Setting(
    name="pi_llm_timeout_ms", default=180_000, help="The limit on one headless call of Pi.", minimum=1
)
