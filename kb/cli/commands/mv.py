import click

from kb.cli import options, output


@click.command("mv")
@options.reference_argument
@click.argument("new")
@options.dry_run_option
@options.json_option
def command(reference: str, new: str, dry_run: bool, as_json: bool) -> None:
    """Rename or move a note, and rewrite every link to it.

    NEW is a name in the note's folder, or a folder or path from the root.

    \b
    Example:
      kb mv retry-storm thundering-herd
    """
    from kb.text.names import counted
    from kb.write.refactor import move

    workspace = options.open_workspace()
    planned = move.plan(workspace, reference, new)
    if not dry_run:
        move.carry_out(planned, workspace.settings)
    edited = [
        change
        for change in (planned.own, *planned.others)
        if change and change.after != change.before
    ]
    changed = sorted(planned.new if change is planned.own else change.path for change in edited)
    if as_json:
        output.as_json({"path": planned.new, "changed": changed})
    else:
        output.text("\n".join([*(change.diff() for change in edited if dry_run), planned.new]))
    summary = f"moved {planned.old} and rewrote {counted(len(changed), 'file')}"
    for remark in [*planned.remarks, summary]:
        output.remark(f"dry run: {remark}" if dry_run else remark)
