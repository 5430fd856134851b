"""What particular programs' options and subcommands mean."""

from recall_core.base.text import vocabulary


def _table(rows: str) -> dict[str, frozenset[str]]:
    """Read rows of the form "program program: word word" into each program's words."""
    pairs = (row.split(":") for row in rows.strip().splitlines())
    return {program: vocabulary(words) for names, words in pairs for program in names.split()}


#: Subcommands that only look or print.
INSPECTING_SUBCOMMANDS = _table("""
    git: status log diff show blame grep ls-files ls-tree rev-parse shortlog describe reflog cat-file
    docker podman: ps images inspect logs
    go: doc env list version
""")

#: Options that are followed by a message.
TEXT_OPTIONS = _table("""
    git: -m -am -sm --message --grep --author
    gh glab: -t -b --title --body --notes --description --search
    alembic hg svn jj: -m --message
""")

#: For a program listed here, every option that may come before its subcommand or files and takes a value.
VALUE_OPTIONS = _table("""
    git: -C -c --git-dir --work-tree --namespace
    grep egrep fgrep: -e -f -m -A -B -C --include --exclude --exclude-dir --max-count
    rg ag: -e -f -m -A -B -C -g -t -T --glob --type --max-count
    jq yq: -f -o --indent
    sed perl: -e -f --expression
    awk: -F -v -f
    head tail: -n -c
    cut sort: -d -f -k -t
    truncate: -s
    cp mv ln install: -t -m
    rsync: -e --exclude --include
    mkdir: -m
    rm touch cat tee chmod chown: --reference
""")

#: Options that name the folder in which the program works.
FOLDER_OPTIONS = _table("""
    git make go env: -C
    terraform tofu: -chdir
    pnpm: -C --dir
    npm: --prefix
    yarn bun: --cwd
    uv poetry: --directory
""")

#: Subcommands of git, each with the letters after which the rest of `-abc` is a value.
GIT_VALUE_LETTERS = {"commit": "umCcFSt", "log": "SGnL", "diff": "SGU", "checkout": "bB", "switch": "cC"}

#: `-abc` is one long option to these, and not three short ones.
SINGLE_DASH_PROGRAMS = vocabulary("""
    go terraform tofu packer find java javac xcodebuild swift mvn mvnw gcc g++ clang cmake ffmpeg openssl
""")
