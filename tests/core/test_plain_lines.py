"""A plain line skips the exact parser, so the quick split must read it just as the parser does."""

import random

import pytest

from recall_core.shell.parser import parse
from recall_core.shell.quick_split import is_plain, skim

WORDS = """
    git push npm install cd pushd popd .. . - -- -f -c -C --env=prod --a= --=b --a=~b == =~ = A=1 A+=1 1 22
    0x1f 1.5 -1 -eq -a -o src/a.py /usr/bin/env ./run a:b a,b a@1 sudo env xargs bash sh eval time exec
    command uv run echo printf test let cmd /c wsl find -exec if then else fi for in do done while case esac
    select function coproc export unset local declare return source alias : && && && && || ; | & # ! { } [ ]
    * ~ $A 'a' > é
"""
CHARACTERS = "ab1_-./:,= "


def lines(seed, count):
    rng, words = random.Random(seed), WORDS.split()
    for _ in range(count):
        odd = "".join(rng.choices(CHARACTERS, k=rng.randint(1, 5)))
        yield " ".join(odd if rng.random() < 0.2 else rng.choice(words) for _ in range(rng.randint(1, 7)))


def test_the_two_splitters_agree_on_every_plain_line():
    plain = list(filter(is_plain, lines(seed=0, count=20_000)))

    differing = [each for each in plain if list(skim(each, "/a")) != list(parse(each, "/a"))]

    assert (differing, len(plain) > 2000) == ([], True)


@pytest.mark.parametrize("line", ["pnpm install", "cd web && git push --force-with-lease=main origin a:b"])
def test_everyday_lines_are_plain(line):
    assert is_plain(line)
