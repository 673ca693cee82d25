import click

from kb.cli import options, output, values
from kb.cli.rewriting import carry_out


@click.command("dismiss")
@options.reference_argument
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=values.PATH)
@options.dry_run_option
@options.json_option
def command(reference: str, paths: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Say that a lesson does not apply in some files.

    REF is a note, or a lesson's id as kb recall prints it. A PATH is a file, a folder or a pattern.
    It is recorded in the note, so the team shares it.

    \b
    Example:
      kb dismiss naive-times tests/
    """
    from dataclasses import asdict

    from kb.write import triggering

    workspace = options.open_base().workspace
    dismissal, rewrite = triggering.plan_dismissal(workspace, reference, paths)
    carry_out(workspace, rewrite, asdict(dismissal), dry_run, as_json)
    for warning in dismissal.warnings:
        output.remark(f"warning: {warning}")
    summary = f"{dismissal.id} is dismissed in {', '.join(dismissal.paths)}"
    output.outcome(summary if rewrite else f"{summary} already", dry_run)
