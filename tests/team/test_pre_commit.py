"""The hooks of `.pre-commit-hooks.yaml`, run by the real pre-commit on real commits.

They use the Recall that is installed here. `scripts/check_installs.py` has pre-commit install it.
"""

import json
import shutil

import yaml

from support.checkout import Checkout, rule_file
from support.imports import ROOT
from support.sandbox import BIN

MANIFEST = ROOT / ".pre-commit-hooks.yaml"


def test_the_hooks_stop_a_commit_that_breaks_a_rule(sandbox):
    source = sandbox.repository("recall")
    shutil.copy(MANIFEST, source)
    sandbox.git("add", ".", cwd=source)
    sandbox.git("commit", "-qm", "hooks", cwd=source)
    for name in ("basename", "dirname", "sed", "uname"):  # for pre-commit's and git's own scripts
        (sandbox.tools / name).symlink_to(shutil.which(name))
    hooks = [{"id": each["id"], "language": "system"} for each in yaml.safe_load(MANIFEST.read_text())]
    revision = sandbox.git("rev-parse", "HEAD", cwd=source).strip()
    config = {
        "default_install_hook_types": ["pre-commit", "commit-msg"],
        "repos": [{"repo": str(source), "rev": revision, "hooks": hooks}],
    }
    rules = rule_file(dist="Never delete dist/", shape="Use conventional commits")
    write = Checkout(sandbox.project, {}).write
    write({".pre-commit-config.yaml": json.dumps(config), "recall.toml": rules, "dist/a": "", "b": ""})
    sandbox.git("add", ".")
    sandbox.git("commit", "-qm", "rules")
    assert sandbox.run([BIN / "pre-commit", "install"]).returncode == 0

    def commit(*arguments):
        done = sandbox.run(["git", "-c", "user.name=A", "-c", "user.email=a@a.test", "commit", *arguments])
        return done.returncode, done.stderr.decode()

    write({"dist/a": None})
    status, output = commit("-am", "fix: delete it")
    assert (status, "dist/a: [dist] Never delete dist/ (delete dist/a)" in output) == (1, True), output

    write({"b": "changed"})
    status, output = commit("-m", "Change b", "b")
    assert (status, "COMMIT_EDITMSG:1: [shape]" in output) == (1, True), output

    status, output = commit("-m", "fix: change b", "b")
    assert status == 0, output
