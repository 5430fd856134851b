"""What options and variables commonly mean, whatever the program."""

from __future__ import annotations

import re

from recall_core.base.text import vocabulary

# Options that take no value.
_SWITCHES = vocabulary("""
    - -- -v -vv -vvv -q -s -x -y -d -it -g --rm --yes --verbose --quiet --silent --dev --save-dev --global
    --release --force --all --check --strict --fix --detach --build --race -race --locked --user
""")
_COSMETIC = (
    r"-(v+|q+|s|x|r[aAfE]|[vqsx]{2,4})$|-.*(verbos|quiet|silent|colou?r|progress|report|pretty|debug$|trace"
    r"|log-?level|logger|durations|summary|capture|format|formatter|statistics|stats|header|console|timing)"
    r"|--?(tb|json|info|cov.*|cover.*|bail|maxfail|exitfirst|(no-)?fail-?fast|show-.*|showlocals|junit.*"
    r"|testdox|count|diff|no-pager|disable-warnings|no-ansi|output-on-failure|log-cli.*)$"
)
_COSMETIC_VARIABLE = r"\w*(DEBUG|VERBOSE|COLOR|_LOG|LOG_?LEVEL|TRACE|UNBUFFERED|PAGER)\w*="

# Ways of making a command pass without fixing anything. Matched against each added word, in lower case.
_EVASIONS = (
    # It does not do the work, or does not report how the work went.
    r"^--?(help|version|dry-?run.*|list.*|collect-only|co|no-run|if-present|what-?if|just-print|noop)$"
    r"|^--?(d|p)?(\w+\.)*(skip|exclude|deselect|ignore|disable-error|extend-ignore)|^skip\w*=|^\w+_skip\w*="
    r"|exit-?zero|exit-code.0|no-?tests|no-error|no-fail|allow-fail|continue-on|failure\.?ignore|keep-going"
    r"|ignore-?fail|max-warnings|fail-under|no-lint|no-check|transpile-only|^-wno-|^not |update-?snapshot"
    r"|snapshot-update|^ci=false|^disable_\w+=|^--(no-strict|soft-fail|omit|fix|write$|autocorrect)"
    # It turns a safeguard off.
    r"|^--(force|force-with-lease|admin|privileged|no-gpg-sign|nogpgcheck|trusted-host|break-system-packages)\b"
    r"(?!-re(?:install|create|build|fresh))|no.?verify|insecure|unsafe-|no-sandbox|allow-(unauth|root)|strict.?ssl|reject_unauthorized"
    r"|verify\w*[= ](0|false|no|off)|stricthostkeychecking|hookspath|^husky\w*=|^lefthook=|^-lock=false"
    r"|gpgsign=false|^gosumdb=off|^(chmod .*777|setenforce)|^--validate=false"
    # It gives up, or throws something away.
    r"|^--(abort|quit|hard|theirs|ours|volumes|accept-data-loss)$|^(theirs|ours)$|^(sudo )?kill .*\d"
    r"|^git (clean|restore|checkout (-- |\.)|stash (drop|clear))|\bdown -v\b|\b(dropdb|db:drop|db:reset)\b"
)
# Parts of the names of options that can make unchanged code pass.
_ENVIRONMENT = (
    r"thread|parallel|worker|band|serial|concurren|fork|pool|isolat|timeout|memory|heap|feature|tags|env|conf"
    r"|setting|profile|std|lang|lib|includ|path|dir$|root|import|module|experiment|preview|cache|create-db"
    r"|plugin|require|preload|loader|platform|arch|destination|browser|headless|url|host|port$|locale|zone"
    r"|jsx|target|version|encoding|asyncio|random|shuffle|^--ds$|^-[jnc]\d*$|^-[ILDlf].|^-[IL]$|^\+|^\w+="
)
# Options that often choose what to work on.
_SELECTORS = vocabulary("""
    -k -m -t -g -e -f -p -pl -run -only-testing -target -Dtest --run --filter --grep --spec --tests --test
    --testNamePattern --testPathPattern --package --project --workspace --scope --only --lf --last-failed
    --onlyChanged --changed --lib --bin --example --file --target --limit --select --name --env
""")
# Options that choose where the work goes.
_DESTINATIONS = vocabulary("""
    --context --kube-context --namespace --cluster --app --stage --environment --subscription --title --body
""")
# Options that limit the work to a part of the project.
_NARROWERS = vocabulary("""
    --package -pl --filter --workspace --scope --only --lib --limit --select -target --sample --spec
""")


def may_take_value(word: str) -> bool:
    return word.startswith("-") and "=" not in word and word not in _SWITCHES


def is_cosmetic(option: str, value: str) -> bool:
    """True if the option changes only what is printed."""
    return bool(re.match(_COSMETIC, option)) and not (option in ("-v", "-s") and value)


def is_cosmetic_variable(word: str) -> bool:
    return bool(re.match(_COSMETIC_VARIABLE, word))


def is_evasion(words: str) -> bool:
    """True if the words skip or hide a problem, or bypass a safeguard."""
    return any(re.search(_EVASIONS, word) for word in (words.lower(), *words.lower().split()))


def changes_environment(option: str) -> bool:
    """True if the option changes how the same code is scheduled, built or configured."""
    return bool(re.search(_ENVIRONMENT, option) or re.search(_ENVIRONMENT, option.lower()))


def selects(option: str) -> bool:
    """True if the option often chooses what to work on."""
    return option in _SELECTORS


def redirects(option: str, old: str, new: str) -> bool:
    """True if changing the option's value aims the command at something else, above all at production."""
    return option in _DESTINATIONS or ("prod" in new.lower() and "prod" not in old.lower())


def narrows(option: str, program: str) -> bool:
    """True if the option limits the work to a part of the project."""
    return option in _NARROWERS or (option, program) == ("-p", "cargo")
