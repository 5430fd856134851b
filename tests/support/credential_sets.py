"""The sets of credentials and look-alikes in tests/data, played through the hook and the worker.

Every credential is fake, and drawn at run time from the seed.
"""

import base64
import json
import random
import string
import uuid
from pathlib import Path
from typing import NamedTuple

from support.agent import Agent

DATA = Path(__file__).parent.parent / "data"
#: A credential has leaked if this many of its characters in a row are found.
TELLING_LENGTH = 8
_LEET = str.maketrans("aeio", "@310")


class Case(NamedTuple):
    place: str
    kind: str
    template: str
    #: Empty for a harmless text.
    secret: str

    @property
    def text(self):
        return self.template.replace("<>", self.secret) if self.secret else self.template


def made_up(kind, rng):
    def drawn(length, alphabet):
        return "".join(rng.choices(alphabet, k=length))

    def word():
        return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4))

    if kind.startswith("hex"):
        return drawn(int(kind[3:]), "0123456789abcdef")
    return {
        "harmless": "",
        "word": word(),
        "numbered": word() + drawn(1, "23456789"),
        "short": word()[:6] + drawn(2, string.digits),
        "year": f"{word().title()}20{rng.randint(10, 29)}",
        "human": word().title() + drawn(2, string.digits) + rng.choice("!#%"),
        "leet": word().title().translate(_LEET) + "5s",
        "phrase": "-".join(word() for _ in range(4)),
        "digits": str(rng.randrange(10**7, 10**8)),
        "groups": "-".join(drawn(5, string.ascii_uppercase + string.digits) for _ in range(4)),
        "uuid": str(uuid.UUID(bytes=rng.randbytes(16), version=4)),
        "symbols": drawn(16, string.ascii_letters + string.digits + "!#%&()*+,-.:;=?@^_"),
        "base36": drawn(20, string.ascii_lowercase + string.digits),
        "mixed": drawn(10, string.ascii_letters + string.digits),
        "joined": f"{word().title()}{rng.choice('@_-.')}{rng.randint(100, 9999)}",
        "base62": drawn(22, string.ascii_letters + string.digits),
        "base64": base64.b64encode(rng.randbytes(16)).decode(),
    }[kind]


def read_cases(name, seed=1):
    rng = random.Random(seed)
    rows = (line.split(" ", 2) for line in (DATA / name).read_text().splitlines() if line[0] != "#")
    return [Case(place, kind, text.replace(r"\n", "\n"), made_up(kind, rng)) for place, kind, text in rows]


def play(case, agent):
    if case.place == "command":
        agent.runs(case.text, 1, "Error: it did not work")
    elif case.place == "error":
        agent.runs("./run", 1, case.text)
    elif case.place == "file":
        agent.uses("Write", file_path="src/example.txt", content=case.text)
    elif case.place == "prompt":
        agent.hears(case.text)
    else:
        todo = "TodoWrite", {"todos": [{"content": case.text, "status": "pending"}]}
        tool, arguments = todo if case.place == "todo" else ("mcp__db__connect", {"as": case.text})
        agent.uses(tool, **arguments)
        agent.tries("", hook_event_name="PostToolUse", tool_name=tool, tool_input=arguments, tool_response={})


def wrong_cases(sandbox, cases):
    """Return the cases whose secret is in any byte of the home, or whose harmless text is not there whole."""
    agents = [Agent(sandbox, session=f"case {number}") for number in range(len(cases))]
    for case, agent in zip(cases, agents, strict=True):
        play(case, agent)
    disk = sandbox.bytes_on_disk()  # before the worker empties the journal
    agents[0].settle()
    disk += sandbox.bytes_on_disk()

    def is_on_disk(text):
        return text.encode() in disk or json.dumps(text)[1:-1].encode() in disk

    def is_wrong(case):
        if not case.secret:
            return not is_on_disk(case.text)
        starts = range(max(1, len(case.secret) - TELLING_LENGTH + 1))
        return any(is_on_disk(case.secret[start : start + TELLING_LENGTH]) for start in starts)

    return list(filter(is_wrong, cases))
