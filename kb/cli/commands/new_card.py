from typing import Any

import click

from kb.cli import authoring, options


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
    from kb.write.create.card import new_card

    author = authoring.Author(flags)
    with author.rescuing():
        content = author.content(title)
        created = new_card(options.open_base(), content, kind, source, author.edit)
    authoring.announce(created, as_json)
