"""The options that a command gives, in each spelling that its program reads the same way."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from recall_core.shell.command import Command
from recall_core.shell.options import GIT_VALUE_LETTERS, SINGLE_DASH_PROGRAMS

#: The most short options that one word such as `-abc` is taken to hold.
MAX_CLUSTER = 5

# Programs, their subcommand if they have any, and options. A slash joins the spellings of one option, and a
# final `=` means that it takes a value. An option of git's is also listed if its name starts another's,
# or it would be taken for an abbreviation of that one.
_OPTIONS = """
    git add: --all/-A --force/-f --update/-u --patch/-p --interactive/-i --dry-run/-n
    git am: --no-verify/-n --signoff/-s
    git branch: --delete/-d --force/-f --move/-m --copy/-c --remotes/-r --all/-a --format=
    git checkout: --force/-f --patch/-p --ours --theirs --orphan=
    git clean: --force/-f --dry-run/-n --interactive/-i --exclude/-e=
    git commit: --all/-a --amend --no-verify/-n --no-verbose --signoff/-s --gpg-sign/-S --no-gpg-sign
    git commit: --allow-empty --allow-empty-message --no-edit --fixup= --file/-F= --message/-m= --dry-run
    git merge: --no-verify --no-verify-signatures --no-verbose --no-ff --ff --ff-only --squash --abort
    git merge: --strategy/-s= --strategy-option/-X=
    git pull: --rebase/-r --force/-f --no-verify --no-verify-signatures --no-verbose --ff --ff-only
    git push: --force/-f --force-with-lease --force-if-includes --delete/-d --set-upstream/-u --dry-run/-n
    git push: --no-verify --no-verbose --tags --follow-tags --all --mirror --prune --push-option/-o= --repo=
    git rebase: --interactive/-i --no-verify --no-verbose --abort --continue --exec/-x= --root --onto=
    git reset: --hard --soft --mixed --merge --keep
    git restore: --staged/-S --worktree/-W --source/-s=
    git rm: --force/-f --cached --dry-run/-n
    git stash: --include-untracked/-u --all/-a --keep-index/-k
    git switch: --discard-changes/--force/-f --create/-c= --force-create/-C= --detach/-d
    git tag: --delete/-d --force/-f --annotate/-a --sign/-s --format= --message/-m=
    git worktree: --force/-f
    rm: --recursive/-r/-R --force/-f
    chmod,chown,chgrp: --recursive/-R
    curl: --insecure/-k --request/-X=
    npm,pnpm,bun install,i,add,uninstall,remove,update: --global/-g
    npm install,i,add: --save-dev/-D --save-exact/-E --force/-f
    pip,pip3 install: --upgrade/-U --editable/-e= --requirement/-r= --index-url/-i=
    docker,podman,docker-compose rm,rmi,prune: --force/-f
    docker,podman prune: --all/-a
    docker,podman,docker-compose down,rm: --volumes/-v
    docker,podman,docker-compose up: --detach/-d
    kubectl,oc: --namespace/-n= --all-namespaces/-A
    helm: --namespace/-n=
    terraform,tofu: -auto-approve/--auto-approve -destroy/--destroy -target/--target=
    gh merge: --squash/-s --rebase/-r --merge/-m --delete-branch/-d
    gh create: --draft/-d --base/-B=
    heroku: --app/-a=
    jest: --updateSnapshot/-u
    vitest: --update/-u
"""

#: Each spelling of an option, with all of its spellings and whether it takes a value.
Options = dict[str, tuple[tuple[str, ...], bool]]


def typed_flags(command: Command) -> Iterator[str]:
    """Yield each option as it was typed: alone, as `name=value`, and as the letters of a cluster."""
    for word, following in _with_next(command.arguments):
        if word.startswith("-"):
            yield from (word, word.partition("=")[0], f"{word}={following}", *_letters(word, command))


def respelled_flags(command: Command) -> Iterator[str]:
    """Yield every spelling of each option that is known for this program and subcommand."""
    words, options = _own_words(command)
    is_value = False
    for word, following in _with_next(words if options else ()):
        if is_value or not word.startswith("-"):
            is_value = False
            continue
        name, has_value, value = word.partition("=")
        names = [name] if name in options or name.startswith("--") else list(_letters(word, command))
        for at, each in enumerate(names, 1):
            spellings, takes_value = options.get(_in_full(each, options, command), ((), False))
            yield from spellings
            if takes_value:
                is_value = not has_value and at == len(names) and (each == name or len(name) == at + 1)
                given = following if is_value else value or name[at + 1 :]
                yield from (f"{spelling}={given}" for spelling in spellings)
                break


def needs_value(program: str, subcommand: str, flag: str) -> bool:
    """True if the option is known to take a value."""
    return any(_options(program, each).get(flag, ((), False))[1] for each in ("", subcommand))


def _own_words(command: Command) -> tuple[tuple[str, ...], Options]:
    """Return the arguments between a known subcommand and `--`, and the options that may be among them."""
    words = tuple(takewhile(lambda word: word != "--", command.arguments))
    # Only git's own options are known well enough to say which operand is its subcommand.
    for subcommand in ("", *command.operands[: 1 if command.program == "git" else 4]):
        if (options := _options(command.program, subcommand)) and (not subcommand or subcommand in words):
            return words[words.index(subcommand) + 1 :] if subcommand else words, options
    return (), {}


def git_subcommand(command: Command) -> str:
    return next(iter(command.operands), "") if command.program == "git" else ""


def _with_next(words: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    return zip(words, (*words[1:], ""), strict=False)


def _letters(word: str, command: Command) -> Iterator[str]:
    """Yield `-a`, `-b` and `-c` for `-abc`, as far as a letter that takes the rest for its value."""
    name = word.partition("=")[0]
    if name[1:2].isalpha() and name[2:].isdigit():  # as in `-j8`
        yield from (name[:2], f"{name[:2]}={name[2:]}")
    if name[1:].isalpha() and len(name) <= MAX_CLUSTER + 1 and command.program not in SINGLE_DASH_PROGRAMS:
        for letter in name[1:]:
            yield f"-{letter}"
            if letter in GIT_VALUE_LETTERS.get(git_subcommand(command), ""):
                break


def _in_full(name: str, options: Options, command: Command) -> str:
    """Return the long option that git takes this one to be short for, or else the name itself."""
    if name in options or command.program != "git" or not name.startswith("--"):
        return name
    longer = [each for each in options if each.startswith(name)]
    return longer[0] if len(longer) == 1 else name


def _options(program: str, subcommand: str) -> Options:
    return {
        spelling: (spellings, option.endswith("="))
        for option in _rows().get((program, subcommand), ())
        for spellings in [tuple(option.removesuffix("=").split("/"))]
        for spelling in spellings
    }


@cache
def _rows() -> dict[tuple[str, str], list[str]]:
    rows: dict[tuple[str, str], list[str]] = {}
    for row in _OPTIONS.strip().splitlines():
        commands, _, options = row.strip().partition(": ")
        programs, _, subcommands = commands.partition(" ")
        for program in programs.split(","):
            for subcommand in subcommands.split(","):
                rows.setdefault((program, subcommand), []).extend(options.split())
    return rows
