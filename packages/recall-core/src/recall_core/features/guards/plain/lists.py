"""Passing over an item of a list that no guard can check, so that the other items keep their guards."""

from __future__ import annotations

import re
from itertools import takewhile

from recall_core.base.guard import Guard
from recall_core.features.guards.plain.reading import Reading, match_start, strip_start
from recall_core.features.guards.plain.references import DETERMINERS
from recall_core.features.guards.plain.scopes import without_harmless
from recall_core.features.guards.plain.verbs import in_base_form, split_verbs
from recall_core.language.words import FILLER

MAX_ITEM_WORDS = 3

# Words that end an item, since they say when, where or how.
_LIMITING = re.compile(
    r"\w+(?:ly|night|days?|wise|where|times?)|against|without|within|inside|outside|during|except|unless|until"
    r"|under|before|after|while|when\w*|near|across|via|through|twice|first|last|next|alone|yet|now|here|there"
)
# All that is ever pushed, so that these objects do not limit a ban on pushing.
_PUSHED = r"(?:any |the )?(?:remote |git )?(?:branch(?:es)?|history)"


def item_at(text: str) -> tuple[str, str]:
    """Split a text into the item that it starts with, and the words that may limit the whole list."""
    words = text.split()
    item = words[:1] + list(takewhile(_continues_item, words[1:]))
    return " ".join(item), " ".join(words[len(item) :])


def without_noun(text: str) -> str:
    """Remove the word that the text starts with, unless it says when, where or how."""
    word, _, rest = text.partition(" ")
    return rest if word.isalpha() and _continues_item(word) else text


def _continues_item(word: str) -> bool:
    word = word.lower()
    return bool(match_start("an?|the|any|other", word)) or not (word in FILLER or _LIMITING.fullmatch(word))


def before_unread_item(act: str, reading: Reading) -> Reading | None:
    """Return the reading without the items that it stopped at, unless they may say more of the others."""
    read = in_base_form(act).removesuffix(reading.rest).split(" or ")[-1].strip()
    limit = reading.rest
    while reading.guards and (more := match_start("or", limit)):
        item, limit = item_at(more.rest)
        if not (_is_short(item) and _stands_alone(read, reading.guards[-1], item)):
            return None
    if limit == reading.rest:
        return None
    # After a verb and its object, "to" or "from" may belong to that verb.
    is_shared = not without_harmless(limit) or not match_start("to|from|into|with", limit)
    return Reading(reading.guards, limit) if is_shared else None


def _is_short(item: str) -> bool:
    """True if the item is one short phrase, unlike "delete branches holding work"."""
    later = strip_start(DETERMINERS, item).split()[1:]
    return len(later) <= MAX_ITEM_WORDS and not any(word.endswith("ing") for word in later[1:])


def _stands_alone(read: str, guard: Guard, item: str) -> bool:
    """True if the last item that was read shares no words with the next, as "commit or log secrets" does."""
    if guard.kind == "content":
        return len(guard.patterns) == 1
    senses, thing = split_verbs(read)
    if "no verb" in senses or not thing:
        is_push = guard.subcommand == ("push",)
        return " " not in item or (is_push and bool(re.fullmatch(_PUSHED, item.partition(" ")[2])))
    # In "use docker or podman volumes", the last word goes with both.
    return "no verb" not in split_verbs(item)[0] or bool(match_start(DETERMINERS, item))


def after_unread_item(act: str) -> str:
    """Return the act without its first item, if that is complete in itself, or else an empty string."""
    item, rest = item_at(in_base_form(act))
    if not (" " in item and (more := match_start("or", rest))):
        return ""
    if "no verb" not in split_verbs(item)[0]:
        is_act = match_start(r"force[- ]push|(?:run|use|call|edit) \S+", more.rest)
        return more.rest if is_act else ""
    # An unknown verb would govern the next item too, as in "mock modules or Date.now".
    is_noun = re.fullmatch(r"\w{3,}[^e]ed(?:-\w+)? (?:\w+s|code)", item)
    return more.rest if is_noun and re.match(r"`?\w+\.\w", more.rest) else ""
