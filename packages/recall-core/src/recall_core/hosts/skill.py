"""The skill that teaches an agent to use its memory."""

import re
from importlib import resources
from pathlib import Path

from recall_core.hosts.installer import Target
from recall_core.hosts.wiring.edits import OwnFile


class Skill(OwnFile):
    """`recall-memory/SKILL.md` in a host's folder of skills. `tool_prefix` starts each tool's name there.

    Given the `target`, it also has the sections that plugins add.
    """

    def __init__(self, skills_folder: Path, tool_prefix: str = "", *, target: Target | None = None) -> None:
        text = resources.files("recall_core.hosts").joinpath("SKILL.md").read_text(encoding="utf-8")
        named = re.sub(r"`(?=(?:load|search|store|delete|save)_)", f"`{tool_prefix}", text)
        for section in target.skill_sections if target else ():
            named += f"\n{section.strip().replace('{prefix}', tool_prefix)}\n"
        super().__init__(skills_folder / "recall-memory" / "SKILL.md", "the skill", named)
