"""Comments that address kb, such as `<!-- kb-trigger: {…} -->`, and where they can stand."""

import json
import re
from collections.abc import Iterator, Mapping

from kb.parse import front_matter
from kb.parse.comments import MARGIN
from kb.resolve.workspace import Workspace
from kb.text.lines import Lines
from kb.write.edits import Edit
from kb.write.subjects import Subject

_MARK_LINE = re.compile(r"[ \t>]*<!-- *kb-.*-->[ \t]*")
_LINE_ENDING = re.compile(r"(?: \^[\w-]+|<br ?/?>|[ \t]*\||\\)?[ \t]*$")


def comment(name: str, mapping: Mapping[str, object]) -> str:
    """On one line. JSON's escapes keep the mapping from ending the comment."""
    said = re.sub(r"(--!?)>", r"\1\\u003e", json.dumps(mapping, ensure_ascii=False))
    return f"<!-- {name}: {said} -->"


def end_of_words(line: str) -> int:
    """Where words can be added to a line. A block id, a break or a row's bar has to stay last."""
    ending = _LINE_ENDING.search(line, max(len(line) - 80, 0))
    return ending.start() if ending else len(line)


def beside(
    workspace: Workspace, subject: Subject, name: str, mapping: Mapping[str, object]
) -> Iterator[Edit]:
    """Edits that give the subject this comment, the tidiest first. Try each by reading it back."""
    note, lesson = subject
    detail, text = workspace.store.detail(note), comment(name, mapping)
    lines = Lines(workspace.texts.text(note.path))

    def below(number: int, margin: str = "") -> Edit:
        while _MARK_LINE.fullmatch(lines.between(number + 1, number + 1)):
            number += 1
        end = lines.starts[number] - 1
        return Edit(end, end, f"\n{margin}{text}") if number else Edit(0, 0, f"{text}\n")

    is_entry = workspace.store.part(note) > 0
    first = lesson.line if lesson else detail.title_line or (note.line if is_entry else 0)
    if first:
        line = lines.all[first - 1]
        margin = re.sub(r"[^>\t]", " ", found[0]) if (found := MARGIN.match(line)) else ""
        kind, _, last, _ = next((b for b in detail.layout if b[2] >= first), ("", 0, first, 0))
        is_row = kind == "cell" or line.lstrip("> ").startswith("|")
        if not is_row:
            yield below(last, margin)
        at = lines.starts[first - 1] + end_of_words(line)
        yield Edit(at, at, " " + (text.replace("|", "\\u007c") if is_row else text))
    if not (lesson or is_entry):
        yield below(front_matter.read(lines.all).last)


def leaves_the_rest(before: Workspace, after: Workspace, path: str) -> bool:
    """Whether the notes and lessons of a file read as they did, their lines and triggers aside."""

    def read(workspace: Workspace) -> list[object]:
        found: list[object] = []
        for note in workspace.store.notes_in(path):
            found.append((note.id, note.title, note.type, note.date, note.tags, note.status))
            for one in workspace.store.detail(note).with_overview:
                found.append((one.id, one.kind, one.title, one.headline, one.text, one.retired))
        return found

    return read(before) == read(after)
