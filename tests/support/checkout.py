"""A git repository with a `recall.toml`, in which `recall check` runs in this process."""

import json
import subprocess

import tomlkit
from typer.testing import CliRunner

from recall_core import Recall
from recall_team.check.command import commands


def rule_file(**rules):
    """Each rule is its text, one guard, or its whole table."""

    def table(name, rule):
        if isinstance(rule, str):
            return {"text": rule}
        return {"text": f"The rule {name}.", **({"guards": [rule]} if "kind" in rule else rule)}

    return tomlkit.dumps({"version": 1, "rules": {name: table(name, rule) for name, rule in rules.items()}})


class Checkout:
    def __init__(self, path, environ):
        self.path, self.environ = path, environ

    def git(self, *arguments, check=True):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.path, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done.stdout.strip()

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            (file := self.path / name).parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def stage(self, files):
        self.write(files)
        self.git("add", "-A")

    def commit(self, files, message="change"):
        self.stage(files)
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def start(self, files=None, /, **rules):
        self.commit({"recall.toml": rule_file(**rules), **(files or {})})

    def run(self, *arguments, exits, folder=".", **variables):
        recall = Recall(self.environ | variables, folder=self.path / folder)
        result = CliRunner().invoke(commands, list(map(str, arguments)), obj=recall, catch_exceptions=False)
        assert exits in (None, result.exit_code), result.output
        return result

    def json(self, *arguments, exits=None, **options):
        result = self.run(*arguments, "--format", "json", exits=exits, **options)
        assert result.stdout, result.stderr
        data = json.loads(result.stdout)
        assert result.exit_code == (1 if data["violations"] else 2 if data["errors"] else 0)
        return data

    def found(self, *arguments, **options):
        """Return each violation as "path:line rule"."""
        data = self.json(*arguments, **options)
        assert not data["errors"]
        return list(map(place_of, data["violations"]))


def place_of(remark):
    place = ":".join(str(remark[key]) for key in ("path", "commit", "line") if remark[key])
    return f"{place} {remark['rule'] or ''}".strip()
