"""A note as chunks of prose that are short enough for a model to give each one meaning."""

import math
import re
from bisect import bisect
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from kb.model import Note
from kb.resolve.workspace import Workspace
from kb.search import content

_WORDS = 80
# Scripts without spaces would make one word of a whole paragraph.
_WORD = re.compile(r"\S{1,40}")


class Chunk(NamedTuple):
    line: int
    text: str


def of(workspace: Workspace, note: Note) -> Iterator[Chunk]:
    """The note's names, and then its text. No chunk runs into another section or lesson."""
    yield Chunk(note.line, ", ".join([note.title, *note.aliases, *note.tags]))
    spans = [span for lesson in workspace.store.detail(note).lessons for span in lesson.stretches]
    edges = sorted({edge for first, last in spans for edge in (first, last + 1)})
    for section in content.sections(workspace, note):
        for _, stretch in groupby(section.lines, lambda line: bisect(edges, line.number)):
            lines = list(stretch)
            # A heading with no text under it says too little.
            if any(line.text.strip() and line.kind != "heading" for line in lines):
                yield from _in_equal_sizes(lines)


def _words(line: content.Line) -> list[str]:
    """What a reader sees, less addresses and bare marks, which mean nothing to a model."""
    from kb.parse import markdown  # slow to import, and needed only when a note has changed

    text = line.text if line.kind == "code" else markdown.plain_text(line.text)
    said = (word for word in text.split() if "://" not in word and word.strip("|-#>"))
    return _WORD.findall(" ".join(said))


def _in_equal_sizes(lines: list[content.Line]) -> Iterator[Chunk]:
    words = [(line.number, word) for line in lines for word in _words(line)]
    if words:
        size = math.ceil(len(words) / math.ceil(len(words) / _WORDS))
        for start in range(0, len(words), size):
            yield Chunk(words[start][0], " ".join(word for _, word in words[start : start + size]))
