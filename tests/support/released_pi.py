"""Pi's extension as release 0.2.0 installed it."""

import json
from pathlib import Path

from support.sandbox import BIN

SOURCE = Path(__file__).parents[1] / "pi" / "extension-0.2.0.js"


def put_back(sandbox, hook=BIN / "recall-hook"):
    """Write it over the extension that setup has installed, and return that file."""
    file = sandbox.user / ".pi/agent/extensions/recall/index.js"
    paths = json.dumps({"hook": str(hook), "skills": str(file.with_name("skills"))})
    file.write_text(SOURCE.read_text().replace('{ "hook": "recall-hook", "skills": "" }', paths))
    return file
