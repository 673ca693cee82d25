import click

from kb.cli import options, output


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(exists=True))
@options.dry_run_option
@options.json_option
def command(files: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Copy journals, cards or pasted text in, one file a note.

    The originals are not touched. Importing again adds only what is new.

    \b
    Example:
      kb import old/JOURNAL.md
    """
    from pathlib import Path

    from kb.text.names import counted
    from kb.write import transaction
    from kb.write.importing import importing

    workspace = options.open_base().workspace
    planned = importing.plan(workspace, [Path(file) for file in files])
    if not dry_run:
        transaction.carry_out(workspace.settings, planned.rewrites)
    if as_json:
        output.as_json([{"id": copy.id, "path": copy.path} for copy in planned.copies])
    else:
        output.lines(output.styled(copy.path) for copy in planned.copies)
    for remark in [*planned.remarks, f"imported {counted(len(planned.copies), 'new note')}"]:
        output.outcome(remark, dry_run)
