"""A file's text as the editor has it, and places in it as the editor counts them."""

from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from kb.system.files import line_end_of
from kb.text.lines import LINE_END, Lines


class Buffer:
    """kb counts lines and characters from 1, with no BOM. Editors count their own units from 0."""

    def __init__(self, file: Path, typed: str, codec: PositionCodec, uri: str = "") -> None:
        self.file = file
        self.uri = uri or file.as_uri()
        self.typed = typed
        self._codec = codec
        self._mark = "\ufeff" * typed.startswith("\ufeff")
        # Unlike pygls, the protocol does not end a line at a form feed or at U+2028.
        self.lines = Lines(LINE_END.sub("\n", typed.removeprefix(self._mark)))
        self.text = self.lines.text

    def line(self, number: int) -> str:
        return self.lines.all[number - 1] if number <= len(self.lines.all) else ""

    def position(self, line: int, column: int) -> types.Position:
        before = (self._mark if line == 1 else "") + self.line(line)[: column - 1]
        return types.Position(line - 1, self._codec.client_num_units(before))

    def place(self, position: types.Position) -> tuple[int, int]:
        """The line and column that the editor means."""
        mark = self._mark if position.line == 0 else ""
        left, column = position.character - self._codec.client_num_units(mark), 1
        for character in self.line(position.line + 1):
            if (left := left - self._codec.client_num_units(character)) < 0:
                break
            column += 1
        return position.line + 1, column

    def span(
        self, line: int, column: int = 1, end_column: int = 0, end_line: int = 0
    ) -> types.Range:
        """With no `end_column`, to the end of the line."""
        end_line = end_line or line
        end_column = end_column or len(self.line(end_line)) + 1
        return types.Range(self.position(line, column), self.position(end_line, end_column))

    def edit(self, start: int, end: int, new: str) -> types.TextEdit:
        """Replace the characters between two offsets of `text`."""
        ends = (self.position(*self.lines.position(offset)) for offset in (start, end))
        return types.TextEdit(types.Range(*ends), new)

    def edits_to(self, text: str) -> list[types.TextEdit]:
        """Edits that make this buffer hold `text`. Line ends stay as they are."""
        lines = text.split("\n")
        if len(lines) != len(self.lines.all):
            return [self.edit(0, len(self.text), line_end_of(self.typed).join(lines))]
        pairs = enumerate(zip(self.lines.all, lines, strict=True), 1)
        return [
            types.TextEdit(self.span(number), new) for number, (old, new) in pairs if old != new
        ]
