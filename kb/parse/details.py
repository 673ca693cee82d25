"""What a file's notes say, beyond their fields and links: citations, lessons and open work."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from kb.parse import comments, evidence, labels, passages, status, tasks, tree, unfilled
from kb.parse.front_matter import FrontMatter
from kb.parse.heads import Fields, stated_in
from kb.parse.lessons import purpose, reading
from kb.parse.outline import Block
from kb.parse.parts import Part, cleaned
from kb.parse.records import Citation, Detail, Head
from kb.text.lines import Lines
from kb.text.names import clipped
from kb.text.spans import Span

_SUMMARY_SOURCE = 600  # characters of Markdown, enough for a line of plain text


class Extent(NamedTuple):
    """The share of a file that one note takes."""

    blocks: list[Block]
    spans: list[Span]
    title_line: int  # 0 where no heading titles it


class Reader:
    def __init__(self, fields: Fields, lines: Lines, blocks: list[Block]) -> None:
        self._fields = fields
        self._vocabulary = fields.settings.vocabulary
        self._headings = [block.content for block in blocks if block.level > 0]
        self._lines = comments.lines_without(blocks, lines)

    def read(
        self, heads: list[Head], extents: list[Extent]
    ) -> Iterator[tuple[list[Citation], Detail]]:
        """For the file's own note and then for each entry."""
        fields, lines = self._fields, self._lines
        extents = [e._replace(blocks=comments.blocks_without(e.blocks)) for e in extents]
        file_is = purpose.of(fields.path, heads[0], fields.front, self._headings)
        notes = [self._tree(*pair, file_is) for pair in zip(heads, extents, strict=True)]
        repeated = reading.repeated_names(notes)
        reader = reading.Reader(lines, file_is, repeated, self._vocabulary, fields.date)
        of_file = self._standing(fields.front, extents[0])
        for head, note, extent in zip(heads, notes, extents, strict=True):
            is_entry = head.role == "entry"
            front = FrontMatter() if is_entry else fields.front
            citations = evidence.in_front_matter(front, lines)
            citations += [found for span in extent.spans for found in evidence.read(lines, *span)]
            standing = (
                self._standing(front, extent) if is_entry and not of_file.retired else of_file
            )
            lessons = reader.read(note, head.role, standing, extent.spans)
            work = tasks.read(note, is_form=file_is.is_template or file_is.is_guide)
            yield (
                citations,
                Detail(
                    extent.spans,
                    extent.title_line,
                    _summary(front, extent.blocks),
                    passages.read(note, lines),
                    work.open,
                    front.values,
                    lessons,
                    [
                        span
                        for blocks, last in _stretches(extent)
                        for span in unfilled.sections(blocks, last, lines, self._vocabulary)
                    ],
                    work.ticked,
                    work.reusable,
                ),
            )

    def _tree(self, head: Head, extent: Extent, file_is: purpose.Purpose) -> Part:
        blocks, spans, title_line = extent
        builder = tree.Builder(self._lines, self._vocabulary)
        first, last = (spans[0][0], spans[-1][1]) if spans else (1, 1)
        title = next((block for block in blocks if block.line == title_line), None)
        name = head.title
        if title and title.level > 1 and head.role == "file" and file_is.gathers:
            # In a file of lessons, a lone `##` heading opens the first lesson.
            title, name, extent = None, "", extent._replace(title_line=0)
        start = title.last + 1 if title else max(first, self._fields.front.last + 1)
        note = Part("note", first if head.role == "entry" else 1, last, rest=start)
        labels.named(note, name, self._vocabulary)
        for stretch in _stretches(extent):
            note.children += builder.sections(*stretch)
        if head.role == "entry" and not title and note.children:  # an item of a list
            item = note.children[0]
            note.text, note.rest, note.children = item.text, item.rest, item.children
        return note

    def _standing(self, front: FrontMatter, extent: Extent) -> status.Standing:
        stated = stated_in(extent.blocks, extent.title_line, self._vocabulary).get("status", "")
        title = next((b.content for b in extent.blocks if b.line == extent.title_line), "")
        flags = [key for key in ("deprecated", "obsolete", "retired") if front.text(key) == "true"]
        found = [status.of_status(text) for text in (front.text("status") or stated, *flags)]
        return next((standing for standing in found if standing.retired), status.of_title(title))


def _stretches(extent: Extent) -> Iterator[tuple[list[Block], int]]:
    """The blocks below the title and the last line, for each span. No section runs past one."""
    blocks = [block for block in extent.blocks if block.line != extent.title_line]
    starts = [block.line for block in blocks]
    for first, last in extent.spans:
        yield blocks[bisect_left(starts, first) : bisect_left(starts, last + 1)], last


def _summary(front: FrontMatter, blocks: list[Block]) -> str:
    opening = next((b.content for b in blocks if b.kind == "paragraph" and len(b.content) > 3), "")
    return clipped(front.text("summary", "description") or cleaned(opening), _SUMMARY_SOURCE)
