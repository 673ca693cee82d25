from typing import Any

import click

from kb.cli import authoring, options


@click.command("new-entry")
@click.argument("title", required=False)
@authoring.content_flags
@click.option("--since-rev", metavar="REV", help="List the commits after REV.")
def command(title: str | None, since_rev: str | None, as_json: bool, **flags: Any) -> None:
    """Write a journal entry about the work just done.

    Git supplies the branch, commits, files and issues, and a title if you give none. Cards that
    cite the same files are linked.

    \b
    Example:
      kb new-entry "Fix the retry storm" -m "Clients retried in step." --lesson "Add jitter"
    """
    from kb.write.create import entry, new_note

    author = authoring.Author(flags)
    with author.rescuing():
        content = author.content(title)
        workspace = options.open_workspace()
        draft, form = entry.draft(workspace, content, since_rev)
        if author.edit(draft):
            workspace = options.open_workspace(quiet=True)  # other notes may have changed meanwhile
        draft.drop_empty_sections(form)
        created = new_note.save(workspace, draft)
    authoring.announce(created, as_json)
