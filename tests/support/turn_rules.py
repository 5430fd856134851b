"""A rule about commits and one about the end of a turn, for trying in each host."""

RULES = (
    "Always run `make test` before every commit, and it has to pass",
    "After changing Python files, run `make lint` before you finish",
)


def add_rules(sandbox):
    for text in RULES:
        sandbox.remember(text)
