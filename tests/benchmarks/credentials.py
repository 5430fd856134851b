"""Count the made-up credentials that reach the disk, and the harmless look-alikes that are altered.

Run from tests/: python -m benchmarks.credentials [FILE...]
"""

import sys
import tempfile
from pathlib import Path

from support.credential_sets import DATA, read_cases, wrong_cases
from support.sandbox import Sandbox


def report(name):
    cases = read_cases(name)
    with tempfile.TemporaryDirectory() as folder:
        wrong = wrong_cases(Sandbox(Path(folder).resolve(), starts_warm=False), cases)
    print(f"\n{name}\n\n| Where | Credentials stored | Look-alikes altered |\n|---|---|---|")
    for place in dict.fromkeys(case.place for case in cases):
        here = [case for case in cases if case.place == place]
        groups = [case for case in here if case.secret], [case for case in here if not case.secret]
        print(f"| {place} |", *(f"{sum(case in wrong for case in each)} of {len(each)} |" for each in groups))
    for case in wrong:
        print(f"{case.place} {case.kind}: {case.template!r}", file=sys.stderr)


if __name__ == "__main__":
    for each in sys.argv[1:] or sorted(file.name for file in DATA.glob("credentials*.txt")):
        report(each)
