import click

from kb.cli import options, output
from kb.cli.rewriting import carry_out


@click.command("settle")
@click.argument("kind")
@options.reference_argument
@click.argument("about", metavar="[NAME]...", nargs=-1)
@options.dry_run_option
@options.json_option
def command(
    kind: str, reference: str, about: tuple[str, ...], dry_run: bool, as_json: bool
) -> None:
    """Say that an item of the audit is right as it is.

    This is recorded in the note, and kb audit does not ask again. KIND is one of:

    \b
      no-lesson   The note has no lesson to give.
      no-trigger  The lesson, or each lesson of the note, needs no trigger.
      noisy       It applies as often as it fires.
      duplicate   It differs from the lessons NAME, or from all others.
      stale       It holds, though the files or symbols NAME are gone
                  (default: all that are gone today).

    \b
    Example:
      kb settle no-trigger lessons#ask-before-deleting
    """
    from kb.write import settling

    workspace = options.open_base().workspace
    subject, rewrite = settling.plan(workspace, kind.lower(), reference, about)
    carry_out(workspace, rewrite, {"id": subject.id, "path": subject.note.path}, dry_run, as_json)
    summary = f"settled {kind} for {subject.id}" if rewrite else f"{subject.id} is settled already"
    output.outcome(summary, dry_run)
