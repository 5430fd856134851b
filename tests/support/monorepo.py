"""The rules of a made-up monorepo, in which every service has rules in much the same words."""

import itertools
import random

SERVICES = (
    "auth", "search", "shipping", "orders", "catalog", "inventory", "users", "gateway", "notifications",
    "reviews", "pricing", "checkout", "ledger", "fraud", "media", "reports", "scheduler", "tax", "loyalty",
)  # fmt: skip
FILES = ("handlers.py", "handlers.py", "models.py", "tasks.py", "client.py", "tests/test_handlers.py")
DEMANDS = (
    "handlers must validate the payload with {thing}",
    "never call requests.post without {thing}",
    "use Decimal for amounts of {thing}",
    "log each error with {thing}",
    "every handler needs {thing}",
    "run pytest with {thing}",
    "keep invoice totals behind {thing}",
)
WORDINGS = (
    "In services/{service}/{file}, {demand}",
    "{demand} in `services/{service}/{file}`",
    "services/{service}/{file}: {demand}",
    "When editing services/{service}/, {demand}.",
    "For services/{service}, {demand}",
    "In the {service} service, {demand}",
    "{service} service: {demand}",
)
#: They share words with a handler's code, but only in passing.
ASIDES = (
    "Ask about {thing} on Mondays, because the handlers and the amount of requests vary",
    "Mention {thing} in the changelog, since billing reads it",
    "Keep {thing} out of the wiki, because an invoice once quoted it",
)


def other_rules(count, seed):
    """Rules for any service but billing, and for nothing that a service's code does."""
    chance = random.Random(seed)
    names = ("".join(letters) for letters in itertools.product("bdfgklmz", "aiou", repeat=3))
    for thing in itertools.islice(names, count):
        service, kind = chance.choice(SERVICES), chance.random()
        demand = chance.choice(DEMANDS).format(thing=thing)
        if kind < 0.2:
            yield {"text": demand, "folder": f"services/{service}"}
        elif kind < 0.3:
            yield {"text": chance.choice(ASIDES).format(thing=thing)}
        else:
            text = chance.choice(WORDINGS).format(service=service, file=chance.choice(FILES), demand=demand)
            yield {"text": text}
