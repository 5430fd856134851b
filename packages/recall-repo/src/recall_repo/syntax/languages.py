"""The languages that ast-grep has built in, and the types of their files."""

from __future__ import annotations

_CODE = {
    "bash": "sh bash",
    "c": "c",
    "cpp": "cc cpp cxx h hh hpp",
    "csharp": "cs",
    "dart": "dart",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "kotlin": "kt kts",
    "lua": "lua",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb rake",
    "rust": "rs",
    "scala": "scala",
    "solidity": "sol",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts mts cts",
}
# Almost any text is a pattern in some of these, so a guard has to name them.
_DATA = {"css": "css", "hcl": "hcl tf", "html": "html htm", "json": "json", "nix": "nix", "yaml": "yaml yml"}
_BY_ENDING = {ending: name for name, endings in (_CODE | _DATA).items() for ending in endings.split()}
# A guard for the first also holds in the files of the second.
_DIALECTS = {("typescript", "tsx"), ("c", "cpp")}

#: An example is in the first of these that takes its pattern. Almost any text is bash.
CODE = tuple(sorted(_CODE, key=lambda name: (name == "bash", name != "typescript", name != "python")))
NAMES = tuple(sorted(_CODE | _DATA))


def ending_of(language: str) -> str:
    return (_CODE | _DATA)[language].split()[0]


def language_of(path: str, given: str | None) -> str | None:
    """Return the language to read a file in, or None if a guard for the `given` one passes it over."""
    name = path.rpartition("/")[2]
    own = _BY_ENDING.get(name.rpartition(".")[2].lower())
    if not given:
        return own if own in _CODE else None
    if "." not in name:  # a script, whose name does not say
        return given
    return own if own == given or (given, own) in _DIALECTS else None
