"""The plugins in docs/plugins.md do what that page shows."""

import re
import shlex
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/plugins.md").read_text()
FILES = dict(re.findall(r"(?s)```python\n# (\w+)\.py\n(.*?)```", PAGE))


def test_the_examples_give_the_output_that_is_shown(sandbox):
    sandbox.env["RECALL_LLM"] = "off"
    for name in ("no_sudo", "repeated", "tally", "lines", "enforced"):
        sandbox.install_plugin(name, FILES[f"recall_{name}"])
    *_, short = map(sandbox.remember, ("use pnpm, not npm", "use pnpm, not npm", "keep files short"))

    for line in ("recall repeated", "recall repeated --json", 'recall enforced "npm install"'):
        assert f"$ {line}\n{sandbox.recall(*shlex.split(line)[1:]).stdout}" in PAGE

    [(guard, shown)] = re.findall(r"(?s)\$ recall guard add \w+ --data '(.+?)'\n(.+?)\.\.\.\n", PAGE)
    assert sandbox.recall("guard", "add", short.memory.id, "--data", guard).stdout.startswith(shown)

    sandbox.prompt("fix the cart"), sandbox.recall("flush")
    [(sql, rows)] = re.findall(r'store\.query\("(.+)"\)\n(.+)', PAGE)
    with sandbox.open().read() as store:
        assert str(store.query(sql)) == rows

    exec(FILES["test_no_sudo"], example := {})
    example["test_sudo_is_refused"](sandbox)
