"""Tokens that are recognised by a vendor's prefix or layout alone, with no context."""

from collections.abc import Iterator

from recall_core.redaction.randomness import looks_random, word_share
from recall_core.redaction.scanner import Rule, Span, apply_rules, compiled, mentions
from recall_core.redaction.stand_ins import is_placeholder

_PREFIX_TABLE = """
    ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt- gloas- glsoat- glagent- GR1348941
    ATATT ATBB ATCTT BBDC- sgp_ CCIPAT_ CCIPRJ_ bkua_ squ_ sqp_ sqa_ AKCp cmVmd
    npm_ pypi- rubygems_ dckr_pat_ dckr_oat_ CLOJARS_ oy2
    sk- sk_ rk_ hf_ api_org_ gsk_ r8_ xai- pplx- nvapi- fw_ pcsk_ lsv2_ tvly- jina_ csk- tgp_v1_
    AIza ya29. GOCSPX- 1//0 ABSK LTAI AKID dop_v1_ doo_v1_ dor_v1_ HRKU- fo1_ fm2_ nfp_ rnd_ vcp_ tskey-
    hvs. hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct. ops_ pul- AGE-SECRET-KEY-1
    dapi sbp_ sb_secret_ pscale_ napi_ AVNS_ xau_ dbtc_
    whsec_ shpat_ shpca_ shppa_ shpss_ sq0atp- sq0csp- EAA FLWSECK- EZAK shippo_ duffel_ access-sandbox-
    access-production- xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxp- xoxr- xoxs- xapp- SG. key- xkeysib- xsmtpsib-
    mlsn. re_ glc_ glsa_ NRAK- NRII- NRAA- sntrys_ sntryu_ dt0c01. phx_ PMAK- lin_api_ lin_oauth_ ntn_
    secret_ figd_ CFPAT- pat-na1- pat-eu1- sl. sk.eyJ tfp_ rdme_ pnu_ waka_
    glffct- glft- glimt- p8e- bedrock-api-key- EZTK fm1a_ fm1r_ fio-u- eyJrIjoi ZXlK ico- API-
    s-s4t2ud- s-s4t2af- tk-us- sm_aat_ sm_pat_ sm_sat_
"""
_PREFIXES = tuple(_PREFIX_TABLE.split())
_SHORTEST_BODY = 16
_CANDIDATE = r"(?<![\w-]) (?:1//)? [\w-]++ (?:\.[\w-]++)*+ (?:[+/][\w+/-]{8,}+)? =*"


def _is_not_placeholder(token: str) -> bool:
    return not is_placeholder(token)


def _is_generated(token: str) -> bool:
    return _is_not_placeholder(token) and word_share(token) < 0.6


_START = r"(?a)(?<![\w-])"
_LAYOUTS: tuple[Rule, ...] = (
    # AWS access key ids
    (
        ("akia", "asia", "abia", "acca", "a3t"),
        rf"{_START} (?P<secret>A(?:KIA|SIA|BIA|CCA|3T[A-Z0-9]) [A-Z0-9]{{16}}) \b",
        _is_not_placeholder,
    ),
    # JSON web tokens, signed or encrypted
    (("eyj",), rf"{_START} (?P<secret>eyJ[\w-]{{8,}}+ \.[\w-]*+ (?:\.[\w-]++)++)", _is_not_placeholder),
    # Telegram bots
    ((":aa",), r"(?<![0-9]) (?P<secret>[0-9]{6,12} :AA [\w-]{30,}+)", _is_not_placeholder),
    # Microsoft Entra client secrets
    (("q~",), rf"{_START} (?P<secret>[\w~.-]{{3}} [0-9]Q~ [\w~.-]{{30,}}+)", _is_not_placeholder),
    # Terraform Cloud
    ((".atlasv1.",), rf"{_START} (?P<secret>\w++ \.atlasv1\. [\w=-]{{20,}}+)", _is_not_placeholder),
    # Mailchimp
    (("-us",), rf"{_START} (?P<secret>[0-9a-f]{{32}} -us[0-9]{{1,2}}) \b", _is_not_placeholder),
    # Airtable, Twilio
    (
        ("pat", "sk"),
        rf"{_START} (?P<secret>pat\w{{14}}\.[0-9a-f]{{64}} | SK[0-9a-fA-F]{{32}}) \b",
        _is_not_placeholder,
    ),
    # 1Password's secret keys
    (("a3-",), rf"{_START} (?P<secret>A3 (?:-[A-Z0-9]{{5,11}}+){{5,6}}) \b", _is_not_placeholder),
    # Authress
    (
        (".acc_", ".acc-"),
        rf"{_START} (?P<secret>\w++ \.\w{{4,6}} \.acc[_-][\w-]{{10,}}+ \.[\w+/=-]{{30,}}+)",
        _is_not_placeholder,
    ),
    # ClickHouse Cloud. A commit's id can start the same way, but is shorter.
    (("4b1d",), rf"{_START} (?P<secret>4b1d [^\W_]{{38}}) \b", _is_not_placeholder),
    # Cloudflare's origin keys
    (("v1.0-",), rf"{_START} (?P<secret>v1\.0- [0-9a-f]{{24}} - [0-9a-f]{{100,}}+)", _is_not_placeholder),
    # Facebook apps: an id, and then the secret
    (("|", "%"), rf"{_START} [0-9]{{15,16}} [|%] (?P<secret>[\w-]{{27,}}+)", _is_generated),
    # Flutterwave's test keys, some of which are too short to look random
    (("flwseck_",), r"(?P<secret>FLWSECK_TEST- [\w-]{12,}+)", _is_not_placeholder),
    # GitLab's session cookie
    (("_gitlab_session=",), r"_gitlab_session= (?P<secret>\w{32,}+)", _is_not_placeholder),
    # Harness
    (("pat.", "sat."), rf"{_START} (?P<secret>[ps]at (?:\.[\w-]{{20,24}}+){{3}})", _is_not_placeholder),
    # MaxMind
    (("_mmk",), rf"{_START} (?P<secret>\w{{36}} _mmk) \b", _is_not_placeholder),
    # OpenShift
    (("sha256~",), rf"{_START} (?P<secret>sha256~ [\w-]{{43,}}+)", _is_not_placeholder),
    # Slack's older tokens, which can be mostly digits
    (("xox",), rf"{_START} (?P<secret>xox[a-z] -[0-9] [\w-]{{16,}}+)", _is_not_placeholder),
    # Vault before 1.10
    (("s.",), r"(?a)(?<![\w.-]) (?P<secret>s\. [^\W_]{24}) (?![\w(])", _is_generated),
    # Discord bots
    ((".",), rf"{_START} (?P<secret>[MNO][\w-]{{22,27}} \.[\w-]{{6}} \.[\w-]{{27,}}+)", _is_generated),
)
_SHORTEST_TOKEN = 20
_LONGEST_LABEL = 40


def find(text: str, lowered: str) -> Iterator[Span]:
    # Only long words can hold a token, which spares most texts every pattern here.
    long_words = " ".join([word for word in text.split() if len(word) >= _SHORTEST_TOKEN])
    if not long_words:
        return
    yield from apply_rules(_LAYOUTS, text, long_words.lower())
    if mentions(long_words, _PREFIXES):
        for match in compiled("(?a)" + _CANDIDATE).finditer(text):
            for start in _possible_starts(match[0]):
                if match[0].startswith(_PREFIXES, start) and _has_generated_body(match[0][start:]):
                    yield match.start() + start, match.end()
                    break


def _possible_starts(word: str) -> list[int]:
    """Return where a token could start in the word. It may follow a label, as in `backup_ghp_...`."""
    return [0, *(place + 1 for place, each in enumerate(word[:_LONGEST_LABEL]) if each in "_-")]


def _has_generated_body(token: str) -> bool:
    """True if what follows the prefix looks random, unlike the branch name `sk-learn-upgrade`."""
    body = token.removeprefix(next(prefix for prefix in _PREFIXES if token.startswith(prefix)))
    # The prefix is evidence already, so allow a body that happens to spell a few syllables.
    return looks_random(body, _SHORTEST_BODY, max_word_share=0.7) and _is_not_placeholder(body)
