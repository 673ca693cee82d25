"""The parts of a note that are searched. Secrets in them are masked."""

from collections.abc import Iterator
from typing import NamedTuple

from kb.model import Note
from kb.resolve.workspace import Workspace

_UNSEARCHED_KEYS = frozenset(
    """
    title tags aliases id link slug uuid date created created_at updated_at last_updated type rev
    import_hash imported_from draft depth""".split()
)


class Line(NamedTuple):
    """`text` is without the marks of the list, quote or heading that it is in."""

    number: int
    text: str
    kind: str  # that of its block, or `field` for a value from the front matter


class Section(NamedTuple):
    heading: str  # empty above the first heading, and under the note's title
    lines: list[Line]  # the heading's own line first


def keys(workspace: Workspace) -> dict[str, str]:
    """For each note's id, a key that changes with its text. A title can come from the path."""
    where = workspace.store.ids.where
    return {i: f"{digest} {i} {where[i][0]}" for i, digest in workspace.store.digests().items()}


def names(note: Note) -> str:
    return "\n".join([note.title, *note.aliases, *note.tags])


def sections(workspace: Workspace, note: Note) -> list[Section]:
    """Values from the front matter, such as symptoms, and then the body, cut at its headings.

    Sections that nobody filled are left out.
    """
    detail = workspace.store.detail(note)
    unsearched = _UNSEARCHED_KEYS | {"triggers"} if detail.triggers else _UNSEARCHED_KEYS
    values = [detail.meta[key] for key in detail.meta if key.lower() not in unsearched]
    headings = {place.line: place.text for place in workspace.store.places(note) if place.level}
    headings[detail.title_line] = ""
    unfilled = {line for first, last in detail.unfilled for line in range(first, last + 1)}
    fields = [Line(note.line, text, "field") for text in _texts(values)]
    found = [Section("", fields), Section("", [])]
    lines = workspace.masked_texts.without_triggers(note.path)
    for kind, first, last, start in detail.layout:
        if first in unfilled:
            continue
        if first in headings:
            found.append(Section(headings[first], []))
        for number, line in enumerate(lines[first - 1 : last], first):
            # The later lines of a quote repeat the marks that stand before its first.
            shown = line[start:] if number == first else line[:start].lstrip("> ") + line[start:]
            found[-1].lines.append(Line(number, shown, kind))
    return found


def text(workspace: Workspace, note: Note) -> str:
    return "\n".join(line.text for section in sections(workspace, note) for line in section.lines)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
