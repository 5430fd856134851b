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

#: Subcommands that show what the program would do in the folder where it runs.
PLANNING_SUBCOMMANDS = _table("""
    terraform tofu terragrunt: plan
    pulumi: preview
    cdk: diff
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

#: Options whose value is a path to leave out. Not switches, such as `--ignore-existing`.
EXCLUDING = r"--?(?:i?exclude|ignore|skip|omit)(?:-(?:dirs?|paths?|files?|globs?|patterns?))?"
EXCLUDING_LETTERS = _table("""
    zip diff: -x
    restic borg: -e
    fd: -E
    tree: -I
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

#: The operands of these are never subcommands, or may come in any order.
WITHOUT_SUBCOMMANDS = vocabulary("rm chmod chown cat kill pkill gradle gradlew mvn make")

# Some programs, a colon, and then flags or subcommands that mean the same to those programs.
_SYNONYMS = """
    git rm docker: --force -f; git: --all -A; git: --signoff -s; git: --interactive -i;
    rm chmod chown: -r -R --recursive; docker docker-compose: -v --volumes; docker: -a --all;
    npm pnpm yarn bun: -g --global; npm: install i add; pnpm bun: install i; pip: -U --upgrade;
    kubectl helm: -n --namespace; heroku: -a --app; cargo: -p --package; helm: uninstall delete;
    terraform tofu: -auto-approve --auto-approve; gh: --draft -d; curl: -k --insecure;
    gradle gradlew: -x --exclude-task; scancel: -u --user; sbatch srun: -p --partition;
    conda mamba: -c --channel; kubectl: -A --all-namespaces; dbt: --target -t; dotnet: -g --global;
    jest: -u --updateSnapshot; vitest: -u --update; kubectl: namespace namespaces ns;
"""


def synonyms(program: str, word: str) -> list[str]:
    """Return all the spellings of a program's flag or subcommand, or none if it has only the one."""
    for row in _SYNONYMS.split(";"):
        programs, _, words = row.partition(":")
        if program in programs.split() and word in words.split():
            return words.split()
    return []
