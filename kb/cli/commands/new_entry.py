from functools import partial
from typing import Any

import click

from kb.cli import authoring, options


@click.command("new-entry")
@click.argument("title", required=False)
@authoring.content_flags
@click.option("--since-rev", metavar="REV", help="List the commits after REV.")
def command(title: str | None, since_rev: str | None, as_json: bool, **flags: Any) -> None:
    """Write a journal entry about the work just done.

    At a terminal and given no text, it asks what you learned and when that applies. Git supplies
    the branch, commits, files and issues, and a title if you give none. Up to three notes whose
    lessons apply to the change are linked, and the last entry's open work is carried on.

    \b
    Example:
      kb new-entry "Fix the retry storm" --lesson "Add jitter" --when-regex 'sleep\\('
    """
    from kb.write.create.entry import new_entry

    author = authoring.Author(flags)
    with author.rescuing():
        content = author.content(title)
        base = options.open_base()
        ask = partial(author.ask, base.workspace) if author.is_waiting else None
        created = new_entry(base, content, since_rev, author.edit if flags["edit"] else None, ask)
    authoring.announce(created, as_json)
