from typing import Any

import click

from kb.cli import authoring, options


@click.command("new-entry")
@click.argument("title", required=False)
@authoring.content_flags
@click.option("--since-rev", metavar="REV", help="List the commits after REV.")
def command(title: str | None, since_rev: str | None, as_json: bool, **flags: Any) -> None:
    """Write a journal entry about the work just done.

    Git supplies the branch, commits, files and issues, and a title if you give none. Up to three
    notes whose lessons apply to the change are linked, and the last entry's open work is
    carried on.

    \b
    Example:
      kb new-entry "Fix the retry storm" -m "Clients retried in step." --lesson "Add jitter"
    """
    from kb.write.create.entry import new_entry

    author = authoring.Author(flags)
    with author.rescuing():
        content = author.content(title)
        created = new_entry(options.open_base(), content, since_rev, author.edit)
    authoring.announce(created, as_json)
