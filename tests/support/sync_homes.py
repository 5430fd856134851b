"""Several machines of one user, each a sandbox of its own, and the remote that they sync through."""

from support.sandbox import Sandbox

PROJECT_REMOTE = "git@git.example.test:acme/app.git"


def with_remote(sandbox):
    """Make the sandbox's project a clone of the one that all machines have, and turn its model off."""
    sandbox.git("remote", "add", "origin", PROJECT_REMOTE)
    sandbox.env["RECALL_LLM"] = "off"
    return sandbox


def another_machine(sandbox, name):
    return with_remote(Sandbox(sandbox.root / name, starts_warm=sandbox._starts_warm))


def empty_remote(sandbox):
    bare = sandbox.root / "memories.git"
    sandbox.git("init", "-q", "--bare", bare)
    return bare
