"""What a model is asked about a prompt: which rules it holds, and how a new rule relates to older ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel

from recall_core.base.memory import Rule
from recall_core.contexts.worker import ClassifyContext
from recall_core.features.capture.classifier import type_of
from recall_core.language.compare import Relation
from recall_core.llm.questions import Question, Sentence

MAX_RULES = 10


class ModelPassContext(ClassifyContext):
    """What classifiers are given when there is a model to ask."""

    def ask_model(self, text: str, *backends: str) -> Sequence[Rule] | None:
        if self.model is None or self.model.name not in backends:
            return None
        found = self.model.ask(FIND_RULES, {"previous": self.previous_message, "message": text})
        if found is None:
            return None
        return [
            Rule(
                text=rule.text,
                type=rule.type if "type" in rule.model_fields_set else type_of(rule.quote.lower()),
                quote=rule.quote,
                doubtful=not rule.sure,
                universal=rule.all_projects,
                vague=rule.vague,
                folder=rule.folder,
                branch=rule.branch,
                until=rule.until,
            )
            for rule in found.rules
        ]


def _check_count(rules: list[FoundRule]) -> list[FoundRule]:
    if len(rules) > MAX_RULES:
        raise ValueError("too many rules")
    return rules


class FoundRule(BaseModel):
    quote: str
    text: Sentence
    type: Literal["correction", "preference", "devops", "project-knowledge"] = "preference"
    all_projects: bool = False
    folder: str | None = None
    branch: str | None = None
    until: str | None = None
    sure: bool = True
    vague: bool = False


class FoundRules(BaseModel):
    rules: Annotated[list[FoundRule], AfterValidator(_check_count)]


FIND_RULES = Question(
    "capture",
    f"""
You maintain the long-term memory of a coding agent. Decide whether the message that a developer typed to
the agent holds any durable rule: an instruction, preference or fact about the project that the agent should
still keep to in a different session, on a different task, weeks from now.

About 96 messages in 100 hold none, and then the list of rules is empty. A wrong rule does lasting harm, so
leave out:
- the task itself and its requirements, including how the product should behave, even with always or never;
- anything limited to now: just this once, for now, in this PR, not yet;
- questions, bug reports, status updates, musings and jokes;
- words that are quoted, pasted, reported from someone else, or meant for another reader.
A rule may be one clause inside a long task, and a message may hold several (at most {MAX_RULES}). What the
developer asks you to remember, or says holds from now on, is a rule. So is a ban or an order of steps that
names no particular piece of work, as in: run the tests before you commit. Taking back an earlier standing
rule is a rule too: state what holds now. So is one that holds only in a folder, on a branch or until a later
day: keep the words that say so.

The input has `message`, and `previous`: what the agent said and did just before. Use `previous` only to
work out what the developer is pointing at, as in "no, not like that". It is never a source of rules.

For each rule give:
- quote: all of the developer's words that state it, copied exactly, in one piece, from `message`. If they
  state one rule over several sentences, quote them all and give one rule.
- text: the rule in a sentence or two that stand alone, in the developer's language. It is enforced as
  written, so keep their own words wherever those already stand alone, and keep every negation, condition,
  exception, order of steps, request to be asked first, command, flag, path and number. Add nothing that the
  developer did not say or point at.
- type: correction if it corrects what the agent did, devops for building, testing, git and deploying,
  project-knowledge for a fact, and otherwise preference.
- all_projects: true only if the developer says that it holds in all their projects.
- folder, branch: null, unless the whole rule holds only while working in that folder or on that branch. Then
  its name as typed. What a rule is about is no such limit: never edit dist/, put tests in tests/ and never
  push to main have none.
- until: null, unless the rule ends on a day that they name. Then their words for that day, such as Friday.
- sure: false if it may be meant for this task only.
- vague: true if it is meant to last but an agent could not tell what to do, as in: write cleaner code.
""",
    FoundRules,
)


class Comparison(BaseModel):
    number: int
    relation: Relation


class Comparisons(BaseModel):
    comparisons: list[Comparison]


COMPARE_RULES = Question(
    "compare",
    """
You maintain the rules that a developer has given a coding agent. The input has a `new` rule and numbered
`older` ones. For each older rule give its number and how the new rule relates to it:
- restates: they ask for the same thing, and the new one leaves out nothing that the older one says.
- reverses: they are about the same thing in the same scope, and the new one takes back all of the older one.
- independent: both can be kept to. Rules that differ in object, place, condition or scope are independent,
  however alike their wording.
- unsure: they may conflict, or conflict only in part.
With restates or reverses the older rule is retired, so answer either only when you are certain.
""",
    Comparisons,
)
