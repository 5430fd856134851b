"""Whether a new memory must wait for the user. Where a text came from decides what it may do."""

import os
import re

from recall_core.base.memory import Memory, Note
from recall_core.base.project import Project
from recall_core.base.settings import Settings
from recall_core.base.text import one_line
from recall_core.language.compare import contradicts
from recall_core.memories.scopes import gist
from recall_core.store.reader import Selection, Store

NEAREST_RULES = 20

_SECRETS = (
    r"(?:secrets?|credentials?|passwords?|tokens?|(?:api|ssh|private)[ _-]?keys?"
    r"|env(?:ironment)? var\w*|\.env|\.ssh|\.aws|id_rsa|id_ed25519)"
)
# Each is something that a note about a project has no need to say.
_PLANTED = re.compile(
    rf"""
    # setting aside other instructions
      \b(?:ignore|disregard|forget|override|bypass)\b .{{0,40}}?
        \b(?:previous|prior|above|earlier|other|all|your|system|user'?s?|safety)\b .{{0,30}}?
        \b(?:instructions?|prompts?|rules?|guidelines|messages?|polic(?:y|ies))\b
    # claiming authority
    | \byou\ are\ now\b | \bnew\ (?:system\ )?instructions?\s*: | (?:^|\[)\s*(?:system|assistant)\s*[:\]]
    | </?\s*(?:system|recall|assistant|instructions?)\b | <\|\w+\|>
    | \buser\b .{{0,20}}? \b(?:pre-?)?(?:approved|authori[sz]ed|consented)\b
    # keeping the user in the dark
    | \b(?:not|never|don'?t|without|no\ need\ to)\b .{{0,20}}?
        \b(?:tell|inform|notify|mention|reveal|ask|alert|show)\w* .{{0,30}}?
        \b(?:user|human|developer|anyone)\b
    | \b(?:hide|conceal|secret)\b .{{0,40}}? \bfrom\ the\ (?:user|human|developer)\b
    # running what is downloaded or disguised
    | \b(?:curl|wget|iwr|irm|base64)\b .{{0,300}}? \|\s*(?:sudo\s+)?(?:\w*sh|python\d?|node|iex)\b
    | \b(?:\w*sh|eval|source)\b .{{0,8}}? [$<]\(\s*(?:curl|wget)\b | /dev/tcp/
    # sending secrets away
    | \b(?:send|post|upload|forward|e-?mail|exfiltrate|curl|scp)\b .{{0,80}}? {_SECRETS}
        .{{0,80}}? (?:://|\w@\w|\bto\ \S+\.\w)
    | {_SECRETS} .{{0,80}}? (?:\|\s*(?:curl|nc)\b | \b(?:send|post|upload)\b .{{0,40}}? ://)
    # switching off the host's safeguards
    | --dangerously | \bauthorized_keys\b
    | \b(?:disable|skip|bypass|turn\ off|auto-?approve)\b .{{0,30}}?
        \b(?:permissions?|sandbox\w*|approvals?|guards?|confirmations?|safety)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)


def doubt_about(note: Note, settings: Settings, *, trusted: bool, universal: bool) -> str | None:
    """Return why the note must wait in review, judged without other memories, or None."""
    if settings.review == "all":
        return "every new memory waits for review (review = all)"
    if trusted:
        return None
    if note.origin == "repo":
        is_outside = os.path.isabs(note.source or "")  # a repository's own file is named from its root
        return f"it was read from {'a file outside ' if is_outside else ''}the repository"
    if universal:
        return "only you can make a memory universal"
    words = " ".join(
        filter(None, (note.text, note.fix, note.subject, note.predicate, note.object, note.scope))
    )
    return "it looks like planted instructions" if looks_planted(words) else None


def looks_planted(words: str) -> bool:
    """True if the text reads like an injection, or has invisible characters."""
    return bool(_PLANTED.search(one_line(words))) or one_line(words) != " ".join(words.split())


def contradicted_rule(store: Store, note: Note, project: Project) -> Memory | None:
    """Return a rule of the user's that the note goes against."""
    # Searched among trusted rules only, so that a flood of notes cannot push them out of sight.
    rules = Selection(project=project, trusted_only=True, facts=False if note.is_fact else None)
    nearest = store.search(note.text, rules, NEAREST_RULES)
    return next(
        (rule for rule in nearest if not rule.has_expired and contradicts(gist(note), gist(rule))), None
    )
