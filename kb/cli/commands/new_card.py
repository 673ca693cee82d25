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
@click.option("--fix", metavar="REV", help="The commit that fixed it (default: yours of just now).")
@click.option("--no-fix", is_flag=True, help="Tie the card to no commit.")
@authoring.content_flags
def command(
    title: str | None,
    kind: str,
    source: str | None,
    fix: str | None,
    no_fix: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Write a card for a solved problem.

    At a terminal and given no text, it opens $EDITOR.

    \b
    Example:
      kb new-card "Retries need jitter" --type pattern --lesson "Spread retries out"
    """
    from kb.write.create.card import new_card

    author = authoring.Author(flags)
    with author.rescuing():
        content = author.content(title)
        created = new_card(
            options.open_base(), content, kind, source, author.edit, "" if no_fix else fix
        )
    authoring.announce(created, as_json)
