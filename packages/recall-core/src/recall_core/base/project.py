"""Finding the project that a folder belongs to. It reads git's files: a hook has no time to run git."""

from __future__ import annotations

import os
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path

from recall_core.base.home_path import user_folder
from recall_core.base.public import public
from recall_core.base.records import Record
from recall_core.base.text import storable, usable_path


@public("name", "is_at")
class Project(Record):
    """A project as seen from one folder. The store finds its id through the aliases."""

    #: The main checkout, or the folder itself outside git.
    root: str
    #: The checkout that the folder is in.
    worktree: str
    #: Two folders that share one of these names are the same project. The most reliable comes first.
    aliases: tuple[str, ...]
    #: Less reliable names, tried only if no alias is known. One is the upstream of a fork. Another is the
    #: path, so that a folder keeps its memories when it becomes a repository.
    hints: tuple[str, ...] = ()
    #: The folder that git shares among worktrees.
    git_dir: str | None = None

    @property
    def name(self) -> str:
        """The name of its root folder."""
        return os.path.basename(self.root) or self.root

    @property
    def own_git_dir(self) -> str:
        """The folder that holds this one checkout's HEAD and index."""
        return str(_own_git_dir(Path(self.worktree)))

    @property
    def checkout(self) -> str:
        """The alias of this one checkout. It is empty outside git, or if `project_id` pins the project."""
        return self.aliases[0] if self.git_dir and self.aliases[0].startswith("checkout:") else ""

    @property
    def remotes(self) -> frozenset[str]:
        """The aliases of its main remote and of that remote's forks."""
        return frozenset(each for each in (*self.aliases, *self.hints) if each.startswith("remote:"))

    def is_at(self, url: str) -> bool:
        """True if a git URL or an absolute path names this repository, its main remote or a fork of that."""
        address = _address(url, Path(self.root))
        return f"remote:{address}" in self.remotes or address in (self.root, self.worktree)


def locate(
    folder: str | Path, pinned_id: str | None = None, environ: Mapping[str, str] = os.environ
) -> Project:
    """Return the project of `folder`, which need not exist. A `pinned_id` replaces the project's aliases.

    A repository at the home folder, as for dotfiles, does not claim the folders under it.
    """
    project = _locate(folder, below=Path(home_folder(environ)))
    return project.replace(aliases=(pin_alias(pinned_id),), hints=()) if pinned_id else project


def repository_of(folder: str | Path) -> Project:
    """Return the repository that git would use in `folder`, even one at the home folder."""
    return _locate(folder, below=None)


def home_folder(environ: Mapping[str, str]) -> str:
    """Return the real path of the user's home folder."""
    return os.path.realpath(user_folder(environ))


def pin_alias(pinned_id: str) -> str:
    """Return the alias of a project that the `project_id` setting names."""
    return f"pin:{storable(pinned_id)}"


def checked_out_branch(folder: str, *, even_if_empty: bool = False) -> str | None:
    """Return the branch's name, or None outside git, on a detached head, or before the first commit.

    With `even_if_empty`, a branch has its name before the first commit too.
    """
    project = repository_of(folder)
    reference = _read(_own_git_dir(Path(project.worktree)) / "HEAD").partition("ref: ")[2]
    if not (project.git_dir and reference):
        return None
    common = Path(project.git_dir)
    packed_refs = _read(common / "packed-refs") + "\n"
    has_commit = os.path.isfile(common / reference) or f" {reference}\n" in packed_refs
    return reference.removeprefix("refs/heads/") if has_commit or even_if_empty else None


def share_work(first: Project, second: Project) -> bool:
    """True if one checkout has had a commit that was made in the other, as far as git's logs show.

    Projects that began from one template share commits too, but those were made in neither.
    """
    (made_here, seen_here), (made_there, seen_there) = _commits(first), _commits(second)
    return bool((made_here - made_there) & seen_there or (made_there - made_here) & seen_here)


def _commits(checkout: Project) -> tuple[set[str], set[str]]:
    """Return the commits that were made in a checkout, and all that its references have pointed to."""
    git_dir = Path(checkout.git_dir or "")
    made, seen = set(), {line.partition(" ")[0] for line in _read(git_dir / "packed-refs").splitlines()}
    for log in (git_dir / "logs").rglob("*"):
        for line in _read(log).splitlines():  # "OLD NEW WHO WHEN<tab>WHAT"
            commit = line.partition(" ")[2].partition(" ")[0]
            seen.add(commit)
            if line.partition("\t")[2].startswith("commit"):
                made.add(commit)
    return made, seen


def _locate(given: str | Path, below: Path | None) -> Project:
    """Look for a repository in the folder, and then in its parents until `below` is reached."""
    folder = Path(os.path.realpath(usable_path(str(given))))
    for worktree in (folder, *takewhile(lambda parent: parent != below, folder.parents)):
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
    # Read only a regular file, since opening a pipe would hang the hook.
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
    """Return a name for this checkout that survives a move, and differs if its path is used again."""
    try:
        written_once = (git_dir / "description").stat()
    except OSError:
        return f"checkout:{git_dir}"
    return f"checkout:{written_once.st_ino}:{written_once.st_mtime_ns}"


def _identifying_remotes(git_dir: Path, root: Path) -> list[str]:
    """Return the address of the main remote, then those of its forks.

    Other remotes are left out, since unrelated projects may share a template or a vendored library.
    """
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
    """Reduce a remote's URL to `host/path`, without credentials or a port, so that SSH and HTTPS agree."""
    scheme, has_scheme, rest = url.partition("://")
    if has_scheme and scheme != "file":
        host, _, path = rest.rpartition("@")[2].partition("/")
    elif not has_scheme and url.partition("/")[0].find(":") > 1:
        host, _, path = url.rpartition("@")[2].partition(":")
    else:
        return os.path.realpath(root / (rest or url)).removesuffix(".git").rstrip("/")
    path = path.partition("?")[0].strip("/").removesuffix(".git")
    return f"{host.partition(':')[0]}/{path}".lower()
