"""How to start the real Gemini CLI against the scripted model."""

import json

from support.real_host import CACHE, GEMINI, NODE, install, session

_OFFLINE = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


def gemini_variables(sandbox, url):
    """It also turns off the host's other traffic, in the user's settings. What setup put there stays."""
    settings = sandbox.user / ".gemini/settings.json"
    settings.parent.mkdir(exist_ok=True)
    settings.write_text(
        json.dumps(_OFFLINE | (json.loads(settings.read_text()) if settings.exists() else {}))
    )
    return {
        "GEMINI_API_KEY": "dummy-key",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_MODEL": "gemini-2.5-flash",
        "GEMINI_CLI_NO_RELAUNCH": "true",  # or it starts twice, to get a larger heap
        "NODE_COMPILE_CACHE": str(CACHE / "compiled"),
        "TMPDIR": str(sandbox.root),
    }


def gemini_command(sandbox, url):
    """Its arguments and variables, in a trusted folder and with every tool allowed."""
    argv = [install(NODE) / "node", install(GEMINI) / "gemini", "--approval-mode", "yolo"]
    return argv, gemini_variables(sandbox, url) | {"GEMINI_CLI_TRUST_WORKSPACE": "true"}


def gemini(sandbox, prompt, *arguments, turns=(), **options):
    """One headless session. It returns what the model was sent."""
    return session(
        sandbox, turns, lambda url: gemini_command(sandbox, url), *arguments, "-p", prompt, **options
    )


def shell(command, **arguments):
    """A turn of the scripted model that runs a command."""
    return {"tool": "run_shell_command", "input": {"command": command, **arguments}}
