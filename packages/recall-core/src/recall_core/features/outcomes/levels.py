"""How far a memory goes beyond a plain note, on claude-recall's four levels. It is a rough guide."""

import re

from recall_core.base.memory import Memory
from recall_core.base.text import vocabulary

NAMES = {"L1": "procedural", "L2": "self-reflection", "L3": "adaptive", "L4": "compositional"}
CONNECTIVES_FOR_L4 = 3

_FIRM = vocabulary("always never must should")
_CONNECTIVES = vocabulary("before after if when then unless until first verify ensure and while otherwise")


def level_of(memory: Memory) -> str:
    words = set(re.findall(r"[a-z]+", memory.text.lower()))
    if memory.type == "solution" or (
        memory.type == "devops" and len(words & _CONNECTIVES) >= CONNECTIVES_FOR_L4
    ):
        return "L4"
    if memory.type == "devops" or (memory.type == "preference" and words & _FIRM):
        return "L3"
    return "L2" if memory.type in ("failure", "correction") else "L1"
