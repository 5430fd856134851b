"""The texts that a rule can be about: commit messages, pull requests, branch names, replies and files."""

from __future__ import annotations

from typing import NamedTuple

from recall_core.features.guards.plain.places import places_at
from recall_core.features.guards.plain.reading import match_start

#: Each is a message guard's part, a content guard's `look_in`, or the reply.
MESSAGES = ("commit", "subject", "pr_title", "pr_body", "branch")
FILES = ("code", "strings", "comments", "documents")
REPLY = "reply"
EVERYWHERE = (REPLY, "commit", "pr_title", "pr_body", *FILES)

PULL_REQUEST = r"(?:pr|mr|(?:pull|merge)[- ]request)"
_AND = r"(?: and | or |/)"
_BODY = r"(?:body|bodies|descriptions?|summary|summaries|messages?)"
_IN = r"(?:in|inside|to|into|from|of) (?:the |your |our |any |my |an? |new )?"

# Words that can only mean the text.
_NAMED = {
    rf"{PULL_REQUEST} titles?{_AND}{_BODY}|{PULL_REQUEST} {_BODY}{_AND}titles?": ("pr_title", "pr_body"),
    rf"commit{_AND}{PULL_REQUEST} titles?": ("subject", "pr_title"),
    rf"commit{_AND}{PULL_REQUEST} {_BODY}": ("commit", "pr_body"),
    rf"{PULL_REQUEST} titles?|titles? of (?:an? |the |every )?{PULL_REQUEST}s?": ("pr_title",),
    rf"{PULL_REQUEST} {_BODY}|{_BODY} of (?:an? |the |every )?{PULL_REQUEST}s?": ("pr_body",),
    r"commit(?: message)? (?:subject|title|summary|summarie|header|headline)s?(?: lines?)?"
    r"|(?:subject|first|summary)(?: lines?)? of (?:an? |the |every |each )?commits?(?: messages?)?": (
        "subject",
    ),
    r"commit (?:message|msg)s?": ("commit",),
    r"branch (?:names?|naming)": ("branch",),
    r"say(?:ing)?|tell(?:ing)? me|(?:talk|reply|respond|writ)(?:e|ing)? to me"
    r"|(?:reply|respond|answer)(?:ing)?"
    rf"|your (?:responses?|answers?|messages|output)|replies|answers|chat|{_IN}responses": (REPLY,),
    rf"{_IN}(?:code )?comments": ("comments",),
    rf"{_IN}(?:docs|documentation|markdown(?: files)?)": ("documents",),
}
# Words that may as well mean the change itself, as in "no console.log in commits".
_BARE = {
    r"commit(?:s|ting)?(?! (?:to|on) )": ("commit",),
    rf"{PULL_REQUEST}s?": ("pr_title", "pr_body"),
    r"branch(?:es)?": ("branch",),
    r"code comments|comments": ("comments",),
    r"docs|documentation": ("documents",),
    r"(?:source )?code(?:base)?|source files": ("code", "strings", "comments"),
    r"files?": FILES,
}
# After "commit", these say which part of it.
_OF_A_COMMIT = {r"subjects?(?: lines?)?|first line|summary line": ("subject",), "messages?": ("commit",)}


class Surface(NamedTuple):
    parts: tuple[str, ...]
    #: The words can only mean the text.
    is_named: bool = True
    #: The files that it is limited to.
    paths: tuple[str, ...] = ()


def surface_at(text: str, *, is_about_commits: bool = False) -> tuple[Surface, str] | None:
    """Read the surface that the text starts with, and return it with the remaining words."""
    for table in (_NAMED, _OF_A_COMMIT if is_about_commits else {}, _BARE):
        for pattern, parts in table.items():
            if found := match_start(f"(?:{_IN})?(?:{pattern})", text):
                return Surface(parts, is_named=table is not _BARE), found.rest
    if found := match_start(r"readmes?(?: files?)?", text):
        return Surface(("documents",), paths=("README*",)), found.rest
    if match_start("in|under", text) and (places := places_at(text)):
        return Surface(FILES, is_named=False, paths=places.globs), places.rest
    return None
