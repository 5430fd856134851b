"""The words that give a rule's other words their roles. Only the worker loads these."""

from recall_core.base.text import vocabulary
from recall_core.features.relevance.match.keys import key_of
from recall_core.shell import catalogue


def _keys(words: str) -> frozenset[str]:
    return frozenset(map(key_of, words.split()))


PROGRAMS = catalogue.programs()
#: With the English words and names of languages that are programs only before a subcommand.
ANY_PROGRAM = PROGRAMS | catalogue.ambiguous_programs()
COMMAND_WORDS = PROGRAMS | catalogue.SUBCOMMANDS | catalogue.INSTALL_SUBCOMMANDS

#: Before a path, these make it the place where a rule holds, and not what the rule is about.
PLACING = vocabulary("in under inside within outside except")
#: "Anything in app/jobs" is about the path after all.
CONTENTS = vocabulary("anything everything nothing file files live lives go goes")
#: A rule with one of these is about changing the files at all, wherever it says they are.
PROTECTING = vocabulary("edit edited editing touch touching modify modified frozen overwritten generated")
#: What follows one of these is the thing that is chosen or refused.
CHOOSING = vocabulary("use using prefer not no never over than or avoid through via with")
STORY = vocabulary("lost once broke wiped ago had somebody someone ran spent took")
REASONS = vocabulary("because since otherwise")
#: After a comma these start a remark: "no stashing, I forget it".
SUBJECTS = vocabulary("i it they we my that there you")
TALK = _keys("""
    answer reply respond apologise apologize apologies explain explanations recap summary summarise summarize
    conversation tone
""")
#: Whether a rule leans to commands or to changes. No call has these keys.
TRAITS = {
    "#running": _keys("""
        run command cli fails hang dies crashes locally laptop machine pass flag terminal start stale install
    """),
    "#writing": _keys("""
        write edit code file function class import return inline call leave new
    """),
}

#: Kinds of code that have a folder or a file named after them.
LAYERS = _keys("""
    model controller view widget component job task handler template loader migration serializer route
    reducer store hook screen worker schema role playbook resolver middleware repository fixture chart
    driver
""")

#: Found in so many rules, prompts and files that sharing one shows little.
COMMON = _keys("""
    add app back bad big break call case change check class clean code come command create data day default
    directly edit end error fail file find fix folder function get give go good hand help issue know leave
    line list live local look main make mean method name new next note number old open page part pass people
    place problem project public put read real repo result return right run say see service set show small src
    start stay stop string take team tell think time top touch try turn type update user value week whole work
    write wrong year import const fn def self true false key id el la los las de del en con para por que un
    una es le les des du et est pas pour dans une der die das und ist nicht mit ein den zu immer bitte um uma
    em os il di che per non
""")
#: The same for Chinese, by the character.
PARTICLES = "的了是在不要请用和我你这一个"


def _file_types(table: str) -> dict[str, list[str]]:
    entries = (entry.split(":") for entry in table.strip().replace("\n", ";").split(";"))
    return {name: [f"*.{end}" for end in ends.split()] for names, ends in entries for name in names.split()}


LANGUAGES = _file_types("""
    python: py ipynb; typescript javascript: ts tsx js jsx mjs vue svelte; react jsx tsx: tsx jsx
    vue: vue; svelte: svelte; rust: rs; golang: go; ruby: rb rake erb; php: php; java: java; kotlin: kt kts
    swift swiftui: swift; dart: dart; c#: cs; c++: cpp cc h hpp; elixir: ex exs heex; scala: scala
    markdown: md; yaml: yml yaml; html: html; terraform: tf
""")
#: Few of a project's files are of these types, so a rule that names one is likely to apply to each.
FORMATS = _file_types("""
    protobuf proto: proto; avro: avsc; notebook notebooks jupyter: ipynb; graphql: graphql; css: css scss
    bash: sh; storyboard storyboards: storyboard; header headers: h hpp
""")
SOURCE_FILES = frozenset(key for keys in LANGUAGES.values() for key in keys) - {"*.md", "*.yml", "*.yaml"}
#: Any part of a repository may have a folder of one of these names.
USUAL_FOLDERS = LAYERS | COMMON | _keys("lib test spec api util helper internal pkg core doc script config")
#: Each takes in too much of a project to be enough alone.
WIDE_PLACES = frozenset(("/src", "/app", "/lib", *(key for keys in LANGUAGES.values() for key in keys)))
