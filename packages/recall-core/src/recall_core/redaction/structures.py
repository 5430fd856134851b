"""Secrets recognised by their place in a known format: key blocks, URLs, headers and configuration files."""

from collections.abc import Iterator

from recall_core.redaction.assignments import is_secret_field
from recall_core.redaction.randomness import looks_random
from recall_core.redaction.scanner import QUOTED, Rule, Span, apply_rules, compiled, mentions
from recall_core.redaction.stand_ins import is_description, is_literal
from recall_core.redaction.values import could_be_password, looks_like

_LINE_BREAK = r"(?: [\s\"',+>] | \\+[nr] )"
# The END line is optional because output is often cut short. Without it, the block ends with its base64.
_PRIVATE_KEY = rf"""
    -{{4,5}}\ ?BEGIN\ [A-Z0-9\ ]{{0,30}} (?:PRIVATE|SECRET)\ KEY (?:\ BLOCK)? \ ?-{{4,5}}
    (?: {_LINE_BREAK}*+ (?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}}+ ){{0,4}}+
    (?: (?: [^-] | -(?!---) )*+
        -{{4,5}}\ ?END\ [A-Z0-9\ ]{{0,40}}+ -{{4,5}}
      | (?: {_LINE_BREAK}*+ [A-Za-z0-9+/=]{{16,}}+ )++ (?: (?:\r?\n|\\n) [A-Za-z0-9+/=]++ (?=\s*+\Z) )? )
"""
_KEY_MATERIAL = r"[A-Za-z0-9+/]{16}"
_URL_PART = r"""[^\s"'`<>]"""
_AUTH_SCHEME = (
    r"(?:bearer|basic|token|bot|digest|negotiate|ntlm|oauth|api-?key|key|ssws|splunk|[a-z]+-[a-z]+)"
)
_COOKIE_HEADER = r"""(?i) (?:cookie["']?[:=] | --cookie\ | \ -b\ ) \ *["']? (?P<pairs>[^\n"']++)"""
_COOKIE = r"(?<![^\s;]) (?P<name>[^\s;=]++) = (?P<secret>[^\s;`]++)"
_SESSION_COOKIES = ("sess", "sid", "auth", "token", "jwt", "remember", "login")


def _has_key_material(block: str) -> bool:
    return bool(compiled(_KEY_MATERIAL).search(block))


def _is_token(value: str) -> bool:
    return looks_like("token", value)


def _is_random(value: str) -> bool:
    return looks_like("key", value)


def _is_header_credential(value: str) -> bool:
    return looks_like("password", value) or (len(value) >= 8 and value.endswith("=") and is_literal(value))


def _is_url_password(value: str) -> bool:
    return is_literal(value) and not is_description(value)


_RULES: tuple[Rule, ...] = (
    (("private key", "secret key"), rf"(?P<secret>{_PRIVATE_KEY})", _has_key_material),
    (("private-lines",), r"Private-Lines:\ [0-9]+\s+ (?P<secret>(?:\s*+[A-Za-z0-9+/=]{16,}+)++)", bool),
    (
        ("authorization",),
        rf"""(?i) authorization [\\"'\]]{{0,3}} \ ?[:=,]>?\ *+ [\\"']{{0,2}} (?:{_AUTH_SCHEME}\ +)?
             (?P<secret>[^\s"'`,;\\]++)""",
        _is_header_credential,
    ),
    # Straight after an API's version there is a key. An id would follow the name of what it identifies.
    (
        ("/v1/", "/v2/", "/v3/", "/v4/"),
        r"://[\w.:-]++ (?:/[a-z]++)?? /v[1-4]/ (?P<secret>[\w-]{20,}+) (?![./]\w)",
        _is_random,
    ),
    (("bearer ",), r"(?i) \bbearer\ + (?P<secret>[\w.~+/=|-]++)", _is_token),
    # The same words open ordinary sentences, so .netrc needs its full sequence.
    (
        ("machine ", "default login"),
        rf"(?:machine\s++\S++|default) \s++ login\s++\S++ \s++ password\s++ (?P<secret>{QUOTED}|\S++)",
        could_be_password,
    ),
    # .pgpass
    ((":5432:", ":*:"), r"(?<!\S) [\w.*-]++ :(?:5432|\*) :[\w*-]++ :[\w*-]++ :(?P<secret>\S++)", is_literal),
    # Hashes in shadow and htpasswd files can be cracked offline.
    (
        ("$2a$", "$2b$", "$2y$", "$apr1$", "$6$", "$argon2"),
        r"(?P<secret>\$(?:2[aby]|apr1|6|argon2[id]{0,2})\$ [\w$./+=,]{24,}+)",
        bool,
    ),
)
_USERINFO_RULES: tuple[Rule, ...] = (
    # A password may itself contain "@" or "/", so take everything up to the last "@" before the host.
    (
        ("://",),
        rf"""://[^\s/:"'`]*+ : (?![0-9]{{1,5}}[/?,])
             (?P<secret>(?:(?!://)[^\s"'`@])++ (?:@/?[^\s"'`@/?,]*+(?=@))*+) @(?={_URL_PART})""",
        _is_url_password,
    ),
    (("://",), r"://(?P<secret>[\w.~%-]++) (?::(?:x-oauth-basic|x)?)? @", _is_random),
    # Go's MySQL driver and Oracle's
    (("@tcp(", "@unix("), r"(?<![\w:]) \w++ : (?P<secret>[^\s:@]++) @(?:tcp|unix)\(", _is_url_password),
    (("jdbc:oracle:",), r"jdbc:oracle:\w++:\w++/ (?P<secret>[^\s@/]++) @", _is_url_password),
)
_URL_RULES: tuple[Rule, ...] = (
    (
        ("sig=", "signature=", "code=", "session", "sid=", "jwt=", "hmac=", "appid="),
        r"""(?i) [?&;] (?:[a-z-]{0,12}signature|sig|code|j?session_?(?:id)?|sid|jwt|hmac|appid)
            = (?P<secret>[\w%.~+/=-]++)""",
        lambda value: looks_random(value, 16),
    ),
)
_WEBHOOK = rf"(?i) https?:// (?P<host>[\w.:-]++) (?P<path>/(?:(?![?\#]){_URL_PART})*+)"
_WEBHOOK_MARKS = ("hooks.", "webhook", "/hooks/", "/hook/", "hc-ping.", "/with/key/")
_XML_ELEMENT = (
    r"<(?P<name>[\w:.-]++) (?:\ [^<>]*+)?> \s*+ (?:<!\[CDATA\[)? (?P<secret>[^<\n\]]++) (?:\]\]>)? \s*+ </"
)
# As in Terraform's outputs and Azure's parameter files: "password": {"type": "string", "value": "X"}
_WRAPPED_VALUE = r"""
    "(?P<name>[\w.-]{1,80}+)" :\s*+ \{ [^{}]{0,200}? "value" :\s*+ "(?P<secret>[^"\n]++)"
"""


def find(text: str, lowered: str) -> Iterator[Span]:
    yield from apply_rules(_RULES, text, lowered)
    if "@" in text:
        yield from apply_rules(_USERINFO_RULES, text, lowered)
    if "?" in text or ";" in text or "&" in text:
        yield from apply_rules(_URL_RULES, text, lowered)
    if "://" in text and mentions(lowered, _WEBHOOK_MARKS):
        yield from _webhook_tokens(text)
    if "=" in text and ("cookie" in lowered or "curl " in lowered):
        yield from _cookies(text)
    if "</" in text:
        yield from _xml_elements(text)
    if '"value"' in text:
        fields = compiled(_WRAPPED_VALUE).finditer(text)
        yield from (each.span("secret") for each in fields if is_secret_field(each["name"], each["secret"]))


def _webhook_tokens(text: str) -> Iterator[Span]:
    for url in compiled(_WEBHOOK).finditer(text):
        if mentions(url[0].lower(), _WEBHOOK_MARKS):
            segments = compiled(r"[\w-]{6,}+").finditer(text, *url.span("path"))
            shortest = 6 if "zapier" in url["host"] else 16
            yield from (segment.span() for segment in segments if looks_random(segment[0], shortest))


def _cookies(text: str) -> Iterator[Span]:
    for header in compiled(_COOKIE_HEADER).finditer(text):
        offset = header.start("pairs")
        for cookie in compiled(_COOKIE).finditer(header["pairs"]):
            value = cookie["secret"].rstrip(".,")
            is_session = mentions(cookie["name"].lower(), _SESSION_COOKIES)
            if looks_like("password" if is_session else "key", value):
                yield offset + cookie.start("secret"), offset + cookie.start("secret") + len(value)


def _xml_elements(text: str) -> Iterator[Span]:
    for element in compiled(_XML_ELEMENT).finditer(text):
        if is_secret_field(element["name"], element["secret"].rstrip()):
            yield element.start("secret"), element.start("secret") + len(element["secret"].rstrip())
