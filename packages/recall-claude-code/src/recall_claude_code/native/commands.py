"""`recall skills`. Every command loads this module, so each imports what it needs."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from recall_claude_code.native.skills import TopicSkill
    from recall_core import Recall

DryRunFlag = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]
ForceFlag = Annotated[bool, typer.Option("--force", help="Also those that you have edited, after a backup.")]

commands = typer.Typer(help="Turn your rules into Claude Code skills, by topic.", no_args_is_help=True)


@commands.command()
def generate(
    ctx: typer.Context,
    topic: Annotated[str | None, typer.Option(help="Only this topic, such as git or testing.")] = None,
    dry_run: DryRunFlag = False,
    force: ForceFlag = False,
) -> None:
    """Write a skill for each topic of the memories that you typed or approved."""
    from recall_claude_code.native import skills, topics

    wanted = topics.TOPICS if topic is None else [topics.topic_named(topic)]
    chosen = [skill for skill in skills.from_memories(ctx.obj) if skill.topic in wanted]
    if not _carry_out(ctx.obj, chosen, dry_run, force):
        has_rules = any(skill.rules for skill in chosen)
        typer.echo("Nothing to change." if has_rules else "There are no rules of yours to make a skill from.")


@commands.command("list")
def list_skills(
    ctx: typer.Context, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """Show this project's generated skills, and whether each is up to date."""
    from recall_claude_code.native import skills

    found = [skill for skill in skills.from_memories(ctx.obj) if skill.status not in ("missing", "foreign")]
    if as_json:
        rows = [
            {"name": skill.name, "topic": skill.topic.name, "status": skill.status}
            | {"memories": len(skill.rules), "path": str(skill.file.path)}
            for skill in found
        ]
        typer.echo(json.dumps(rows, indent=2, ensure_ascii=False))
    elif not found:
        typer.echo("No skills have been generated here. `recall skills generate` writes them.")
    else:
        width = max(len(skill.name) for skill in found)
        for skill in found:
            typer.echo(f"{skill.name:{width}}  {skill.status:8}  {_count(skill)}")


@commands.command()
def clean(ctx: typer.Context, force: ForceFlag = False, dry_run: DryRunFlag = False) -> None:
    """Remove this project's generated skills. Memories are kept."""
    from recall_claude_code.native import skills

    if not _carry_out(ctx.obj, skills.emptied(ctx.obj), dry_run, force):
        typer.echo("Nothing to remove.")


def _carry_out(recall: Recall, chosen: Sequence[TopicSkill], dry_run: bool, force: bool) -> bool:
    """True if there was anything to change."""
    from recall_claude_code.native import skills

    allowed = [skill for skill in chosen if skill.may_change(force)]
    warnings = [reason for skill in chosen if skill not in allowed and (reason := _why_left(skill))]
    if not dry_run:
        recall.require_user("change an agent's skills")
        warnings += skills.write(recall, allowed)
    changed = [skill for skill in allowed if skill.status != ("current" if skill.rules else "missing")]
    for skill in changed:
        done, to_do = ("Wrote", "Would write") if skill.rules else ("Removed", "Would remove")
        count = f" ({_count(skill)})" if skill.rules else ""
        typer.echo(f"{to_do if dry_run else done} {skill.name}{count}: {skill.file.path}")
        if skill.status == "edited" and not dry_run:
            typer.echo(f"Your version is backed up in {recall.home.backups / 'config'}.")
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)
    return bool(changed)


def _why_left(skill: TopicSkill) -> str:
    if skill.status == "edited":
        return f"{skill.file.path} has been edited, and was left. With --force it is backed up and changed."
    return f"{skill.folder} is not Recall's, and was left. Move it to get this skill." if skill.rules else ""


def _count(skill: TopicSkill) -> str:
    return "1 memory" if len(skill.rules) == 1 else f"{len(skill.rules):,} memories"
