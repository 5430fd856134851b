"""Why rules do not hold as they should in the chosen project. Every page says so."""

from collections.abc import Iterator, Sequence

from recall_core import Project, Recall

_WITHOUT_PLUGIN = {
    "guards": "Guards are off, so nothing is stopped",
    "repo-syntax": "Guards on the syntax of code are off",
    "team": "Your team's rules and their guards are off",
}
_NAMED = 3


def of_folder(project: Project) -> str:
    return (
        f"Recall does not find this project at `{project.root}`. The folder is gone, is on another machine, "
        "or is now another project's. Its memories are kept."
    )


def of_pauses(paused: Sequence[Project]) -> Iterator[str]:
    if paused:
        more = f" and {len(paused) - _NAMED} more" if paused[_NAMED:] else ""
        yield (
            f"Recall is paused in {', '.join(each.name for each in paused[:_NAMED])}{more}: guards are off, "
            "and nothing is learned or sent. Run `recall resume` there."
        )


def of_settings(recall: Recall) -> Iterator[str]:
    if (guards := recall.settings.guards) != "on":
        state = "are off" if guards == "off" else "only warn"
        yield f"Guards {state}, so nothing is stopped. {_fix(recall, 'guards', 'on')}"
    disabled = recall.settings.disable_plugins.replace(",", " ").split()
    for name, effect in _WITHOUT_PLUGIN.items():
        if name in disabled:
            others = ",".join(each for each in disabled if each != name)
            yield f"{effect}: the {name} plugin is disabled. {_fix(recall, 'disable_plugins', others)}"


def _fix(recall: Recall, setting: str, value: str) -> str:
    if recall.environ.get(variable := f"RECALL_{setting.upper()}"):
        return f"That is set by `{variable}`, in the shell that ran `recall ui`."
    command = f"set {setting} {value}" if value else f"unset {setting}"
    return f"To turn them on, run `recall config {command}`."
