"""Splits prose into statements: the shortest stretches that keep their meaning when read alone.

Splitting errs towards too much text. A rule with some task attached is untidy; a rule without its
condition or exception is wrong.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recall_core.features.capture.classifier.lexicon import forms, grammar, pointing, scope, topics
from recall_core.features.capture.classifier.lexicon.notation import plain
from recall_core.features.capture.classifier.mood import Mood, bare, clauses, main_clause
from recall_core.features.capture.classifier.pronouns import has_noun, loose_pronoun, may_point_back
from recall_core.features.capture.classifier.prose import HIDDEN
from recall_core.language.negation import is_negative

#: Anything longer is never a rule, because shortening it could drop a condition.
_MAX_LENGTH = 500
_WRAPPED_LINE_LENGTH = 60
#: How many statements back a pronoun may reach.
_MAX_REACH = 3
_DESCRIBING = (Mood.OTHER, Mood.CONVENTION, Mood.DESCRIPTION)

_LINE = re.compile(rf"[^\s{HIDDEN}][^\n{HIDDEN}]*")
_BULLET = re.compile(r"(?:[-*•]|\d{1,3}[.)]|#{1,6})[ \t]+(?:\[[ x]\] )?")
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<!\.)(?<! )[.!?][)*]{0,3}(?=\s)|[。！？]"
)
_LEADING_FILLER = re.compile(rf"(?:{grammar.FILLER}(?:[,:!]+\s*|\s+(?:[-–—]\s+)?))*+", re.IGNORECASE)
_JOINT = re.compile(r"[,;] +| [-–—] +|—| (?=(?:and|btw|from now on|going forward) )| (?=\()", re.IGNORECASE)


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def through(self, later: "Span") -> "Span":
        return Span(self.start, later.end)

    @property
    def fits(self) -> bool:
        return self.end - self.start <= _MAX_LENGTH


class Statement(NamedTuple):
    span: Span
    sentence: Span
    #: The plain words of the heading or announcement that it stands under, if any.
    lead_in: str
    #: Its own plain words.
    words: str
    #: Its prose, with the capitals that it was typed with.
    typed: str
    #: The prose just before it that says what its pronoun means, if it needs any.
    leaned_on: str = ""

    @property
    def whole(self) -> Span:
        """Its span, with what it leans on."""
        return Span(self.span.start - len(self.leaned_on), self.span.end)

    @property
    def in_context(self) -> str:
        return f"{self.lead_in} {self.words}".lstrip()

    def worded(self, prompt: str) -> str:
        """As it was typed, with what it leans on, less the filler before it and the brackets around it."""
        text = self.whole.of(prompt)
        if text.startswith("(") and text.rstrip(".").endswith(")") and text.count("(") == 1:
            text = text.rstrip(".")[1:-1]
        return _LEADING_FILLER.sub("", text, count=1).strip().rstrip(",;")


def statements(prose: str) -> Iterator[Statement]:
    """The statements in the result of `own_prose`, in order."""
    earlier: list[Statement] = []
    for statement in _separate_statements(prose):
        yield _with_antecedent(statement, earlier[-_MAX_REACH:], prose)
        earlier.append(statement)


def _with_antecedent(statement: Statement, earlier: Sequence[Statement], prose: str) -> Statement:
    """Have the statement lean on the earlier ones, back to the one that its pronoun most likely means."""
    if not (earlier and statement.span.fits):
        return statement
    is_loose = bool(loose_pronoun(statement.words))
    if not (is_loose or may_point_back(statement.words)):
        return statement
    candidates = []
    for other in reversed(earlier):
        span = other.span.through(statement.span)
        describes = main_clause(other.words)[0] in _DESCRIBING
        # A pronoun that its own statement may explain leans only on a description, never on a job.
        if not span.fits or HIDDEN in span.of(prose) or not (is_loose or describes):
            break
        if has_noun(other.words) and not loose_pronoun(other.words):
            candidates.append(other)
            if not describes and not may_point_back(other.words):
                break
    named = [
        each for each in candidates if pointing.NAME.search(each.typed) or topics.TOOL.search(each.words)
    ]
    chosen = (named or candidates) if is_loose else named
    if not chosen:
        return statement
    return statement._replace(
        leaned_on=prose[chosen[0].span.start : statement.span.start],
        sentence=chosen[0].sentence.through(statement.sentence),
    )


def _separate_statements(prose: str) -> Iterator[Statement]:
    for passage, heading in _passages(prose):
        lead_in = heading
        for sentence in _sentences(prose, passage):
            words = plain(sentence.of(prose))
            if not sentence.fits:
                yield Statement(sentence, sentence, lead_in, words, sentence.of(prose))
                continue
            for span in _independent_parts(prose, sentence):
                yield Statement(span, sentence, lead_in, plain(span.of(prose)), span.of(prose))
            # "New rule." says nothing itself, but speaks for the next sentence.
            announces = not bare(words) and scope.STANDING.search(words)
            lead_in = words if announces else heading


def _passages(prose: str) -> Iterator[tuple[Span, str]]:
    """Each line, or run of lines that must be read together, with the heading over it."""
    held: Span | None = None
    heading = ""
    in_bound_list = False
    for line in _LINE.finditer(prose):
        bullet = _BULLET.match(line[0])
        span = Span(line.start() + (bullet.end() if bullet else 0), line.start() + len(line[0].rstrip()))
        if span.start >= span.end:
            continue
        if held:
            gap = prose[held.end : line.start()]
            last_line = prose[max(held.start, held.end - _MAX_LENGTH) : held.end].split("\n")[-1]
            continues_list = bool(bullet) or gap.count("\n") == 1
            opens_list = not in_bound_list and _is_heading(last_line, prose, held)
            in_bound_list = _governs_its_items(last_line) if opens_list else in_bound_list and continues_list
            if HIDDEN not in gap and (in_bound_list or _continues_on_next_line(last_line, gap, line[0])):
                held = held.through(span)
                continue
            yield held, heading
            if opens_list:
                heading = plain(last_line)
            elif not bullet:
                heading = ""
        held = span
    if held:
        yield held, heading


def _is_heading(line: str, prose: str, passage: Span) -> bool:
    return line.rstrip("*").endswith((":", "：")) or prose.endswith("## ", 0, passage.start)


def _governs_its_items(heading: str) -> bool:
    """True if the items under a heading, such as "Never:" or "In tests:", mean something else without it."""
    words = bare(re.split(r"[.!?] ", plain(heading))[-1])
    return bool(grammar.LIMITER.match(words)) or is_negative(words) or words == "always"


def _continues_on_next_line(line: str, gap: str, next_line: str) -> bool:
    if _extends_previous(plain(next_line[:_MAX_LENGTH]).lstrip("-• ")):
        return True
    if gap.count("\n") > 1 or _BULLET.match(next_line) or line.endswith((".", "!", "?", ":")):
        return False
    may_wrap = len(line) >= _WRAPPED_LINE_LENGTH or grammar.CONTINUATION.match(next_line)
    return bool((may_wrap and next_line[0].islower()) or grammar.UNFINISHED.search(line.lower()))


def _sentences(prose: str, passage: Span) -> list[Span]:
    first_line, _, rest = passage.of(prose).partition("\n")
    if rest and _is_heading(first_line.rstrip(), prose, passage):
        return [passage]  # A list that is bound to its heading.
    ends = [end.end() for end in _SENTENCE_END.finditer(prose, passage.start, passage.end)]
    sentences: list[Span] = []
    for start, end in zip([passage.start, *ends], [*ends, passage.end], strict=True):
        span = Span(end - len(prose[start:end].lstrip()), end)
        if sentences and _extends_previous(plain(span.of(prose)[:_MAX_LENGTH])):
            sentences[-1] = sentences[-1].through(span)
        elif span.start < span.end:
            sentences.append(span)
    return sentences


def _extends_previous(words: str) -> bool:
    """True if a sentence only limits or extends the one before, as "Except in tests." does."""
    words = words.lstrip("(").removeprefix("and ").removeprefix("please ")
    if grammar.QUALIFIER.match(words):
        return True
    reach = (scope.STANDING, scope.PROJECT_WIDE, scope.UNIVERSAL, scope.TEMPORARY, scope.REMINDER)
    return bool(grammar.BACK_REFERENCE.match(words)) and any(marker.search(words) for marker in reach)


def _independent_parts(prose: str, sentence: Span) -> Iterator[Span]:
    start = sentence.start
    for joint in _JOINT.finditer(prose, sentence.start, sentence.end):
        before = plain(prose[start : joint.start()])
        after = plain(prose[joint.end() : sentence.end]).lstrip("(")
        if _can_split(before, after):
            yield Span(start, joint.start())
            start = joint.end()
    yield Span(start, sentence.end)


def _can_split(before: str, after: str) -> bool:
    opening = bare(before)
    if not opening or grammar.LIMITER.match(opening):
        return False
    if _is_request(opening, before):
        if grammar.EMBEDDING.search(before) and not _announces_rule(after):
            return False
        # In "fix it, and if it fails, never retry", the condition belongs to what follows.
        return _opens_rule(after) and not any(map(grammar.LIMITER.match, clauses(before)))
    moves_on = grammar.NEW_TOPIC.match(after) or forms.REPAIR.match(bare(after))
    return bool(moves_on) and not grammar.EXCEPTION.search(after)


def _is_request(opening: str, words: str) -> bool:
    """True if the words ask for a job, or remark on one, and so are no part of a rule that follows."""
    if any(marker.search(words) for marker in (scope.STANDING, scope.RECURRING, scope.TEMPORARY)):
        return False
    return bool(forms.JOB_ON_ONE_THING.match(opening) or grammar.REMARK.match(opening))


def _announces_rule(words: str) -> bool:
    announced = scope.STANDING.match(words.removeprefix("and ").removeprefix("also "))
    return bool(announced or grammar.NEW_TOPIC.match(words))


def _opens_rule(words: str) -> bool:
    if _announces_rule(words):
        return bool(bare(words))
    opening = bare(words.partition(", ")[0])
    if forms.OBLIGATION.match(opening) or scope.GENERIC_SUBJECT.match(opening.removeprefix("remember ")):
        return bool(scope.QUANTIFIER.search(opening))
    return bool(forms.ABSOLUTE.match(opening) or forms.PRACTICE.match(opening))
