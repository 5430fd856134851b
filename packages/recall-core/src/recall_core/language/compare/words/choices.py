"""Choices that exclude each other: what they are for, a colon, then the rivals. A slash joins synonyms."""

from recall_core.shell.catalogue import rival_groups

_TOOLS = "".join(f"{group.purpose}: {', '.join(map('/'.join, group.tools))}\n" for group in rival_groups())
_OTHERS = """
    task runner: makefile, justfile, taskfile
    deploy host platform: heroku, fly/fly.io, vercel, netlify, render, railway, cloudflare, aws,
        gcp/google cloud, azure, digitalocean, hetzner, linode
    ci build: github actions/gh actions, circleci/circle ci, jenkins, travis, gitlab ci, buildkite,
        teamcity, azure pipelines, woodpecker
    host remote git: github, gitlab, bitbucket, gitea, codeberg, forgejo
    ticket track tracker bug work: jira, linear, github issues, trello, asana, clickup, youtrack, basecamp
    database data: postgres/postgresql/pg, mysql, sqlite, mariadb, mongodb/mongo, dynamodb, cockroachdb,
        mssql/sql server, oracle, cassandra, firestore
    database query orm access: prisma, drizzle, typeorm, sequelize, knex, sqlalchemy, kysely, peewee,
        sqlmodel, mikroorm,
        raw sql/plain sql/handwritten sql
    queue broker: kafka, rabbitmq, sqs, nats, pubsub, pulsar, kinesis
    cache: redis, memcached, valkey, dragonfly
    api endpoint new: rest/restful, graphql, grpc, trpc, soap
    api server web backend python: django, flask, fastapi, litestar, tornado
    api server web backend node: express, fastify, koa, hono, nestjs
    ui frontend component: react, vue, svelte, angular, solidjs, preact, htmx, jquery
    state management global: redux/redux toolkit, zustand, mobx, jotai, recoil, pinia, vuex, valtio
    css styling component class ui: tailwind/utility class/tailwindcss, css module, styled component,
        emotion, sass/scss, inline style, bootstrap, vanilla css/plain css
    http request client frontend network api: axios, native fetch/use fetch/fetch api, ky, superagent
    http request client frontend network python: httpx, aiohttp, urllib, use requests/requests library
    timestamp handling: moment/moment.js/momentjs, dayjs/day.js, date fns, luxon, temporal api
    validate schema: zod, yup, joi, valibot, ajv, arktype, typebox
    log: winston, pino, loguru, structlog, bunyan
    path python: pathlib, os.path
    data dataframe: pandas, polars
    indent: tab, space
    quote string: single quote, double quote
    name case: camelCase/camel case/camelcase, snake_case/snake case, kebab case/hyphenated/dash case,
        SCREAMING_SNAKE_CASE/screaming snake case/screaming snake/upper snake case/upper_snake_case,
        PascalCase/pascal case/pascalcase
    export module: default export, named export
    import path: relative import/relative path, absolute import/absolute path/path alias
    module import: esm/es module, commonjs/cjs
    type typescript object shape: interface, type alias
    component react: class component, function component/functional component/react hook
    function: arrow function, function declaration/function keyword
    promise sync: async await/await, callback, promise chain/.then/then chain
    string format interpolation python: f string/fstring, .format/str.format, percent formatting
    design: composition, inheritance
    git branch pull_request commit history main update merge: rebase, merge commit
    git branch pull_request commit history main merge: squash/squash merge, merge commit
    merge: squash, rebase
    test source: colocate/co locate, test folder/test directory/__tests__
    error crash report tracking monitoring: sentry, bugsnag, rollbar, honeybadger, airbrake
    monitoring metric: datadog, grafana, new relic, honeycomb, dynatrace
    payment billing: stripe, paypal, braintree, paddle, adyen, mollie, chargebee, lemon squeezy
    email: sendgrid, mailgun, postmark, ses, mandrill, brevo, resend
    css size unit: rem, px
    database query: orm, raw sql
    dependency package.json: pin/exact version/pin exact/pin version,
        caret range/caret/version range/semver range
    timestamp timezone zone: utc, local time/local timezone
    primary_key id integer table: uuid, auto increment/autoincrement/serial, ulid, nanoid, cuid,
        bigserial/bigint
    auth authentication login: jwt, session cookie/cookie session
    commit mood tense subject: imperative, past tense
    heading title: title case, sentence case
    spelling english: british/uk, american/us english/us spelling
    theme ui default: dark theme/dark mode, light theme/light mode
    line ending: lf/unix line ending, crlf/windows line ending
    unit measurement: metric, imperial
    license licence: mit, apache, gpl, agpl, bsd
    docstring: google style, numpy style, sphinx style
    language: english/inglés/anglais/englisch/inglês/inglese/английском/英語/英文/英语/영어,
        spanish/español/espagnol/spanisch/espanhol, german/deutsch/alemán/allemand,
        french/français/francés/französisch, portuguese/português, italian/italiano, dutch, polish,
        russian/русском, japanese/日本語, chinese/中文, korean/한국어
    case: lowercase/lower case, capitalize/capitalise/uppercase/upper case/all caps
    name: singular, plural
    equality comparison: strict equality/===/triple equals, loose equality/==
    document format: markdown, rst/restructuredtext, asciidoc, latex
    document wiki: confluence, notion
    chat notify: slack, discord, mattermost, microsoft teams/ms teams
    test java: junit, testng, spock, kotest
    test: xunit, nunit, mstest
    test component react: enzyme, testing library/react testing library/rtl
    test load: k6, jmeter, locust, gatling
    mock http network test: msw, nock
    mock test: mockito, mockk
    build transpile: babel, swc
    dependency ios: cocoapods, spm/swift package manager/swiftpm, carthage
    dependency update bot: dependabot, renovate
    hook git: husky, lefthook
    ui ios view screen: swiftui, uikit/storyboard
    ui android view screen build: jetpack compose, xml layout
    mobile: flutter, react native, ionic
    desktop: electron, tauri
    frontend: next.js/nextjs, remix, nuxt, sveltekit, astro, gatsby
    endpoint routing: app router, pages router
    component vue: options api, composition api
    ui component: mui/material ui, chakra, shadcn, antd/ant design, mantine
    form: formik, react hook form
    data pull: swr, react query/tanstack query, rtk query
    chart graph plot: chart.js/chartjs, d3, recharts, echarts, highcharts
    chart graph plot python: matplotlib, plotly, seaborn, altair, bokeh
    icon: lucide, heroicons, font awesome/fontawesome, material icons, phosphor
    diagram: mermaid, plantuml, graphviz, excalidraw
    design mockup: figma, penpot
    document site: sphinx, mkdocs, docusaurus, vitepress, hugo, jekyll
    model training ml machine_learning: pytorch/torch, tensorflow/keras, jax
    experiment tracking: mlflow, wandb
    orchestration ci task schedule: airflow, dagster, prefect, luigi
    task queue background: celery, rq, dramatiq, sidekiq, resque, bullmq
    data warehouse analytics: snowflake, bigquery, redshift, clickhouse, databricks
    search: elasticsearch, opensearch, meilisearch, algolia, typesense, solr
    analytics: google analytics, mixpanel, amplitude, posthog, plausible, matomo
    authenticate provider: auth0, clerk, cognito, keycloak, okta, nextauth
    password hash: bcrypt, argon2/argon2id, scrypt, pbkdf2
    hash checksum: md5, sha1, sha256
    secret manager aws: vault, doppler, 1password, sops, secrets manager
    notify call paging: pagerduty, opsgenie
    sms: twilio, vonage
    storage bucket upload user file send: s3, gcs, r2, minio, local disk/local filesystem
    reverse proxy server web: nginx, caddy, traefik, haproxy
    container base image: alpine, debian, ubuntu, distroless
    cli parameter parsing python: argparse, click, typer
    data model class python: dataclass, pydantic, attrs, namedtuple, typeddict
    json serialization: jackson, gson, moshi
    dependency injection: dagger, hilt, koin
    api server web golang: gin, chi, fiber
    api server web rust: axum, actix, rocket
    sync runtime rust: tokio, async std
    database query orm golang: gorm, sqlx, sqlc, diesel
    database query orm: entity framework/ef core, dapper, hibernate, jooq
    template: jinja/jinja2, handlebars, ejs, pug, erb, haml
    editor: vim/neovim/nvim, emacs, vscode/vs code, intellij
    image format: png, jpeg/jpg, webp, avif
    data export format: csv, parquet, xlsx/excel, tsv
    realtime live update: websocket, polling/poll, sse/server sent events
    paginate: cursor based/keyset, offset/offset based/offset and limit/limit and offset
    release version number: semver/semantic versioning, calver/calendar versioning/date based/by date
    branch workflow git: gitflow/git flow, trunk based
    layout css: flexbox/flex, css grid
    render page: ssr/server side rendering/server rendered, csr/client side rendering/client rendered
    brace: same line, own line/their own line/its own line/next line/allman
    clock time: 24 hour clock/24 hour time/24 hour format/24h, 12 hour clock/12 hour time/12 hour format/12h
    temperature unit: celsius, fahrenheit
    money: usd/dollar, eur/euro, gbp
    order sort: ascending/oldest first, descending/newest first
    load loading: lazy/lazily, eager/eagerly
    link linking: statically, dynamically
    voice: active voice, passive voice
    voice: first person, second person, third person
    output log print: stdout/standard output, stderr/standard error
    injection dependency: constructor injection, field injection, setter injection
    architecture: monolith, microservice
    repo: monorepo, polyrepo/separate repos/multi repo
    encoding: utf8/utf-8, latin1/latin-1, utf-16
    token jwt authenticate: localstorage/local storage, sessionstorage/session storage, httponly cookie/cookie
"""
CHOICES = _TOOLS + _OTHERS

# These more often say where a rule holds, so they are rivals only beside a word for their purpose.
CHOICES_OR_SCOPES = """
    default base target branch deploy pull_request: main, master, develop, trunk
    language script new backend service: python/py, javascript/js, typescript/ts, golang, rust, java,
        kotlin, swift, ruby, php, bash
    log format: json, plain text/plaintext, logfmt
    config: yaml/yml, toml, json, xml, ini
    shell: zsh, fish, powershell, bash
    runtime: node/nodejs/node.js, deno
"""
