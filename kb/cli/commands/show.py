from typing import Any

import click

from kb.cli import options, output


@click.command("show")
@options.reference_argument
@options.json_option
def command(reference: str, as_json: bool) -> None:
    """Print a note, or one of its sections or lessons, with its triggers.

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
    # Each trigger once, with the id of the lesson that has it, or else of the note.
    if found := workspace.references.lesson(reference):
        triggers = [(found[1].id, one) for one in found[1].triggers]
    else:
        own = ((lesson.id, one) for lesson in detail.lessons for one in lesson.triggers)
        triggers = [(note.id, one) for one in detail.triggers]
        triggers += [(name, one) for name, one in own if one not in detail.triggers]
    if as_json:
        extra = {"body": body, "front_matter": detail.meta, "reviewed": is_reviewed}
        output.as_json({**to_data(note), **extra, "triggers": [t.written for _, t in triggers]})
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
            *(output.styled(_in_words(name, one.written), dim=True) for name, one in triggers),
            "",
            output.safe(body),
        ]
    )


def _in_words(name: str, trigger: dict[str, Any]) -> str:
    from kb import checks

    return f"Trigger of {name}: {checks.in_words(trigger)}"
