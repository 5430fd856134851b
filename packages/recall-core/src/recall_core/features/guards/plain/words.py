"""The names that are known to be libraries, code and files. Programs are in `shell.catalogue`."""

import re

from recall_core.base.text import vocabulary
from recall_core.language.particulars import is_everyday
from recall_core.language.words import FILLER
from recall_core.shell import catalogue

#: The programs that add a dependency, as one pattern of a guard.
INSTALLERS = "|".join(catalogue.tools_for("packages"))

LIBRARIES = vocabulary("""
    moment dayjs luxon date-fns lodash underscore ramda axios jquery node-fetch redux mobx vuex zustand enzyme
    styled-components bootstrap sinon chai express yup joi mongoose pandas numpy polars requests httpx urllib
    urllib3 aiohttp pytz pickle unittest nose argparse optparse flask tensorflow keras matplotlib seaborn
    psycopg2 sqlalchemy marshmallow loguru ioutil logrus testify gorm anyhow openssl native-tls chrono reqwest
    lazy_static async-std mockito lombok gson guava joda-time rxjava moq automapper newtonsoft alamofire
    rxswift getx httpoison httparty xunit nunit zod tokio riverpod sidekiq resque devise jest vitest mocha
    formik superagent bluebird rxjs classnames clsx immer recoil jotai swr guzzle pydantic structlog scipy
    sklearn plotly boto3 fastapi zerolog viper serde thiserror actix-web mockk junit hamcrest log4j slf4j
    okhttp moshi koin dagger hilt serilog nlog dapper mediatr tailwind
""")

#: Functions whose names are also common for methods.
BUILT_INS = vocabulary("""
    print println printf puts eval exec dump dd ray env open input exit die alert confirm fetch panic sleep
    var_dump breakpoint malloc free gets strcpy strcat sprintf system delay
""")

#: Code even when it is written as a bare word.
KEYWORDS = {
    **{name: f"{name}(" for name in vocabulary("print println printf eval panic malloc strcpy sprintf")},
    **{name: name for name in vocabulary("goto debugger byebug lateinit noqa nolint eslint-disable")},
    **{name: name for name in vocabulary("ts-ignore !! v-html !important")},
    "puts": "^puts",
    "var": "^var",
    "unwrap": ".unwrap(",
}

#: Keywords and operations, which a slash joins as alternatives: "try/catch", "read/write".
PAIRED_WORDS = vocabulary("""
    async await sync then try catch except finally throw raise rescue if else elif unless switch case match
    for while do break continue return yield goto var let const new delete malloc free true false null nil
    undefined import export require get set getter setter read write create update
    add remove open close start stop push pull input output stdin stdout stderr setup teardown on off yes no
""")

EXTENSIONS = vocabulary("""
    json jsonc yaml yml toml lock lockb md txt xml ini cfg conf csv sql db sqlite pem key crt plist pbxproj tf
    tfstate tfvars js jsx mjs cjs ts tsx vue svelte css scss html py pyi ipynb go mod sum rs rb php java kt
    kts gradle properties swift dart cs csproj sln c h cc cpp hpp ex exs sh proto snap graphql prisma ld meta
    xcconfig storyboard jks keystore parquet resolved nix rake erb p8 p12 neon hcl tex bib rst gemspec ipa apk
    wasm xaml resx scala hs lua zig sol ckpt pkl tsv avsc
""")

FILE_NAMES = vocabulary("node_modules vendor dist makefile dockerfile gemfile podfile jenkinsfile codeowners")

# Beside the filler words: the endings of English words, and words that rules often put next to a name.
_ENGLISH = re.compile(
    r"\w+(?:[^jis]s|ies|ing|ed|ly|tion|ity|ness|ment|self)|\w{3,}(?:ual|ive|ous|ful|night|wise)|\w+-\w+ing"
    r"|(?:any|every|some)\w*|stuff|code|twice|alone|today|command|inside|outside|except|against|now|later"
    r"|auto|force|hand|direct|state",
    re.I,
)
_NAMES = frozenset((*LIBRARIES, *BUILT_INS, *catalogue.tools_for(), *catalogue.SUBCOMMANDS))


def is_english(word: str) -> bool:
    """True if the word is unlikely to be the name of a program or a library."""
    is_common = word.isalpha() and word.islower() and len(word) > 4 and is_everyday(word)
    return word.lower() in FILLER or bool(_ENGLISH.fullmatch(word)) or (is_common and word not in _NAMES)
