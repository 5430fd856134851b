"""Remove credentials from text and data before anything is written.

`text.redact` runs seven detectors: `vendors`, `structures`, `commands`, `assignments`, `prose`, `logins` and
`opaque`. Each has a `find` that yields the start and end of every secret that it sees. They share `names`,
which judges a name, and `values`, `randomness` and `stand_ins`, which judge a value.

Hooks load this package, so it compiles no pattern until a cheap test says that one could match.
"""

from recall_core.redaction.data import redact_data
from recall_core.redaction.scanner import PLACEHOLDER
from recall_core.redaction.text import redact

__all__ = ["PLACEHOLDER", "redact", "redact_data"]
