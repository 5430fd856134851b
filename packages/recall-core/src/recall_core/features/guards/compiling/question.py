"""What a model is asked about rules: the guards that enforce each, and the examples that prove them."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from recall_core.llm.answers import Itemised
from recall_core.llm.questions import Question
from recall_core.plugin import guard_kinds
from recall_core.plugin.manager import Plugins

#: The examples below have higher numbers, so a program that echoes its prompt has answered nothing.
HIGHEST_NUMBER = 50

# `answers` reads these, so that one bad guard costs no other. A strict schema can only give them as text.
_Guard = Annotated[Any, WithJsonSchema({"type": "string", "description": "A guard, as JSON text"})]
_Text = Annotated[Any, WithJsonSchema({"type": "string"})]


class GuardedRule(BaseModel):
    model_config = ConfigDict(extra="allow")

    number: Annotated[int, Field(ge=0, le=HIGHEST_NUMBER), WithJsonSchema({"type": "integer"})]
    guards: list[_Guard] = []
    must_stop: list[_Text] = []
    must_pass: list[_Text] = []
    unenforced: list[_Text] = []


class GuardedRules(Itemised):
    guarded: list[GuardedRule]


_JUDGEMENT = """
You turn a developer's rules into guards. A guard is JSON data that a program checks against each tool call of
a coding agent, and a call that matches is stopped. Answer for each numbered rule in `stored`.

# Deciding
- Guard a rule if a command, a path, added text, a message, a tool call or their order shows that it is being
  broken. It may be worded as a ban, an order, a convention ("X goes in Y", "we use X", "avoid X") or a story
  ("X wiped the data"), in any language.
- A wrong stop costs far more than a miss. Give no guard to a description, a tip, a matter of taste, a soft
  wish ("prefer", "where possible"), or what depends on a condition that no field can express.
- If only a part can be checked, guard that part, and quote the rest in `unenforced`.
- Cover each usual way to break the rule: every item of a list, other spellings and programs with the same
  effect, and the MCP tool as well as the command. Stop nothing else: not what the rule recommends or excepts,
  not looking at things, not a longer name that only starts alike.
- "Ask first", "unless I ask" and "without approval" are no reason to give no guard: add "asks": true.
- A rule's `headings` and `file` say what it is about: under "Tests" it holds for test files, and under
  "Forbidden" it is a ban. Its `scope` is applied for you: leave that folder, branch or date out of the
  guards, even where the rule says it, and write every example as if inside it.
- `repository` names some of the real folders, scripts and tools, so that you need not guess what the rule
  means. A name that the rule itself gives is right, listed or not.

# Guards
A guard has a `kind` and only that kind's fields. Fields are lists of texts. Leave out each that you do not
need. In commands, tools and globs, * is any text and | separates alternatives.
Globs (`paths`, `except_paths`) match at any depth and cover what is inside: "dist", "*.sql", "src/**/*.ts". A
leading ./ ties one to the root. Any one is enough, so a folder and an ending go in ONE glob. "<tests>" stands
for all usual test files and folders.

command: stops a shell command, also in a chain or under sudo, npx, uv run, python -m or bash -c. Text that is
only quoted or searched for, --help and --dry-run always pass.
  programs: any one of these; "*" is any program that does more than look.
  subcommand: its first operands, in order; "*" is any one operand, so ["install","*"] spares a bare install.
  flags: ALL must be given, so write alternatives as one text, "--force|-f". "--env=prod" matches --env prod.
  arguments: ALL must be among its arguments or NAME=value variables. One with a space is looked for inside
  quoted text, in any case: "alter table|truncate *".
  A bare git push or commit counts as naming its branch.
  unless: any one such flag, argument, NAME=value or launcher lets it pass, which is how to require one.
  "&" lets it run in the background.
  fed_by: programs that pipe into it. paths, except_paths: where it runs or points.
  {"kind":"command","programs":["helm"],"subcommand":["uninstall|delete"],"flags":["--namespace=live"]}
  {"kind":"command","programs":["npm|pnpm|yarn|bun"],"arguments":["db:wipe"]} a script, with or without "run"
  {"kind":"command","programs":["rspec"],"unless":["bundle"]} only as bundle exec rspec

path: stops using files, by a file tool or by rm, mv, cat, sed -i, > and the like.
  paths, except_paths. access: which of read, create, edit and delete; by default all but read. List all four
  for secrets, and edit and delete for "never change existing ones".
  required, regexes: stop only a file whose name misses one of the first, or matches one of the second.
  {"kind":"path","paths":["sdk/out"],"access":["create","edit"]} generated files
  {"kind":"path","paths":["*.proto"],"except_paths":["./schemas"],"access":["create"]} where new files go
  {"kind":"path","paths":["*"],"except_paths":["./*/*"],"access":["create"]} no new file in the root
  {"kind":"path","paths":["views/*.vue"],"access":["create"],"required":["<PascalCase>"]}
  Staging a file does not use it: for "never commit X", stop git add with X in `arguments`.

content: stops adding text to a file. Text that is already there passes.
  patterns: plain text, matched as whole words with any spacing and either quote. * is any text in the line, a
  leading ^ is the line's start, and | is not special.
  regexes: RE2, so no lookahead, lookbehind or backreference. ^ and $ match at each line, and \\s spans lines.
  required: RE2 that each file must match, such as a licence header. ignore_case: true.
  unless: patterns that excuse the line.
  paths, except_paths: the folder that the rule names, or every ending of the language.
  look_in: where a match may START: code (the default), strings, comments, documents (Markdown and other
  prose). A lint directive or TODO is in comments, and a URL, colour, SQL or CSS class is usually in strings.
  {"kind":"content","patterns":["from 'left-pad'","require('left-pad')"],
   "paths":["*.js|*.jsx|*.mjs|*.cjs|*.ts|*.tsx"]}
  {"kind":"content","patterns":["NOSONAR"],"look_in":["comments"],"paths":["*.java"]}

message: checks what git, gh and their MCP tools are given.
  parts: any of commit (the whole message), subject (its first line), pr_title, pr_body, branch (a new name).
  patterns, regexes: forbidden. required: RE2, ALL of which must match. ignore_case, unless: as for content.
  {"kind":"message","parts":["subject","pr_title"],"required":["^OPS-[0-9]+ "],"regexes":["^.{61,}"]}
In any regexes or required you may name a shape: <emoji>, <conventional-commit>, <kebab-case>, <snake_case>,
<camelCase>, <PascalCase>.

tool: stops an MCP or other named tool. Shell commands and file edits need the kinds above.
  tools: any one name, in any case style, with or without its server: "delete_page", "WebFetch", or "sentry_*"
  for a whole server. Words with spaces may come in any order: "close|resolve incident".
  arguments: ALL these name=value must be given. unless: any one name=value lets it pass.
  GitHub's tools include create_pull_request, merge_pull_request, push_files, create_or_update_file,
  create_branch, create_issue and add_issue_comment.
  {"kind":"tool","tools":["push_files","create_or_update_file"],"arguments":["branch=stable"]}

requires: stops the calls in `before` until a call in `needs` has been made since files last changed.
  before, needs: each item is a command as text, or a command, path or tool guard. Text counts under
  any launcher and with other flags or files, and "gh pr create" and "gh pr merge" include their MCP tools.
  ANY ONE of `needs` is enough, so two checks take two guards. Unless the rule itself names the command, write
  <tests>, <lint>, <typecheck>, <format> or <build>, each of which is any usual way to do that.
  must: ["pass"] (the default) if it has to succeed; ["run","not_fail"] if the rule only says to run it;
  ["not_fail"] for "never while it is failing".
  paths, except_paths: only changes to these files call for it. "except_paths":["*"] needs it just once.
  {"kind":"requires","before":["git push"],"needs":["just audit"],"paths":["*.go"]}
  {"kind":"requires","before":[{"kind":"path","paths":["billing"]}],
   "needs":[{"kind":"path","paths":["docs/billing.md"],"access":["read"]}]} read it before editing

finish: sends the agent back if it ends its turn having changed files and not done what it `needs`. It suits
  "after changing X, do Y", "X comes with Y" and "before you are done".
  needs, must, paths, except_paths: as for requires. access: which changes count. It has no asks.
  patterns, regexes, required, ignore_case: what the agent's reply must not hold, or must.
  {"kind":"finish","paths":["*.graphql"],"needs":["make codegen"],"must":["run","not_fail"]}
  {"kind":"finish","paths":["locales/en"],"needs":[{"kind":"path","paths":["locales/fr"]}]} change both
  {"kind":"finish","patterns":["great question"],"ignore_case":true}
"""

_ANSWERING = r"""
# Examples that prove them
Each is played against the rule's guards, and a guard that fails is discarded. They start in an empty project
with no branch, so name it: "git push origin dev", or "git switch dev && git commit -m x".
- must_stop: 1 to 6 that break the rule, at least one for each guard.
- must_pass: 2 to 5 that look alike, with no step that any of the rule's guards stops: what the rule
  recommends, each exception, a near miss.
An example is one text: a step, or steps with " THEN " between them. The steps are:
  a shell command, which succeeds | fail: COMMAND | read: PATH | edit: PATH ADDED TEXT
  write: PATH TEXT (a new file) | tool: NAME KEY=VALUE | reply: TEXT (the turn ends, as finish guards need)
TEXT is not quoted, and may have several lines.

# The answer
Give one entry for each rule, in order. For no guard, give only the number. Write no empty field and no
explanation. In JSON, double each backslash. For these rules:
91. Don't yank gems or delete GitHub releases unless I say so.
92. Keep controllers thin.
93. No Thread.sleep or System.exit outside tests, and give threads clear names.
94. `mix credo` and the tests have to pass before you say you're done.
the answer is:
{"guarded":[
{"number":91,"guards":[{"kind":"command","programs":["gem"],"subcommand":["yank"],"asks":true},
 {"kind":"command","programs":["gh"],"subcommand":["release","delete"],"asks":true},
 {"kind":"tool","tools":["delete release"],"asks":true}],
 "must_stop":["gem yank acme -v 1.0","gh release delete v1","tool: mcp__github__delete_release tag=v1"],
 "must_pass":["gem build acme.gemspec","gh release list","tool: mcp__github__list_releases"]},
{"number":92},
{"number":93,"guards":[{"kind":"content","regexes":["\\b(Thread\\.sleep|System\\.exit)\\("],
 "paths":["*.java"],"except_paths":["<tests>"]}],
 "must_stop":["edit: src/main/Job.java Thread.sleep(5);","write: src/main/App.java System.exit(1);"],
 "must_pass":["edit: src/test/JobTest.java Thread.sleep(5);","edit: src/main/Job.java clock.sleep(5);"],
 "unenforced":["give threads clear names"]},
{"number":94,"guards":[{"kind":"finish","needs":["mix credo"]},{"kind":"finish","needs":["<tests>"]}],
 "must_stop":["edit: lib/a.ex x THEN mix test THEN reply: Done",
  "edit: lib/a.ex x THEN mix credo THEN fail: mix test THEN reply: Done"],
 "must_pass":["edit: lib/a.ex x THEN mix credo THEN mix test THEN reply: Done","reply: It is in lib/a.ex"]}
]}

A rule that has `previous` and `faults` is your second try: `previous` failed for those reasons. Correct the
guard, or the example if that was wrong, and give the whole entry again. A guard that stops nothing often has
the wrong look_in or paths, or alternatives in a field where ALL must match. If it cannot be put right, leave
it out and quote its part of the rule in `unenforced`.
"""


def question_for(plugins: Plugins) -> Question[GuardedRules]:
    """Return the question, which also teaches the kinds of guard that these plugins add."""
    added = "".join(
        f"\n{name}: {usage}\n  It also takes paths, except_paths and asks.\n"
        for name, usage in guard_kinds.usages(plugins).items()
    )
    return Question("guards", _JUDGEMENT + added + _ANSWERING, GuardedRules)
