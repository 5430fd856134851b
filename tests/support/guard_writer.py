"""A scripted model that guards the tool which each rule names. Run it as: guard_writer.py FOLDER

In FOLDER, `hold` names words for which it waits, and `garble` words for which its reply is no JSON.
"""

import json
import re
import sys
import time
from pathlib import Path


def entry(number, rule):
    if not (tool := re.search(r"tool\d+", rule)):
        return {"number": number}
    return {
        "number": number,
        "guards": [{"kind": "command", "programs": [tool[0]], "flags": ["--prod"]}],
        "must_stop": [{"tool": "shell", "command": f"{tool[0]} --prod"}],
        "must_pass": [{"tool": "shell", "command": f"{tool[0]} status"}],
    }


def main(folder):
    question = sys.stdin.read()
    data = json.loads(question.splitlines()[-1])

    def is_named_in(file):
        try:
            return any(word in json.dumps(data) for word in (folder / file).read_text().split())
        except FileNotFoundError:
            return False

    if '"guarded"' not in question:
        sys.stdout.write((folder / "capture").read_text() if "message" in data else '{"triggers": []}')
        return
    with (folder / "questions").open("a") as log:
        log.write(json.dumps(question) + "\n")
    while is_named_in("hold"):
        time.sleep(0.02)
    reply = {"guarded": [entry(each["number"], each["rule"]) for each in data["stored"]]}
    sys.stdout.write("I would rather not" if is_named_in("garble") else json.dumps(reply))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
