"""A note as chunks of prose that are short enough for a model to give each one meaning."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from kb.model import Note
from kb.resolve.workspace import Workspace
from kb.search import content

_WORDS = 80
_MARKUP = re.compile(r"\]\([^()\s]*\)|https?://\S+|^\s*(?:```|~~~)\S*|[][`*#>|]|(?<!\S)-+(?!\S)")
# Scripts without spaces would make one word of a whole paragraph.
_WORD = re.compile(r"\S{1,40}")


class Chunk(NamedTuple):
    line: int
    text: str


def of(workspace: Workspace, note: Note) -> Iterator[Chunk]:
    """The note's names, and then each section in chunks of equal size."""
    yield Chunk(note.line, ", ".join([note.title, *note.aliases, *note.tags]))
    for section in content.sections(workspace, note):
        words = [
            (number, word)
            for number, line in section.lines
            for word in _WORD.findall(_MARKUP.sub(" ", line))
        ]
        if len(words) > len(section.heading.split()):
            size = math.ceil(len(words) / math.ceil(len(words) / _WORDS))
            for start in range(0, len(words), size):
                text = " ".join(word for _, word in words[start : start + size])
                yield Chunk(words[start][0], text)
