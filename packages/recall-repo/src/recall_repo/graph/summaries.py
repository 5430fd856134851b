"""The queries' answers as lines for a person."""

from collections.abc import Iterable, Iterator

from recall_core import as_text
from recall_repo.graph.queries import Answer


def stats(answer: Answer) -> Iterator[str]:
    yield f"Files: {answer['files']:,}" + (f" ({_counts(answer['languages'])})" if answer["files"] else "")
    yield f"Symbols: {answer['symbols']:,}"
    yield f"Imports: {answer['imports']:,}"
    yield f"Calls: {answer['calls']:,} ({answer['ambiguous_calls']:,} ambiguous)"
    if answer["files_with_syntax_errors"]:
        yield f"Files with syntax errors, read as far as possible: {answer['files_with_syntax_errors']:,}"
    if answer["skipped"]:
        yield f"Skipped: {_counts(answer['skipped'])}"
    hotspots = [f"{_symbol(each['symbol'])}  callers: {each['callers']:,}" for each in answer["hotspots"]]
    yield from _section("Hotspots", hotspots)
    yield from _section("Entry points", answer["entry_points"])
    names = [f"{each['name']}  {each['definitions']:,} definitions" for each in answer["ambiguous_names"]]
    yield from _section("Ambiguous names", names)


def search(answer: Answer) -> list[str]:
    return [as_text(_symbol(each)) for each in answer["symbols"]] or ["No symbol matches."]


def trace(answer: Answer) -> Iterator[str]:
    for name, title, line in (
        ("symbols", "Defined", _symbol),
        ("callers", "Callers", _call),
        ("callees", "Callees", _call),
    ):
        yield from _section(title, map(line, answer[name]), answer["omitted"].get(name, 0))
    if not answer["callers"] and not answer["callees"]:
        yield "No calls found."


def impact(answer: Answer) -> Iterator[str]:
    if not answer["covered"] and not answer["not_covered"]:
        yield "No files have changed. Name some with --changed."
    titles = {
        "covered": "Changed files",
        "not_covered": "Changed, but not in the graph",
        "changed_symbols": "Changed symbols",
        "affected_symbols": "Affected symbols",
        "affected_files": "Affected files",
        "tests": "Tests",
    }
    for name, title in titles.items():
        lines = [each if isinstance(each, str) else _symbol(each) for each in answer[name]]
        yield from _section(title, lines, answer["omitted"].get(name, 0))


def _section(title: str, items: Iterable[str], omitted: int = 0) -> Iterator[str]:
    if lines := [f"  {as_text(item)}" for item in items]:
        yield from (f"{title}:", *lines)
    if omitted:
        yield f"  and {omitted:,} more; raise --limit to see them"


def _symbol(symbol: Answer) -> str:
    return f"{symbol['name']} ({symbol['kind']})  {symbol['path']}:{symbol['line']}"


def _call(call: Answer) -> str:
    caller, callee = call["caller"], call["callee"]
    return (
        f"{call['depth']}. {caller['name']} ({caller['path']}:{call['line']}) -> "
        f"{callee['name']} ({callee['path']}:{callee['line']}){' [ambiguous]' * call['ambiguous']}"
    )


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
