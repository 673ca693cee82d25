import click

from kb.cli import options, output


@click.command("index")
def command() -> None:
    """Bring the caches up to date ahead of need.

    Every command does this for itself, so it only moves the first wait. The exception is search by
    meaning: this command alone downloads the model, and embeds more than a few notes.

    \b
    Example:
      kb index
    """
    from kb.text.names import counted

    base = options.open_base()
    base.recaller.warm()
    notes, moves = base.searcher.ranker.index.size, len(base.workspace.history.changes)
    output.remark(f"indexed {counted(notes, 'note')} and {counted(moves, 'moved or deleted file')}")
    if (embedded := base.searcher.meaning.index()) is not None:
        output.remark(f"embedded {counted(embedded, 'new chunk')}")
