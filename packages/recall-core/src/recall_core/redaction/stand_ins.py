"""Recognise what people write in place of a secret: references, placeholders, paths and ordinary words."""

from recall_core.base.text import vocabulary
from recall_core.redaction.names import words_of
from recall_core.redaction.scanner import PLACEHOLDER, compiled, mentions

_REFERENCE_MARKS = ("${", "$(", "{{", "#{", "%(", "://", "...", "…", "***", "•••", PLACEHOLDER[:-1])
_REFERENCE_PREFIXES = (
    *("./", "../", "~/", ".\\", "--", "process.env", "os.environ", "import.meta", "env:", "env.", "file:"),
    *("vault:", "arn:", "ssm:", "secrets.", "var.", "enc[", "!vault", "!secret", "!ref"),
)
_REFERENCE = r"""
      \$[A-Za-z_][A-Z0-9_]* | \$[a-z_][a-zA-Z_:]*[0-9]? | \$[0-9] | \$env:\w+
    | %\w+% | (?:%[a-z]\W?)+ | :[a-z_]+
    | <[^<>]*>? | \{[\w.\ \[\]]*\}?(?:\\n)? | \[[A-Za-z_\ -]*\]? | __\w+__ | @\w+@
    | [A-Z][A-Z0-9]* (?:_[A-Z][A-Z0-9]*)+          # the name of an environment variable
    | /[a-z.][a-z0-9._-]* /[\w./-]* | [A-Z]:\\.*   # an absolute path
    | [a-z][a-z_-]+ (?:/[a-z][a-z0-9._-]+)+        # a relative path
    | [\w./-]* \.(?:pem|key|crt|pub|p12|pfx|jks|json|ya?ml|toml|txt|md|env|ini|conf|gpg|py|[jt]sx?|sh|go|rs)
"""
_CODE = r"""
      [&*@!]? [A-Za-z_][\w.:?>!-]*+
      (?: [(\[] (?: $ | ["'] | [A-Za-z_][\w.]*+ (?:$|[,|(\[]) )   # a call, cut short at a space or a quote
        | \[[0-9]+\] | [(\[<] .* [)\]>] [\w.?!]* $ )              # a whole call, subscript or generic type
    | [&*@]? [A-Za-z_]+[0-9]? (?: (?:\??\.|->|::) [A-Za-z_]+[0-9]? )++ !?$   # an attribute
    | [(\[{] [A-Za-z_]* [)\]}]? $                                 # the start of a collection
"""
_PLACEHOLDER_WORDS = vocabulary("""
    changeme dummy example fake here insert masked placeholder redacted removed replace sample tbd todo xxx
    your yourpassword
""")
_DESCRIPTIVE_WORDS = vocabulary("""
    apikey cred credential credentials creds hash hashed input key pass passwd password pw pwd secret secrets
    token
""")
_ORDINARY_WORDS = vocabulary("""
    a about above absent after again against alphanumeric already also always an and any anything anywhere
    argument arguments are as at auth auto available await bad base basic be bearer because before below blank
    bool boolean both broken but by bytes can cannot char chosen clear column complex constant correct current
    custom default digest down each either else elsewhere empty enough env environment error every everywhere
    expired expires false field file fine first fixed flag flags for forgotten form from function gone good
    has hash have header here hidden how identical if in include incorrect inherit input insecure inside
    instead int integer interface into invalid is it its just kept key known lambda later local login long
    lost lowercase mandatory may mine mismatch must my necessary never new next nil no none not nothing now
    null number numeric object of off ok okay old omit on once one only opaque option options or origin other
    our out over parameter pass per plain plaintext private prompt public random read ready reset right safe
    same secret secure see self sent separate set short should shown simple since so some something somewhere
    stale static stdin still str string strong such temporary text than that the their them then there these
    this to today token too true twice type undefined unique unknown unless unsafe unset until up uppercase
    use valid value varchar variable via void was weak what whatever when where which while will with without
    write written wrong yes yet you yours
""")
_ORDINARY_ENDINGS = tuple(vocabulary("ed ing ly ble tive sive less ory al ent ant ous ion ful"))
_BARE_NAMES = vocabulary("password pass passwd pwd token secret")
_LONGEST_STAND_IN = 300


def is_literal(value: str) -> bool:
    """True if the value could itself be a secret, and is not a reference to one or a placeholder."""
    if len(value) < 3 or mentions(value, _REFERENCE_MARKS) or value.lower().startswith(_REFERENCE_PREFIXES):
        return False
    if len(value) > _LONGEST_STAND_IN:
        return True
    return not (is_placeholder(value) or compiled(_REFERENCE).fullmatch(value))


def is_placeholder(value: str) -> bool:
    """True for an example value, such as `xxxxxx`, `password` or `your-token-here`."""
    lowered = value.lower()
    if len(set(lowered)) == 1 and not value.isdigit():
        return True
    if mentions(lowered, ("xxxxx", "abcdefghijklmnopqrstuvwxyz")) or lowered.strip("$") in _BARE_NAMES:
        return True
    words = lowered.replace("-", " ").replace("_", " ").split()
    return not _PLACEHOLDER_WORDS.isdisjoint(words) and all(map(str.isalpha, words))


def is_code(value: str) -> bool:
    """True if an unquoted value is an expression: a call, a subscript, an attribute or a generic type."""
    return bool(compiled(_CODE).match(value[:_LONGEST_STAND_IN]))


def is_description(value: str) -> bool:
    """True if the value only names a secret, as a variable called `new_password` or `db-credentials` does."""
    letters = value.replace("_", "").replace("-", "")
    return letters.isalpha() and not _DESCRIPTIVE_WORDS.isdisjoint(words_of(value))


def is_ordinary_word(value: str) -> bool:
    """True if the value reads as English about a secret ("required", "case-sensitive") or as a type."""
    parts = value.lower().rstrip("!?").removesuffix("n't").split("-")
    if not all(map(str.isalpha, parts)):
        return False
    if len(parts) > 2:
        return not _ORDINARY_WORDS.isdisjoint(parts[:2])
    return not _ORDINARY_WORDS.isdisjoint(parts) or parts[-1].endswith(_ORDINARY_ENDINGS)
