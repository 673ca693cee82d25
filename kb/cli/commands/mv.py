import click

from kb.cli import options, output


@click.command("mv")
@options.reference_argument
@click.argument("new")
@options.dry_run_option
@options.json_option
def command(reference: str, new: str, dry_run: bool, as_json: bool) -> None:
    """Rename or move a note or a folder, and rewrite every link to it.

    NEW is a name in the same folder, or a folder or path from the root.

    \b
    Example:
      kb mv retry-storm thundering-herd
    """
    from kb.resolve import moves
    from kb.text.names import counted
    from kb.write.refactor import move, moving

    if dry_run:
        planned = move.plan(options.open_base().workspace, reference, new)
    else:
        with moving.alone(settings := options.open_settings()):
            moving.recover(settings, [reference, new])
            planned = move.plan(options.open_base().workspace, reference, new)
            moving.carry_out(planned, settings, [reference, new])
    rename = planned.rename
    edited = [r for r in planned.rewrites if r.path not in (moves.FILE, moves.ATTRIBUTES)]
    changed = sorted(rename.applied_to(rewrite.path) for rewrite in edited)
    if as_json:
        output.as_json({"path": rename.path, "changed": changed})
    else:
        diffs = [rewrite.diff() for rewrite in edited] if dry_run else []
        output.text("\n".join([*diffs, rename.path]))
    summary = f"moved {rename.old} and rewrote {counted(len(changed), 'file')}"
    for remark in [*planned.remarks, summary]:
        output.outcome(remark, dry_run)
