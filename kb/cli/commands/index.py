import click

from kb.cli import options, output


@click.command("index")
def command() -> None:
    """Bring the caches up to date ahead of need.

    Every command does this for itself. It only moves the first wait.

    \b
    Example:
      kb index
    """
    from kb.text.names import counted

    base = options.open_base()
    notes, moves = base.searcher.ranker.index.size, len(base.workspace.history.changes)
    output.remark(f"indexed {counted(notes, 'note')} and {counted(moves, 'moved or deleted file')}")
