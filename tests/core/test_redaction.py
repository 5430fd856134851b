"""Redaction removes credentials and nothing else. Every credential here is fake and assembled at run time."""

import random
import string
import subprocess
import sys
import uuid
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core.redaction import redact, redact_data
from support.fake_credentials import cases

REDACTED = "[redacted]"


def generated(length: int, alphabet: str = string.ascii_letters + string.digits) -> str:
    return "".join(random.Random(length).choices(alphabet, k=length))


def armour(edge: str, label: str = "RSA PRIVATE") -> str:
    return f"{'-' * 5}{edge} {label} KEY{'-' * 5}"


TOKEN = generated(40)
HEX = generated(32, "0123456789abcdef")
SHA = generated(40, "0123456789abcdef")
UUID = str(uuid.UUID(HEX))
WORD = "vo" + "lupa"
PASSWORD = WORD.title() + "42!"
PHRASE = " ".join([WORD, "kizemo", "tubari", "nefodu"])

# For each value, texts that have it in the place of "<>".
SECRETS = {
    TOKEN: [
        "Purges need <> and the zone name.",
        "https://chat.example.test/api/webhooks/123456789/<>",
        "curl -H 'Authorization: Bearer <>' localhost",
    ],
    "gl" + "pat-" + generated(20): ["(<>)"],
    "acme_live_" + HEX: ["Bill it to <>."],
    "AK" + "IA" + generated(16, string.ascii_uppercase): ["id=<>,"],
    HEX: [
        "DD-API-KEY: <>",
        "The API key for staging is <>.",
        "Our auth token, <>, is only for tests.",
        "Use <> as the search admin key.",
        "Authenticate to the proxy with <>",
        "Set the session cookie to <> first.",
        "Cookie: theme=dark; sessionid=<>; lang=en",
        "https://example.test/geo?q=x&apikey=<>&lang=en",
        "https://example.test/o?X-Amz-Expires=60&X-Amz-Signature=<>",
        "https://<>@git.example.test/a.git",
        "const signingSecret: string = '<>';",
        "ENV ADMIN_TOKEN <>",
    ],
    UUID: ["The mailer wants <> as its server token."],
    PASSWORD: [
        "Use <> to decrypt the backups.",
        "Unlock the test keychain with <> first.",
        "npm config set //registry.example.test/:_auth <>",
        "the wifi pw is <> btw",
        "The password for the test user is <>.",
        "user deploy, password <>, port 2222",
        "Das Passwort für den Server lautet <>.",
        "Le mot de passe du wifi est <>.",
        "Пароль от базы: <>",
        "数据库密码是<>，不要改",
        "Sign in to Jenkins with builder and <>",
        "Unlock the keychain with <> before signing.",
        "When sudo prompts, type <>.",
        "define('DB_PASSWORD', '<>');",
        '<add key="SmtpPassword" value="<>" />',
        "<server><password><></password></server>",
        "Server=db;User Id=sa;Password=<>;Encrypt=true",
        r"{\"password\":\"<>\"}",
        "- name: REDIS_PASSWORD\n  value: <>",
        "docker login registry.example.test -u ci -p <>",
        "echo <> | sudo -S reboot",
    ],
    WORD: [
        "my password is <>.",
        "spring.datasource.password=<>",
        "db:\n  password: <>\n  port: 5432",
        "machine example.test login bob password <>",
        "amqp://app:<>@queue.example.test",
        "mysqldump -u app -p<> shop",
        "redis-cli -h cache -a <> ping",
        "sshpass -p '<>' scp a b:",
        "htpasswd -bc users bob <>",
        "tool --password <> --verbose",
        "ALTER ROLE app WITH PASSWORD '<>';",
        "CREATE USER app IDENTIFIED BY '<>'",
        'smtp.login(user, "<>")',
    ],
    WORD + "@/1": ["postgres://app:<>@db.example.test/shop"],
    PHRASE: ["my passphrase is <> and I never change it", 'passphrase = "<>"'],
    generated(6, string.digits): ["SIM PIN: <>", "The pin for the test card is <>."],
    f"{armour('BEGIN')}\n{generated(64)}\n{TOKEN}\n{armour('END')}": ["Sign with\n<>\nand no other."],
    rf"{armour('BEGIN')}\n{generated(64)}\n{armour('END')}": [r'{"pem": "<>\n"}'],
    f"{armour('BEGIN')}\n{generated(64)}\n{TOKEN}": ["<>\nThe output was cut short."],
}

LOOK_ALIKES = [
    "Use yubikey5 to log in, and decrypt the dump with age1.",
    "git config user.signingkey 3AA5C34371567BD2",
    "",
    f"The token refresh bug came in with {SHA}.",
    f"Cherry-pick {SHA[:12]} for the password reset fix.",
    f"Refund against ch_{generated(24)} only.",
    f"The spreadsheet id is {TOKEN}",
    f"https://docs.example.test/document/d/{TOKEN}/edit",
    f"ssh-ed25519 AAAAC3Nza{TOKEN} ci@box",
    f"{armour('BEGIN', 'PUBLIC')}\n{generated(64)}\n{armour('END', 'PUBLIC')}",
    f"The file starts with {armour('BEGIN')} if it is PKCS1.",
    f"Idempotency-Key: {UUID}",
    f"The cache key is deps-linux-{HEX}",
    "Use feature/PROJ-1234-add-OAuth2-PKCE-flow for it",
    "Extend AbstractS3V4SignerX509CertificateFactory instead.",
    "The password is required.",
    "The password is in 1Password under Staging.",
    "If the password is wrong, return 401.",
    "The secret is to keep functions small.",
    "The token is a JWT signed with RS256.",
    "Pin numpy to 1.26.4 and pin the year to 2024.",
    "Use --password-stdin rather than --password when logging in.",
    "def login(user: str, password: str) -> Token:",
    "connect(user=user, password=db_password)",
    "const token = await getToken(req);",
    "password = request.form['password']",
    'password: "{{ vault_db_password }}"',
    '{"password": "Password is too short"}',
    "password_file: /run/secrets/db",
    "PASSWORD_MIN_LENGTH=12",
    "export GITHUB_TOKEN=$(gh auth token)",
    "TOKEN=YOUR_TOKEN_HERE",
    "postgres://user:password@localhost/db",
    "https://registry.example.test:8443/@scope/pkg",
    "docker run -u 1000:1000 -p 8080:80 app",
    "--- PASS: TestLogin2FA (0.01s)",
]


@pytest.mark.parametrize(
    ("template", "secret"), [(template, secret) for secret, texts in SECRETS.items() for template in texts]
)
def test_only_the_secret_is_replaced(template: str, secret: str) -> None:
    assert redact(template.replace("<>", secret)) == template.replace("<>", REDACTED)


@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_look_alike_survives(text: str) -> None:
    assert redact(text) == text


@pytest.mark.parametrize("seed", range(10))
def test_generated_cases(seed: int) -> None:
    for case in cases(seed):
        redacted = redact(case["text"])
        if case["secret"]:
            assert case["secret"] not in redacted, case["kind"]
        else:
            assert redacted == case["text"], case["kind"]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"user": WORD, "password": WORD}, {"user": WORD, "password": REDACTED}),
        ({"commit": HEX, "api_key": [HEX]}, {"commit": HEX, "api_key": [REDACTED]}),
        ({"Authorization": f"Token {HEX}"}, {"Authorization": f"Token {REDACTED}"}),
        ({"Set-Cookie": f"sid={HEX}; Path=/"}, {"Set-Cookie": f"sid={REDACTED}; Path=/"}),
        ({"name": "DB_PASSWORD", "value": WORD}, {"name": "DB_PASSWORD", "value": REDACTED}),
        ({"Name": "DB_PASSWORD", "Value": WORD}, {"Name": "DB_PASSWORD", "Value": REDACTED}),
        ({"adminPassword": {"value": WORD}}, {"adminPassword": {"value": REDACTED}}),
        ({"adminUser": {"value": WORD}}, {"adminUser": {"value": WORD}}),
        (
            f'{{"db_password": {{"sensitive": true, "value": "{WORD}"}}, "db": {{"value": "{WORD}"}}}}',
            f'{{"db_password": {{"sensitive": true, "value": "{REDACTED}"}}, "db": {{"value": "{WORD}"}}}}',
        ),
        (["mysql", "-u", "app", f"-p{WORD}", "shop"], ["mysql", "-u", "app", f"-p{REDACTED}", "shop"]),
        (["sshpass", "-p", WORD, "ssh"], ["sshpass", "-p", REDACTED, "ssh"]),
        (["docker", "run", "-p", "8080:80", ""], ["docker", "run", "-p", "8080:80", ""]),
        (("tool", "--password", WORD, WORD), ("tool", "--password", REDACTED, WORD)),
        ({TOKEN: 1, 2: f"use {TOKEN}"}, {REDACTED: 1, 2: f"use {REDACTED}"}),
        ({"password": "$DB_PASSWORD", "token": None}, {"password": "$DB_PASSWORD", "token": None}),
    ],
)
def test_data_is_redacted_with_keys_as_context(data: Any, expected: Any) -> None:
    assert redact_data(data) == expected


def test_data_nested_too_deep_is_replaced() -> None:
    def nested(depth: int, leaf: Any) -> Any:
        return [nested(depth - 1, leaf)] if depth else leaf

    assert redact_data(nested(50, "leaf")) == nested(50, "leaf")
    assert redact_data(nested(51, "leaf")) == nested(50, REDACTED)


def test_ordinary_prompt_compiles_no_pattern() -> None:
    program = (
        "from recall_core.redaction import redact, scanner;"
        "redact('add a spinner to the cart page');"
        "print(scanner.compiled.cache_info().currsize)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "0"


FRAGMENTS = sorted(
    {*SECRETS, REDACTED, *" \n\"'`=:,.(\\İ"}
    | {part for texts in SECRETS.values() for text in texts for part in (*text.split("<>"), *text.split())}
)
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=12).map("".join)
DATA = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS | st.text())
def test_any_text_is_redacted_once_and_for_all(text: str) -> None:
    redacted = redact(text)
    assert redact(redacted) == redacted


@settings(derandomize=True, deadline=None, max_examples=50)
@given(DATA)
def test_any_data_keeps_its_type(data: Any) -> None:
    assert type(redact_data(data)) is type(data)
