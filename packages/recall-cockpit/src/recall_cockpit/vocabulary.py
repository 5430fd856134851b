"""The values of a memory's fields, each with the words that a page has for it."""

from typing import Literal

TYPES: dict[
    Literal["correction", "solution", "preference", "devops", "project-knowledge", "failure"], str
] = {
    "correction": "Correction",
    "solution": "Solution",
    "preference": "Preference",
    "devops": "DevOps",
    "project-knowledge": "Project knowledge",
    "failure": "Failure",
}
STATES: dict[Literal["active", "proposed", "rejected", "superseded", "demoted", "deleted"], str] = {
    "active": "Active",
    "proposed": "Proposed",
    "rejected": "Rejected",
    "superseded": "Superseded",
    "demoted": "Demoted",
    "deleted": "Deleted",
}
ORIGINS: dict[Literal["user", "observed", "agent", "repo"], str] = {
    "user": "From you",
    "observed": "Observed",
    "agent": "From an agent",
    "repo": "From a file",
}
GUARD_MODES: dict[Literal["ask", "always", "off"], str] = {
    "ask": "Stop the call, and let me override",
    "always": "Always stop the call",
    "off": "Off: the rule is only advice",
}
AUTHORS = {
    "plain": "Read from the rule's words, with no model",
    "model": "Written by a model",
    "user": "Written by you",
    "team": "From your team's file",
}
WAYS: dict[Literal["unless", "except_in", "only_in", "drop", "off"], str] = {
    "unless": "Pass with",
    "except_in": "Pass in",
    "only_in": "Stop only in",
    "drop": "Drop only this guard",
    "off": "Turn the rule's guards off",
}
ACTORS = {"user": "you", "observed": "Recall", "agent": "an agent", "repo": "a file"}
DELIVERIES = {
    "briefing": "In a briefing",
    "prompt": "With a prompt",
    "advice": "Beside a call",
    "warned": "Warned about a call",
    "stopped": "Stopped a call",
    "asked": "Asked you first",
    "appealed": "Asked you to override",
    "overridden": "Overridden",
}
EARLIER_VALUES = {"text": "It said", "type": "Type was", "state": "State was", "guard_mode": "Mode was"}
VERDICTS = {
    "stop": "It would be stopped",
    "ask": "You would be asked first",
    "advise": "It would go ahead, with notes",
    "silent": "Recall would say nothing",
}
LESSONS = {
    "created": "It would hold at once.",
    "superseded": "It would hold at once.",
    "reinforced": "Known already, so it would be reinforced.",
    "proposed": "It would wait in review:",
    "refused": "Refused.",
}
#: The headline of a trial, by the first of these that one of its rules would meet.
TEACHINGS = {
    "superseded": "It would teach a rule, in place of another",
    "created": "It would teach a rule",
    "proposed": "It would propose a rule for your review",
    "reinforced": "It would repeat a rule that Recall knows",
    "refused": "Recall would refuse the rule in it",
}
READINGS = {"rule": "Rule", "doubtful": "Doubtful", "passing": "No rule", "set aside": "Set aside"}
SPEAKERS = {"user": "You", "agent": "Agent", "command": "Ran", "change": "Changed"}
