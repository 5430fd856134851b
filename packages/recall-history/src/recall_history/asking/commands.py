"""`recall history`, `recall history search` and `recall history show`."""

import json
import os
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated

import typer

from recall_core import Recall, as_text, without_invisible
from recall_history.asking import reading, wording
from recall_history.asking.answers import Excerpt
from recall_history.asking.finding import Match, find
from recall_history.asking.reach import asking
from recall_history.asking.reading import Page

DEFAULT_LIMIT = 10
FILES_LISTED = 5
FILES_SHOWN = 30
TITLE_LENGTH = 100

_WHEN = 'a date, yesterday, Monday, "last week" or "3 days ago"'
Since = Annotated[str, typer.Option(metavar="WHEN", help=f"From the start of {_WHEN}.")]
Until = Annotated[str, typer.Option(metavar="WHEN", help="To the end of one of the same.")]
Agent = Annotated[str, typer.Option(metavar="NAME", help="Only this host's sessions.")]
File = Annotated[str, typer.Option(metavar="PATH", help="Only sessions that changed this file or folder.")]
EveryProject = Annotated[bool, typer.Option("--global", help="Cover every project.")]
Limit = Annotated[int, typer.Option("--limit", "-l", min=1, max=1_000_000, help="The most to show.")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]

commands = typer.Typer()


def latest(
    ctx: typer.Context,
    since: Since = "",
    until: Until = "",
    agent: Agent = "",
    file: File = "",
    every_project: EveryProject = False,
    limit: Limit = DEFAULT_LIMIT,
    as_json: JsonFlag = False,
) -> None:
    """List recent sessions, or search what was said and done in them."""
    if not ctx.invoked_subcommand:
        search(ctx, [], since, until, agent, file, every_project, limit, as_json)
    elif since or until or agent or file or every_project or as_json or limit != DEFAULT_LIMIT:
        ctx.fail(f"Put the options after `{ctx.invoked_subcommand}`.")


@commands.command()
def search(
    ctx: typer.Context,
    query: Annotated[list[str], typer.Argument(help='Words, an error, or "what did I do yesterday?"')],
    since: Since = "",
    until: Until = "",
    agent: Agent = "",
    file: File = "",
    every_project: EveryProject = False,
    limit: Limit = DEFAULT_LIMIT,
    as_json: JsonFlag = False,
) -> None:
    """Find past sessions, best match first."""
    recall: Recall = ctx.obj
    typed = {"since": since, "until": until, "agent": agent, "file": file}
    with asking(recall) as asker:
        found = find(asker, None if every_project else recall.project(), " ".join(query), typed, limit + 1)
    sessions = found.sessions[:limit]
    if as_json:
        print(json.dumps(sessions, indent=2))
        if found.note:
            print(found.note, file=sys.stderr)
        return
    if not sessions:
        may_widen = asker.may_see_all and not every_project
        print(found.note or _nothing_found(bool(query), typed, may_widen=may_widen))
        return
    if found.note:
        print(f"{found.note}\n")
    printer = _Printer(asker.is_agent)
    printer.say(line for match in sessions for line in printer.match(match, with_folder=every_project))
    if len(found.sessions) > limit:
        print("There are more; --limit shows them.")
    first, hit = as_text(sessions[0]["short_id"]), sessions[0]["hit"]
    place = ["--around", str(hit["entry"])] if hit else []
    print(f"To read one: {shlex.join(['recall', 'history', 'show', first, *place])}")


@commands.command()
def show(
    ctx: typer.Context,
    session: Annotated[str, typer.Argument(help="A session's id, or its start.")],
    around: Annotated[int | None, typer.Option(metavar="N", help="Read around the hit #N.")] = None,
    is_whole: Annotated[bool, typer.Option("--all", help="Read all of it.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Read a session, and see how to resume it."""
    with asking(ctx.obj) as asker:
        page = reading.page_of(asker, reading.session_named(asker, session), around, is_whole=is_whole)
    if as_json:
        print(json.dumps(page, indent=2))
        return
    printer = _Printer(asker.is_agent)
    printer.say(printer.page(page, around))


def _nothing_found(has_query: bool, typed: Mapping[str, str], *, may_widen: bool) -> str:
    ways = {
        "other words": has_query,
        "fewer filters": any(typed.values()),
        "--global for every project": may_widen,
    }
    to_try = ", or ".join(way for way, helps in ways.items() if helps)
    finding = "No session matches." if has_query or any(typed.values()) else "There is no session here yet."
    return f"{finding} Try {to_try}." if to_try else finding


class _Printer:
    """Prints stored text so that it cannot drive a terminal or, for an agent, leave its frame."""

    def __init__(self, is_for_agent: bool) -> None:
        self._is_for_agent = is_for_agent
        self._is_terminal = sys.stdout.isatty() and not is_for_agent
        self._has_colour = (
            self._is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        )

    def say(self, lines: Iterable[str]) -> None:
        print(*(wording.framed(lines) if self._is_for_agent else lines), sep="\n")

    def match(self, match: Match, *, with_folder: bool) -> Iterator[str]:
        hit = match["hit"]
        facts = [wording.moment(hit["at"] if hit else match["ended"]), match["agent"]]
        facts += [os.path.basename(match["folder"])] if with_folder else []
        title = match["title"] if len(match["title"]) <= TITLE_LENGTH else f"{match['title'][:TITLE_LENGTH]}…"
        name = self._styled(self._line(match["short_id"]), "yellow")
        yield "  ".join([name, *map(self._line, facts), self._line(title)]).rstrip()
        if hit:
            yield f"    {self._line(wording.label(hit))}: {self._excerpt(hit)}"
        if match["changed"]:
            yield f"    changed: {self._line(wording.files(match['changed'], FILES_LISTED))}"
        yield ""

    def page(self, page: Page, around: int | None) -> Iterator[str]:
        details = {
            "Session": f"{page['id']} ({page['agent']})",
            "About": page["title"],
            "When": wording.span(page),
            "Folder": page["folder"],
            "Changed": wording.files(page["changed"], FILES_SHOWN),
        }
        yield from (f"{name:<9}{self._line(value)}" for name, value in details.items() if value)
        for entry in page["entries"]:
            heading = self._line(f"{wording.label(entry)}, {wording.moment(entry['at'])}")
            yield ""
            yield self._styled(heading, "yellow" if entry["entry"] == around else None)
            yield from self._block(entry["text"])
            yield from self._block(entry["error"] and f"error: {entry['error']}")
        yield ""
        if page["earlier"] or page["later"]:
            ways = (f"--around {page[way]} for {way}" for way in ("earlier", "later") if page[way])
            yield f"It has {page['length']:,} entries. Give {', '.join(ways)}, or --all."
        if page["resume"]:  # Spaces in its folder's name must stay as they are.
            yield f"To resume it: {self._exact(page['resume'])}"
        else:
            yield f"It cannot be resumed. {self._line(page['not_resumable'])}"

    def _excerpt(self, hit: Excerpt) -> str:
        if not self._has_colour:
            return self._line(hit["text"])
        parts, at = [], 0
        for start, end in hit["highlights"]:
            before, match = hit["text"][at:start], hit["text"][start:end]
            parts += [without_invisible(before), self._styled(without_invisible(match), "red")]
            at = end
        return "".join([*parts, without_invisible(hit["text"][at:])])

    def _block(self, text: str) -> Iterator[str]:
        width = max(20, shutil.get_terminal_size().columns - 4)
        for line in map(self._exact, text.splitlines()):
            wrapped = textwrap.wrap(line, width, break_on_hyphens=False) if self._is_terminal else []
            yield from (f"    {part}".rstrip() for part in wrapped or [line])

    def _line(self, text: str) -> str:
        return self._exact(" ".join(text.split()))

    def _exact(self, text: str) -> str:
        return as_text(text) if self._is_for_agent else without_invisible(text)

    def _styled(self, text: str, colour: str | None) -> str:
        return typer.style(text, fg=colour, bold=True) if self._has_colour else text
