"""The parts of a note that are searched. Secrets in them are masked."""

from collections.abc import Iterator

from kb.model import Note
from kb.resolve.workspace import Workspace

_UNSEARCHED_KEYS = frozenset(
    """
    title tags aliases id link slug uuid date created created_at updated_at last_updated type rev
    import_hash imported_from draft depth""".split()
)


def keys(workspace: Workspace) -> dict[str, str]:
    """For each note's id, a key that changes with its text. A title can come from the path."""
    where = workspace.store.ids.where
    return {i: f"{digest} {i} {where[i][0]}" for i, digest in workspace.store.digests().items()}


def names(note: Note) -> str:
    return "\n".join([note.title, *note.aliases, *note.tags])


def lines(workspace: Workspace, note: Note) -> list[tuple[int, str]]:
    """Values from the front matter, such as symptoms, and then the body, with line numbers."""
    meta = workspace.store.detail(note).meta
    values = [meta[key] for key in meta if key.lower() not in _UNSEARCHED_KEYS]
    front = [(note.line, text) for text in _texts(values)]
    return [*front, *workspace.masked_texts.numbered_body(note)]


def text(workspace: Workspace, note: Note) -> str:
    return "\n".join(line for _, line in lines(workspace, note))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
