"""An option, or its value, is not taken for a script or a file."""

import pytest

from recall_core.shell.launchers import every_command
from recall_core.shell.parser import parse
from recall_core.shell.touches import files_used


@pytest.mark.parametrize(
    "shell", ["bash -c", "bash -c --", "sh -c -e", "bash -c -o pipefail", "bash -co pipefail"]
)
def test_a_shells_script_is_found_after_all_of_its_options(shell):
    assert every_command(f"{shell} 'npm install' name", "/", parse)[-1].words == ("npm", "install")


@pytest.mark.parametrize(
    ("line", "changed"),
    [
        ("curl -o page.html localhost", ["page.html"]),
        ("curl -s -o /dev/null localhost", []),
        ("wget -O - localhost", []),
        ("perl -0777pi fix.pl a.txt", ["a.txt"]),
        ("perl -Ilib report.pl a.txt", []),
        ("perl -MList::Util report.pl a.txt", []),
    ],
)
def test_only_a_file_that_is_written_counts_as_changed(line, changed):
    [command] = parse(line, "/")

    assert [path for path, use in files_used(command) if use != "read"] == changed
