"""Nothing here runs a real installer."""

import json
import sys

import pytest
from importlib_metadata import PathDistribution

from recall_core import RecallError
from recall_core.cli.installation import upgrade_command
from support import released_pi


class Environment:
    def __init__(self, root):
        self.root, self.site, self.uv = root, root / "fake-site", root / "stand-ins" / "uv"
        self.uv.parent.mkdir()
        self.uv.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > "{root}/recorded"\nexit ${{FAIL:-0}}\n')
        self.uv.chmod(0o755)
        # The packages here come before the real ones.
        (root / "first.pth").write_text(f"import sys; sys.path.insert(0, {str(self.site)!r})\n")
        self.variables = {"PATH": str(self.uv.parent), "RECALL_PLUGIN_PATH": str(root)}

    def add(self, name, origin=None, *, tool="pip", version="0.3.0+recall"):
        source = self.root / "the clone" / name
        source.mkdir(parents=True)
        (source / "pyproject.toml").touch()
        folder = self.site / f"{name.replace('-', '_')}-{version}.dist-info"
        folder.mkdir(parents=True)
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
        (folder / "INSTALLER").write_text(f"{tool}\n")
        (folder / "entry_points.txt").write_text(f"[recall]\n{name} = json\n")
        if origin != "index":
            origin = {"url": source.as_uri(), **(origin or {"dir_info": {}})}
            (folder / "direct_url.json").write_text(json.dumps(origin))
        return source

    def command(self):
        installed = map(PathDistribution, sorted(self.site.iterdir()))
        return upgrade_command(installed, self.root, self.variables)


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path)


def test_pip_is_given_each_source_together_and_other_plugins_are_left(environment):
    core = environment.add("recall-core")
    editable = environment.add("recall-kiro", {"dir_info": {"editable": True}})
    vcs = {"vcs": "git", "commit_id": "abc", "requested_revision": "main"}
    environment.add("recall-pi", {"url": "https://example.test/r", "vcs_info": vcs, "subdirectory": "pi"})
    local = environment.add("recall-repo", {"vcs_info": {"vcs": "git"}})
    environment.add("recall-theirs", "index", version="1.0")

    assert environment.command() == [
        *(sys.executable, "-E", "-P", "-m", "pip", "install", "--force-reinstall"),
        *(f"recall-core @ {core.as_uri()}", "--editable", str(editable)),
        "recall-pi @ git+https://example.test/r@main#subdirectory=pi",
        f"recall-repo @ git+file://localhost{local.as_uri().removeprefix('file://')}",
    ]


@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_what_the_root_installed_comes_from_the_root_again(environment, tool):
    environment.add("recall-all", {"url": "https://example.test/r", "vcs_info": {"vcs": "git"}}, tool=tool)
    (environment.site / "recall_all-0.3.0+recall.dist-info/entry_points.txt").unlink()
    for name in ("recall-core", "recall-pi"):
        environment.add(name, {"url": f"file:///gone/{name}", "dir_info": {}}, tool=tool)
    environment.add("recall-theirs", "index", version="1.0")
    if tool == "uv":
        (environment.root / "uv-receipt.toml").write_text('[tool]\nrequirements = [{ name = "recall-all" }]')

    named = [word for word in environment.command() if word.startswith("recall-")]

    assert named == [*["recall-theirs==1.0"] * (tool == "uv"), "recall-all @ git+https://example.test/r"]


def test_a_uv_tool_keeps_its_extras_and_its_plugins(environment):
    core, adapter = environment.add("recall-core", tool="uv"), environment.add("recall-pi", tool="uv")
    environment.add("recall-theirs", "index", version="1.0")
    receipt = '[tool]\nrequirements = [{ name = "recall-core", extras = ["api"] }]'
    (environment.root / "uv-receipt.toml").write_text(receipt)

    command = environment.command()

    assert command[:3] == [str(environment.uv), "tool", "install"]
    assert command[-5:] == [
        *("--with", f"recall-pi @ {adapter.as_uri()}", "--with", "recall-theirs==1.0"),
        f"recall-core[api] @ {core.as_uri()}",
    ]


@pytest.mark.parametrize(
    ("origin", "tool", "cause"),
    [
        ("index", "pip", "no record of where recall-core"),
        ({"url": "recall-core"}, "pip", "no record of where recall-core"),
        ({"url": "file:///lost/core", "dir_info": {}}, "pip", "/lost/core, which is gone"),
        ({"url": "file:///lost/core.whl", "archive_info": {}}, "uv", "/lost/core.whl, which is gone"),
        (None, "conda", "installed by conda"),
    ],
)
def test_an_unknown_or_lost_source_is_refused(environment, origin, tool, cause):
    environment.add("recall-core", origin, tool=tool)

    with pytest.raises(RecallError, match=cause):
        environment.command()


def test_the_command_runs_the_installer_only_for_the_user_and_reports_its_failure(sandbox, environment):
    core = environment.add("recall-core", tool="uv")
    recorded, variables = environment.root / "recorded", environment.variables

    # This also makes sure that what follows reaches the stand-in.
    assert f"Would run: {environment.uv} " in sandbox.recall("upgrade", "--dry-run", env=variables).stdout
    assert "Only the user" in sandbox.error("upgrade", env=variables | {"CLAUDECODE": "1"})
    assert not recorded.exists()

    sandbox.recall("pi", "setup")
    extension = released_pi.put_back(sandbox)
    assert "Upgraded" in sandbox.recall("upgrade", env=variables).stdout
    assert "class Bridge" in extension.read_text()
    arguments = recorded.read_text().splitlines()
    assert f"recall-core @ {core.as_uri()}" in arguments
    assert not any(argument.startswith("recall-") and " @ " not in argument for argument in arguments)
    assert "exit code 3" in sandbox.error("upgrade", env=variables | {"FAIL": "3"})
