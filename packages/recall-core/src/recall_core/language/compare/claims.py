"""Reading a rule as claims: what each is about, whether it is wanted, and where it holds."""

from functools import lru_cache
from itertools import pairwise, zip_longest
from typing import NamedTuple

from recall_core.language.compare.clauses import Clause, clauses_of
from recall_core.language.compare.lexicon import Sense, is_light, lexicon
from recall_core.language.compare.names import name_of, names_among
from recall_core.language.compare.senses import CONTENT, senses_of
from recall_core.language.stems import stem
from recall_core.language.words import whole_words

_LINKS = {"place", "direction", "choosing", "copula", "switch", "conjunction"}
_CHANGES = {"change", "switch", "retraction"}
_ARTICLES = {"a", "an", "of"}
_CONTAINERS = {"folder", "directory", "dir", "repo", "repository", "project", "app"}
_PARTS_OF_A_PROJECT = {"app", "application", "library", "lib", "tool"}
# Languages in which two negations are one.
_EMPHATIC = {"nunca", "jamás", "jamais", "mai", "никогда"}


class Term(NamedTuple):
    """A concept as one clause uses it."""

    role: str
    link: Sense | None  # The preposition or verb that leads to it.
    limits: bool  # Whether it says where or when the claim holds.
    follows: str = ""  # The concepts that touch it, as in a compound noun.
    precedes: str = ""

    @property
    def neighbours(self) -> set[str]:
        return {self.follows, self.precedes} - {""}


class Claim(NamedTuple):
    """What one clause asks for or rules out."""

    terms: dict[str, Term]  # By concept, in the order of the clause.
    wanted: bool  # False for a ban.
    grammar: frozenset[str]  # The roles of all its senses.
    fillers: frozenset[str]  # Words such as "only" and "need", which are no terms but can tip a comparison.
    is_aside: bool  # A reason or a remark, which asks for nothing.
    is_contrast: bool  # The option that was turned down, as in "X, not Y".
    needs: frozenset[str]  # The Y of "no X without Y" and "no X unless Y".
    listed: frozenset[str]  # The X and Y of "X or Y".

    @property
    def key_words(self) -> set[str]:
        """Its concepts, except those so general that another wording may leave them out."""
        return {concept for concept, term in self.terms.items() if not is_light(term.role)}


class Reading(NamedTuple):
    """A whole rule: its claims, and the concepts and roles of all of them."""

    claims: list[Claim]
    concepts: frozenset[str]
    grammar: frozenset[str]
    spellings: dict[str, str]

    def spelling(self, concept: str) -> str:
        """Return the word as it was typed, which shows whether it is a name or a participle."""
        return self.spellings.get(concept, concept)

    @property
    def demands(self) -> list[Claim]:
        """The claims that ask for something or rule it out."""
        return [claim for claim in self.claims if not claim.is_aside]

    @property
    def announces_change(self) -> bool:
        return bool(self.grammar & _CHANGES)


def read_both(old: str, new: str) -> tuple[Reading, Reading]:
    """Read two rules so that the names in them stay apart."""
    old_names, new_names = names_among(senses_of(old), senses_of(new))
    return read(old, old_names), read(new, new_names)


@lru_cache(maxsize=4096)
def read(text: str, names: frozenset[int] = frozenset()) -> Reading:
    """Read a rule. `names` are the positions, among its senses, of words that stand only for themselves."""
    senses = [_as_name(sense) if at in names else sense for at, sense in enumerate(senses_of(text))]
    claims: list[Claim] = []
    for clause in clauses_of(senses):
        for part in _split_replacement(clause):
            claim = _claim(part, claims[-1] if claims else None)
            if claim.is_contrast and claims:
                _share_scope(claim, claims[-1])
            elif claims and part.opener == "comma" and claim.wanted and not claims[-1].wanted:
                _inherit_scope(claim, claims[-1])
            if claims and _withdraws_the_last(claim):
                claims[-1] = claims[-1]._replace(wanted=False)
            elif claim.terms:
                claims.append(claim)
    concepts = frozenset(concept for claim in claims for concept in claim.terms)
    # The first word has a capital whatever it is.
    spellings = {stem(word): word for word in whole_words(text[:1].lower() + text[1:])}
    return Reading(claims, concepts, frozenset(sense.role for sense in senses), spellings)


def _as_name(sense: Sense) -> Sense:
    role = sense.role if sense.typed.endswith("/") else "word"  # a folder still says where
    return sense._replace(role=role, concept=f"`{name_of(sense)}`")


def _withdraws_the_last(claim: Claim) -> bool:
    """True if the claim only takes back the one before: "docstrings slow us down, stop adding them"."""
    return not (claim.key_words or claim.wanted) and {"pronoun", "retraction"} <= claim.grammar


def _share_scope(contrast: Claim, chosen: Claim) -> None:
    """Give the chosen option the place that follows its alternative, as in "X, not Y, in the docs".

    In "here, not in the docs" the place is the alternative itself, and is not shared.
    """
    terms = list(contrast.terms.items())
    if terms and terms[0][1].link is None:
        chosen.terms.update({concept: term for concept, term in terms[1:] if term.limits and term.link})


def _inherit_scope(chosen: Claim, banned: Claim) -> None:
    """Give the chosen option the place that opens the ban: "in kotlin avoid var, go with val"."""
    concept, term = next(iter(banned.terms.items()))
    if term.role == "scope" and term.link and term.link.role == "place" and len(chosen.terms) == 1:
        chosen.terms.setdefault(concept, term)


def _split_replacement(clause: Clause) -> list[Clause]:
    """Read "switched from X to Y" and "prefer Y to X" as "Y, not X"."""
    words = [sense.concept for sense in clause.senses]
    if "prefer" in words and "to" in words[1:-1]:
        at = words.index("to", 1)
        are_rivals = any(
            words[at + 1] in family.rivals for family in lexicon().families.get(words[at - 1], ())
        )
        are_names = all(
            clause.senses[near].role in ("word", "literal", "choice") for near in (at - 1, at + 1)
        )
        if are_rivals or (are_names and words[at - 2] == "prefer" and at + 2 == len(words)):
            return [Clause(clause.opener, clause.senses[:at]), Clause("contrast", clause.senses[at + 1 :])]
    if any(sense.role in _CHANGES for sense in clause.senses) and "from" in words:
        start = words.index("from")
        if "to" in words[start:]:
            end = words.index("to", start)
            kept = clause.senses[:start] + clause.senses[end:]
            return [Clause(clause.opener, kept), Clause("contrast", clause.senses[start:end])]
    return [clause]


def _claim(clause: Clause, previous: Claim | None) -> Claim:
    senses = [sense for sense in clause.senses if sense.concept not in _ARTICLES]
    senses = _with_opposites_resolved(_paraphrased(senses))
    roles = frozenset(sense.role for sense in senses)
    opening = clause.senses[0]
    terms, negations = _terms(senses)
    wanted = negations % 2 == 0
    if clause.opener == "contrast":
        wanted = previous is not None and not previous.wanted and opening.role != "contrast"
    is_contrast = clause.opener == "contrast" or (opening.concept == "not" and previous is not None)
    fillers = frozenset(sense.concept for sense in senses if sense.role in ("filler", "obligation"))
    is_remark = (opening.role == "pronoun" or "opinion" in roles) and not roles & {"obligation", "choosing"}
    is_aside = previous is not None and (clause.opener == "reason" or is_remark)
    return Claim(terms, wanted, roles, fillers, is_aside, is_contrast, _needs(senses), _listed(senses))


def _listed(senses: list[Sense]) -> frozenset[str]:
    return frozenset(
        sense.concept
        for pair in pairwise(senses)
        if any(sense.role == "conjunction" for sense in pair)
        for sense in pair
        if sense.role in CONTENT
    )


def _needs(senses: list[Sense]) -> frozenset[str]:
    """The concepts after "without" or "until", in a clause that bans something before that."""
    roles = [sense.role for sense in senses]
    start = next((at for at, role in enumerate(roles) if role in ("without", "until")), 0)
    if roles[:start].count("negation") != 1 or "negation" in roles[start:]:
        return frozenset()
    return frozenset(sense.concept for sense in senses[start:] if sense.role in CONTENT)


def _paraphrased(senses: list[Sense]) -> list[Sense]:
    """Replace the words of the first row of `PARAPHRASES` that fits with its meaning."""
    concepts = {sense.concept for sense in senses}
    for cues, meaning in lexicon().paraphrases:
        if cues <= concepts:
            start = next(at for at, sense in enumerate(senses) if sense.concept in cues)
            return [
                *senses[:start],
                *meaning,
                *(sense for sense in senses[start:] if sense.concept not in cues),
            ]
    return senses


def _with_opposites_resolved(senses: list[Sense]) -> list[Sense]:
    """Read a word such as "long" as "not short", or as a limit on what the clause is about.

    A ban on "long answers" asks for short ones, but "split long answers" only says which are meant.
    """
    key_words = sum(sense.role in CONTENT and not is_light(sense.role) for sense in senses)
    is_framed = has_verb = False
    resolved: list[Sense] = []
    for sense, ahead in zip_longest(senses, senses[1:], fillvalue=Sense("stop", "")):
        # "No unhandled errors" and "no function longer than 50 lines" have no other demand to make.
        is_banned = senses[0].concept == "no" and (len(resolved) == 1 or ahead.role == "number")
        describes = ahead.role in CONTENT and ahead.role != "opposite" and not is_banned
        if sense.role != "opposite":
            resolved.append(sense)
        elif is_framed or (describes and (key_words > 2 or has_verb)):
            resolved.append(Sense("scope", f"not {sense.concept}"))
        else:
            resolved += [Sense("negation", f"not {sense.concept}"), Sense("thing", sense.concept)]
        has_verb = has_verb or sense.role == "verb"
        is_framed = is_framed or sense.role == "condition" or sense.concept in ("before", "after")
    return resolved


def _term(senses: list[Sense], at: int, link: Sense | None, *, framed: bool) -> Term:
    role, concept = senses[at][:2]
    follows, precedes = (
        senses[near].concept if 0 <= near < len(senses) and senses[near].role in CONTENT else ""
        for near in (at - 1, at + 1)
    )
    is_placed = link is not None and link.role == "place"
    names_a_place = precedes in _CONTAINERS and role in ("word", "light noun", "thing")
    if names_a_place or (is_placed and concept in _PARTS_OF_A_PROJECT and not follows):
        role = "scope"
    return Term(role, link, framed or is_placed or role in ("scope", "literal"), follows, precedes)


def _terms(senses: list[Sense]) -> tuple[dict[str, Term], int]:
    """Return the concepts of a clause, and how many times it is negated."""
    terms: dict[str, Term] = {}
    negations = 0
    link: Sense | None = None
    frame = ""  # "condition", "exception" or "time" while inside one, where every term limits the claim
    is_prerequisite = False
    last_request = max((at for at, sense in enumerate(senses) if sense.concept == "ask"), default=-1)
    for at, sense in enumerate(senses):
        role, concept = sense[:2]
        if role in CONTENT:
            key = f"except {concept}" if frame == "exception" else concept
            # In "tests go in tests/" the second is a place.
            key += "/" if role == "literal" and key in terms else ""
            terms.setdefault(key, _term(senses, at, link, framed=bool(frame)))
            frame = frame or ("time" if concept in ("before", "after") else "")
        elif role in ("negation", "retraction") and frame in ("condition", "exception"):
            terms["not"] = Term("scope", None, limits=True)
        elif role in ("negation", "retraction"):
            negations += not _repeats_negation(senses, at)
        elif role == "without" or (role == "until" and negations and at < last_request):
            # "Never push without asking" wants the asking.
            negations += 1
            is_prerequisite = any(term.role in ("verb", "practice") for term in terms.values())
        elif role in ("condition", "exception", "until", "comma"):
            frame, link = {"until": "exception", "comma": ""}.get(role, role), None
        elif role in _LINKS:
            link = link if role == "conjunction" else sense
    if is_prerequisite:
        terms.setdefault("before", Term("thing", None, limits=False))
    return terms, negations


def _repeats_negation(senses: list[Sense], at: int) -> bool:
    """True if a negation does not cancel the one before: "never, never push", "no logs and no dumps"."""
    behind = senses[at - 1] if at else Sense("", "")
    earlier = senses[max(at - 6, 0) : at]
    is_emphatic = any(sense.concept in _EMPHATIC for sense in (*earlier, senses[at]))
    is_echo = is_emphatic and any(sense.role == "negation" for sense in earlier)
    return is_echo or behind.role == "conjunction" or behind.concept == senses[at].concept


def implied_by(concepts: frozenset[str] | set[str]) -> set[str]:
    """The concepts that go without saying beside these, as "git" does beside "commit"."""
    implied = lexicon().implied
    return {word for concept in concepts for word in implied.get(concept, ())}
