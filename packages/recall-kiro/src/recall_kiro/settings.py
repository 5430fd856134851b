"""The adapter's settings."""

from recall_core import Setting

MODEL = Setting(
    name="kiro_model",
    default="claude-haiku-4.5",
    help="The model for background calls through Kiro.",
    legacy=True,
)
TIMEOUT_MS = Setting(
    name="kiro_llm_timeout_ms",
    default=180_000,
    help="The limit on one headless call of Kiro.",
    minimum=1,
    legacy=True,
)
REFRESH_INTERVAL = Setting(
    name="refresh_interval",
    default=15,
    help="In Kiro, send the rules again every this many prompts; 0 turns that off.",
    minimum=0,
    legacy=True,
)
