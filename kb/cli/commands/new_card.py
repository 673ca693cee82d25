from typing import Any

import click

from kb.cli import authoring, options, output


@click.command("new-card")
@click.argument("title", required=False)
@click.option(
    "--type",
    "kind",
    default="qa",
    metavar="TYPE",
    help="qa (default), delta, debug, pattern or plan.",
)
@click.option(
    "--from",
    "source",
    metavar="REF",
    shell_complete=options.complete_note,
    help="Start from this note or section.",
)
@authoring.content_flags
def command(title: str | None, kind: str, source: str | None, as_json: bool, **flags: Any) -> None:
    """Write a card for a solved problem.

    \b
    Example:
      kb new-card "Retries need jitter" --type pattern --lesson "Spread retries out"
    """
    from kb.write.create import card, new_note

    author = authoring.Author(flags)
    with author.rescuing():
        content = author.content(title)
        workspace = options.open_workspace()
        draft, form = card.draft(workspace, content, kind, source)
        similar = card.similar(workspace, draft.title)
        for note in similar:
            output.remark(f"a similar card exists: {note.id} ({note.path})")
        if author.edit(draft):
            workspace = options.open_workspace(quiet=True)  # other notes may have changed meanwhile
            draft.drop_empty_sections(form)
        created = new_note.save(workspace, draft)
    authoring.announce(created, as_json, similar=[note.id for note in similar])
