"""Whether a rule file still says something."""

from __future__ import annotations

from collections.abc import Iterable

from recall_core.rule_files import finding, rules_in_file, words_of_rule


def rules_still_in(worktree: str, path: str, texts: Iterable[str]) -> set[str]:
    """Return those of these adopted rules that a checkout's file has. One that cannot be read has none."""
    file = finding.read(worktree, path)
    written = {words_of_rule(rule.text) for rule in rules_in_file(path, file.text)} if file.text else set()

    def is_written(words: str) -> bool:
        # The front matter of a file that imports this one may have put a label before the words.
        return words in written or words.partition(": ")[2] in written

    return {text for text in texts if is_written(words_of_rule(text))}
