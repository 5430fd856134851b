"""What a source says, the questions that a newcomer has, and the sentence that answers each."""

from enum import IntEnum
from typing import NamedTuple

MAX_QUOTED_BODY = 90

#: Each predicate's sentence, the most needed first. None is an order, so none is compiled into a guard.
SENTENCES = {
    "test_command": "The command to run the tests is {}.",
    "package_manager": "This project uses {} as its package manager.",
    "install_command": "The command to install dependencies is {}.",
    "lint_command": "The command to lint the code is {}.",
    "build_command": "The command to build the project is {}.",
    "runtime": "The required runtime version is {}.",
    "description": "This project is described as “{}”.",
    "typecheck_command": "The command to check types is {}.",
    "format_command": "The command to format the code is {}.",
    "dev_command": "The command to start the app for development is {}.",
    "check_command": "The command to run all checks is {}.",
    "pinned_runtime": "The runtime version pinned for development is {}.",
    "test_framework": "The test framework is {}.",
    "convention": "{}",
    "workspace": "This is a workspace (monorepo), with packages in {}.",
    "decision": "An accepted architecture decision is “{}”.",
    "commit_style": "Commit messages here {}.",
    "framework": "The code is built on {}.",
    "git_hooks": "The pre-commit hooks are {}.",
    "ci": "Continuous integration (CI) runs on {}.",
    "docs_command": "The command to build the documentation is {}.",
    "module_system": "The JavaScript files are {}.",
    "default_branch": "The default git branch is {}.",
    "line_length": "The maximum line length is {}.",
    "indentation": "Code is indented with {}.",
    "build_backend": "The packaging backend is {}.",
    "migrate_command": "The command to migrate the database is {}.",
    "generate_command": "The command to regenerate generated code is {}.",
    "e2e_command": "The command for the end-to-end suite is {}.",
    "release_tags": "Releases are tagged like {}.",
}
#: These have many answers at once. Only so many of each come before the questions below it.
LISTS = {"convention": 5, "decision": 3}


class Authority(IntEnum):
    """Of two answers to one question, the lower wins: what is run, over what is written about it."""

    DECLARED = 0
    TASK = 1
    INSTRUCTIONS = 2
    ENVIRONMENT = 3
    GUIDE = 4
    CI = 5
    IMPLIED = 6
    USUAL = 7


class Finding(NamedTuple):
    predicate: str
    value: str
    authority: Authority = Authority.DECLARED
    #: The language that it is about; empty if it is about all of them.
    language: str = ""
    #: What a task runs.
    body: str = ""

    @property
    def object(self) -> str:
        return f"{self.value} ({self._quoted_body})" if self._quoted_body else self.value

    @property
    def sentence(self) -> str:
        value = f"`{self.value}`" if self.predicate.endswith("_command") else self.value
        runs = f", which runs `{self._quoted_body}`" if self._quoted_body else ""
        return SENTENCES[self.predicate].format(value + runs)

    @property
    def _quoted_body(self) -> str:
        """Only one that a reader can take in: short, and with no variables to look up."""
        body = " && ".join(" ".join(line.split()) for line in self.body.splitlines() if line.strip())
        return "" if len(body) > MAX_QUOTED_BODY or set(body) & set("`${\\") else body


def listed(names: list[str], most: int = 8) -> str:
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:most]) + (" and others" if len(unique) > most else "")
