"""Remove credentials from text and data before anything is written.

`text.redact` runs nine detectors: `vendors`, `structures`, `commands`, `assignments`, `prose`, `logins`,
`pairs`, `mentioned` and `opaque`. Each has a `find` that yields the start and end of every secret that it
sees. They share `names`, which judges a name, and `values`, `randomness` and `stand_ins`, which judge a
value.

`masking` goes further for a recorded tool call. It keeps only the words that `shapes` and `naming` allow,
and none that `operands` finds in a password's place.

Hooks load this package, so it compiles no pattern until a cheap test says that one could match.
"""

from recall_core.redaction.data import redact_data
from recall_core.redaction.masking import mask_command, mask_output, mask_text
from recall_core.redaction.scanner import PLACEHOLDER
from recall_core.redaction.text import redact

__all__ = ["PLACEHOLDER", "mask_command", "mask_output", "mask_text", "redact", "redact_data"]
