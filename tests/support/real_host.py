"""Real hosts, installed from npm into a cache and run against the scripted model on loopback."""

import json
import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
import tomlkit
from filelock import FileLock

from support.stand_in_model import StandInModel

CLAUDE_CODE = "@anthropic-ai/claude-code@2.1.358"
CODEX = "@openai/codex@0.177.3"
COPILOT = "@github/copilot@1.0.102"
GEMINI = "@google/gemini-cli@0.72.0"
OPENCODE = "opencode-ai@1.19.5"
OLD_PI = "@mariozechner/pi-coding-agent@0.73.1"
NEW_PI = "@earendil-works/pi-coding-agent@1.10.0"
# The newer Pi needs it, and it spares the other hosts whatever Node the machine has.
NODE = "node@22.23.3"
CACHE = Path(__file__).parents[2] / ".cache" / "hosts"
_ASKING = ("/messages", "/responses", ":generateContent", ":streamGenerateContent")


def install(package):
    """The folder that holds the package's commands."""
    folder = CACHE / package.rpartition("/")[2]
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "installed").exists():
            if not shutil.which("npm"):
                pytest.skip(f"npm is needed to install {package}")
            # npm alone gets the real environment, which says how to reach the registry.
            argv = ["npm", "install", "--prefix", folder, "--cache", CACHE / "npm", "--no-audit", package]
            done = subprocess.run(argv, capture_output=True, text=True, timeout=480)
            assert done.returncode == 0, done.stderr
            os.sync()
            (folder / "installed").touch()
    return folder / "node_modules" / ".bin"


@contextmanager
def scripted_model(sandbox, turns):
    """Yields its address, and a function that lists the requests so far."""
    log = sandbox.root / f"requests-{os.urandom(4).hex()}.jsonl"
    log.touch()

    def requests():
        entries = [json.loads(line) for line in log.read_text().split("\n")[:-1]]
        asked = [each["body"] for each in entries if each["path"].endswith(_ASKING)]
        return [json.dumps(body, ensure_ascii=False) for body in asked]

    with StandInModel(list(turns), log) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def claude_variables(sandbox, url):
    return {
        "ANTHROPIC_API_KEY": "dummy-key",
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CODE_TMPDIR": str(sandbox.root),
        "SHELL": str(sandbox.tools / "bash"),
    }


def skip_onboarding(sandbox):
    state_file = sandbox.user / ".claude.json"
    state = json.loads(state_file.read_text())
    state |= {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy-key"]}}
    state["projects"][str(sandbox.project)]["hasTrustDialogAccepted"] = True
    state_file.write_text(json.dumps(state))


def pi_command(sandbox, url, package):
    """Its arguments and variables."""
    provider = {"baseUrl": url, "api": "anthropic-messages", "apiKey": "dummy-key", "models": [{"id": "m"}]}
    models = sandbox.user / ".pi/agent/models.json"
    models.parent.mkdir(parents=True, exist_ok=True)
    models.write_text(json.dumps({"providers": {"standin": provider}}))
    variables = {
        "PI_OFFLINE": "1",
        "PI_SKIP_VERSION_CHECK": "1",
        "PI_TELEMETRY": "0",
        "TMPDIR": str(sandbox.root),
        "NODE_COMPILE_CACHE": str(CACHE / "compiled"),  # compiling itself is much of Pi's start
    }
    return [install(NODE) / "node", install(package) / "pi", "--model", "standin/m"], variables


def codex_command(sandbox, url):
    """Its program and variables. What setup put in config.toml stays."""
    config = sandbox.user / ".codex/config.toml"
    config.parent.mkdir(exist_ok=True)
    document = tomlkit.parse(config.read_text() if config.exists() else "")
    provider = {"name": "standin", "base_url": f"{url}/v1", "env_key": "STANDIN_KEY", "wire_api": "responses"}
    document.update(
        model_provider="standin",
        check_for_update_on_startup=False,
        model_providers={"standin": provider},
        analytics={"enabled": False},
        features={"plugins": False, "apps": False},
        projects={str(sandbox.project): {"trust_level": "trusted"}},
    )
    config.write_text(tomlkit.dumps(document))
    return [install(NODE) / "node", install(CODEX) / "codex"], {"STANDIN_KEY": "dummy-key"}


def claude(sandbox, prompt, *, turns=(), allowed="Bash", **options):
    """One headless session. Like `pi` and `codex`, it returns what the model was sent."""
    argv = [
        install(CLAUDE_CODE) / "claude",
        "-p",
        prompt,
        "--permission-mode",
        "manual",
        "--allowedTools",
        allowed,
    ]
    return session(sandbox, turns, lambda url: (argv, claude_variables(sandbox, url)), **options)


def pi(sandbox, prompt, *arguments, package=OLD_PI, turns=(), **options):
    return session(
        sandbox, turns, lambda url: pi_command(sandbox, url, package), "-p", *arguments, prompt, **options
    )


def codex(sandbox, prompt, *, turns=(), skips_review=True, **options):
    """Its own sandbox cannot start inside every container; the scripted model runs only a test's commands."""
    flags = [
        "--sandbox",
        "danger-full-access",
        *(["--dangerously-bypass-hook-trust"] if skips_review else []),
    ]
    return session(sandbox, turns, lambda url: codex_command(sandbox, url), "exec", *flags, prompt, **options)


def session(sandbox, turns, command, *arguments, cwd=None, env=None):
    with scripted_model(sandbox, turns) as (url, requests):
        argv, variables = command(url)
        done = sandbox.run([*argv, *arguments], cwd=cwd, env=variables | (env or {}))
        assert done.returncode == 0, done.stderr or done.stdout
        return requests()


if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        list(pool.map(install, (CLAUDE_CODE, CODEX, COPILOT, GEMINI, OPENCODE, OLD_PI, NEW_PI, NODE)))
