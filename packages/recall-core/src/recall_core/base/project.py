"""Which project a folder belongs to, read from git's own files: a hook has no time to run git."""

from __future__ import annotations

import os
from pathlib import Path

from recall_core.base.public import public
from recall_core.base.records import Record
from recall_core.base.text import storable, usable_path


@public("name")
class Project(Record):
    """A project as seen from one folder. The store finds its id through the aliases."""

    #: The main checkout, or the folder itself outside git.
    root: str
    worktree: str
    #: Each of these proves that two folders are one project. The surest comes first.
    aliases: tuple[str, ...]
    #: Weaker signs, tried only if no alias is known: the upstream of a fork, and the path, which lets a
    #: folder become a repository without losing anything.
    hints: tuple[str, ...] = ()
    #: The folder that git shares among worktrees.
    git_dir: str | None = None

    @property
    def name(self) -> str:
        return os.path.basename(self.root) or self.root

    @property
    def checkout(self) -> str:
        """The alias of this very checkout; empty outside git, or if the project is pinned."""
        return self.aliases[0] if self.git_dir and self.aliases[0].startswith("checkout:") else ""


def locate(folder: str | Path, pinned_id: str | None = None) -> Project:
    """The project of `folder`, which need not exist."""
    project = _locate(Path(os.path.realpath(usable_path(str(folder)))))
    return project.replace(aliases=(pin_alias(pinned_id),), hints=()) if pinned_id else project


def pin_alias(pinned_id: str) -> str:
    return f"pin:{storable(pinned_id)}"


def checked_out_branch(folder: str) -> str | None:
    """None outside git, on a detached head, and before the first commit."""
    project = locate(folder)
    reference = _read(_own_git_dir(Path(project.worktree)) / "HEAD").partition("ref: ")[2]
    common = Path(project.git_dir or "")
    is_born = os.path.isfile(common / reference) or f" {reference}\n" in _read(common / "packed-refs") + "\n"
    return reference.removeprefix("refs/heads/") if project.git_dir and reference and is_born else None


def _locate(folder: Path) -> Project:
    for worktree in (folder, *folder.parents):
        if git_dir := _common_git_dir(worktree):
            root = git_dir.parent if git_dir.name == ".git" else worktree
            remotes = [storable(f"remote:{address}") for address in _identifying_remotes(git_dir, root)]
            return Project(
                root=storable(str(root)),
                worktree=storable(str(worktree)),
                aliases=(storable(_checkout_alias(git_dir)), *remotes[:1]),
                hints=(*remotes[1:], storable(f"path:{root}")),
                git_dir=str(git_dir),
            )
    path = storable(str(folder))
    return Project(root=path, worktree=path, aliases=(f"path:{path}",))


def _read(path: Path) -> str:
    # Only a regular file: opening a pipe would hang the hook.
    if not os.path.isfile(path):
        return ""
    try:
        with path.open("rb") as file:
            return os.fsdecode(file.read(1 << 20)).strip()
    except OSError:
        return ""


def _own_git_dir(worktree: Path) -> Path:
    pointer = _read(worktree / ".git")
    return worktree / (pointer.removeprefix("gitdir:").strip() if pointer.startswith("gitdir:") else ".git")


def _common_git_dir(worktree: Path) -> Path | None:
    git_dir = _own_git_dir(worktree)
    if not os.path.lexists(git_dir / "HEAD"):
        return None
    return Path(os.path.realpath(git_dir / _read(git_dir / "commondir")))


def _checkout_alias(git_dir: Path) -> str:
    """Name this very checkout: it is the same after a move, and new when its path is used again."""
    try:
        written_once = (git_dir / "description").stat()
    except OSError:
        return f"checkout:{git_dir}"
    return f"checkout:{written_once.st_ino}:{written_once.st_mtime_ns}"


def _identifying_remotes(git_dir: Path, root: Path) -> list[str]:
    """The main remote, then its forks. A template or a vendored library is a remote of unrelated projects."""
    remotes = {name: _address(url, root) for name, url in _remote_urls(_read(git_dir / "config")).items()}
    if not remotes:
        return []
    main = remotes.get("origin") or next(iter(remotes.values()))
    forks = [address for address in remotes.values() if os.path.basename(address) == os.path.basename(main)]
    return list(dict.fromkeys([main, *forks]))


def _remote_urls(config: str) -> dict[str, str]:
    urls: dict[str, str] = {}
    remote = None
    for line in map(str.strip, config.splitlines()):
        if line.startswith("["):
            section, _, name = line[1:].partition("]")[0].partition(" ")
            remote = name.strip('" ') if section.lower() == "remote" else None
        key, _, value = line.partition("=")
        if remote and key.strip().lower() == "url" and (url := value.strip().strip('"')):
            urls.setdefault(remote, url)
    return urls


def _address(url: str, root: Path) -> str:
    """`host/path`, the same over SSH and HTTPS, without credentials or a port."""
    scheme, has_scheme, rest = url.partition("://")
    if has_scheme and scheme != "file":
        host, _, path = rest.rpartition("@")[2].partition("/")
    elif not has_scheme and url.partition("/")[0].find(":") > 1:
        host, _, path = url.rpartition("@")[2].partition(":")
    else:
        return os.path.realpath(root / (rest or url)).removesuffix(".git").rstrip("/")
    path = path.partition("?")[0].strip("/").removesuffix(".git")
    return f"{host.partition(':')[0]}/{path}".lower()
