"""Seeded damage to real samples that keeps most of their structure, so that it gets past the first check."""

import copy
import json
import random
import string

_SECRET = "".join(random.Random(0).choices(string.ascii_letters + string.digits, k=36))
CREDENTIAL = "gh" + "p_" + _SECRET  # fake
#: A cut through the credential must not leave its start behind either.
TELLTALE = _SECRET[:12]

FRAGMENTS = [
    *"\"'`\\\0\n\r\t ()[]{}<>|&;$*?#=:,.-/~%@!_",
    *("\ud800", "\udc80", "\ufeff", "\u202e", "\u2028", "\x85", "\x1b[31m", *"İßﬁ²٣数🙂"),
    *("$(", "${", "<<EOF\n", "<<<", "&&", "2>&1", "\\\n", "```", "<!--", "---\n", "\n# ", "\n- ", "../"),
    *(" not ", " never ", " except ", " instead of ", " NEAR(", " AND ", "cd ", "sudo ", "bash -c ", " -- "),
    *("password=", "<pasted_content", "<system-reminder>", "Exit code ", "*** Update File: "),
    *("~x/", "**", "://", "9" * 5000, "a" * 300),
]  # fmt: skip
VALUES = [
    None, True, False, 0, -1, 1.5, 2**63, -(10**30), 1e308, float("inf"), float("nan"), "", " ", "0", "null",
    [], {}, [None], [[]], [{}], {"": None}, "/", "..",
    "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59",
]  # fmt: skip


def of_text(rng, text):
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(text))
        if rng.random() < 0.5:  # at a word's edge, where it changes the grammar and not only a name
            start = text.find(" ", start) + 1
        end = min(len(text), start + rng.choice((0, 1, 3, 10, 60)))
        middle = rng.choice(
            [
                "",
                rng.choice(FRAGMENTS),
                rng.choice(FRAGMENTS) + text[start:end],
                (rng.choice(FRAGMENTS) * rng.choice((2, 30, 1200)))[:6000],
                text[start:end] * rng.choice((2, 40)),
                text[rng.randint(0, len(text)) :][:40],
            ]
        )
        text = text[:start] + middle + (text[end:] if rng.random() < 0.9 else "")
    return text


def of_data(rng, data):
    """A copy, with a few values dropped, swapped, nested, of another type or misspelt."""
    top = [copy.deepcopy(data)]
    for _ in range(rng.randint(1, 3)):
        places = list(_places(top))
        (parent, key), (other, other_key) = rng.choice(places[1:] or places), rng.choice(places)
        value, chance = parent[key], rng.random()
        if isinstance(value, str) and chance < 0.6:
            parent[key] = of_text(rng, value)
        elif chance > 0.9 and parent is not top:
            del parent[key]
        else:
            odd = [rng.choice(VALUES), rng.choice(FRAGMENTS), other[other_key], [value], {"text": value}]
            parent[key] = copy.deepcopy(rng.choices(odd, weights=(5, 1, 2, 1, 1))[0])
    return top[0]


def as_json(rng, data):
    """Now and then with its syntax or its encoding damaged too."""
    text = json.dumps(data, indent=rng.choice((None, 2)))
    if rng.random() < 0.03:
        depth = rng.choice((200, 600, 5000))
        text = text.replace("{", '{"deep": ' + "[" * depth + "]" * depth + ",", 1)
    is_planted = TELLTALE in text  # damage to a credential would make it something else
    return as_bytes(rng, of_text(rng, text) if rng.random() < 0.15 and not is_planted else text)


def as_bytes(rng, text):
    return text.encode(rng.choices(("utf-8", "utf-8-sig", "utf-16"), (18, 1, 1))[0], "surrogatepass")


def planted(rng, data, spared=()):
    """With the credential as a word of its own in one of its texts, but not under a key that is `spared`."""
    top = [data]
    texts = [
        (parent, key) for parent, key in _places(top) if isinstance(parent[key], str) and key not in spared
    ]
    for parent, key in rng.sample(texts, min(1, len(texts))):
        at = rng.randint(0, len(parent[key]))
        parent[key] = f"{parent[key][:at]} {CREDENTIAL} {parent[key][at:]}"
    return top[0]


def _places(parent):
    for key in list(parent) if isinstance(parent, dict) else range(len(parent)):
        yield parent, key
        if isinstance(parent[key], dict | list):
            yield from _places(parent[key])
