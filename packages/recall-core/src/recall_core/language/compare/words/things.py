"""What a rule is about.

Each row holds synonyms. After a bar come the words that go without saying beside them.
"""

# So general that one wording of a rule has them and the next does not.
LIGHT_NOUNS = """
    file, folder, directory, dir, code, source, work, change, project, repo, repository, app, application,
        style, mode, tool, library, lib, framework, command, statement, value, version, syntax, message,
        msg, form, process, pattern, rule, entry, block, system, provider, solution, technique,
        mechanism, setup, workflow, strategy, scheme, problem, section, content, piece, part, usage
"""

THINGS = """
    test, spec, test suite, suite, test case
    comment
    docstring, doc comment, doc string, jsdoc, docblock
    document, documentation, doc
    readme, README.md
    changelog, CHANGELOG.md, change log, release note | entry, update
    function, func, fn, method, helper
    variable, var name, identifier | name
    class
    component
    dependency, third party dependency, external library, external dependency, npm package, third party, dep,
        package, third party library, third party package | new, third party
    lockfile, lock file
    secret, credential, cred | key, sensitive
    password, passphrase
    token
    api key, access key
    pull request, pr, merge request, mr | open
    branch | git
    ticket, issue, jira ticket | number, id, reference, link
    migration, schema change, migration script | database, script, schema
    database, db
    query
    schema
    index
    table
    column
    foreign key, fk
    network, internet, outbound, http call, http request, network call, network request | external, access,
        live
    endpoint, api route, route
    error, exception
    warning, compiler warning
    bug, bugfix, bug fix, defect | fix, regression, reproduce, catch
    feature
    emoji, emoticon, smiley
    semicolon, semi colon, semi | end, line, terminate, trailing
    trailing comma, dangling comma
    em dash, emdash
    bullet, bullet point, bulleted list | list, answer
    type hint, type annotation, annotate, annotation, fully typed | type, signature, function, python
    abbreviation, abbreviate, acronym | name, variable
    preamble, filler, chit chat, niceties, intro, pleasantry, fluff, small talk | answer
    environment variable, env var, env variable
    config, conf, configuration
    todo | comment
    money, price, currency, monetary | amount
    cents, minor unit | integer, money
    integer, int, whole number
    float, floating point
    timestamp, datetime, date | format, time
    line
    character, char, col | line, limit, per
    limit, max, maximum, at most, cap, up to, no more than, or less, or fewer, below
    minimum, min, at least, threshold
    coverage | test
    timeout, time out
    port | run, listen, server, serve
    short, tight, briefly, concisely, tersely, brief, concise, terse, succinct, to the point, brevity,
        shorter, couple of lines | answer
    small, thin, bite sized, tiny, little, smaller, atomic, focused
    manual, manually, by hand
    unrequested, drive by, unrelated, scope creep, out of scope, unsolicited | refactor, edit
    unused, unreachable, dead
    sync, synchronous
    formal, formally, formality | answer, tone
    jargon
    image, photo, picture, img
    alt text, alt attribute, alt tag | image
    sudo, as root, root privilege, root user | user
    container, docker, dockerized
    virtualenv, venv, virtual environment, virtual env | python, pip, install
    global, globally, system wide | variable
    draft
    plan, outline, proposal, propose | start, implement, coding
    per | same
    assertion, assert
    url
    string
    sql
    before, prior to, ahead of, first, beforehand, pre
    after, afterwards
    trailing, at the end of, end of | line
    whitespace, white space
    newline, line break
    second, s, sec
    minute
    id
    pii, customer data, user data, personal data, personal information, personal info,
        personally identifiable information, personal detail | user, customer
    destructive, destructively, dangerous, risky, irreversible
    obvious, redundant, self evident, trivial, pointless, useless | state, restate, comment
    necessary, essential, unavoidable
    unsure, uncertainty, not know, not certain, uncertain, unclear, ambiguous, in doubt, not sure
    simple, simplest, simpler, straightforward, minimal, kiss | solution
    meaningful, descriptive, self explanatory
    accessible, accessibility, a11y, screen reader
    backward compatible, backwards compat, backward compatibility, back compat
    parameter, param, argument, arg
    constant, const
    enum, enumeration
    ternary, ternary operator, conditional expression
    conditional, if statement, if block
    brace, curly brace, curly, curly bracket
    artifact, artefact, build output, build artifact, compiled output | build
    binary, blob
    snapshot | test
    fixture | test
    flaky, intermittent
    failure, fail, broken, red
    hook, git hook, commit hook, pre commit hook | git
    transaction, tx, txn
    color, colour
    user
    customer
    input
    output
    text, wording, ui copy
    ui, user interface, gui | show
    task, job
    parallel, concurrently, concurrent
    diff, patch
    subject, subject line, first line, title
    heading, header
    exclamation mark, exclamation point, exclamation
    question, clarifying question, clarification
    example, sample
    placeholder, dummy, lorem ipsum
    workaround, hack, band aid, quick fix, kludge
    root cause, underlying cause, underlying problem | fix, find
    fast, quick, quickly
    background, detached
    markdown, .md, md
    kubernetes, k8s
    regex, regexp, regular expression
    iso 8601, iso, iso8601 | format, timestamp, string
    css, stylesheet
    html, markup
    http
    https, certificate, cert, tls, ssl
    compatible, compatibility, compat
    circular, in a loop, cyclic, cyclical, cycle
    reversible, down migration, down step, rollback step, rollback path, downgrade | migration
    field, property, prop, member, attribute
    module
    page, screen
    notification
    email, e mail, mail
    environment, env
    license, licence, copyright
    screenshot, screen shot, screen capture
    primary key, pk
    rate limit, throttle, rate limiter
    null, nil
    tag, git tag
    record, row
    strict
    idempotent, safe to rerun, safe to retry, safe to run twice
    underscore, _
    loop, for loop
    recursion, recursive, recursively
    analogy, metaphor
    joke, humour, pun
    caveat, disclaimer, hedge
    option, alternative
    estimate, eta, time estimate
    telemetry, usage tracking
    stack trace, traceback, backtrace, stacktrace | error
    source map, sourcemap
    credit card, card number, card detail, card data | number
    standard library, stdlib, std lib, built in module, builtin module
    accessor, getter, setter, getters and setters
    body, commit body
    green, passing
"""

# Each is so particular that two rules which name it are about the same thing, however they go on.
PRACTICES = """
    force push, push --force, push -f, --force | git, push, history, remote, overwrite
    conventional commit | commit, prefix, format, subject, start, fix
    parameterized, parameterised, prepared statement, bound parameter, bind parameter | query, sql, build,
        string
    magic number, magic constant | numeric, literal, constant, name, number
    commented out | delete, unused, comment
    early return, guard clause | nest, return, function
    explicit any, any type, as any | type, typescript
    soft delete, deleted_at | delete, record, row, flag
    attribution, co authored by, coauthor, co author | line, trailer, footer, claude, ai, commit
    barrel file, barrel export, barrel | index, export, index.ts
    wildcard import, star import | import, python
    feature flag, feature toggle | feature
    --no-verify, no verify | git, hook, commit, push
    ts ignore, @ts-ignore, @ts-expect-error, @ts-nocheck | typescript, type, error, comment
    eslint disable, noqa, lint suppression | lint, comment, warning
    non null assertion, bang operator | typescript
    overengineering, over engineer, premature abstraction, yagni, gold plating | abstraction
    select star | query, sql, column
"""

# The general word, a colon, then its kinds. A rule about one kind says nothing about another.
KINDS = """
    secret: password, token, api key
    print: console.log
    document: docstring, readme
"""
