"""The files and themes that keep causing trouble."""

import datetime
from collections import defaultdict
from typing import NamedTuple

from kb.model import Lesson, Note, Source
from kb.resolve.selection import newest_first
from kb.resolve.workspace import Workspace
from kb.text.names import fold, slug
from kb.text.stop_words import STOP_WORDS
from kb.text.terms import subject

_TROUBLE = ("problem", "root-cause", "dead-end")
_FEWEST_FOR_A_TITLE_WORD = 3
_MOST_LISTED = 8
# Any note about trouble may have these in its title.
_NOT_THEMES = STOP_WORDS.union(
    """
    bug bugs fix fixes fixed debug issue issues error errors problem note notes must need needs
    only keep make over under without every stay stays updated investigation
    cause causes cannot""".split()
)


class Trouble(NamedTuple):
    kind: str  # `file` or `theme`
    name: str
    notes: list[Note]  # newest first


def recurring(workspace: Workspace, since: datetime.date | None = None) -> list[Trouble]:
    """What two or more notes about a problem share, the most shared first."""
    troubled = [
        note
        for note in workspace.store.notes
        if note.type == "debug"
        or any(p.kind in _TROUBLE for p in workspace.store.detail(note).passages)
    ]
    if since:
        troubled = [note for note in troubled if note.date and note.date >= since]
    shared: dict[tuple[str, str], list[Note]] = defaultdict(list)
    named = set()  # themes that someone chose as a tag or topic, not just words of titles
    for note in troubled:
        for file in workspace.evidence.files(note):
            shared["file", file].append(note)
        topics = [
            link.name
            for link, target in workspace.resolver.targets(note)
            if link.key and not target.found
        ]
        chosen = {fold(name) for name in (*note.tags, *topics)}
        named |= chosen
        words = {word for word in slug(note.title).split("-") if len(word) > 3 and word.isalpha()}
        for theme in (chosen | words) - _NOT_THEMES:
            shared["theme", theme].append(note)
    # Beside the tag `tool-calls`, the words `tool` and `call` are the same theme again.
    covered = {term for name in named for term in subject(name)}
    found = []
    for (kind, name), notes in shared.items():
        if kind == "theme" and name not in named and subject(name) <= covered:
            continue
        fewest = 2 if kind == "file" or name in named else _FEWEST_FOR_A_TITLE_WORD
        # What most of a large base shares is its subject, not a trouble spot.
        is_subject = kind == "theme" and len(notes) > max(12, len(troubled) / 4)
        if len(notes) >= fewest and not is_subject:
            found.append(Trouble(kind, name, newest_first(notes)))
    return sorted(found, key=lambda trouble: (-len(trouble.notes), trouble.kind, trouble.name))


def as_lessons(
    workspace: Workspace, query: str = "", since: datetime.date | None = None
) -> list[Lesson]:
    """The trouble spots whose names hold `query`, in the shape of lessons of kind file or theme."""
    return [
        Lesson(
            trouble.name,
            "\n".join(
                [f"{len(trouble.notes)} notes:", *map(_listed, trouble.notes[:_MOST_LISTED])]
            ),
            trouble.kind,
            tuple(Source(note.id, note.path, note.line) for note in trouble.notes),
        )
        for trouble in recurring(workspace, since)
        if fold(query) in fold(trouble.name)
    ]


def _listed(note: Note) -> str:
    return f"- {note.date}: {note.title}" if note.date else f"- {note.title}"
