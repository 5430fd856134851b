"""Habits that show in git's history."""

import re
from collections.abc import Iterator

from recall_repo.facts.findings import Finding

SOURCE = "git history"
COMMITS = 100
MIN_COMMITS = 5
USUAL_SHARE = 0.6
TIMEOUT_SECONDS = 10

_STYLES = {
    "follow Conventional Commits, as in `fix(scope): summary`": (
        r"(?:feat|fix|chore|docs|test|refactor|perf|build|ci|style|revert)(?:\([^)]*\))?!?: "
    ),
    "start with a ticket's key, as in `ABC-123 summary`": r"\[?[A-Z][A-Z0-9]+-\d+",
    "start with the area that they change, as in `area: summary`": r"[\w./-]+: ",
    "start with a capitalised summary, with no prefix": r"[A-Z][a-z]+ ",
}


def read_history(worktree: str) -> tuple[list[Finding], bytes]:
    """What it shows, and the text that shows it."""
    subject = "--format=%<(200,trunc)%s"
    log = _git(worktree, "rev-list", "--no-merges", f"--max-count={COMMITS}", subject, "HEAD", "--")
    tags = _git(
        worktree, "for-each-ref", "--count=20", "--sort=-creatordate", "--format=%(refname)", "refs/tags"
    )
    head = _git(worktree, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
    return list(_findings(log.split("\n")[1::2], tags.split(), head.strip())), (log + tags + head).encode()


def _findings(subjects: list[str], tags: list[str], head: str) -> Iterator[Finding]:
    for style, pattern in _STYLES.items() if len(subjects) >= MIN_COMMITS else ():
        if _is_usual(pattern, subjects):
            yield Finding("commit_style", style)
    for prefix in ("v", "") if tags else ():
        if _is_usual(rf"refs/tags/{prefix}\d+\.\d+\.\d+", tags):
            yield Finding("release_tags", f"{prefix}X.Y.Z")
    if head:
        yield Finding("default_branch", head.removeprefix("refs/remotes/origin/"))


def _is_usual(pattern: str, lines: list[str]) -> bool:
    return sum(bool(re.match(pattern, line)) for line in lines) >= USUAL_SHARE * len(lines)


def _git(worktree: str, *arguments: str) -> str:
    """Plumbing only: `git log` and `git status` run programs that the repository's config names."""
    from recall_repo.git import ask_git  # a hook imports this module, and reads no history

    return ask_git(worktree, *arguments, seconds=TIMEOUT_SECONDS) or ""
