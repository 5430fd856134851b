"""The places in which a word is the name of a package, a module or a revision, as in `pip install jinja2`."""

from recall_core.base.text import vocabulary
from recall_core.redaction.shapes import Shape

# Not from `shell.catalogue`, which this floor may not import. A missing tool costs only a masked name.
_PACKAGE_TOOLS = vocabulary("""
    apk apt apt-get asdf brew bun bundle cargo choco composer conan conda dart deno dnf dotnet expo flutter
    gem go helm mamba micromamba mise npm nuget opam pdm pip pip3 pipenv pipx pnpm pod poetry rustup rye snap
    uv vcpkg winget yarn yum zypper
""")
_PACKAGE_VERBS = vocabulary("install uninstall add remove require")
_GIT_VERBS = vocabulary("""
    add bisect blame branch checkout cherry-pick clone commit describe diff fetch grep log merge merge-base mv
    pull push rebase reflog remote reset restore rev-list rev-parse revert rm show stash submodule switch tag
    worktree
""")
_IMPORTS = vocabulary("import from require")
# As in "No module named" or "Unable to locate package".
_NOUNS = vocabulary("module package packages dependency distribution requirement branch")
# No other word, unless it is a program's path, changes what may follow.
_TELLING_WORDS = _PACKAGE_TOOLS | _PACKAGE_VERBS | _GIT_VERBS | _IMPORTS | _NOUNS | {"git", "commit"}
# These take a name or nothing. Any other option may take a key.
_SWITCHES = vocabulary("""
    -b -B -c -d -D -e -f -g -m -q -r -S -u -U -v -y --branch --cached --cask --delete --dev --fixup --force
    --global --hard --locked --mixed --oneline --onto --quiet --save --save-dev --save-exact --soft --source
    --squash --stat --upgrade --user --yes
""")


class Naming:
    """Follows the words of one command, or of one line of a text, and says what the next may look like."""

    def __init__(self, *, is_command: bool = True) -> None:
        self._is_command = is_command
        self._previous = ""
        #: The verbs of each tool that has been named, and the shape that their operands may have.
        self._verbs: dict[frozenset[str], Shape] = {}
        #: The shape that the verbs read so far allow.
        self._listed = Shape.PLAIN

    @property
    def allowed(self) -> Shape:
        """The most doubtful shape that the next word may have for being a name."""
        is_option = self._previous.startswith("-") and self._previous != "--"
        is_switch = self._previous in _SWITCHES or self._previous.startswith("--no-")
        return Shape.PLAIN if is_option and not is_switch else self._listed

    def read(self, word: str, *, opens_quote: bool = False) -> None:
        """Take in a word. A verb counts only after its tool: a script's `install` may take anything."""
        lowered = word.lower()
        if "/" in lowered or lowered in _TELLING_WORDS:
            self._read_telling(lowered, opens_quote=opens_quote)
        self._previous = "" if word.startswith("-") and "=" in word else word

    def _read_telling(self, lowered: str, *, opens_quote: bool) -> None:
        program = lowered.rpartition("/")[2]
        if program == "git":
            self._verbs[_GIT_VERBS] = Shape.REVISION
        elif program in _PACKAGE_TOOLS:
            self._verbs[_PACKAGE_VERBS] = Shape.NAME
        shapes = [shape for verbs, shape in self._verbs.items() if lowered in verbs]
        if lowered in _IMPORTS and (opens_quote or not self._previous or not self._is_command):
            shapes.append(Shape.NAME)
        elif not self._is_command and (lowered in _NOUNS or lowered == "commit"):
            shapes.append(Shape.REVISION if lowered == "commit" else Shape.NAME)
        self._listed = max([self._listed, *shapes])
