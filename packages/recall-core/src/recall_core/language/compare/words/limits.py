"""Where a rule holds, and the amounts that it sets."""

# Each narrows a rule to a place, a time or a subject.
SCOPES = """
    production, prod
    staging
    development, dev
    local, locally, localhost, my machine, my laptop
    ci, pipeline, continuous integration
    unit
    integration
    e2e, end to end
    frontend, front end, client side, client
    backend, back end, server side
    server
    api
    cli
    web, website
    mobile
    desktop
    ios, iphone
    android
    windows
    linux
    macos, mac
    public
    private
    internal
    external
    legacy, old
    new
    existing
    admin
    hotfix
    vendor
    script
    monday
    tuesday
    wednesday
    thursday
    friday
    saturday
    sunday
    weekend
    morning
    evening, night, nightly
    today, for now, this once, this time, temporarily, this task, this session, this week, sometimes
"""

# A number after one of these, or before a unit, is a setting. Any other may be the name of something.
SETTINGS = """
    port, version, limit, minimum, timeout, coverage, indent, retry, size, width, length, node, python,
        java, ruby, php, golang, rust, react, postgres, ios, android, typescript, target, django, angular,
        vue, ubuntu
"""
UNITS = """
    character, line, space, retry, attempt, second, minute, minimum, hour, day, week, month, ms, px,
        percent, mb, gb, kb, worker, thread, review, ask, replica, time, word, sentence, item, parameter,
        argument, level, decimal
"""

# A thing has one of each at a time.
ATTRIBUTES = """
    color, font, typeface, palette, theme, style, format, layout, encoding, language, locale, timezone,
        currency, license, delimiter, separator, prefix, suffix, extension, default, owner, lead,
        contact, maintainer, host, region, domain, provider, engine, backend, framework, runtime, algorithm,
        strategy, scheme, convention, level, size, width, height, length, speed, rate, frequency, interval,
        resolution, ratio, precision
"""
