"""Wording for the commands: tidying a rule that was typed in passing, and counts. No model is asked."""

import re

# "No" and "so" need their comma: "no console.log" is the rule.
_LEAD = re.compile(
    r"(?:(?:no|nope|yes|so|well|wait|again|and|stop|note|remember)\s*(?:[,:!]|\.(?=\s)|\s-\s)"
    r"|(?:ok(?:ay)?(?: so)?|oh(?: and)?|hey|ugh|btw|fyi|also|actually|please|pls|by the way|from now on"
    r"|going forward|remember (?:that|to)|i (?:already )?told you(?: to)?)(?:\s*[,:!]|(?=\s)))\s*",
    re.IGNORECASE,
)
_TAIL = re.compile(
    r"(?:,? (?:please|pls|from now on|going forward)|[,.] (?:thanks|thx|thank you|ok|okay))$", re.IGNORECASE
)
# Any other first word may be a command or a name, whose case matters.
_OPENING = re.compile(
    r"(?:always|never|don\W?t|do|no|use|run|keep|ask|avoid|prefer|only|we|the|all|in|on|when|before|after) "
)


def tidied(text: str) -> str:
    """Return a rule as a sentence, without the words that were only part of the conversation."""
    if "\n" in (rule := text.strip()):
        return rule
    while lead := _LEAD.match(rule):
        rule = rule[lead.end() :]
    while (shorter := _TAIL.sub("", re.sub(r"(?<=[\w`)\"'])(?:\.|[!?]+)$", "", rule))) != rule:
        rule = shorter
    if len(rule.split()) < 2:
        return text.strip()
    if _OPENING.match(rule):
        rule = rule[0].upper() + rule[1:]
    # After a path or a pattern, a full stop would be read as part of it.
    is_sentence = rule[0].isupper() and re.search(r"(?: [^\W_]+|[`)])$", rule)
    return f"{rule}." if is_sentence or text.strip().endswith(f"{rule[1:]}.") else rule


def bare(text: str) -> str:
    """Return a form that is equal for two wordings which differ only in what tidying changes."""
    return " ".join(tidied(text).removesuffix(".").split())


def counted(count: int, noun: str) -> str:
    """Return a number with its noun, as in "1 rule" or "2 rules"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
