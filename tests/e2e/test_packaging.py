"""What is shipped, as opposed to what is in the checkout."""

import inspect
import re
import subprocess
import tomllib
from pathlib import Path

import recall_core
from recall_core import hookspecs
from support.json_fields import json_fields
from support.sandbox import BIN
from support.surface import public_members, public_names, surface

ROOT = Path(__file__).parents[2]
PROJECTS = [tomllib.loads(path.read_text())["project"] for path in ROOT.glob("packages/*/pyproject.toml")]
HOOKS = [name for name, value in vars(hookspecs).items() if hasattr(value, "recall_spec")]


def test_packages_share_a_local_version_and_pin_core_to_it():
    [version] = {project["version"] for project in PROJECTS}

    assert "+" in version
    for project in PROJECTS:
        assert project["name"] == "recall-core" or f"recall-core=={version}" in project["dependencies"]


def test_the_root_installs_every_package_from_its_own_folder():
    root = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]

    assert root["version"] == PROJECTS[0]["version"]
    assert sorted(root["dependencies"]) == sorted(
        f"{project['name']} @ {{root:uri}}/packages/{project['name']}" for project in PROJECTS
    )


def test_the_manual_names_every_public_name_and_member():
    """A member must be in a table row about its class or a base of it, by first cell or heading."""
    rows = list(table_rows((ROOT / "docs/plugins.md").read_text()))
    missing = []
    for path, value in public_names().items():
        classes = value.__mro__ if inspect.isclass(value) else ()
        names = {path.rpartition(".")[2], *(base.__name__ for base in classes)}
        described = {word for subjects, words in rows if subjects & names for word in words}
        members = public_members(value) - {"__init__"} if classes else set()
        missing += [f"{path}: {name}" for name in {path.rpartition(".")[2], *members} - described]

    assert missing == []


def table_rows(page):
    """For each row: the names that it is about, and all the names in it."""

    def names_in(text):
        return {name for code in re.findall(r"`([^`]+)`", text) for name in re.findall(r"\w+", code)}

    for table in re.findall(r"(?m)(?:^\|.*\n)+", page):
        heading, _, *rows = table.splitlines()
        for row in rows:
            yield names_in(heading.split("|")[1] + row.split("|")[1]), names_in(row)


def test_a_type_checker_knows_the_public_names_and_no_others(tmp_path):
    (tmp_path / "plugin.py").write_text(
        f"from recall_core import {', '.join(recall_core.__all__)}\n"
        "from recall_core import Replay\n"
        "Reply(stop=1)\n"
    )

    argv = [BIN / "mypy", "--strict", "--no-error-summary", "plugin.py"]
    errors = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True).stdout

    assert re.findall(r"plugin.py:(\d).*\[([\w-]+)\]", errors) == [("2", "attr-defined"), ("3", "arg-type")]
    assert not hasattr(recall_core, "Replay")


def test_the_hook_reference_is_current_and_each_hook_is_tried_by_an_outside_plugin():
    generated = subprocess.check_output([BIN / "python", ROOT / "scripts/hook_reference.py"], text=True)
    files = [*ROOT.glob("tests/core/test_plugin*.py"), ROOT / "tests/core/test_turns.py"]
    tests = "".join(path.read_text() for path in files)

    assert (ROOT / "docs/hooks.md").read_text() == generated
    assert len(HOOKS) >= 16
    assert [hook for hook in HOOKS if f"## `{hook}`" not in generated or f"def {hook}(" not in tests] == []


def test_the_command_reference_is_current():
    generated = subprocess.check_output([BIN / "python", ROOT / "scripts/command_reference.py"], text=True)

    assert (ROOT / "docs/reference.md").read_text() == generated


def test_the_public_surface_is_as_recorded():
    """A line that has been released must stay. To record new ones, see `support.surface`."""
    recorded, found = set((ROOT / "tests/data/surface.txt").read_text().splitlines()), set(surface())

    assert sorted(recorded - found) == [], "this would break a program"
    assert sorted(found - recorded) == [], "this would have to be kept for ever"


def test_no_recorded_json_field_has_gone(sandbox):
    """To record new ones, see `support.json_fields`."""
    recorded = (ROOT / "tests/data/json_fields.txt").read_text().splitlines()

    assert sorted(set(recorded) - set(json_fields(sandbox))) == []
    assert len(recorded) > 500


def test_every_link_in_the_docs_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
        return {"", *(re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings)}

    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        prose = re.sub(r"(?s)```.+?```|`[^`\n]+`", "", page.read_text())
        for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / (name or page.name)
            assert target.exists(), (page.name, name)
            assert not anchor or anchor in anchors(target), (page.name, name, anchor)
