"""How Recall was installed, and the command that installs it again from the same sources.

`recall-core` on PyPI is an unrelated package, so Recall's packages are never named without their source.
"""

from __future__ import annotations

import json
import re
import shutil
import sys
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from importlib_metadata import Distribution

from recall_core.base.errors import RecallError
from recall_core.base.interpreter import python_command
from recall_core.base.payload import Payload
from recall_core.base.records import Record
from recall_core.hookspecs import NAMESPACE

CORE = "recall-core"
#: The repository's root, which brings every package with it.
EVERYTHING = "recall-all"
_LOCAL_VERSION = "+recall"
_ADVICE = "Nothing was changed. Install again from the packages folder of a clone of Recall."


class Source(Record):
    #: As an installer takes it: `name @ url`, or the folder of an editable one.
    requirement: str
    is_editable: bool = False

    def arguments(self, plain: Sequence[str] = (), editable: str = "--editable") -> list[str]:
        return [*([editable] if self.is_editable else plain), self.requirement]


def upgrade_command(installed: Iterable[Distribution], prefix: Path, environ: Mapping[str, str]) -> list[str]:
    """Return the command that reinstalls Recall into the environment at `prefix`.

    Raises `RecallError` if the source of one of Recall's packages is unknown or gone.
    """
    by_name: dict[str, Distribution] = {}
    for distribution in installed:  # of two with one name, the first is the one in use
        by_name.setdefault(_normalised(distribution.metadata.get("Name") or ""), distribution)
    if CORE not in by_name:
        raise RecallError(f"Recall is not installed as a package. {_ADVICE}")
    ours = [CORE, *sorted(name for name, each in by_name.items() if name != CORE and _is_ours(each))]
    if EVERYTHING in by_name:  # pip records the others as coming from its temporary clone.
        by_name, ours = {name: each for name, each in by_name.items() if name not in ours}, [EVERYTHING]
    if (receipt := prefix / "uv-receipt.toml").is_file():
        return _with_uv_tool(by_name, ours, receipt, environ)
    sources = [word for name in ours for word in _required_source(name, by_name[name]).arguments()]
    tool = (by_name[ours[0]].read_text("INSTALLER") or "").strip()
    if tool == "uv":
        return [_uv(environ), "pip", "install", "--python", sys.executable, "--reinstall", *sources]
    # For pipx too. This is what `pipx runpip` runs, and pipx's own commands would need the bare name.
    if tool in ("pip", "pipx"):
        return python_command("-m", "pip", "install", "--force-reinstall", *sources)
    raise RecallError(f"Recall was installed by {tool or 'an unknown tool'}, not pip, pipx or uv. {_ADVICE}")


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _is_ours(distribution: Distribution) -> bool:
    return bool(distribution.entry_points.select(group=NAMESPACE)) and _LOCAL_VERSION in distribution.version


def _with_uv_tool(
    installed: Mapping[str, Distribution], ours: Sequence[str], receipt: Path, environ: Mapping[str, str]
) -> list[str]:
    """Return a `uv tool install` that names every package to keep, since uv removes all the others."""
    try:
        requested = (
            Payload(tomllib.loads(receipt.read_text(encoding="utf-8"))).table("tool").tables("requirements")
        )
    except ValueError as error:
        raise RecallError(f"{receipt} cannot be read ({error}). {_ADVICE}") from None
    extras: dict[str, Sequence[str]] = {
        _normalised(each.text("name")): each.get("extras", ()) for each in requested
    }
    plugins = [name for name, each in installed.items() if each.entry_points.select(group=NAMESPACE)]
    tool, *others = [
        _required_source(name, installed[name], extras.get(name, ()))
        if name in ours
        else _source_or_pin(name, installed[name], extras.get(name, ()))
        for name in dict.fromkeys([*extras, *ours, *plugins])  # the receipt starts with the tool itself
        if name in installed
    ]
    with_others = [word for source in others for word in source.arguments(["--with"], "--with-editable")]
    # Give Python's path, since uv may not find it by version. On Windows the environment has only a copy.
    python = str(Path(sys.executable).resolve() if sys.platform != "win32" else Path(sys.base_prefix))
    return [
        _uv(environ),
        "tool",
        "install",
        "--python",
        python,
        "--reinstall",
        *with_others,
        *tool.arguments(),
    ]


def _source_or_pin(name: str, distribution: Distribution, extras: Sequence[str]) -> Source:
    pinned = Source(requirement=f"{name}{_bracketed(extras)}=={distribution.version}")
    return _source(name, distribution, extras) or pinned


def _required_source(name: str, distribution: Distribution, extras: Sequence[str] = ()) -> Source:
    if source := _source(name, distribution, extras):
        return source
    raise RecallError(f"There is no record of where {name} was installed from. {_ADVICE}")


def _source(name: str, distribution: Distribution, extras: Sequence[str]) -> Source | None:
    """Return where a package was installed from, or None if it has no record of that."""
    try:
        origin = Payload(json.loads(distribution.read_text("direct_url.json") or "{}"))
        address = urlsplit(url := origin.text("url"))
    except (ValueError, TypeError):
        return None
    if not address.scheme:
        return None
    subdirectory, vcs = origin.text("subdirectory"), origin.table("vcs_info")
    if address.scheme == "file":
        path = Path(url2pathname(address.path))
        is_folder = "dir_info" in origin
        builds = [path / subdirectory / file for file in ("pyproject.toml", "setup.py")]
        if not any(each.exists() for each in (builds if is_folder else [path])):
            raise RecallError(f"{name} was installed from {path}, which is gone. {_ADVICE}")
        if origin.table("dir_info").get("editable"):
            return Source(requirement=f"{path / subdirectory}{_bracketed(extras)}", is_editable=True)
    if vcs:  # the branch or tag that was asked for, not the commit that it was then
        revision = vcs.text("requested_revision")
        # The pip of Python 3.11 wants a host after "git+".
        url = re.sub("^file:///", "file://localhost/", url)
        url = f"{vcs.text('vcs')}+{url}" + (f"@{revision}" if revision else "")
    url += f"#subdirectory={subdirectory}" if subdirectory else ""
    return Source(requirement=f"{name}{_bracketed(extras)} @ {url}")


def _bracketed(extras: Sequence[str]) -> str:
    return f"[{','.join(extras)}]" if extras else ""


def _uv(environ: Mapping[str, str]) -> str:
    if program := shutil.which("uv", path=environ.get("PATH", "")):
        return program
    raise RecallError("Recall was installed by uv, which is not on PATH. Nothing was changed; put it there.")
