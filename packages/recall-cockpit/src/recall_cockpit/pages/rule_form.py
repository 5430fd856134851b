"""The form that adds a rule, and the one that changes a memory."""

from typing import Any, Literal

from starlette.responses import Response

from recall_cockpit.pages import memory as memory_page
from recall_cockpit.visit import EVERY_PROJECT, Visit
from recall_cockpit.vocabulary import GUARD_MODES, TYPES
from recall_core import Draft, Memory, Project, RecallError, Receipt, StoreError

SCOPE = ("folder", "branch", "until")
#: In the form, the project in which `recall ui` was run. It may have no id yet.
HERE = "here"


def show(visit: Visit, status: int = 200, *, refusal: str = "") -> Response:
    return visit.render("add.html", status, refusal=refusal)


def add(visit: Visit) -> Response:
    try:
        project = _project(visit) or visit.project or "all"
        draft = Draft(
            text=visit.typed("text"),
            origin="user",
            type=visit.chosen("type", TYPES) or "preference",
            universal=project == "all",
        )
        # An empty field leaves that part of the scope to the rule's words.
        draft = draft.replace(**{name: visit.typed(name).strip() or None for name in SCOPE})
        receipt = visit.curator.add(draft, visit.current_project if project == "all" else project)
    except StoreError:
        raise
    except RecallError as error:
        return show(visit, 409, refusal=str(error))
    [rule] = receipt.memories
    verb = "Known already" if rule.times_taught > 1 else "Added" if rule.state == "active" else "Proposed"
    return visit.done(_said(verb, visit, receipt), receipt, f"/memory/{rule.id}")


def edit(visit: Visit) -> Response:
    """Save every field at once. An approval is confirmed first if it retires a rule that was not shown."""
    shown, is_approved = (visit.memory_id, visit.form.get("version", "")), "approve" in visit.form
    try:
        changes = _changes(visit)
        if is_approved:
            replaced = visit.curator.edit(*shown, **changes, is_approved=True, is_dry_run=True).replaced
            if not {each.id for each in replaced}.issubset(visit.form.getlist("replaces")):
                return memory_page.show(visit, replaced=replaced)
        receipt = visit.curator.edit(*shown, **changes, is_approved=is_approved)
    except StoreError:
        raise
    except RecallError as error:  # what the user typed is kept, beside the memory as it now is
        return memory_page.show(visit, 409, refusal=str(error))
    if is_approved:
        return visit.done(_said("Approved", visit, receipt), receipt, "/review")
    return visit.done(_said("Saved", visit, receipt), receipt)


def _changes(visit: Visit) -> dict[str, Any]:
    """Return the fields that differ from the memory's.

    A limit that was left alone may then follow new words, and an unchanged mode keeps its count of overrides.
    """
    with visit.recall.read() as store:
        memory, project = store.get(visit.memory_id), _project(visit)
        project_id = store.project_id(project) or HERE if isinstance(project, Project) else None
    mode = visit.chosen("mode", GUARD_MODES)
    return {
        "text": visit.typed("text") if "text" in visit.form else None,
        "type": visit.chosen("type", TYPES),
        "guard_mode": None if mode == memory.guard_mode else mode,
        "scope": _new_limits(visit, memory),
        "project": None if project_id == memory.project_id else project,
    }


def _new_limits(visit: Visit, memory: Memory) -> dict[str, str]:
    given = {name: visit.typed(name).strip() for name in SCOPE if name in visit.form}
    return {name: value for name, value in given.items() if value != (getattr(memory, name) or "")}


def _project(visit: Visit) -> Project | Literal["all"] | None:
    if not (key := visit.form.get("holds_for")):
        return None
    if key == EVERY_PROJECT:
        return "all"
    if key != HERE and key not in visit.projects:
        raise RecallError("The store has no such project.")
    return visit.projects.get(key, visit.current_project)


def _said(verb: str, visit: Visit, receipt: Receipt) -> str:
    typed = visit.typed("text").count("[redacted]")
    lost = "text" in visit.form and any(each.text.count("[redacted]") > typed for each in receipt.memories)
    return f"{verb}, without the credential in it:" if lost else f"{verb}:"
