"""The skill that teaches an agent to use its memory."""

import re
from importlib import resources
from pathlib import Path

from recall_core.hosts.wiring.edits import OwnFile


class Skill(OwnFile):
    """`recall-memory/SKILL.md` in a host's folder of skills. `tool_prefix` starts each tool's name there."""

    def __init__(self, skills_folder: Path, tool_prefix: str = "") -> None:
        text = resources.files("recall_core.hosts").joinpath("SKILL.md").read_text(encoding="utf-8")
        named = re.sub(r"`(?=(?:load|search|store|delete|save)_)", f"`{tool_prefix}", text)
        super().__init__(skills_folder / "recall-memory" / "SKILL.md", "the skill", named)
