"""Reading a rule about new files: which may not be made, where they go and how they are named."""

from __future__ import annotations

import re
from typing import NamedTuple

from recall_core.base.guard import Guard
from recall_core.features.guards.plain.names import path_in
from recall_core.features.guards.plain.places import PLACES, places_at
from recall_core.features.guards.plain.reading import Reading, match_start, strip_start, unquoted
from recall_core.features.guards.plain.scopes import without_harmless
from recall_core.features.guards.plain.traits import CASE, case_shape
from recall_core.features.guards.plain.words import EXTENSIONS

_NEW = ("create",)
_TESTS = ("test_*.*", "*_test.*", "*.test.*", "*.spec.*", "*_spec.rb")
_KINDS = {
    **{name: PLACES[name] for name in ("typescript", "javascript", "python", "kotlin", "rust", "ruby")},
    "test": _TESTS,
    "markdown": ("*.md",),
    "documentation": ("*.md",),
    "doc": ("*.md",),
    "readme": ("README*",),
    "notebook": ("*.ipynb",),
    "shell": ("*.sh",),
    "bash": ("*.sh",),
}
# A kind that needs no "files" after it.
_STANDS_ALONE = r"tests|docs|documentation|readmes?|notebooks|markdown"
_MIGRATIONS = ("migrations", "Migrations", "db/migrate", "db/migration", "alembic/versions")
_ROOT = r"(?:the )?(?:(?:repo|repository|project)(?:'s)? )?(?:root|top[- ]level)(?: folder| directory| dir)?"
_OF_THE_PROJECT = r"(?: of (?:the|this) (?:repo|repository|project))?"
_MAKE = r"(?:creat|generat|mak|writ|sav|plac|introduc)(?:e|ing)|(?:add|put|drop)(?:t?ing)?"
_MAY_DEMAND = re.compile(r"case| (?:in|into|under) \S*(?:[/`]|\S* (?:\S+ )?(?:folder|dir))| in the \S*/")
# Tools and habit fix these names and their places, whatever a project's own style is.
_FIXED_NAMES = (
    "README*|CHANGELOG*|LICENSE*|CONTRIBUTING*|SECURITY*|CODE_OF_CONDUCT*|AGENTS.md|CLAUDE.md|SKILL.md|.*"
)
_FRAMEWORK_NAMES = "index.*|main.*|page.*|layout.*|App.*|*.config.*|*.d.ts|[*|$*|+*|_*|node_modules"
_WEB = "*.ts *.tsx *.js *.jsx *.mjs *.vue *.svelte *.css *.scss"
# The files that a case is meant for, if the rule does not say. A Python module cannot be in kebab-case.
_NAMED_IN = {
    "<kebab-case>": f"{_WEB} *.html *.md *.sh",
    "<snake_case>": f"{_WEB} *.py *.rb *.rs *.go *.dart *.ex *.exs *.c *.h *.cc *.cpp",
    "<camelCase>": _WEB,
    "<PascalCase>": f"{_WEB} *.cs *.java *.kt *.swift",
}


class _Files(NamedTuple):
    """Some files, as globs of their names, and the words after them."""

    globs: tuple[str, ...]
    rest: str


def file_act_in(act: str) -> Reading | None:
    """Read a forbidden act that is about new files, or only about those that exist."""
    return _on_migrations(act) or _on_existing_files(act) or _on_new_files(act)


def file_demand(clause: str, heading: str) -> list[Guard]:
    """Return the guards for a clause that says where files go or how they are named."""
    if not _MAY_DEMAND.search(clause.lower()):
        return []
    clause = strip_start("always|must|should", clause)
    is_only_a_case = re.fullmatch(CASE, clause, re.I)  # as in "File naming: kebab-case"
    return _naming(f"{heading} {clause}" if is_only_a_case else clause) or _placing(clause)


def sparing_components(guard: Guard, clause: str) -> Guard:
    """Exempt components from a case for file names if another clause gives them a case of their own."""
    case = re.search(CASE, clause, re.I) if guard.kind == "path" and guard.required else None
    if case and (case_shape(case["case"]),) != guard.required and "component" in clause.lower():
        return guard.replace(except_paths=(*guard.except_paths, "*.tsx|*.jsx|*.vue|*.svelte"))
    return guard


def _on_migrations(act: str) -> Reading | None:
    migrations = r"(?:an? |the |any )?(?:new )?(?:(?-i:[A-Z]\w+) |database |db )?migrations?(?: files?)?"
    by_hand = rf"(?:write|create) {migrations} (?:by hand|manually)|hand-?(?:write|written) {migrations}"
    if found := match_start(by_hand, act):
        paths = _inside(_MIGRATIONS, ("*.sql", "*.py", "*.rb", "*.ts", "*.js", "*.php", "*.cs", "*.exs"))
        guard = Guard(kind="path", paths=paths, access=_NEW, except_paths=("__init__.py",))
        return Reading([guard], found.rest)
    return None


def _on_existing_files(act: str) -> Reading | None:
    found = match_start(
        r"(?:edit|modify|change|touch|alter|rewrite)(?: or (\w+))? (?:an? |any )?existing", act
    )
    if not found:
        return None
    access = ("edit", "delete") if found.match[1] in ("delete", "remove", "rename") else ("edit",)
    if places := places_at(re.sub(r"^\w+(?: files)? (?=(?:in|under) )", "", found.rest)):
        is_migration = match_start("migrations?(?! (?:files )?(?:in|under))", found.rest)
        paths = _MIGRATIONS if is_migration else places.globs
        if is_migration or "/" in paths[0]:
            return Reading([Guard(kind="path", paths=paths, access=access)], places.rest)
    return None


def _on_new_files(act: str) -> Reading | None:
    verb = match_start(_MAKE, strip_start("proactively", act))
    objects = verb.rest if verb else act
    is_new = match_start("(?:any )?(?:new|more)", objects)
    if not (files := _files_at(objects)):
        return None
    globs, rest = files
    # "Don't add tests" and "don't write docs" are about what is in a file too.
    names_files = re.search(r"\b(?:files?|scripts?|readmes?)\b", objects.removesuffix(rest), re.I)
    if not (names_files and (verb or is_new or (globs != ("*",) and match_start("in|under|at", rest)))):
        return None
    if found := match_start(rf"(?:in|at|to|into|under) {_ROOT}{_OF_THE_PROJECT}", rest):
        at_root = tuple("./*.*" if glob == "*" else f"./{glob}" for glob in globs)
        return Reading([Guard(kind="path", paths=at_root, access=_NEW, except_paths=("./*/*",))], found.rest)
    if (found := match_start("in|to|into|under|inside", rest)) and (places := places_at(found.rest)):
        return Reading([Guard(kind="path", paths=_inside(places.globs, globs), access=_NEW)], places.rest)
    # A ban on every new file would stop most work, so it has to come with a way out.
    is_total = globs == ("*",) and not without_harmless(rest)
    return None if is_total else Reading([Guard(kind="path", paths=globs, access=_NEW)], rest)


def _placing(clause: str) -> list[Guard]:
    """Read "tests go in tests/" and "put shell scripts in scripts/"."""
    order = match_start("put|place|keep|create|save|write", clause)
    if not (files := _files_at(order.rest if order else clause)) or files.globs == ("*",):
        return []
    goes = r"(?:always )?(?:go(?:es)?|belongs?|(?:must|should) (?:always )?(?:go|live|be(?: placed| put)?)) "
    link = match_start(f"{'' if order else goes}(?:in|into|under)", files.rest)
    if not (link and (places := places_at(link.rest))) or without_harmless(places.rest):
        return []
    if not all(re.fullmatch(r"[\w./-]+", glob) for glob in places.globs):
        return []
    others = "e2e|cypress|*.go" if files.globs == _TESTS else _FIXED_NAMES
    return [Guard(kind="path", paths=files.globs, access=_NEW, except_paths=(*places.globs, others))]


def _naming(clause: str) -> list[Guard]:
    """Read "file names are kebab-case" and "use snake_case for Python files"."""
    if not (case := re.search(rf"(?<!\S){CASE}(?!\S)", clause, re.I)):
        return []
    words = re.sub(r"(?i)\bfile-?names?\b", "file names", clause[: case.start()] + clause[case.end() :])
    words = re.sub(
        r"(?i)\b(?:(?:and|or) (?:folder|director(?:y|ie))s?|(?:folder|directory) and)\b", "", words
    )
    links = r"use|uses|name[sd]?|naming|for|are|is|be|must|should|always|follow|in|with|using|the|convention"
    if not (files := _files_at(strip_start(links, " ".join(words.split())))):
        return []
    shape, rest = case_shape(case["case"]), strip_start("names?", files.rest)
    globs = tuple(_NAMED_IN[shape].split()) if files.globs == ("*",) else files.globs
    if match_start("in|under", rest) and (places := places_at(rest)):
        globs, rest = _inside(places.globs, globs), places.rest
    if without_harmless(strip_start(links, rest)) or not globs:
        return []
    spared = (_FIXED_NAMES, _FRAMEWORK_NAMES)
    return [Guard(kind="path", paths=globs, access=_NEW, required=(shape,), except_paths=spared)]


def _files_at(text: str) -> _Files | None:
    """Read kinds of file, as in "new .js or .jsx files", "tests" and "files ending in `_old`"."""
    globs: list[str] = []
    rest, is_complete = strip_start("an?|any|all|the|every|new|more|extra|additional", text), False
    while True:
        word, _, after = rest.partition(" ")
        kind = _kind(word)
        if kind:
            globs += kind
            is_complete, rest = bool(match_start(_STANDS_ALONE, word)), after
        if noun := match_start("files?|scripts?" if kind else "files?", rest):
            is_complete, rest = True, noun.rest
        more = match_start("or|and", rest)
        if not (kind and more and _kind(more.rest.partition(" ")[0])):
            break
        rest = more.rest
    if not globs and (ending := match_start(r"ending (?:in|with) (`\S+`(?: or `\S+`)*)", rest)):
        endings = [unquoted(each) for each in ending.match[1].split(" or ")]
        globs, rest = [f"*{each}" if "." in each else f"*{each}.*" for each in endings], ending.rest
    return _Files(tuple(dict.fromkeys(globs)) or ("*",), rest) if is_complete else None


def _kind(word: str) -> tuple[str, ...]:
    name = unquoted(word).lower()
    if known := _KINDS.get(name) or _KINDS.get(name.removesuffix("s")):
        return known
    if name in EXTENSIONS - {"lock", "key", "meta", "db", "go"}:
        return (f"*.{name}",)
    path = path_in(word)
    return (path,) if path and path.startswith("*") else ()


def _inside(folders: tuple[str, ...], globs: tuple[str, ...]) -> tuple[str, ...]:
    if globs == ("*",):
        return folders
    return tuple(f"{each.rstrip('/')}/**/{glob}" for each in folders if "*" not in each for glob in globs)
