"""Photograph the cockpit over a made-up month of work, in a throwaway home. It needs Chromium on PATH.

Without an argument it writes docs/cockpit.png. Given a folder, it writes every page there: light, dark and at
phone width, and with an empty store.
"""

import random
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from recall_core.base import clock  # noqa: E402
from recall_core.store import daily  # noqa: E402
from support.agent import Agent  # noqa: E402
from support.cockpit import Server, chromium  # noqa: E402
from support.sandbox import Sandbox  # noqa: E402

#: By how many days ago each was typed.
PROMPTS = {
    27: "always use yarn here, not npm",
    24: "never commit .env",
    22: "In all my projects, keep commit subjects under 60 characters",
    19: "use pnpm here, not yarn or npm",
    16: "we always keep money in integer cents",
    12: "never commit .env",
    9: "always run pnpm test before committing",
    6: "never edit src/generated/",
    3: "always ask me before running terraform apply",
    1: "never force push",
}
COMMANDS = ("npm install", "pnpm test", "pnpm add zod", "git add .env", "git status", "pnpm build")
VIEWS = {"light": ("light", 1100), "dark": ("dark", 1100), "phone": ("light", 375)}


def live_a_month(sandbox):
    """Prompts and calls go through the real hook. Only the totals of tools and models are put in directly."""
    rng, recall = random.Random(1), sandbox.open()
    database = {"type": "project-knowledge", "subject": "api", "predicate": "database"}
    for days_ago in reversed(range(30)):
        shift = timedelta(days=days_ago, minutes=20)
        with mock.patch.object(clock, "now", lambda shift=shift: clock.timestamp(datetime.now(UTC) - shift)):
            if days_ago in (26, 8):
                value = "Postgres 15" if days_ago == 26 else "Postgres 17"
                sandbox.remember(f"The API stores its data in {value}", object=value, **database)
            if days_ago == 5:
                note = "The checkout tests need a local Redis"
                sandbox.remember(note, origin="agent", type="project-knowledge")
            if days_ago % 7 == 4:
                continue
            agent = Agent(sandbox, session=f"{rng.getrandbits(64):016x}", RECALL_LLM="off")
            agent.starts()
            agent.hears(PROMPTS.get(days_ago, "add a spinner to the cart page"))
            for command in rng.sample(COMMANDS, 3):
                agent.tries(command)
            agent.settle()
            with recall.write() as transaction:
                project_id = transaction.project_id(recall.project(sandbox.project)) or ""
                daily.add(transaction, clock.now(), project_id, "tool bytes", rng.randint(0, 5000))
                daily.add(transaction, clock.now(), daily.SHARED, "model calls", rng.randint(5, 70))
    recall.log.host_called("claude-code")  # the hook's process does this, and not its dispatch


def leave_things_to_review(sandbox):
    doubt = "it may not be meant as a lasting rule"
    quote = "ok that works. and put the docs in the same PR as the code"
    sandbox.remember("put the docs in the same PR as the code", doubt=doubt, quote=quote, runtime="codex")
    fact = {"type": "project-knowledge", "subject": "api", "predicate": "database", "object": "Postgres 18"}
    sandbox.remember("The API stores its data in Postgres 18", origin="repo", source="compose.yaml", **fact)


def leave_a_conflict(sandbox):
    sandbox.remember("indent with tabs, and never use default exports")
    sandbox.remember("indent with spaces")


def photograph_all(browser, server, folder, prefix, paths):
    for view, (scheme, width) in VIEWS.items():
        page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 600})
        page.goto(server.entrance)

        def shoot(name, page=page, view=view, width=width):
            page.wait_for_load_state()
            page.screenshot(path=folder / f"{prefix}{name}-{view}.png", full_page=True)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, f"{name} is too wide"

        for name, path in paths.items():
            page.goto(server.origin + path)
            shoot(name)
        for kind, text in (
            ("command", "cd web && npm i zod"),
            ("prompt", "Fix the migrations. Never use eval."),
        ):
            page.goto(f"{server.origin}/try")
            page.fill("#text", text)
            page.click(f"[value={kind}]")
            shoot(kind)
        page.goto(f"{server.origin}/review")
        if page.locator("article").count():
            page.check("[data-select-all]")
            page.click("text=Approve selected")
            shoot("confirm")
            page.click("text=Yes, approve")
            shoot("notice")
            page.click("button:text('Undo')")
        page.close()


def main(folder=None):
    pages = {"memories": "/memory", "review": "/review", "health": "/health"}
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        sandbox = Sandbox(Path(scratch), starts_warm=False)
        sandbox.project = sandbox.repository("storefront")
        if folder:
            with Server(sandbox, "--no-open") as server:
                photograph_all(browser, server, Path(folder), "empty-", pages)
            sandbox.recall("claude-code", "setup")
        live_a_month(sandbox)
        leave_things_to_review(sandbox)
        with Server(sandbox, "--no-open") as server:
            if folder:
                leave_a_conflict(sandbox)
                other = sandbox.repository("billing")
                paused = sandbox.remember("never edit the lock file", cwd=other)
                sandbox.recall("pause", cwd=other)
                pages["paused"] = f"/health?project={paused.memory.project_id}"
                for name, query in (("rule", "pnpm"), ("fact", "Postgres")):
                    pages[name] = f"/memory/{sandbox.json('search', query)[0]['id']}"
                photograph_all(browser, server, Path(folder), "", pages)
            else:
                page = browser.new_page(viewport={"width": 960, "height": 691})
                page.goto(server.entrance)
                page.screenshot(path=ROOT / "docs/cockpit.png")


if __name__ == "__main__":
    main(*sys.argv[1:2])
