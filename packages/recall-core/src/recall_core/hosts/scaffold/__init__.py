"""Writing a new adapter package from the templates."""

import re
from importlib import resources
from pathlib import Path
from string import Template

from recall_core.base.errors import RecallError

_FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "adapter.py": "src/$module/__init__.py",
    "installer.py": "src/$module/installer.py",
    "test_adapter.py": "tests/test_adapter.py",
}


def write_adapter(name: str, parent: Path) -> Path:
    if not re.fullmatch(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*", name):
        raise RecallError("Name the host in lower-case letters, digits and dashes, such as my-agent.")
    folder = parent / f"recall-{name}"
    if folder.exists():
        raise RecallError(f"{folder} already exists. Remove it, or choose another name.")
    values = {
        "name": name,
        "module": f"recall_{name.replace('-', '_')}",
        "title": name.replace("-", " ").title(),
        "variable": name.replace("-", "_").upper(),
    }
    for template, destination in _FILES.items():
        text = (resources.files(__name__) / "templates" / f"{template}.in").read_text(encoding="utf-8")
        path = folder / Template(destination).substitute(values)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(Template(text).substitute(values), encoding="utf-8")
    return folder
