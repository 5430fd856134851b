"""The names that are known to be programs, libraries and files."""

import re

from recall_core.base.text import vocabulary

PROGRAMS = vocabulary("""
    npm npx pnpm yarn bun bunx deno nvm tsc ts-node tsx jest vitest eslint biome webpack vite nx lerna prisma
    drizzle-kit knex sequelize typeorm ng eas pip pip3 pipx pipenv poetry uv uvx conda mamba pdm pyenv python3
    virtualenv pytest tox nox ruff isort flake8 pylint mypy pyright yapf alembic django-admin manage.py twine
    dbt dvc jupyter mlflow wandb sbatch scancel srun cargo rustup rustc rustfmt gofmt golangci-lint goreleaser
    gradle gradlew mvn mvnw sbt flyway liquibase dotnet nuget msbuild rubocop rspec composer phpunit phpstan
    artisan drush wp flutter fvm xcodebuild xcrun fastlane swiftlint adb cmake ctest bazel meson gcc g++ conan
    clang clang-format vcpkg cabal iex git gh glab svn hg docker docker-compose podman kubectl helm kustomize
    oc minikube argocd terraform tofu terragrunt pulumi cdk ansible ansible-playbook ansible-vault vagrant aws
    gcloud gsutil bq az doctl flyctl vercel netlify heroku wrangler firebase supabase psql pg_dump pg_restore
    dropdb mysqldump mongosh redis-cli sqlite3 sudo su rm rmdir mv cp chmod chown pkill killall ssh scp rsync
    curl wget grep rg fd sed awk jq apt apt-get yum dnf apk pacman brew systemctl crontab iptables mkfs vim
    prettier mocha pre-commit protoc pio esptool esptool.py idf.py openocd nix-env printenv rscript turbo sqlx
    diesel goose mockgen swag kubectx eksctl helmfile skaffold credo ncu pybabel nvcc torchrun xcodegen celery
    sops nomad istioctl sentry-cli tslint stylelint uvicorn gunicorn rbenv rvm asdf mise corepack zig opam
    lein rebar3 xcode-select carthage swiftformat ktlint detekt sqlfluff php-cs-fixer phpcs kubeadm k3d kops
    spark-submit nodemon pm2 ngrok autopep8 easy_install micromamba semantic-release nix-shell launchctl
""")

#: Also English words, languages or products, so they are programs only where something else shows it.
DOUBTFUL_PROGRAMS = vocabulary("""
    make go find cat black rails rake bundle gem mix just next expo pod swift dart node python ruby php java
    perl kill touch less head tail top sleep echo env stack fly sam serverless vault packer ninja sail pint
    hatch mysql nano reboot shutdown dd playwright cypress airflow stripe buf west forge cast hugo nix bash
""")

SUBCOMMANDS = vocabulary("""
    add am amend apply audit auth baseline branch build cache check checkout cherry-pick ci clean clear clone
    commit compose config console container cp create database db delete deploy describe destroy dev diff down
    decrypt downgrade drain drop dump edit ef eject env exec fetch fix flush fmt format freeze gc generate get
    global i image import init install kill link lint list lock login logs makemigrations merge migrate
    migration migrations mod mv new package patch plan pop pr prebuild prune pub publish pull purge push
    rebase release remove repair reset restart restore revert rm rmi rollback rollout run s3 scale secret seed
    serve set show stamp start stash state status stop submodule switch sync system tag taint template test
    tidy undo uninstall up update upgrade upload validate vendor version volume watch workspace erase
    cordon uncordon unpublish yank terminate
""")

#: The programs that add a dependency.
INSTALLERS = (
    "npm|pnpm|yarn|bun|pip|pip3|uv|poetry|pipenv|pdm|conda|cargo|go|gem|bundle|composer|dotnet|flutter|dart"
    "|expo"
)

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

EXTENSIONS = vocabulary("""
    json jsonc yaml yml toml lock lockb md txt xml ini cfg conf csv sql db sqlite pem key crt plist pbxproj tf
    tfstate tfvars js jsx mjs cjs ts tsx vue svelte css scss html py pyi ipynb go mod sum rs rb php java kt
    kts gradle properties swift dart cs csproj sln c h cc cpp hpp ex exs sh proto snap graphql prisma ld meta
    xcconfig storyboard jks keystore parquet resolved nix rake erb p8 p12 neon hcl tex bib rst gemspec ipa apk
    wasm xaml resx scala hs lua zig sol ckpt pkl tsv avsc
""")

FILE_NAMES = vocabulary("node_modules vendor dist makefile dockerfile gemfile podfile jenkinsfile codeowners")

#: A word that is unlikely to be the name of a program or a library.
ENGLISH = re.compile(
    r"\w+(?:[^jis]s|ies|ing|ed|ly|tion|ity|ness|ment|self)|(?:any|every|some)\w*|it|that|this|one|more|another"
    r"|from|stuff|code|both|them|other|either|first|twice|again|alone|today|command|under|inside|outside|except"
    r"|until|without|through|against|before|after|while|where|whenever|unless|here|there|now|yet|to|in|on"
    r"|\w{3,}(?:ual|ive|ous|ful|night|wise)|later|auto|force|hand|direct|state",
    re.I,
)
