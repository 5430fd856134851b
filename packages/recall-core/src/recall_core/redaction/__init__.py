"""Remove credentials from text and data before anything is written.

Every hook process pays for this package, so it compiles no pattern until a cheap test says one could match.
"""

from recall_core.redaction.data import redact_data
from recall_core.redaction.scanner import PLACEHOLDER
from recall_core.redaction.text import redact

__all__ = ["PLACEHOLDER", "redact", "redact_data"]
