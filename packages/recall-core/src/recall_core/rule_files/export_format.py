"""The headings and labels with which Recall exports rules as Markdown, and by which it reads them back."""

from recall_core.base.memory import MemoryType

#: Under this heading each item is read back whole, as it is written.
TITLE = "Rules from Recall"
UNIVERSAL_TITLE = f"{TITLE}: personal, for all projects"
FIX_LABEL = "**Fix:** "
HEADINGS: dict[MemoryType, str] = {
    "correction": "Corrections",
    "solution": "Solutions",
    "preference": "Preferences",
    "devops": "DevOps",
    "project-knowledge": "Project knowledge",
    "failure": "Known failures",
}
