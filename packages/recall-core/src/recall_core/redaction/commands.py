"""Secrets passed as arguments to shell commands, SQL statements and login calls."""

from collections.abc import Iterator

from recall_core.redaction import argument_lists
from recall_core.redaction.names import HINTS, kind_of_name
from recall_core.redaction.scanner import QUOTED, Rule, Span, apply_rules, compiled, mentions, trimmed
from recall_core.redaction.stand_ins import is_description, is_literal
from recall_core.redaction.values import could_be_password, is_jargon, looks_like

_ARGUMENT = rf"""(?P<secret> {QUOTED} | [^\s"'`;|<>-][^\s"'`;|]*+ )"""
_GAP = r"(?:[\ \t]|\\\n)++"
_OTHER_ARGUMENTS = rf"(?: {_GAP} [^\s|;&]++ ){{0,16}}? {_GAP}"
_USER = r"""["']? (?:[\w$][^\s:"']*+)? """


def _is_password(value: str) -> bool:
    # `is_jargon` rules out the ports in `-p3307:3306`.
    return could_be_password(value) and (value.isdigit() or not is_jargon(value))


def _password_option(programs: str, option: str, hints: tuple[str, ...] = ()) -> Rule:
    """Make a rule for an option that takes a password in these programs only: elsewhere `-p` is a port."""
    pattern = rf"(?<![\w-]) (?:{programs}) {_OTHER_ARGUMENTS} (?:{option}) {_ARGUMENT}"
    return hints or tuple(programs.split("|")), pattern, _is_password


_OPTION_RULES: tuple[Rule, ...] = (
    # With a space after -p, these prompt for the password and the next word is something else.
    _password_option(
        r"mysql[a-z]{0,8}|mariadb(?:-[a-z]{1,8})?|7z[az]?|rar|unrar", "-p", ("mysql", "maria", "7z", "rar ")
    ),
    _password_option(
        r"(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|oc|cf)\ login", r"-p[\ =]?", (" login ",)
    ),
    _password_option("mongosh|mongodump|mongorestore|mongoexport|mongoimport|mongo|cqlsh", r"-p\ ?"),
    _password_option("redis-cli|valkey-cli", r"-a\ "),
    _password_option("sqlcmd|bcp|mosquitto_pub|mosquitto_sub|ipmitool|unzip|zip", r"-P\ ?"),
    _password_option("ldapsearch|ldapadd|ldapmodify|ldapdelete|ldapwhoami|add-generic-password", r"-w\ "),
    _password_option("smbclient|rpcclient", r"-U\ ? (?:[\w\\/.-]++)%"),
    _password_option(
        "curl|http|https|xh",
        rf"(?:-u|-U|-a|--user|--proxy-user|--auth)[\ =]? {_USER}:",
        ("curl", "http ", "xh "),
    ),
    _password_option("lftp", r"-u\ [\w.@-]++,"),
    _password_option(r"gh\ secret\ set", r"(?:-b|--body)[\ =]", ("gh secret",)),
    _password_option(
        r"secret\ set|create-secret|put-secret-value", r"--(?:value|secret-string)[\ =]", ("secret",)
    ),
    _password_option("ssh-keygen", r"-[NP]\ "),
    _password_option("openssl", r"-k\ | -pass(?:in|out|word)?\ pass:"),
    (("sshpass",), rf"sshpass \ ++ -p\ * {_ARGUMENT}", _is_password),
    (
        ("htpasswd",),
        rf"htpasswd \ -(?:[a-zA-Z]*n[a-zA-Z]*b|[a-zA-Z]*b[a-zA-Z]*n)[a-zA-Z]*+\ \S++\ {_ARGUMENT}",
        _is_password,
    ),
    (
        ("htpasswd",),
        rf"htpasswd \ -(?=[a-zA-Z]{{0,5}}b)[a-mo-zA-Z]++ \ \S++ \ \S++ \ {_ARGUMENT}",
        _is_password,
    ),
    # Whatever the program, -p straight after a user name is a password if it looks like one.
    ((" -u ",), rf"\ -u\ \S++ \ -p\ {_ARGUMENT}", lambda value: looks_like("password", value)),
    # A key that is sent as the user's name, with no password.
    (
        (" -u", " --user"),
        r"""\ (?:-u|--user) [\ =]? ["']? (?P<secret>[\w-]{20,}+) :""",
        lambda value: looks_like("key", value),
    ),
    (
        ("--password-stdin", "--with-token", "sudo -s", "--passphrase-fd"),
        rf"""(?:echo|printf) (?:\ -n)? \ {_ARGUMENT} \ *+\|
             (?= [^\n|]{{0,120}}? (?:--password-stdin|--with-token|sudo\ -S|--passphrase-fd) )""",
        _is_password,
    ),
)
_STATEMENT_RULES: tuple[Rule, ...] = (
    (
        ("login ", "login="),
        r"""login (?:\ --[\w-]++){0,3}+ [\ =] ["']? (?P<secret>[\w-]{20,}+) (?![./]\w)""",
        lambda value: looks_like("key", value),
    ),
    (
        ("chpasswd",),
        r"""echo\ ["']? [\w-]++ : (?P<secret>[^\s"'|]++) ["']? \ *+\|\ *+ (?:sudo\ )? chpasswd""",
        is_literal,
    ),
    (("rabbitmqctl",), rf"rabbitmqctl\ (?:add_user|change_password) \ \S++\ {_ARGUMENT}", _is_password),
    (("requirepass ", "masterauth "), rf"(?:requirepass|masterauth)\ {_ARGUMENT}", _is_password),
    (("securestring",), rf"(?i) ConvertTo-SecureString \ (?:-String\ )? {_ARGUMENT}", _is_password),
    (("/user:",), rf"/user:\S{{1,80}}+ \ (?!/) {_ARGUMENT}", _is_password),
    (("sqlplus",), r"sqlplus (?:\ -\w++)? \ \w++ / (?P<secret>[^\s@]++)", _is_password),
    (("identified ",), rf"(?i) identified \ (?:with\ \w++\ )? by \ (?P<secret>{QUOTED})", is_literal),
    (("identified by",), r"IDENTIFIED\ BY\ (?P<secret>[\w\#$!]++)", _is_password),
    (
        ("password '",),
        r"(?i) \b (?:with|login|encrypted|(?:user|role)\ \S{1,60}) \ password \ (?P<secret>'[^'\n]++')",
        is_literal,
    ),
    (
        ("auth(", "auth=(", "login(", "credential(", "credentials(", "authenticate("),
        rf"""(?i) (?:auth=?|login|credentials?|authenticate)
             \( (?:{QUOTED}|[\w.]++) ,\ ?(?P<secret>{QUOTED}) \)""",
        _is_password,
    ),
)
_LONG_OPTION = rf"(?<![\w-]) --?(?P<name>[A-Za-z][\w.-]++) \ ++ {_ARGUMENT}"
# As in `npm config set NAME VALUE` or `setx NAME VALUE`.
_SETTER = rf"""\b (?:(?:config|configure|secrets?|env)[\ :]set | setx | setenv | git\ config)
               (?:\ -[\w-]++){{0,3}}+ \ (?P<name>[\w./:@-]{{1,200}}+) \ ++ {_ARGUMENT}"""


def find(text: str, lowered: str) -> Iterator[Span]:
    yield from find_in_line(text, lowered)
    yield from argument_lists.find_with(lambda line: find_in_line(line, line.lower()), text)


def find_in_line(text: str, lowered: str) -> Iterator[Span]:
    """Yield the secrets among arguments that are separated by spaces."""
    yield from apply_rules(_STATEMENT_RULES, text, lowered)
    if " -" in text or text.startswith("-"):
        yield from apply_rules(_OPTION_RULES, text, lowered)
        if any(word.startswith("-") and mentions(word, HINTS) for word in lowered.split()):
            yield from _named_arguments(_LONG_OPTION, text)
    if mentions(lowered, ("set ", "setx ", "setenv ", "git config ")) and mentions(lowered, HINTS):
        yield from _named_arguments(_SETTER, text)


def _named_arguments(pattern: str, text: str) -> Iterator[Span]:
    """Yield the values that the pattern finds after the name of a credential, as in `--token VALUE`."""
    for option in compiled(pattern).finditer(text):
        kind = kind_of_name(option["name"])
        if kind is None or option["name"].startswith(("no-", "ask-")):
            continue
        start, end = trimmed(text, *option.span("secret"))
        value = text[start:end]
        is_plain_password = kind == "password" and _is_password(value) and not is_description(value)
        if looks_like(kind, value) or is_plain_password:
            yield start, end
