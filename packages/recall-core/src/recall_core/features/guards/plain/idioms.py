"""Acts that developers name in words, such as "force push", and not by their command or code."""

from __future__ import annotations

from collections.abc import Iterator

from recall_core.base.guard import Guard
from recall_core.features.guards.plain.commands import command_guards
from recall_core.features.guards.plain.places import PLACES
from recall_core.features.guards.plain.reading import Reading, match_start
from recall_core.features.guards.plain.tools import PUSHING
from recall_core.features.guards.plain.words import INSTALLERS

_JS = (*PLACES["typescript"], *PLACES["javascript"])
_USE = r"(?:(?:use|add|write|leave|introduce|do|create) )?(?:an? |any |the )?"
_EDIT = r"(?:hand-edit|edit|modify|change|touch)(?: or \w+)? (?:the |any |an? )?"
_WORK = r"(?: (?:my |your |the |any )?(?:changes|work|code|anything|commits?))?"
_LOCKFILES = ("*.lock", "*-lock.json", "*-lock.yaml", "bun.lockb", "go.sum", "*.lockfile", "Package.resolved")
_GENERATED = ("generated", "__generated__", "*.generated.*", "*.gen.*", "*.pb.go", "*_pb2.py", "*.g.dart")
# To these, a word such as "deploy" is the name of a file.
_FILE_TOOLS = "git|mkdir|rm|cp|mv|touch|chmod|tar|pytest"
ANY_PROGRAM = Guard(kind="command", programs=("*",))
_MIGRATE = "migrate|db:migrate|ecto.migrate"
_SKIPS = (
    *("it.skip(", "test.skip(", "describe.skip(", "xit(", "@pytest.mark.skip", "@Disabled", "#[ignore]"),
    *("@unittest.skip(", "pytest.skip(", "self.skipTest(", "t.Skip(", "xdescribe(", "@Ignore"),
)


def _against_commands(*lines: str) -> list[Guard]:
    return [guard for line in lines for guard in command_guards(line.split())]


def _against_code(*patterns: str, paths: tuple[str, ...] = ()) -> list[Guard]:
    return [Guard(kind="content", patterns=patterns, paths=paths)]


def _against_editing(paths: tuple[str, ...]) -> list[Guard]:
    return [Guard(kind="path", paths=paths, access=("create", "edit"))]


_IDIOMS = {
    rf"{_USE}(?:git )?force[- ]?push(?:es|ing)?|push(?: with)? `?(?:--force|-f)`?": _against_commands(
        "git push --force"
    ),
    r"(?:skip|bypass|disable) (?:the |any )?(?:git |pre-commit |commit )?hooks?"
    r"|(?:use |pass )?`?--no-verify`?": _against_commands("git commit --no-verify", "git push --no-verify"),
    r"amend(?: an?| my| your)?(?: commits?)?|(?:use |pass )?`?--amend`?": _against_commands(
        "git commit --amend"
    ),
    rf"{_USE}hard[- ]resets?": _against_commands("git reset --hard"),
    rf"(?:git )?push{_WORK}": [*_against_commands("git push"), PUSHING],
    # "Commit anything in dist/" is about those files, and not about where the command runs.
    rf"(?:git )?commit(?! (?:anything|code) (?:in|under|inside) `?\.?\w\S*/){_WORK}"
    r"|(?:make|create) (?:a |any )?commits?": _against_commands("git commit"),
    r"push (?:git |any )?tags": _against_commands("git push --tags", "git push --follow-tags"),
    rf"{_USE}(?:wildcard|star) imports?": _against_code(r"import \*", paths=("*.py",)),
    r"rebase": [each.replace(unless=("--abort", "--continue")) for each in _against_commands("git rebase")],
    rf"(?:(?:use|run) )?`?(?:git.)?stash`?{_WORK}": [
        each.replace(unless=("list", "show", "pop", "apply")) for each in _against_commands("git stash")
    ],
    r"merge (?:an? |the |your own )?(?:prs?|pull requests?)": _against_commands("gh pr merge"),
    r"(?:open|create) (?:an? )?(?:prs?|pull requests?)": _against_commands("gh pr create"),
    r"(?:install|add) (?:\w+ )?globally|global (?:npm )?installs?": _against_commands(
        "npm install -g", "pnpm add -g", "yarn global add"
    ),
    r"(?:start|run) (?:the |a )?dev server": _against_commands(
        "npm dev", "pnpm dev", "yarn dev", "bun dev", "next dev"
    ),
    r"(?:add|install|introduce|bring in|pull in) (?:an? |any )?"
    r"(?:(?:new|additional|extra|external|third.party) )*"
    r"(?:dependenc(?:y|ies)|deps?|packages?|librar(?:y|ies))": [
        Guard(kind="command", programs=(INSTALLERS,), subcommand=("add|require",)),
        Guard(kind="command", programs=("npm|pnpm|bun",), subcommand=("install|i", "*")),
        Guard(kind="command", programs=("go",), subcommand=("get",), unless=("-u", "./...")),
    ],
    r"pipe (?:an? )?(?:curl|wget|download\w*|remote|install\w*)(?: scripts?| output)?(?: straight| directly)?"
    r" (?:in)?to (?:an? |the )?(?:shell|bash|sh)"
    r"|(?:use |run )?`?(?:curl|wget)[^|]{0,20}\|.?(?:sudo.)?(?:ba)?sh`?": [
        Guard(kind="command", programs=("sh", "bash", "zsh"), fed_by=("curl", "wget"))
    ],
    r"ssh(?: (?:in)?to (?:the |any )?(?:servers?|box(?:es)?|machines?|hosts?))?": _against_commands("ssh"),
    rf"{_USE}(?:`?:latest`?(?: tags?)?|`?latest`? (?:image )?tags?)"
    r"|tag (?:\w+ )?images (?:as|with) `?:?latest`?": [
        Guard(kind="command", programs=("docker", "podman"), arguments=("*:latest",))
    ],
    r"publish(?: (?:an? |the )?(?:packages?|crates?|gems?|releases?))?"
    r"(?: to (?:npm|pypi|crates.io|the (?:registry|feed)))?": [
        Guard(kind="command", programs=(INSTALLERS,), subcommand=("publish",)),
        *_against_commands("twine upload", "gem push", "dotnet nuget push"),
    ],
    r"deploy(?: anything)?": [ANY_PROGRAM.replace(subcommand=("deploy",), unless=(_FILE_TOOLS,))],
    r"(?:run|apply) (?:the |any )?(?:database |db )?migrations": [
        ANY_PROGRAM.replace(arguments=(_MIGRATE,), unless=("status", "--plan", "--check", _FILE_TOOLS))
    ],
    r"(?:run )?`?drop.(?:an? |any )?(?:table|database)s?`?": [
        Guard(kind="command", programs=("psql|mysql|sqlite3",), arguments=("drop table|drop database",))
    ],
    rf"{_EDIT}lock ?files?": _against_editing(_LOCKFILES),
    rf"{_EDIT}(?:auto-?)?generated (?:files?|code)": _against_editing(_GENERATED),
    rf"{_EDIT}vendored (?:files?|code|dependencies)": _against_editing(("vendor", "third_party")),
    rf"{_EDIT}(?:terraform state(?: files?)?|state files?)": _against_editing(("*.tfstate",)),
    rf"{_EDIT}(?:(?:ci|github(?: actions)?) workflows?|ci config\w*)": _against_editing(
        (".github/workflows", ".gitlab-ci.yml")
    ),
    rf"{_USE}default exports?": _against_code("export default", paths=_JS),
    rf"{_USE}(?:`any`(?: types?)?|any types?|any$|any(?= in ))": _against_code(
        ": any", "as any", "<any>", ", any>", paths=PLACES["typescript"]
    ),
    rf"{_USE}bare `?excepts?:?`?(?: clauses?| blocks?)?": _against_code("except:", paths=("*.py",)),
    rf"{_USE}inline styles?": _against_code(
        "style={{", 'style="', paths=("*.tsx", "*.jsx", "*.vue", "*.html")
    ),
    rf"{_USE}(?:force[- ]unwrap(?:s|ping)?)": _against_code(
        "try!", "as!", ")!", "]!", "!.", paths=("*.swift",)
    ),
    rf"{_USE}relative imports?": _against_code("^from .", paths=("*.py",))
    + _against_code("from './", "from '../", paths=_JS),
    rf"{_USE}class components?": _against_code("extends Component", "extends React.Component", paths=_JS),
    r"(?:skip|disable|switch off|turn off) (?:an? |any |the )?(?:failing )?tests?": _against_code(*_SKIPS),
}


def idioms_at(text: str) -> Iterator[Reading]:
    """Yield a reading for each idiom that the text starts with."""
    for pattern, guards in _IDIOMS.items():
        if found := match_start(pattern, text):
            yield Reading(guards, found.rest)
