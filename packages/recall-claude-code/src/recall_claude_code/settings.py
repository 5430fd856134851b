"""The adapter's settings."""

from recall_core import Setting

MODEL = Setting(
    name="cc_model", default="haiku", help="The model for background calls through Claude Code.", legacy=True
)
TIMEOUT_MS = Setting(
    name="cc_llm_timeout_ms",
    default=180_000,
    help="The limit on one headless call of Claude Code.",
    minimum=1,
    legacy=True,
)
MIRROR = Setting(
    name="mirror_to_native_memory",
    default=False,
    help="Keep a copy of your top 30 rules in Claude Code's own memory folder.",
)
