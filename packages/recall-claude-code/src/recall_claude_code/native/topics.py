"""The topics that skills are made for, and which one a memory belongs to."""

from __future__ import annotations

import re
from typing import NamedTuple

from recall_core import Memory, RecallError


class Topic(NamedTuple):
    name: str
    title: str
    #: Completes "Use when". It goes into front matter unquoted, so it has no colon.
    occasion: str
    #: Patterns for whole words, separated by white space.
    words: str = ""
    #: It takes the memories of these types that no topic's words match.
    types: tuple[str, ...] = ()


TOPICS = (
    Topic(
        "git",
        "git",
        "committing, branching, merging, pushing or opening a pull request",
        r"git(?:hub|lab)? gh commit\w* branch\w* rebas\w+ merg\w+ push\w* squash\w* prs? pull.requests?",
    ),
    Topic(
        "testing",
        "testing",
        "writing, changing or running tests",
        r"test\w* pytest jest vitest rspec playwright cypress coverage mock\w* fixtures? tdd e2e assert\w*",
    ),
    Topic(
        "build",
        "builds and dependencies",
        "building the project, or adding, installing or upgrading a dependency",
        r"build\w* compil\w+ dependenc\w+ install\w* lockfiles? packages? p?npm npx yarn bun pip uv poetry "
        r"cargo gradle maven c?makefile cmake webpack vite",
    ),
    Topic(
        "deployment",
        "deployment",
        "deploying, releasing, or changing CI or infrastructure",
        r"deploy\w* releas\w+ publish\w* ci pipelines? staging prod(?:uction)? kubernetes k8s kubectl helm "
        r"terraform rollbacks?",
    ),
    Topic(
        "environment",
        "the development environment",
        "setting up or running the project, or handling its configuration and secrets",
        r"env environments? docker\w* containers? v(?:irtual)?env ports? localhost secrets? credentials? wsl",
    ),
    Topic(
        "database",
        "the database",
        "changing a schema, or writing a query or a migration",
        r"databases? db sql\w* postgres\w* mysql mongo\w* redis migrations? schemas? quer(?:y|ies) orm",
    ),
    Topic(
        "architecture",
        "architecture",
        "designing or restructuring modules, services or interfaces",
        r"architecture layers? modules? (?:micro)?services? apis? endpoints? components? controllers?",
    ),
    Topic(
        "style",
        "code style",
        "writing or reviewing code, comments or documentation",
        r"style indent\w* tabs spaces quotes semicolons? naming \w+[_-]case camelcase format\w* \w*lint\w* "
        r"prettier ruff comments? docstrings? imports? type.hints?",
    ),
    Topic(
        "corrections",
        "past corrections",
        "starting a task, so as not to repeat a mistake",
        types=("correction",),
    ),
    Topic("preferences", "ways of working", "choosing how to do or present a task", types=("preference",)),
    Topic(
        "workflow", "the workflow", "running the project's commands or finishing a task", types=("devops",)
    ),
    Topic(
        "project-knowledge",
        "how the project works",
        "finding your way around the project",
        types=("project-knowledge",),
    ),
    Topic(
        "failure-lessons",
        "failures and their fixes",
        "a command fails, or before trying it another way",
        types=("failure", "solution"),
    ),
)


def topic_of(memory: Memory) -> Topic:
    """The one that most of its words point to, or else that of its type."""

    def fit(topic: Topic) -> tuple[int, bool]:
        pattern = rf"(?i)\b(?:{'|'.join(topic.words.split())})\b"
        return len(re.findall(pattern, memory.text)) if topic.words else 0, memory.type in topic.types

    return max(TOPICS, key=fit)


def topic_named(name: str) -> Topic:
    """Also by its skill's name, or by claude-recall's, such as `devops-git`."""
    bare = re.sub("^(?:recall-|auto-)?(?:devops-)?", "", name.strip().lower())
    for topic in TOPICS:
        if topic.name == bare:
            return topic
    raise RecallError(f"There is no topic {name!r}. Choose from {', '.join(each.name for each in TOPICS)}.")
