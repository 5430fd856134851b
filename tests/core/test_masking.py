"""What a recorded call keeps. Every credential here is fake and drawn at run time."""

import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core import Message
from recall_core.journal.abridge import message_text
from recall_core.redaction import PLACEHOLDER, mask_command, mask_output, mask_text, redact
from support.agent import Agent
from support.credential_sets import made_up, read_cases, wrong_cases


def secret(kind, seed=1):
    return made_up(kind, random.Random(seed))


@pytest.mark.parametrize(
    ("kind", "template"),
    [
        ("hex40", "wandb login <>"),
        ("hex40", "mvn verify -Dsonar.login=<>"),
        ("hex32", "curl -u <>: https://api.example.test/v1/charges"),
        ("hex32", "curl https://rpc.example.test/main/<> | jq ."),
        ("uuid", "curl https://cal.example.test/feeds/<>"),
        ("word", "aws ssm put-parameter --type SecureString --value <>"),
        ("word", "dotnet user-secrets set Db '<>' && dotnet run"),
        ("word", "mc alias set s3 https://s3.example.test admin <>"),
        ("word", "mc alias set s3 https://s3.example.test minio <>"),
        ("word", 'ssh web1 "vault login <>"'),
        ("word", "echo <> | tool unlock"),
        ("word", "smbpasswd -s bob <<EOF\n<>\nEOF\nmake deploy"),
        ("numbered", "A=<> unheard-of --x=<> <> 2>&1"),
        ("year", "sed -i 's/OLD/<>/' values.yaml"),
        ("symbols", "unheard-of '<>' src/app.py"),
        ("human", "unheard-of -z<>"),
        ("hex12", "curl https://hooks.example.test/trigger/<>"),
        ("hex12", "curl hooks.example.test/trigger/<>"),
        ("numbered", "curl localhost:8080/trigger/<>/run.json"),
        ("numbered", "git clone https://git.example.test/<>/shop.git"),
        ("hex12", "npm install --key <>"),
        ("numbered", "npm install --key <> jinja2"),
        ("hex10", "npm install --otp <>"),
        ("hex12", "pip install <>"),
        ("hex12", "git config deploy.hook <>"),
        ("numbered", "git config deploy.hook <>"),
        ("numbered", "git push -o <> origin 3f2a9bc"),
        ("short", "./setup install <>"),
        ("short", "python manage.py add bob <>"),
        ("short", "unheard-of import <>"),
    ],
)
def test_only_the_opaque_argument_is_masked(kind, template):
    assert mask_command(template.replace("<>", secret(kind))) == template.replace("<>", PLACEHOLDER)


@pytest.mark.parametrize(
    "command",
    [
        "docker exec api apk add --no-cache libxml2",
        ".venv/bin/python -m pip install -U jinja2",
        "python -c 'import jinja2'",
        "git -C shop reset --hard 3f2a9bc1d4e5",
        "git checkout -b hotfix2",
        "open https://cache2.example.test/shop/commit/3f2a9bc",
    ],
)
def test_the_name_of_a_package_or_a_revision_is_kept(command):
    assert mask_command(command) == command


@pytest.mark.parametrize(
    "sentence", ["Always run {} first", "Before a deploy, `{}`.", "Never forget this:\n$ {}\nIt is quick."]
)
@pytest.mark.parametrize(
    "command",
    [
        "aws ssm put-parameter --name a --type SecureString --value <>",
        "aws ssm put-parameter --value=<> --type SecureString --name Shop2024",
        "dotnet user-secrets set Db <>",
        "mc alias set s3 https://s3.example.test admin <>",
        "mc alias set s3 https://s3.example.test minio '<>'",
        "fly secrets set DB=<>",
        "echo <> | gcloud secrets create db --data-file=-",
        "cd api && ./bin/set-password bob <> --quiet",
    ],
)
def test_a_command_in_a_sentence_loses_only_its_secret(sentence, command):
    template = sentence.format(command)
    for value in (*map(secret, ("numbered", "year", "leet", "human", "hex32", "mixed")), "Minio" + "9912x"):
        assert redact(template.replace("<>", value)) == template.replace("<>", PLACEHOLDER)


@pytest.mark.parametrize(
    "rule",
    [
        "Always run aws sso login --profile sandbox2 first",
        f"Always run az account set --subscription {secret('uuid')} first",
        "Always run gh auth login before checking out 3f2a9bc",
        f"Always run ./deploy.sh auth-service {secret('hex40')}",
        "Always run git revert 3f2a9bc -- login",
        "Always run pip install django-auth-ldap jinja2",
        "Always run kubectl get secrets -o yaml postgres16",
        "Always run npm run test:login chrome120",
        "Always run docker login registry2.example.test:5000",
        "Always run docker run --rm auth:3f2a9bc",
        "Always run dotnet user-secrets set Db $DB_PASSWORD",
        "Always run the login tests on Android14",
        "Always run vault login -method=oidc role=dev2team",
        "Always give the user Report2024 as the sample",
    ],
)
def test_an_ordinary_rule_with_a_command_stays_whole(rule):
    assert redact(rule) == rule


def test_a_typed_command_becomes_a_memory_without_its_secret(sandbox):
    agent = Agent(sandbox)
    agent.hears(f"Always run dotnet user-secrets set Db {secret('numbered')} first")
    agent.settle()

    assert sandbox.texts() == [f"Always run dotnet user-secrets set Db {PLACEHOLDER} first"]
    assert secret("numbered").encode() not in sandbox.bytes_on_disk()


GENERATED = ("hex32", "uuid", "base62", "base36", "mixed", "symbols", "groups", "digits")


@pytest.mark.parametrize("kind", [*GENERATED, "year", "human", "leet"])
def test_an_opaque_argument_of_any_program_is_masked(kind):
    values = [secret(kind, seed) for seed in range(300)]
    kept = [value for value in values if value in mask_command(f"unheard-of go '{value}'")]
    # A few random strings happen to spell words.
    assert len(kept) <= 6, kept


@pytest.mark.parametrize(
    ("name", "most_stored", "most_altered"), [("credentials.txt", 2, 1), ("credentials_more.txt", 2, 10)]
)
def test_the_sets_through_the_hook_and_the_worker(sandbox, name, most_stored, most_altered):
    wrong = wrong_cases(sandbox, read_cases(name))

    assert [case for case in wrong if case.place == "prompt"] == []
    assert sum(bool(case.secret) for case in wrong) <= most_stored, wrong
    assert sum(not case.secret for case in wrong) <= most_altered, wrong


@pytest.mark.parametrize("template", ["curl https://example.test/<>.ics", "unheard-of tenant-<>"])
def test_a_uuid_is_masked_inside_a_longer_word(template):
    for value in (secret("uuid", seed) for seed in range(50)):
        assert value[:8] not in mask_command(template.replace("<>", value))


def test_output_is_masked_as_its_command_was():
    word = secret("word")
    assert mask_output(f"{word} was refused.", f"tool login {word}") == f"{PLACEHOLDER} was refused."
    assert mask_output("sh: pylint3: not found", "pylint3 src") == "sh: pylint3: not found"
    assert mask_output("\x1b[31mError\x1b[0m: 2 failed!", "make") == "\x1b[31mError\x1b[0m: 2 failed!"


def test_a_call_in_a_transcript_is_masked_and_a_message_is_not():
    call = f"[Bash] unheard-of {secret('hex32')}\nmore"
    assert message_text(Message(text=call, author="agent")) == f"[Bash] unheard-of {PLACEHOLDER}"
    assert message_text(Message(text=call, author="person")) == call


def test_a_login_pair_becomes_a_memory_without_its_password(sandbox):
    agent = Agent(sandbox)
    agent.hears(f"Always use the staging login qa@example.com / {secret('word')}")
    agent.settle()

    assert sandbox.texts() == [f"Always use the staging login qa@example.com / {PLACEHOLDER}"]
    assert secret("word").encode() not in sandbox.bytes_on_disk()


def test_a_fix_with_a_masked_value_says_that_it_cannot_be_run(sandbox):
    def fail_and_fix(session):
        agent = Agent(sandbox, session=session)
        error = f"error: tenant is not set, see /tmp/run-{secret('mixed', session)}/log"
        told = agent.runs("acme sync", 1, error)[1].context
        agent.runs(f"ACME_TENANT={secret('uuid', session)} acme sync")
        agent.settle()
        return told

    fail_and_fix("one")
    as_candidate = fail_and_fix("two")

    for told in (as_candidate, fail_and_fix("three"), sandbox.briefing()):
        assert told.index("Fix: Not runnable as shown") < told.index(f"ACME_TENANT={PLACEHOLDER} acme sync")
    assert "runnable" in sandbox.recall("failures").stdout
    assert secret("uuid", "one").encode() not in sandbox.bytes_on_disk()


def drawn(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


UPPER, HEX = string.ascii_uppercase + string.digits, "0123456789abcdef"
VENDOR_TOKENS = [
    *(
        prefix + drawn(32)
        for prefix in ("glft-", "glimt-", "glffct-", "p8e-", "EZTK", "ico-", "fio-u-", "tk-us-")
    ),
    *(prefix + drawn(60) for prefix in ("eyJrIjoi", "cmVmd", "fm1r_", "bedrock-api-key-", "sha256~")),
    "A3-" + "-".join(drawn(length, UPPER) for length in (6, 11, 5, 5, 5)),
    "A3T" + drawn(17, UPPER),
    "API-" + drawn(26, UPPER),
    "4b1d" + drawn(38),
    "sm_pat_" + drawn(16),
    "s." + drawn(24),
    "s-s4t2ud-" + drawn(64, HEX),
    "FLWSECK_TEST-" + drawn(12, HEX),
    f"v1.0-{drawn(24, HEX)}-{drawn(146, HEX)}",
    f"pat.{drawn(22)}.{drawn(24)}.{drawn(20)}",
    f"{drawn(6)}_{drawn(29)}_mmk",
    f"sc_{drawn(8)}.{drawn(4)}.acc_{drawn(12)}.{drawn(40)}",
    f"xoxo-{drawn(12, string.digits)}-{drawn(13, string.digits)}-{drawn(10, HEX)}",
]


@pytest.mark.parametrize("token", VENDOR_TOKENS, ids=range(len(VENDOR_TOKENS)))
def test_a_vendors_token_is_redacted_even_when_it_is_called_an_id(token):
    assert redact(f"the build id {token} is old") == f"the build id {PLACEHOLDER} is old"


PIECES = [
    *" \n\t\"'`=:;|&()<>\\/-$İ²",
    "<<E\n",
    "\nE\n",
    "<<<",
    " -p ",
    "', '",
    "ssh ",
    "login ",
    "echo ",
    "admin ",
]
LINES = st.lists(st.sampled_from([*PIECES, secret("word")]) | st.text(max_size=6), max_size=16).map("".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(LINES, LINES)
def test_a_key_is_masked_whatever_surrounds_it(before, after):
    line = f"{before} {secret('hex32')} {after}"
    for masked in (mask_command(line), mask_text(line), mask_output(line, before)):
        assert secret("hex32") not in masked
