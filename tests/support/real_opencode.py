"""How to start the real OpenCode against the scripted model."""

import json
import socket
import subprocess
from contextlib import contextmanager
from urllib.request import ProxyHandler, Request, build_opener

from support.real_host import OPENCODE, install, session


def opencode_command(sandbox, url, model="m", **config):
    """Its program and variables. The model is set in a variable, so the user's files stay as they are."""
    provider = {
        "npm": "@ai-sdk/anthropic",
        "models": {model: {}},
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy-key"},
    }
    config |= {
        "enabled_providers": ["standin"],
        "model": f"standin/{model}",
        "provider": {"standin": provider},
    }
    catalogue = sandbox.root / "models.json"  # going through its own list of models is much of its start
    catalogue.write_text("{}")
    variables = {f"OPENCODE_DISABLE_{name}": "1" for name in ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD")}
    variables |= {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "npm_config_offline": "true",  # or it waits a minute for a package before it loads a plugin
        "OPENCODE_MODELS_PATH": str(catalogue),
        "BUN_JSC_useDFGJIT": "0",  # a short session does not repay it
        "SHELL": str(sandbox.tools / "bash"),
        "TMPDIR": str(sandbox.root),
    }
    return [install(OPENCODE) / "opencode"], variables


def opencode(sandbox, prompt, *arguments, turns=(), model="m", config=None, **options):
    """One headless session. It returns what the model was sent."""

    def command(url):
        return opencode_command(sandbox, url, model, **(config or {}))

    return session(sandbox, turns, command, "run", "--title", "test", *arguments, prompt, **options)


@contextmanager
def serving(sandbox, argv, variables):
    """Run `opencode serve` on loopback. Yields its address, and a function that posts to it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"http://127.0.0.1:{port}"

    def post(path, **body):
        request = Request(address + path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
            return json.loads(response.read() or "null")

    argv, environ = [*argv, "serve", "--port", str(port)], sandbox.env | variables
    with subprocess.Popen(argv, cwd=sandbox.project, env=environ, stdout=subprocess.PIPE) as host:
        try:
            assert any(address.encode() in line for line in host.stdout), "it did not start"
            yield address, post
        finally:
            host.kill()
