import click

from kb.cli import options, output


@click.command("list")
@click.option("--type", "kind", metavar="TYPE", help="Only notes of this type.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only notes with this tag.")
@click.option(
    "--since", metavar="WHEN", help="Only notes since a date, or within a span such as 7d."
)
@options.json_option
def command(kind: str | None, tags: tuple[str, ...], since: str | None, as_json: bool) -> None:
    """List the notes, newest first.

    \b
    Example:
      kb list --type journal --since 7d
    """
    from kb.resolve.selection import first_day, has, newest_first

    base = options.open_base()
    wanted = [("tag", tag) for tag in tags] + ([("type", kind)] if kind else [])
    notes = [note for note in base.notes if all(has(note, *condition) for condition in wanted)]
    if since is not None:
        first = first_day(since, base.workspace.settings.date_order)
        notes = [note for note in notes if note.date and note.date >= first]
    notes = newest_first(notes)
    if as_json:
        output.as_json(notes)
        return
    width = max((len(note.type) for note in notes), default=0)
    output.lines(
        "  ".join(
            (
                str(note.date or "").ljust(10),
                output.styled(note.type.ljust(width), "cyan"),
                output.styled(note.title, bold=True),
                output.styled(
                    f"[[{note.id}]]" + (f" on {note.branch}" if note.branch else ""), dim=True
                ),
            )
        )
        for note in notes
    )
    if not notes:
        output.remark("no notes match" if base.notes else f"no notes found in {base.root}")
