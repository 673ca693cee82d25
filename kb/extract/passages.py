"""The marked stretches of a note."""

from kb.extract.tree.parts import Part
from kb.parse.records import Passage
from kb.text.lines import Lines
from kb.text.words import LESSON_KINDS

_KEPT = (*LESSON_KINDS, "fix", "problem")


def read(note: Part, lines: Lines) -> list[Passage]:
    """Lessons, dead ends, causes, fixes and problems as marked. Only a fix keeps its text."""
    return [
        Passage(part.kind, part.title, text if part.kind == "fix" else "", part.line, part.last)
        for part in note.walk()
        if part.kind in _KEPT and part is not note and (text := part.markdown(lines) or part.title)
    ]
