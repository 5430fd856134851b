"""A rule about commits and one about the end of a turn, for trying in each host."""

import json

MAKE = {"kind": "command", "programs": ["make"]}
RULES = {
    "Always run `make test` before every commit, and it has to pass": {
        "kind": "requires",
        "before": [{"kind": "command", "programs": ["git"], "subcommand": ["commit"]}],
        "needs": [MAKE | {"subcommand": ["test"]}],
    },
    "After changing Python files, run `make lint` before you finish": {
        "kind": "finish",
        "paths": ["*.py"],
        "needs": [MAKE | {"subcommand": ["lint"]}],
    },
}


def add_rules(sandbox):
    for text, guard in RULES.items():
        rule = sandbox.remember(text).memory
        sandbox.recall("guard", "add", rule.id, "--replace", "--data", json.dumps(guard))
