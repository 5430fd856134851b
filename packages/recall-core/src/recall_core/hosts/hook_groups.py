"""The two forms of hooks file that hosts share: for each event, a list of groups of hooks, or of hooks."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from recall_core.base.checks import Check
from recall_core.base.payload import objects_in
from recall_core.base.public import public
from recall_core.hosts.installer import Target
from recall_core.hosts.wiring import documents
from recall_core.hosts.wiring.documents import Document
from recall_core.hosts.wiring.edits import JsonEdit

#: An empty group, left where Recall's was so that later groups keep their positions.
_PLACEHOLDER: Document = {"hooks": []}
_MATCH_ALL = (None, "", "*", ".*")


@public("wired", "check")
class HookGroups(JsonEdit):
    """Edits `{"hooks": {EVENT: [{"hooks": [{"command": ..., "timeout": ...}]}]}}`.

    It adds a group for each event after everyone else's, and points Recall's hooks at `command`.
    """

    def __init__(
        self,
        path: Path,
        target: Target,
        command: str,
        timeouts: Mapping[str, int],
        *,
        keeps_places: bool = False,
        in_background: Collection[str] = (),
        extra: Mapping[str, object] | None = None,
    ) -> None:
        """`timeouts` gives each event's limit, in the host's unit. `extra` has more fields for each new hook.

        The host does not wait for the events `in_background`.
        Set `keeps_places` if the host records its trust in a hook by the hook's position in the file.
        """
        self._in_background, self._extra = in_background, extra or {}
        super().__init__(path, "hooks", self._add, self._remove_own)
        self._target, self._command = target, command
        self._timeouts, self._keeps_places = timeouts, keeps_places

    def wired(self) -> list[tuple[str, str]]:
        """Return the event and command of each of Recall's hooks that the file has now."""
        hooks = self._own_hooks(self.read(self.path))
        return [(event, hook["command"]) for event, _, hook in hooks]

    @staticmethod
    def check(files: Sequence[HookGroups]) -> Check:
        """Check, for doctor, that these files together wire every event, with nothing that hampers it."""
        wanted, wired = files[0]._timeouts, {event for file in files for event, _ in file.wired()}
        if missing := [event for event in wanted if event not in wired]:
            detail = f"Not wired: {', '.join(missing)}. {files[0]._target.setup_advice}"
            return Check(subject="events", status="fault", detail=detail)
        hooks = [each for file in files for each in file._hindrances()]
        unhindered = {event for event, hindrance in hooks if not hindrance}
        if found := [hindrance for event, hindrance in hooks if event in wanted and event not in unhindered]:
            return Check(subject="events", status="warning", detail=" ".join(dict.fromkeys(found)))
        return Check(subject="events", status="ok", detail=f"All {len(wanted)} are wired.")

    def _hindrances(self) -> Iterator[tuple[str, str]]:
        """Yield the event of each of Recall's hooks, and what in its entry keeps rules from holding, or "".

        Setup never writes such an entry, and leaves it alone, since the user may have meant it.
        """
        for event, group, hook in self._own_hooks(self.read(self.path)):
            place = f"Recall's {event} hook in {self.path}"
            if hook.get("async") and event in ("PreToolUse", "Stop"):
                yield event, f"{place} is async, so it cannot hold the agent to a rule. Remove `async`."
            elif _is_of_one_call(event) and (group.get("matcher") not in _MATCH_ALL or hook.get("if")):
                yield event, f"{place} sees only some tool calls. Remove its `matcher` or `if`."
            else:
                yield event, ""

    def _own_hooks(self, settings: Document) -> Iterator[tuple[str, Document, Document]]:
        hooks = settings.get("hooks")
        for event, groups in hooks.items() if isinstance(hooks, dict) else ():
            for group in objects_in(groups):
                for hook in objects_in(group.get("hooks")):
                    if self._target.is_hook_command(hook.get("command")):
                        yield event, group, hook

    def _add(self, settings: Document) -> None:
        wired = set()
        for event, _, hook in self._own_hooks(settings):
            hook["command"] = self._command
            wired.add(event)
        for event in (event for event in self._timeouts if event not in wired):
            groups = documents.array(settings, "hooks", event)
            hook = {"type": "command", "command": self._command, "timeout": self._timeouts[event]}
            hook |= self._extra
            if event in self._in_background:
                hook["async"] = True
            if self._keeps_places and _PLACEHOLDER in groups:
                groups[groups.index(_PLACEHOLDER)] = {"hooks": [hook]}
            else:
                groups.append({"hooks": [hook]})

    def _remove_own(self, settings: Document) -> None:
        for event, group, hook in reversed(list(self._own_hooks(settings))):
            if self._keeps_places and hook is not group["hooks"][-1]:
                hook["command"] = "true"  # does nothing, and keeps the later hooks in their positions
                continue
            group["hooks"].remove(hook)
            groups = settings["hooks"][event]
            if not group["hooks"] and (group is groups[-1] or not self._keeps_places):
                groups[:] = [each for each in groups if each is not group]
            if not groups:
                documents.discard(settings, ["hooks", event])


class HookLists(HookGroups):
    """Edits a file whose hooks are in no groups: `{"hooks": {EVENT: [{"command": ..., "timeout": ...}]}}`."""

    def __init__(
        self,
        path: Path,
        target: Target,
        command: str,
        timeouts: Mapping[str, int],
        *,
        header: Mapping[str, object] | None = None,
        extra: Mapping[str, object] | None = None,
    ) -> None:
        """`header` has the fields that the file needs beside `hooks`, such as its version.

        `extra` has more fields for each hook. Like the command, they are renewed by each setup.
        """
        super().__init__(path, target, command, timeouts, extra=extra)
        self._header = header or {}

    def _own_hooks(self, settings: Document) -> Iterator[tuple[str, Document, Document]]:
        """Each hook stands for its group too, since it holds its own `matcher`."""
        hooks = settings.get("hooks")
        for event, listed in hooks.items() if isinstance(hooks, dict) else ():
            for hook in objects_in(listed):
                if self._target.is_hook_command(hook.get("command")):
                    yield event, hook, hook

    def _add(self, settings: Document) -> None:
        for name, value in self._header.items():
            settings.setdefault(name, value)
        wired = set()
        for event, _, hook in self._own_hooks(settings):
            hook.update({"command": self._command, **self._extra})
            wired.add(event)
        for event, timeout in self._timeouts.items():
            if event not in wired:
                hook = {"type": "command", "command": self._command, "timeout": timeout}
                documents.array(settings, "hooks", event).append({**hook, **self._extra})

    def _remove_own(self, settings: Document) -> None:
        own = list(self._own_hooks(settings))
        for event, _, hook in own:
            documents.discard(settings, ["hooks", event], [hook])
        if own and settings == self._header:
            settings.clear()


def _is_of_one_call(event: str) -> bool:
    """True for `PreToolUse`, `postToolUseFailure`, `BeforeTool` and the like, which a `matcher` narrows."""
    return "ToolUse" in event or event.endswith("Tool")
