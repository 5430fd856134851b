"""What the agent and the user are told about a guard."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core.base import clock
from recall_core.base.events import Reply
from recall_core.base.memory import Memory
from recall_core.base.text import shorten
from recall_core.features.guards import own_home
from recall_core.features.guards.lookup import Breach
from recall_core.memories.frame import as_text, framed

# Three rules must fit in the smallest host's reply.
MAX_QUOTED = 3
MAX_OWED = 6
MAX_RULE_LENGTH = 400
MAX_PART_LENGTH = 120

_KEEP = "Keep to it, and do not work around it."
_AFTER_A_SLIP = "Do not repeat it. Tell the user what it did, and ask before you undo anything."
_HOW_TO_ALLOW = (
    'Tell them to type just "yes" as their next message to allow it; any other answer keeps the stop.'
)


def stop(breaches: Sequence[Breach], can_ask: bool) -> str:
    """Return why the agent's call is stopped. `can_ask` is whether the host can put a call to the user."""
    if all(each.guard.asks for each in breaches):
        advice = f"Ask the user now, and make this call again only if they agree. {_HOW_TO_ALLOW}"
    elif any(each.memory.guard_mode == "always" for each in breaches):
        advice = f"{_KEEP} If there is no other way, tell the user."
    else:
        how = (
            "say why and repeat it, and they will be asked."
            if can_ask
            else f"ask them and wait for their answer. {_HOW_TO_ALLOW}"
        )
        advice = f"{_KEEP} Only the user can override it: if this call is needed, {how}"
    # A host may show the user only the first line.
    rule = as_text(shorten(breaches[0].memory.text, MAX_PART_LENGTH))
    heading = f'Recall stopped `{_part(breaches[0].part)}`, because of {_whose(breaches)} rule: "{rule}"'
    first = [f"First: {_advice(each)} Then make this call again." for each in breaches if each.advice]
    return "\n".join([heading, _quoted(breaches), *first, advice])


def send_back(breaches: Sequence[Breach]) -> str:
    """Return why the agent may not end its turn yet."""
    rules = list({each.memory.id: each for each in breaches}.values())[:MAX_QUOTED]
    quoted = {each.memory.id for each in rules}
    owed = [f"- {_advice(each)}" for each in breaches if each.memory.id in quoted][:MAX_OWED]
    heading = f"Recall: you are not finished, because of {_whose(rules)} rule:"
    return "\n".join([heading, _quoted(rules), *owed, "If you cannot do this, tell the user why."])


def still_owed(breaches: Sequence[Breach]) -> str:
    """Return the user's line about what a turn has left undone."""
    rules = list({each.memory.id: each.memory for each in breaches}.values())
    named = "; ".join(f'"{shorten(rule.text, MAX_PART_LENGTH)}"' for rule in rules[:MAX_QUOTED])
    more = f" and {len(rules) - MAX_QUOTED} more" if rules[MAX_QUOTED:] else ""
    return f"Recall: still owed under the rule {named}{more}. {_advice(breaches[0])}" if rules else ""


def undo(part: str) -> str:
    """Return what the agent has to do about a change that showed only at the end of its turn."""
    return (
        f"One of your commands did this: {part}. Undo just that. If it is the output of a tool that the user "
        "expects you to run, or the user's own edit, leave it and say so."
    )


def question(breaches: Sequence[Breach]) -> str:
    """Return what the host shows the user as it asks whether to allow the call."""
    rules = "; ".join(map(_dated, breaches))
    verb = "needs approval under" if all(each.guard.asks for each in breaches) else "goes against"
    return f"Recall: `{_part(breaches[0].part)}` {verb} the rule {rules}."


def warning(breaches: Sequence[Breach], own_part: str | None) -> Reply:
    """Return the reply that replaces a stop where guards only warn, or the host cannot stop a call."""
    if not breaches:
        return Reply(context=own_home.REASON, notice=f"Recall let `{_part(own_part or '')}` through.")
    part = _part(breaches[0].part)
    heading = f"`{part}` goes against {_whose(breaches)} rule. Put that right, and keep to it:"
    return Reply(context=f"{heading}\n{_quoted(breaches)}", notice=question(breaches))


def held_warning(breaches: Sequence[Breach]) -> Reply:
    """Return what the agent and the user are told when a guard that only warns lets a call through."""
    first, part = breaches[0].memory, _part(breaches[0].part)
    rules, text = _texts_of([each.memory for each in breaches]), shorten(first.text, MAX_PART_LENGTH)
    return Reply(
        context=f"Recall let `{part}` through, but it may go against the user's rule:\n{rules}",
        notice=f'Recall: `{part}` may go against rule {first.short_id}, "{text}". '
        f"Its guard only warns until you decide in `recall review` (arm it: recall keep {first.short_id}).",
    )


def slip_for_user(breaches: Sequence[Breach]) -> str:
    """Return the user's line about a call that ran unchecked.

    The line may wait on disk, so it leaves out the call, which may hold a credential.
    """
    rules = "; ".join(f"{each.memory.short_id} {_dated(each)}" for each in breaches)
    what = f"broke the rule {rules}" if breaches else "reached Recall's own files or commands"
    return f"Recall could not check a call before it ran, and that call {what}."


def slip_for_agent(breaches: Sequence[Breach], own_part: str | None) -> str:
    opening = f"Recall could not check `{_part(breaches[0].part if breaches else own_part or '')}` in time."
    if not breaches:
        return f"{opening} {own_home.REASON}"
    return f"{opening} It broke {_whose(breaches)} rule:\n{_quoted(breaches)}\n{_AFTER_A_SLIP}"


def earlier_slips(rules: Sequence[Memory]) -> str:
    """Return what the agent is told with a prompt, of the unchecked calls that broke these rules."""
    opening = "Recall could not check one of your earlier calls in time. It broke the user's rule:"
    return f"{opening}\n{_texts_of(rules)}\n{_AFTER_A_SLIP}"


def about_recall(part: str) -> str:
    return f"Recall stopped `{_part(part)}`. {own_home.REASON}"


def _whose(breaches: Sequence[Breach]) -> str:
    return "the team's" if breaches[0].memory.is_team_rule else "the user's"


def _advice(breach: Breach) -> str:
    return as_text(shorten(breach.advice, MAX_RULE_LENGTH))


def _texts_of(rules: Sequence[Memory]) -> str:
    return framed(*(f'- "{as_text(shorten(rule.text, MAX_RULE_LENGTH))}"' for rule in rules))


def _quoted(breaches: Sequence[Breach]) -> str:
    return framed(*(f"- {_dated(breach)}" for breach in breaches))


def _dated(breach: Breach) -> str:
    """Return the rule in quotes, with where or when it was given and where it holds."""
    memory = breach.memory
    # A model may have reworded it.
    has_own_words = memory.origin == "user" and memory.quote and memory.text not in memory.quote
    words = (
        f'; first said as "{as_text(shorten(memory.quote or "", MAX_PART_LENGTH))}"' if has_own_words else ""
    )
    if memory.follows_file:
        owner = "the team's, " if memory.is_team_rule else ""
        given = owner + as_text(f"{memory.source}:{(memory.metadata or {}).get('line')}")
    elif not memory.created_at:
        given = "built into Recall"
    else:
        given = "given on " + clock.readable(memory.approved_at or memory.created_at).partition(" ")[0]
    if breach.elsewhere and memory.project_id:
        given += f" in {_part(breach.elsewhere.name)}"
    if memory.scope:
        words += f"; it holds only {as_text(memory.scope)}"
    return f'"{as_text(shorten(memory.text, MAX_RULE_LENGTH))}" ({given}{words})'


def _part(text: str) -> str:
    return as_text(shorten(text, MAX_PART_LENGTH)).replace("`", "'")
