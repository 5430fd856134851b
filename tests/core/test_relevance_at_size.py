"""Rules that do not bear on a call or a prompt never change what it is shown."""

from itertools import count

import pytest

from recall_core import Memory
from recall_core.features.relevance import candidates
from recall_core.features.relevance.match.rule_areas import areas_of
from recall_core.memories import history
from support.agent import Agent
from support.monorepo import other_rules

BILLING = [
    "In services/billing/handlers.py, every handler must check the idempotency key",
    "Money in the billing service is always Decimal, never float",
    "Never call requests.post without a timeout in services/billing/handlers.py",
]
GENERAL = ["Run pytest with -x", "`terraform apply` takes about ten minutes here"]
CODE = """import requests
from decimal import Decimal

def charge_handler(payload):
    amount = Decimal(payload.amount)
    log.error(requests.post(URL, json=invoice))
"""
EVENTS = [
    lambda agent: agent.uses("Write", file_path="services/billing/handlers.py", content=CODE),
    lambda agent: agent.uses("Write", file_path="services/billing/models.py", content=CODE),
    lambda agent: agent.tries("pytest services/billing/tests"),
    lambda agent: agent.tries("cd services/billing && pytest"),
    lambda agent: agent.tries("terraform apply"),
    lambda agent: agent.hears("Fix how services/billing/handlers.py logs errors for users"),
    lambda agent: agent.hears("the billing service rounds money as a float in its handlers"),
]
_sessions = count()


def shown(sandbox, event):
    """What an event brings to an agent whose briefing had no room for any rule."""
    session = f"session {next(_sessions)}"
    Agent(sandbox, session=session, RECALL_LOAD_BUDGET_TOKENS="45").starts()
    lines = event(Agent(sandbox, session=session, RECALL_GUARDS="off")).context.splitlines()
    return [line.partition("] ")[2] for line in lines if line.startswith("- ")]


@pytest.mark.parametrize("seed", [1, 2])
def test_adding_irrelevant_rules_changes_nothing(sandbox, monkeypatch, seed):
    # With these limits, a few hundred rules crowd the index as thousands would.
    monkeypatch.setattr(candidates, "MAX_PER_KEY", 8)
    monkeypatch.setattr(candidates, "MAX_CANDIDATES", 8)
    sandbox.load([{"text": text} for text in BILLING + GENERAL])
    small = [shown(sandbox, event) for event in EVENTS]
    assert (sorted(small[0]), all(small)) == (sorted(BILLING), True)

    sandbox.load(list(other_rules(200, seed)))

    assert [shown(sandbox, event) for event in EVENTS] == small


def test_rules_of_another_branch_or_a_passing_mention_do_not_crowd_one_out(sandbox, monkeypatch):
    sandbox.load([{"text": GENERAL[1]}])
    sandbox.load([{"text": f"`terraform apply` needs flag{n}", "branch": "legacy"} for n in range(20)])
    sandbox.load([{"text": f"Ask for form{n}, because Terraform is new to us"} for n in range(120)])

    assert shown(sandbox, EVENTS[4]) == [GENERAL[1]]


def test_a_services_rule_still_goes_with_a_command_that_names_no_service(sandbox):
    rule = "For the tests of services/auth, run pytest with -x"
    sandbox.load([{"text": rule}])

    assert shown(sandbox, lambda agent: agent.tries("pytest")) == [rule]
    assert shown(sandbox, EVENTS[2]) == []


def test_a_rule_about_one_part_still_goes_with_a_file_that_it_names_elsewhere(sandbox):
    rule = "Everything in packages/client/gen/ is overwritten. Change openapi.yaml instead"
    sandbox.load([{"text": rule}])

    assert shown(sandbox, lambda agent: agent.uses("Write", file_path="openapi.yaml", content="a")) == [rule]


def test_a_rule_is_found_in_its_new_folder_when_only_its_scope_changes(sandbox):
    sandbox.load([{"text": GENERAL[0], "folder": "services/auth"}])
    with sandbox.open().write() as transaction:
        [rule] = transaction.where("1")
        history.change(transaction, rule, "edited", "user", folder=None)

    assert shown(sandbox, EVENTS[2]) == [GENERAL[0]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Never log tokens from services/auth/handlers.py", ["auth"]),
        ("Keep backend/services/auth/src/api/ free of SQL", ["auth"]),
        ("In backend/auth/handlers.py, validate input", ["auth"]),
        ("No default exports in packages/ui or apps/web", ["ui", "web"]),
        ("In services/auth, never import from services/tax", ["auth"]),
        ("The auth service must not cache tokens", ["auth"]),
        ("Import buttons from packages/ui", []),
        ("Shared types go in packages/types", []),
        ("Use the logger in packages/log, not console.log", []),
        ("When a route changes, update packages/sdk/types.ts", []),
        ("Only services/tax may talk to Avalara", []),
        ("No raw SQL outside services/tax", []),
        ("No floats for money. They broke services/tax once", []),
        ("Validate input, e.g. in services/auth/handlers.py", []),
        ("Call the auth service through the gateway", []),
        ("Every service needs a health check", []),
        ("In services/*/handlers.py, validate input", []),
        ("Use log/slog in dev/staging", []),
        ("Read https://example.com/services/auth/ first", []),
    ],
)
def test_a_rule_has_an_area_only_where_the_place_limits_it(text, expected):
    times = dict.fromkeys(("created_at", "updated_at", "valid_from"), "")
    memory = Memory(text=text, origin="user", id="a", state="active", project_id=None, **times)

    assert list(areas_of(memory)) == expected
