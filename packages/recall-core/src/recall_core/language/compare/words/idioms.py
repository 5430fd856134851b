"""Wordings that are read as other wordings: the meaning, an equals sign, then the ways of saying it.

"not" turns a clause round, so two of them cancel.
"""

IDIOMS = """
    not edit = hands off, read only, readonly, frozen, untouched, leave alone, alone, as is, as they are
    not enable = disable, turn off, switch off, deactivate, is off, stays off
    not run test = skip test, skip the test
    not run test before = with failing test, with red test, with broken test
    not short = long, verbose, detailed, lengthy, essay, wall of text, in depth, thorough, wordy, elaborate,
        ramble, waffle, in detail, more detail, longer, novel
    not small = large, big, huge, giant, massive, bigger, larger, major, mega, monster
    not limit = exceed, longer than, more than, bigger than, larger than, go over, go past, above, beyond
    not minimum = drop below, fall below, go below, dip below, less than, fewer than
    not manual = automatically, automatic, automated
    not commit = gitignored, untracked, out of git, out of the repo, out of version control,
        out of source control
    not push main = through pull request, through a pull request, through pr, through a pr, via pr, via a pr,
        via pull request, via a pull request, main is protected
    not network = offline, wifi off, without internet
    not ask = on your own, unprompted, unasked, at your discretion, autonomously, own initiative
    not unrequested = what i asked, what was asked, in scope, on task, inside the request, stick to the task,
        what i requested
    not hardcode = configurable
    not swallow = rethrow, propagate, bubble up, surface, fail loudly
    not mock database = real database, real db
    not jargon = plain language, plain english, simple words
    not formal = casual, casually, informal, informally
    not sync = async, asynchronous
    not mutate = immutable
    not sudo = non root, rootless, unprivileged
    not nest = flat, flatten
    not duplicate = dry, reuse
    not abbreviation = spell out, full word, descriptive name
    until ask = until i tell you, unless i tell you, until i say, unless i say, unless told, until told
    ask = say so, tell you to, told to, the ok, my ok, an ok, the go ahead, my go ahead, check with me,
        check in with me, run it by me, run it past me, wait for me, hear from me, my yes, a yes, i approve,
        my approval, my permission, my blessing
    push = go to the remote, to origin
    push main = commit to main, commit directly to main, commit straight to main, commit on main
    commit = in git, into git, to git, version control, source control, in the repo, into the repo,
        to the repo, to the repository, in the repository, checked in, check into
    run test = test suite pass, test pass, test must pass, test are green, green test, passing test,
        suite is green
    snake_case = with underscore, underscore separated
    comment = code comment, inline comment
    limit line = line length, line width, column limit, wrap at, wrap line
    production database = live db, live database, live data, prod data, production data
    sort = a to z
    name = is called, be called
    explicit_any is = any is
    per = its own, their own
    not one per = multiple, several
    test before = tdd, test driven
    bug = fix something
    switch from = migrated from, moved from, changed from, upgraded from
    not backward_compatible = breaking change
    not simple = clever, complicated, complex, convoluted
    not parallel = sequentially, serially, one at a time, one by one
    not necessary = needless, unnecessary, superfluous
    not background = foreground
    not fast = slow
    not meaningful = cryptic, single letter, one letter
    not global = project local
    short = less talk, less text, less words, fewer words, few sentences, get to the point,
        straight to the point
    not ask commit = auto commit, autocommit
    not bullet = prose
    inline_style = style attribute
    edit manual = hand edit
    --no-verify = skip hook, skip the hook, skip pre commit hook, skip the pre commit hook, skip git hook
    base branch from = branch off
    pull_request = open a pr, open pr, open a pull request, open pull request
    small function = short function, function short
    now because = now that
    main = main branch
    master = master branch
    develop = develop branch
    not flaky = deterministic
    with = ships with, comes with
    enable = stays on
    not type_hint = infer, inference
    small = one logical change, single logical change, one concern, one thing
    unused = nobody calls
    hour = hourly
    day = daily
    week = weekly
    month = monthly
    year = yearly, annually
    attribution = credit yourself, mention yourself, sign as claude
    ticket = jira id, jira key, jira number
"""

# As above, but the words may stand anywhere in the clause.
PARAPHRASES = """
    force_push = rewrite history, overwrite remote, overwrite history, force push
    conventional_commit = feat commit, conventional commit
    not parameterized = concatenate sql, concatenate query, string sql, string query, interpolate sql,
        interpolate query
    parameterized = bind value, placeholder query, placeholder sql
    raw_sql = sql manual, query manual
    magic_number = hardcode number, bare number, unexplained number, raw number
    not magic_number = name constant
    not translate = hardcode text, hardcode string, hardcode label
    commented_out = comment block, comment out
    swallow = catch ignore, error hide, error eat, silent fail
    early_return = return early, bail early, exit early
    not early_return = nest conditional, nest else
    colocate = next source, beside source, alongside source, same folder source, next code, beside code
    test_folder = test top level
    not pin = float dependency, loose dependency, loose version
    pin = exact dependency, exact version, lock version
    not soft_delete = hard delete, permanently delete
    print = debug output
    attribution = mention claude, credit claude, mention ai, generate claude
    explain step = narrate step, run commentary
    --no-verify = bypass hook
    not retain unused = delete unused
    not retain trailing = delete trailing
    not retain print = delete print
    not retain console.log = delete console.log
    not retain commented_out = delete commented_out
    eslint_disable = swallow lint
    not backward_compatible = break compatibility
    not retain todo = delete todo
    not enable = turn off
    absolute_import = absolute import
    relative_import = relative import
    single_quote = single quote
    double_quote = double quote
    inline_style = inline css, inline style
    run server = start server
    swallow error = ignore error
    not merge failure ci = ci green merge before, build green merge before
    merge failure ci = merge failure ci, merge failure build
    not select_star = list column query, name column query
    trailing newline = end newline
    trailing whitespace = end space line
    not abbreviation variable = spell variable
"""
