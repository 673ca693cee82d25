import click

from kb.cli import options, output


@click.command("show")
@options.reference_argument
@options.json_option
def command(reference: str, as_json: bool) -> None:
    """Print a note, or one of its sections.

    REF is anything that a wiki-link accepts.

    \b
    Example:
      kb show retry-storm
    """
    from kb.text.serialise import to_data

    workspace = options.open_base().workspace
    note, body = workspace.references.excerpt(reference)
    detail = workspace.store.detail(note)
    is_reviewed = detail.overview.reviewed
    if as_json:
        extra = {"body": body, "front_matter": detail.meta, "reviewed": is_reviewed}
        output.as_json({**to_data(note), **extra})
        return
    facts = [
        note.id,
        note.type,
        note.date,
        note.branch,
        note.status,
        "" if is_reviewed else "unreviewed",
        *(f"#{tag}" for tag in note.tags),
    ]
    about = " · ".join(str(fact) for fact in [*facts, f"{note.path}:{note.line}"] if fact)
    output.lines(
        [
            output.styled(note.title, bold=True),
            output.styled(about, dim=True),
            "",
            output.safe(body),
        ]
    )
