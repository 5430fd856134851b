"""What the `recall sync` commands do, and what they print."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from datetime import UTC, datetime

import typer

from recall_core import Curator, Recall, RecallError, Replicas, Scope, apply_waiting_events
from recall_sync import background, health, leaving_out, mirror, places, running
from recall_sync.address import checked_address, is_unencrypted
from recall_sync.remote import Remote, UnreachableError
from recall_sync.settings import SyncSettings, require_on
from recall_sync.status import Status

_WHAT_LEAVES = (
    "Your memories, with their history, scopes and guards, and your checkpoints will go to {url}.",
    "Recall does not encrypt them, and whoever can push there can teach your agents. Keep it private.",
    "Recorded calls, logs, settings and transcripts stay on this machine.",
)
_STATES = {
    "synced": "",
    "not cloned": "waits for its clone",
    "left out": "left out",
    "no remote": "stays here, since it has no git remote",
}


def set_up(recall: Recall, given: str, left_out: Sequence[str], *, asks: bool, may_be_shared: bool) -> None:
    """Say what will leave, check the remote, save the settings, and make the first exchange."""
    recall.require_user("set up sync")
    url, home, console = checked_address(given), recall.home.path, _console(recall)
    remote = Remote(url, places.mirror(home), recall.environ, may_prompt=_is_at_terminal())
    if not may_be_shared:
        _refuse_a_projects_remote(recall, url, remote.rewritten_url())
    apply_waiting_events(recall)
    planned = leaving_out.leave_out(recall, SyncSettings.load(home), left_out)
    rows = leaving_out.listing(recall, planned)
    later = "Projects that you work in later will travel too. `--leave-out PROJECT` keeps one here."
    console.report(None, [*(line.format(url=url) for line in _WHAT_LEAVES), "", *_table(rows), "", later])
    if is_unencrypted(url):
        console.warn("That address is not encrypted, so others on the network can read what is sent.")
    if asks and _is_at_terminal() and not typer.confirm("Go ahead?"):
        raise RecallError("Nothing was sent, and nothing was changed.")
    try:
        remote.head()
    except UnreachableError as error:
        raise RecallError(f"{error} The repository must exist. Nothing was changed.") from None
    with _only_sync(recall):
        earlier = SyncSettings.load(home)
        if earlier.url != url:
            _forget_remote(recall)
        replace(leaving_out.leave_out(recall, earlier, left_out), url=url).save(home)
        console.report(None, ["Sync is on. It runs in the background when a session starts and ends."])
        _exchange(console)
    if _is_at_terminal():
        _warn_if_it_needs_prompts(recall, url)


def sync_now(recall: Recall, *, as_json: bool) -> None:
    """Exchange with the remote."""
    require_on(recall)
    apply_waiting_events(recall)
    with _only_sync(recall):
        _exchange(_console(recall, as_json=as_json))


def show_status(recall: Recall, *, as_json: bool) -> None:
    """Print the remote, how the last sync went, and what becomes of each project."""
    settings, status = SyncSettings.load(recall.home.path), Status.load(recall.home.path)
    rows = leaving_out.listing(recall, settings)
    data = {
        "is_on": bool(settings.url),
        "remote": settings.url or None,
        "synced_at": _moment(status.synced_at),
        "tried_at": _moment(status.tried_at),
        "failures": status.failures,
        "error": status.error or None,
        "problems": status.problems,
        "projects": rows,
    }
    if settings.url:
        lines = [f"Sync is on, with {settings.url}.", health.in_words(status), "", *_table(rows)]
    else:
        lines = ["Sync is off. Turn it on with `recall sync setup URL`."]
        lines += (f"{each.name} will be left out." for each in settings.left_out)
    _console(recall, as_json=as_json).report(data, lines)


def leave_out(recall: Recall, names: Sequence[str]) -> None:
    """Keep projects on this machine. It works before setup too."""
    recall.require_user("change what sync leaves out")
    with _only_sync(recall):
        settings = leaving_out.leave_out(recall, SyncSettings.load(recall.home.path), names)
        settings.save(recall.home.path)
    lines = [f"Left out: {', '.join(dict.fromkeys(each.name for each in settings.left_out))}."]
    if settings.url:
        lines.append("What was sent before stays on the remote and on your other machines.")
    _console(recall).report(None, lines)


def include(recall: Recall, names: Sequence[str]) -> None:
    """Let projects travel again."""
    recall.require_user("change what sync leaves out")
    with _only_sync(recall):
        leaving_out.include(recall, SyncSettings.load(recall.home.path), names).save(recall.home.path)
    _console(recall).report(None, [f"No longer left out: {', '.join(names)}."])


def turn_off(recall: Recall) -> None:
    """Forget the remote. What was left out stays so, in case sync is set up again."""
    recall.require_user("turn sync off")
    if not SyncSettings.load(recall.home.path).url:
        _console(recall).report(None, ["Sync is already off."])
        return
    with _only_sync(recall):
        settings = SyncSettings.load(recall.home.path)
        replace(settings, url="").save(recall.home.path)
        _forget_remote(recall)
    _console(recall).report(
        None, [f"Sync is off. Your memories stay here, and so does the copy at {settings.url}."]
    )


def _refuse_a_projects_remote(recall: Recall, *urls: str) -> None:
    for project in (recall.project(), *Curator(recall).projects().values()):
        if any(map(project.is_at, urls)):
            raise RecallError(
                f"That is the repository of the project {project.name}, so all who can read its code could "
                "read your memories. Make a private repository for them, or add --force."
            )


def _warn_if_it_needs_prompts(recall: Recall, url: str) -> None:
    try:
        Remote(url, places.mirror(recall.home.path), recall.environ).head()
    except UnreachableError:
        _console(recall).warn(
            "Git reaches that remote only by asking you, which a background sync never does. Use an ssh "
            "agent or a credential helper, or run `recall sync` yourself."
        )


def _forget_remote(recall: Recall) -> None:
    mirror.discard(places.mirror(recall.home.path))
    places.status(recall.home.path).unlink(missing_ok=True)


def _exchange(console: Scope) -> None:
    """Sync and report, with what background syncs have left to tell."""
    home = console.recall.home.path
    summary = running.sync(console.recall, may_prompt=_is_at_terminal())
    if summary.waiting and (name := _claim_this_clone(console.recall)) in summary.waiting:
        summary.waiting.remove(name)
    status = Status.load(home)
    summary.conflicts += status.untold_conflicts
    summary.problems = list(dict.fromkeys([*status.problems, *summary.problems]))
    replace(status, untold_conflicts=0, are_problems_told=True).save(home)
    lines = [f"Memories: {summary.sent:,} sent, {summary.received:,} received."]
    if summary.checkpoints_received:
        lines.append(f"Checkpoints: {summary.checkpoints_received:,} received.")
    if summary.purges_sent or summary.purges_received:
        lines.append("A purge was sent." if summary.purges_sent else "A purge was repeated here.")
    if summary.waiting:
        lines.append(f"Waiting for a clone: {', '.join(summary.waiting)}.")
    if summary.without_remote:
        lines.append(f"Kept here, with no git remote: {', '.join(summary.without_remote)}.")
    if summary.conflicts:
        lines.append(background.conflicts_in_words(summary.conflicts))
    console.report(asdict(summary), lines)
    for problem in summary.problems:
        console.warn(problem)


def _claim_this_clone(recall: Recall) -> str:
    """If the command runs in the clone that a project waits for, note that and return the project's name."""
    project = recall.project()
    with recall.write() as transaction:
        key = transaction.project_id(project) or ""
        name, _, is_here = Replicas(recall, transaction).projects().get(key, ("", (), True))
        if is_here:
            return ""
        transaction.register_project(project)
    return name


def _table(rows: Sequence[leaving_out.Listed]) -> Iterator[str]:
    width = max(len(row["name"]) for row in rows)
    for row in rows:
        count = f"{row['memories']:>6,} {'memory  ' if row['memories'] == 1 else 'memories'}"
        about = ", ".join(filter(None, (row["known_as"], _STATES[row["state"]])))
        yield f"  {row['name']:{width}} {count}  {about}".rstrip()


def _only_sync(recall: Recall) -> AbstractContextManager[None]:
    return running.only_sync(recall.home.path, lambda: print("Waiting for another sync.", file=sys.stderr))


def _console(recall: Recall, *, as_json: bool = False) -> Scope:
    return Scope(recall=recall, project=recall.project(recall.home.path), as_json=as_json)


def _is_at_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()


def _moment(seconds: float) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else None
