import click

from kb.cli import options, output
from kb.cli.rewriting import carry_out


@click.command("accept")
@options.reference_argument
@click.option("--lesson", metavar="TEXT", help="The note's lesson, in your own words.")
@options.dry_run_option
@options.json_option
def command(reference: str, lesson: str | None, dry_run: bool, as_json: bool) -> None:
    """Mark text that kb copied from a commit as read.

    Until then it comes back only on exact evidence. With --lesson, your words become the lesson
    and the copied text stays as a record. That works on any note.

    \b
    Example:
      kb accept spread-out-retries --lesson "Add a random delay to every retry."
    """
    from kb.write import accepting

    workspace = options.open_base().workspace
    note, rewrite = accepting.plan(workspace, reference, lesson)
    carry_out(workspace, rewrite, {"id": note.id, "path": note.path}, dry_run, as_json)
    if not rewrite:
        output.remark(f"{note.id} {'has that lesson' if lesson else 'is reviewed'} already")
    else:
        output.outcome(f"gave {note.id} its lesson" if lesson else f"accepted {note.id}", dry_run)
