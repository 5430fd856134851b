"""Guards as data, and rules that have them."""

import json


def command(line):
    program, *subcommand = line.split()
    return {"kind": "command", "programs": program, "subcommand": subcommand}


COMMIT, MAKE_TEST = command("git commit"), command("make test")
TESTED_COMMIT = {"kind": "requires", "before": COMMIT, "needs": MAKE_TEST}


def guarded_rule(sandbox, text, *guards):
    """Store a rule with these guards, and no others."""
    rule = sandbox.remember(text).memory
    for position, guard in enumerate(guards):
        sandbox.recall("guard", "add", rule.id, "--data", json.dumps(guard), *["--replace"] * (position == 0))
    return rule
