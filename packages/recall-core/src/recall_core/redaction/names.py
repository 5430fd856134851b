"""Decide whether a name, such as `DB_PASSWORD`, `apiKey` or "signing secret", stands for a credential."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from recall_core.base.text import vocabulary
from recall_core.redaction.scanner import HUMP, compiled

# What a name promises about its value. People choose passwords, so one can look like anything; a PIN is
# digits; a token is generated; and a bare "key" is a credential only if its value looks random.
Kind = Literal["password", "pin", "token", "key"]

PASSWORD_WORDS = (
    *("password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "wachtwoord", "contraseña"),
    *("contrasena", "senha", "hasło", "lösenord", "şifre", "пароль"),
    *("密码", "密碼", "パスワード", "비밀번호"),
)
# Every secret-sounding name contains one of these.
HINTS = (
    *("pass", "pw", "psk", "pin", "secret", "token", "key", "auth", "cred", "_pat", "salt", "pepper"),
    *("bearer", "mnemonic", "clave", *PASSWORD_WORDS),
)

_PASSWORD_ABBREVIATIONS = vocabulary("pass pwd pw psk passe pgpass sshpass storepass keypass mnemonic clave")
_TOKEN_WORDS = vocabulary("auth bearer credential credentials creds salt pepper")
_KEY_QUALIFIERS = vocabulary("""
    access account admin api app application auth client consumer crypto deploy encryption hmac jwt licence
    license master priv private recovery secret service session shared sign signing subscription webhook write
""")
_HARMLESS_QUALIFIERS = vocabulary("""
    bos cache cancellation color continuation dedup dedupe design eos foreign gpg hash host idempotency issue
    lookup next object pad page pagination partition pgp primary project pub public publishable range routing
    row s3 shard site sort sync translation unique
""")
_PREDICATE_PREFIXES = vocabulary("allow disable enable has hide is require requires show skip")
_SUFFIXES = vocabulary("""
    b64 base confirm confirmation dev hex live local new old plain plaintext prod production raw staging str
    string test v value
""")
LONGEST_NAME = 100


def words_of(name: str) -> list[str]:
    """Split an identifier in any casing into lower-case words, dropping digits."""
    if not name.isascii():
        return [name.lower()]
    return [word.lower() for word in compiled(HUMP).findall(name)]


@lru_cache(maxsize=256)
def kind_of_name(name: str) -> Kind | None:
    """Return the kind of credential that an identifier stands for, or None if it stands for none."""
    if name.lower() == "user.signingkey":  # git's name for a public key's id
        return None
    words = words_of(name[-LONGEST_NAME:])
    while words and words[-1] in _SUFFIXES:
        words.pop()
    return kind_of_words(words) if words and words[0] not in _PREDICATE_PREFIXES else None


def kind_of_words(words: Sequence[str]) -> Kind | None:
    """Return the kind of credential that a name's words stand for.

    The last word decides: `password_file` and `token_url` are about a secret, but do not hold one.
    """
    noun = words[-1]
    qualifier = words[-2] if len(words) > 1 else ""
    if noun == "pass" and qualifier in ("must", "should"):  # the verb, as in a guard's `must_pass`
        return None
    if noun.endswith(PASSWORD_WORDS) or noun in _PASSWORD_ABBREVIATIONS:
        return "password"
    if noun in ("pin", "pincode"):
        return "pin"
    if noun.endswith("secret"):
        return "token"
    if qualifier in _HARMLESS_QUALIFIERS:
        return None
    if noun.endswith("token") or noun in _TOKEN_WORDS:
        return "token"
    if noun == "pat":  # a personal access token, or a pattern
        return "key"
    if noun in ("key", "keys"):
        return "token" if qualifier in _KEY_QUALIFIERS else "key"
    return "token" if noun.endswith("key") and noun.removesuffix("key") in _KEY_QUALIFIERS else None
