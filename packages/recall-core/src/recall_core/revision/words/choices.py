"""Choices that exclude each other: what they are for, a colon, then the rivals. A slash joins synonyms."""

CHOICES = """
    package manager dependency install node javascript: npm, pnpm, yarn, bun
    package manager dependency install python virtualenv environment: pip, poetry, uv, pipenv, conda, pdm
    test runner javascript typescript: jest, vitest, mocha, jasmine, ava
    test runner python: pytest, unittest, nose
    test e2e browser: playwright, cypress, selenium, puppeteer
    lint javascript typescript: eslint, biome, oxlint, tslint
    format javascript typescript: prettier, biome, dprint
    lint python: ruff, flake8, pylint
    format python: ruff, black, yapf, autopep8
    typecheck python: mypy, pyright
    bundle bundler build: webpack, vite, rollup, esbuild, parcel, turbopack
    build java: maven, gradle, bazel
    task runner: makefile, justfile, taskfile
    deploy host platform: heroku, fly/fly.io, vercel, netlify, render, railway, cloudflare, aws,
        gcp/google cloud, azure, digitalocean, hetzner
    ci build: github actions/gh actions, circleci/circle ci, jenkins, travis, gitlab ci, buildkite
    host remote git: github, gitlab, bitbucket
    ticket track tracker bug: jira, linear, github issues, trello, asana
    infrastructure infra: terraform, pulumi, cloudformation, cdk
    database data: postgres/postgresql/pg, mysql, sqlite, mariadb, mongodb/mongo, dynamodb
    database query orm access: prisma, drizzle, typeorm, sequelize, knex, sqlalchemy,
        raw sql/plain sql/handwritten sql
    queue broker: kafka, rabbitmq, sqs
    cache: redis, memcached
    api endpoint: rest/restful, graphql, grpc, trpc
    api server web backend python: django, flask, fastapi
    api server web backend node: express, fastify, koa, hono, nestjs
    ui frontend component: react, vue, svelte, angular
    state management global: redux/redux toolkit, zustand, mobx, jotai, recoil
    css styling component class ui: tailwind/utility class/tailwindcss, css module, styled component,
        emotion, sass/scss, inline style, bootstrap, vanilla css/plain css
    http request client network api: axios, native fetch/use fetch/fetch api, ky
    http request client network python: httpx, aiohttp, urllib, use requests
    timestamp handling: moment/moment.js/momentjs, dayjs/day.js, date fns, luxon
    validate schema: zod, yup, joi, valibot
    log: winston, pino, loguru, structlog
    path python: pathlib, os.path
    data dataframe: pandas, polars
    search grep: ripgrep/rg, grep
    indent: tab, space
    quote string: single quote, double quote
    name case: camelCase/camel case/camelcase, snake_case/snake case, kebab case,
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
    error crash report tracking monitoring: sentry, bugsnag, rollbar
    monitoring metric: datadog, grafana, new relic
    payment billing: stripe, paypal, braintree, paddle
    email: sendgrid, mailgun, postmark, ses
    css size unit: rem, px
    database query: orm, raw sql
    dependency package.json: pin/exact version/pin exact/pin version,
        caret range/caret/version range/semver range
    timestamp timezone zone: utc, local time/local timezone
    primary key id integer: uuid, auto increment/autoincrement/serial, ulid
    auth authentication login: jwt, session cookie/cookie session
    commit mood tense subject: imperative, past tense
    heading title: title case, sentence case
    spelling english: british/uk, american
    theme ui: dark theme/dark mode, light theme/light mode
    line ending: lf, crlf
    unit measurement: metric, imperial
    license licence: mit, apache, gpl
    docstring: google style, numpy style, sphinx style
    language: english/inglés/anglais/englisch/inglês/inglese/английском/英語/英文/英语/영어,
        spanish/español/espagnol/spanisch/espanhol, german/deutsch/alemán/allemand,
        french/français/francés/französisch, portuguese/português, italian/italiano, dutch, polish,
        russian/русском, japanese/日本語, chinese/中文, korean/한국어
    case: lowercase/lower case, capitalize/capitalise/uppercase/upper case/all caps
    name: singular, plural
    equality comparison: strict equality/===/triple equals, loose equality/==
    document format: markdown, rst/restructuredtext, asciidoc
    document wiki: confluence, notion
    chat notify: slack, discord
"""

# These more often say where a rule holds, so they are rivals only beside a word for their purpose.
CHOICES_OR_SCOPES = """
    default base target branch deploy pull_request: main, master, develop, trunk
    language script new backend service: python/py, javascript/js, typescript/ts, golang, rust, java,
        kotlin, swift, ruby, php, bash
    config: yaml/yml, toml, json, xml, ini
    shell: zsh, fish, powershell, bash
"""
