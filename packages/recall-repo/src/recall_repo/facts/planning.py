"""What must change for the store to agree with a worktree. Nothing is written here."""

import glob
import os
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from recall_core import Memory, Project, Selection, Store
from recall_repo.facts import is_ingested
from recall_repo.facts.checking import Checker, basis_of
from recall_repo.facts.survey import Answer, Survey, slot_of

MAX_WORKTREES = 30
NEAREST_RULES = 10

Claim = tuple[str, str, str]


def claim_of(fact: Memory) -> Claim:
    return fact.subject or "", fact.predicate or "", fact.object or ""


def stored_facts(store: Store, project: Project) -> list[Memory]:
    """In every state and of every origin, the least recently changed first."""
    newest_first = store.memories(Selection(project=project, state=None, facts=True))
    return sorted((fact for fact in reversed(newest_first) if fact.project_id), key=attrgetter("updated_at"))


def is_under_review_again(fact: Memory) -> bool:
    """As against a proposal that was never in force."""
    return fact.state == "proposed" and fact.valid_until is not None


class OtherCheckouts:
    """A fact is shared by them all, so it stays in force while any of them bears it out."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._checkers: dict[str, Checker] = {}

    def bear_out(self, fact: Memory) -> bool:
        basis = basis_of(fact)
        folders = {*self._worktrees, basis.get("checkout", "")} - {self._project.worktree}
        for folder in filter(os.path.isdir, folders) if basis.get("sought") else ():
            if self._checkers.setdefault(folder, Checker(folder)).holds(fact):
                return True
        return False

    @cached_property
    def _worktrees(self) -> list[str]:
        git_dir = self._project.git_dir
        pointers = glob.glob(f"{glob.escape(git_dir)}/worktrees/*/gitdir") if git_dir else []
        linked = [
            Path(pointer).parent / os.fsdecode(Path(pointer).read_bytes()).strip()
            for pointer in sorted(filter(os.path.isfile, pointers))[:MAX_WORKTREES]
        ]
        return [self._project.root, *(os.path.realpath(each.parent) for each in linked)]


class Plan:
    def __init__(self, store: Store, project: Project, survey: Survey, limit: int | None) -> None:
        """Without a `limit`, it proposes only what takes the place of a fact that no longer holds."""
        self.proposed: list[Answer] = []
        self.reconsidered: list[Memory] = []
        self.withdrawn: list[Memory] = []
        self.restored: list[tuple[Memory, Answer]] = []
        #: Facts that still hold, each with where that is now said.
        self.confirmed: list[tuple[Memory, Answer]] = []
        self.unchanged = self.declined = self.left_out = 0
        self._store, self._project, self._survey = store, project, survey
        self._facts, self._others = stored_facts(store, project), OtherCheckouts(project)
        self._said: dict[Claim, list[Answer]] = {}
        for answer in survey.answers:
            self._said.setdefault(answer.claim, []).append(answer)
        for fact in filter(is_ingested, self._facts):
            if fact.state == "active" or (fact.state == "proposed" and not is_under_review_again(fact)):
                self._check(fact)
        self._restore()
        self._propose(limit)

    def _check(self, fact: Memory) -> None:
        answers = self._said.get(claim_of(fact), [])
        if own := next((answer for answer in answers if answer.path == fact.source), None):
            self.confirmed.append((fact, own))
        elif fact.source in self._survey.unread or self._others.bear_out(fact):
            return
        elif answers:
            self.confirmed.append((fact, answers[0]))
        else:
            (self.reconsidered if fact.state == "active" else self.withdrawn).append(fact)

    def _restore(self) -> None:
        """The user approved these very words, and only a change of the source set them aside."""
        in_force = (fact for fact in self._facts if fact.state == "active" and fact not in self.reconsidered)
        taken = {slot_of(claim_of(fact)) for fact in in_force}
        for claim, answers in self._said.items():
            last = self._last(claim)
            if not last or slot_of(claim) in taken or not is_ingested(last) or self._is_declined(last):
                continue
            # An imported row may claim an approval, so only the source's own words come back unseen.
            if (last.valid_until or "") > last.valid_from and last.text == answers[0].text:
                taken.add(slot_of(claim))
                self.restored.append((last, answers[0]))

    def _propose(self, limit: int | None) -> None:
        ended = [*self.reconsidered, *self.withdrawn]
        opened = {slot_of(claim_of(fact)) for fact in ended}
        # A reworded convention is a new claim, so each that went makes room for one from its file.
        room = [(fact.source, fact.predicate) for fact in ended if fact.multivalued]
        restored = {answer.claim for _, answer in self.restored}
        for place, answer in enumerate(self._survey.ranked()):
            last, kind = self._last(answer.claim), (answer.path, answer.finding.predicate)
            if answer.claim in restored:
                continue
            if last and self._is_declined(last):
                self.declined += 1
            elif (last and last.state != "superseded") or self._is_a_rule_already(answer):
                self.unchanged += 1
            elif place < (limit or 0) or slot_of(answer.claim) in opened or kind in room:
                self.proposed.append(answer)
                if kind in room:
                    room.remove(kind)
            else:
                self.left_out += 1
        self._withdraw_rivals()

    def _withdraw_rivals(self) -> None:
        """One proposal for each question is enough."""
        slots = {slot_of(answer.claim) for answer in self.proposed}
        for fact in filter(is_ingested, self._facts):
            is_waiting = fact.state == "proposed" and not is_under_review_again(fact)
            if is_waiting and slot_of(claim_of(fact)) in slots and fact not in self.withdrawn:
                self.withdrawn.append(fact)
        self.confirmed = [(fact, answer) for fact, answer in self.confirmed if fact not in self.withdrawn]

    def _last(self, claim: Claim) -> Memory | None:
        same = [fact for fact in reversed(self._facts) if claim_of(fact) == claim]
        return min(same, key=lambda fact: fact.state != "active", default=None)

    def _is_declined(self, fact: Memory) -> bool:
        if fact.state == "superseded" and fact.superseded_by:
            return not all(map(is_ingested, self._store.with_ids([fact.superseded_by])))
        return fact.state in ("rejected", "deleted", "demoted")

    def _is_a_rule_already(self, answer: Answer) -> bool:
        """As after `recall import AGENTS.md`."""
        if answer.finding.predicate != "convention":
            return False
        rules = Selection(project=self._project, state=None, facts=False)
        return any(rule.text == answer.text for rule in self._store.search(answer.text, rules, NEAREST_RULES))
