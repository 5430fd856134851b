"""Starting the real Copilot CLI against the scripted model."""

import json
from contextlib import contextmanager

from support.real_host import CACHE, COPILOT, NODE, install, scripted_model, session
from support.terminal import in_terminal

#: What makes Copilot offer the tools of OpenAI's models, such as `apply_patch`.
GPT = {
    "COPILOT_PROVIDER_TYPE": "openai",
    "COPILOT_PROVIDER_WIRE_API": "responses",
    "COPILOT_MODEL": "gpt-5.4",
}


def command(url):
    """Its program and variables."""
    variables = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": url,
        "COPILOT_PROVIDER_API_KEY": "dummy-key",
        "COPILOT_MODEL": "claude-sonnet-4.5",
        "XDG_CACHE_HOME": str(CACHE / "compiled"),  # Its first start unpacks it there.
    }
    return [install(NODE) / "node", install(COPILOT) / "copilot"], variables


def trust(sandbox):
    config = sandbox.user / ".copilot/config.json"
    config.parent.mkdir(exist_ok=True)
    config.write_text(json.dumps({"trustedFolders": [str(sandbox.project)]}))


def copilot(sandbox, prompt, *arguments, turns=(), **options):
    """One headless session. It returns what the model was sent."""
    return session(sandbox, turns, command, "--allow-all", *arguments, "-p", prompt, **options)


@contextmanager
def interactive(sandbox, turns=()):
    """Yields the terminal, and a function that lists the model's requests so far."""
    trust(sandbox)
    with scripted_model(sandbox, turns) as (url, requests):
        # The program itself, since npm's loader would not pass on the signal that ends it.
        program = next(install(COPILOT).parent.glob("@github/copilot-*/copilot"))
        with in_terminal(sandbox, [program, "--allow-all"], command(url)[1]) as terminal:
            terminal.wait_for("/ commands")
            yield terminal, requests


def call(tool, when=None, **arguments):
    """A turn in which the model calls a tool."""
    return {"tool": tool, "input": arguments} | ({"when": when} if when else {})


def bash(line, when=None, **arguments):
    return call("bash", when, command=line, description="Run it", **arguments)
