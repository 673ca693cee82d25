"""Giving each note an id that no other note has."""

import datetime
from collections import Counter
from collections.abc import Sequence

from kb.model import Note
from kb.names import nfc, stem_of, without_suffix
from kb.read.records import Document

# The graph gives these prefixes to nodes that are not notes.
_RESERVED = ("missing:", "topic:", "file:", "commit:", "issue:", "tag:")


def identify(documents: Sequence[Document]) -> list[tuple[Note, Document, int]]:
    """Every note with its file and its place among that file's heads, in file order."""
    readable = [document for document in documents if document.heads]
    stems = [nfc(stem_of(document.path)) for document in readable]
    stem_counts = Counter(stems)
    taken: dict[str, int] = {}  # each id in use, and the last number that was appended to it

    def claim(name: str) -> str:
        name = "./" + name if name.startswith(_RESERVED) else name
        free = name
        while free in taken:
            taken[name] += 1
            free = f"{name}-{taken[name]}"
        taken[free] = 1
        return free

    # Declared ids come first, then file names, then entries, so nothing derived takes a chosen id.
    ids = [
        claim(d.heads[0].id) if d.heads[0].id and d.heads[0].id not in taken else ""
        for d in readable
    ]
    for index, (document, stem) in enumerate(zip(readable, stems, strict=True)):
        if not ids[index]:
            unique = stem_counts[stem] == 1 and stem not in taken
            ids[index] = claim(stem if unique else nfc(without_suffix(document.path)))
    found = []
    for document, own in zip(readable, ids, strict=True):
        for part, head in enumerate(document.heads):
            note = Note(
                claim(head.id) if part else own,
                head.title,
                head.type,
                datetime.date.fromisoformat(head.date) if head.date else None,
                tuple(head.tags),
                head.branch or None,
                document.path,
                head.line,
                tuple(head.aliases),
                head.status or None,
                head.draft,
            )
            found.append((note, document, part))
    return found
