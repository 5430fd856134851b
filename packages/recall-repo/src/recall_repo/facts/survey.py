"""Reading a whole worktree: all that it says, and the best answer to each question, ranked."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from recall_core import as_text, looks_planted, redact
from recall_repo.facts import history, readers
from recall_repo.facts.findings import LISTS, SENTENCES, Authority, Finding
from recall_repo.facts.tree import Source, Tree, UnreadableError

WHOLE = "project"
MAX_SENTENCE_LENGTH = 400
MAX_BODY_LENGTH = 4000
MAX_SOURCES = 300
MAX_FINDINGS_IN_A_SOURCE = 200
MAX_PARTS = 4
MAX_HASHED_BYTES = 64 * 1024 * 1024
#: How many places a question drops if it is about only a part of the repository.
PART_PENALTY = 11

_PARTS = ("backend", "server", "api", "frontend", "client", "web", "ui", "app")
_NO_PARTS = ("node_modules", "vendor", "third_party", "docs", "examples", "test", "tests", "build", "dist")
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle")
_SIGNS_OF_A_PRODUCT = ("build_command", "test_command", "description", "runtime")


class HeldBack(NamedTuple):
    source: str
    reason: str
    detail: str


class Answer(NamedTuple):
    subject: str
    text: str
    finding: Finding
    #: None for git's history.
    source: Source | None

    @property
    def path(self) -> str:
        return self.source.path if self.source else history.SOURCE

    @property
    def claim(self) -> tuple[str, str, str]:
        return self.subject, self.finding.predicate, self.finding.object


def slot_of(claim: tuple[str, str, str]) -> tuple[str, ...]:
    """Two claims with one slot answer the same question."""
    return claim if claim[1] in LISTS else claim[:2]


class Survey:
    def __init__(self, tree: Tree, *, with_history: bool) -> None:
        self.tree = tree
        self.held_back: list[HeldBack] = []
        #: Sources of which it is unknown what they say.
        self.unread: set[str] = set()
        self._hashes: dict[str, str] = {}
        found = [answer for folder in ("", *self._parts()) for answer in self._answers_in(folder)]
        findings, log = history.read_history(tree.root) if with_history else ([], b"")
        found += [Answer(WHOLE, finding.sentence, finding, None) for finding in findings]
        self._hashes[history.SOURCE] = hashlib.sha256(log).hexdigest()
        if not log:
            self.unread.add(history.SOURCE)
        #: The best source first.
        self.answers = sorted(filter(self._is_fit, found), key=lambda answer: answer.finding.authority)

    def ranked(self) -> list[Answer]:
        """One answer to each question, the most needed first."""
        best: dict[tuple[str, ...], Answer] = {}
        for answer in self.answers:
            best.setdefault(slot_of(answer.claim), answer)
        seen = Counter[tuple[str, str]]()

        def rank(answer: Answer) -> tuple[bool, int]:
            subject, predicate, _ = answer.claim
            seen[subject, predicate] += 1
            place = list(SENTENCES).index(predicate) + PART_PENALTY * (subject != WHOLE)
            return seen[subject, predicate] > LISTS.get(predicate, 1), place

        return sorted(best.values(), key=rank)

    def hash_of(self, path: str) -> str:
        if path not in self._hashes:
            with open(os.path.join(self.tree.root, path), "rb") as file:
                self._hashes[path] = hashlib.sha256(file.read(MAX_HASHED_BYTES)).hexdigest()
        return self._hashes[path]

    def _parts(self) -> list[str]:
        """Top folders that are projects: any if the root is none, or else those with a telling name."""
        is_project = any(map(self.tree.has, _MANIFESTS))
        names = [n for n in self.tree.names("") if (n in _PARTS if is_project else n not in _NO_PARTS)]
        parts = [name for name in names if any(self.tree.has(f"{name}/{each}") for each in _MANIFESTS)]
        return [name for name in parts if not name.startswith(".")][:MAX_PARTS]

    def _answers_in(self, folder: str) -> Iterator[Answer]:
        paths = list(readers.paths_in(self.tree, folder))
        if beyond := paths[MAX_SOURCES:]:
            self.unread.update(beyond)
            self._hold_back(beyond[0], "oversized", f"it and those after it are past {MAX_SOURCES} sources")
        found = [each for path in paths[:MAX_SOURCES] for each in self._read(Source(self.tree, path, folder))]
        managed = [finding.language for finding, _ in found if finding.predicate == "package_manager"]
        main = _main_language(managed, [finding for finding, _ in found])
        for finding, source in found:
            language = "" if finding.language == main or not main else finding.language
            if language and language not in managed:
                if finding.authority > Authority.INSTRUCTIONS:  # such as a tool that only CI installs
                    continue
                language = language if finding.predicate == "pinned_runtime" else ""
            if not (finding.predicate == "description" and language):
                yield _answer(finding, source, language)

    def _read(self, source: Source) -> list[tuple[Finding, Source]]:
        if not self.tree.inside(source.path):
            self._hold_back(source.path, "unreadable", "it is a link that leads out of the repository")
        if not self.tree.has(source.path):
            return []
        try:
            findings = readers.read(source)[:MAX_FINDINGS_IN_A_SOURCE]
            if findings:
                self.hash_of(source.path)
        except (UnreadableError, OSError) as error:
            known = error if isinstance(error, UnreadableError) else UnreadableError.unopened()
            self.unread.add(source.path)
            self._hold_back(source.path, known.reason, known.detail)
            return []
        return [(finding, source) for finding in findings]

    def _is_fit(self, answer: Answer) -> bool:
        """A task's body counts even where it is not quoted, since the fact advises running it."""
        finding = answer.finding
        what = f"its {finding.predicate.replace('_', ' ')}"
        texts = (answer.text, finding.value, finding.body, answer.path)
        if len(answer.text) > MAX_SENTENCE_LENGTH or len(finding.body) > MAX_BODY_LENGTH:
            self._hold_back(answer.path, "oversized", f"{what} is too long for a fact")
        elif any(redact(text) != text for text in texts):
            self._hold_back(answer.path, "credential", f"{what} seems to hold a credential")
        elif any(map(looks_planted, texts)) or not answer.text.isprintable():
            self._hold_back(answer.path, "planted", f"{what} looks like planted instructions")
        else:
            return True
        return False

    def _hold_back(self, path: str, reason: str, detail: str) -> None:
        shown = "a file whose name is not shown" if looks_planted(path) else as_text(redact(path))
        if (entry := HeldBack(shown, reason, detail)) not in self.held_back:
            self.held_back.append(entry)


def _main_language(managed: list[str], findings: list[Finding]) -> str:
    """Beside another language's product, a package.json is most often for its tools or assets."""
    products = {finding.language for finding in findings if finding.predicate in _SIGNS_OF_A_PRODUCT}
    return min(managed, key=lambda name: (name not in products, name == "JavaScript"), default="")


def _answer(finding: Finding, source: Source, language: str) -> Answer:
    place = f"{source.folder}/" if source.folder else ""
    scopes = [f"In `{place}`: "] * bool(place) + [f"For the {language} code: "] * bool(language)
    subject = f"{place} {language}".strip() or WHOLE
    return Answer(subject, "".join(scopes) + finding.sentence, finding, source)
