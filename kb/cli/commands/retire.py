import click

from kb.cli import options, output


@click.command("retire")
@options.reference_argument
@click.option("--why", default="", metavar="TEXT", help="Why it no longer holds.")
@click.option("--by", default="", metavar="REF", help="The note or lesson that takes its place.")
@options.dry_run_option
@options.json_option
def command(reference: str, why: str, by: str, dry_run: bool, as_json: bool) -> None:
    """Mark a note or one lesson as no longer true.

    REF is a note, or a lesson's id as kb lessons shows it. What is retired stays in its file, and
    is no longer recalled.

    \b
    Example:
      kb retire lessons#freeze-clock-tests --why "The clock is injected now."
    """
    from kb.write.refactor import retire

    workspace = options.open_base().workspace
    subject, rewrite = retire.plan(workspace, reference, why, by)
    if rewrite and not dry_run:
        rewrite.write(workspace.settings)
    if as_json:
        output.as_json({"id": subject.id, "path": subject.note.path})
    else:
        output.text(rewrite.diff() if rewrite and dry_run else subject.note.path)
    summary = f"retired {subject.id}" if rewrite else f"{subject.id} is retired already"
    output.remark(f"dry run: {summary}" if dry_run else summary)
    if others := retire.also_told(workspace, subject):
        output.remark(f"the same is still told by {', '.join(others[:5])}; retire those too")
