import click

from kb.cli import options, output
from kb.cli.rewriting import carry_out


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
    carry_out(workspace, rewrite, {"id": subject.id, "path": subject.note.path}, dry_run, as_json)
    summary = f"retired {subject.id}" if rewrite else f"{subject.id} is retired already"
    output.outcome(summary, dry_run)
    if others := retire.also_told(workspace, subject, by):
        output.remark(f"the same is still told by {', '.join(others[:5])}; retire those too")
