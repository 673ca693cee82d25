"""What a file's notes say, beyond their fields and links: citations, lessons and open work."""

from bisect import bisect_left
from collections.abc import Iterator

from kb.extract import purpose, symbols, tasks, unfilled
from kb.extract.lessons import overview
from kb.extract.lessons.reading import LessonReader
from kb.extract.tree import labels
from kb.extract.tree.building import TreeBuilder
from kb.extract.tree.parts import Part, cleaned
from kb.parse import citations, status, summaries
from kb.parse.front_matter import FrontMatter
from kb.parse.heads import Fields, stated_in
from kb.parse.outline import Block, Extent
from kb.parse.records import Citation, Detail, NoteHead, Passage
from kb.text.lines import Lines
from kb.text.names import clipped
from kb.text.words import TELLING_KINDS, Vocabulary, runbook_kind

_SUMMARY_SOURCE = 600  # characters of Markdown, enough for a line of plain text


def read(
    fields: Fields,
    lines: Lines,
    blocks: list[Block],
    notes: list[tuple[NoteHead, Extent]],
    written: tuple[Lines, list[Extent]],
) -> Iterator[tuple[list[Citation], Detail]]:
    """For the file's own note, which comes first, and then for each entry.

    The lines and the blocks hold no comments. Lessons are read from `written`, which has the lines
    and the extents less what kb copied as a record.
    """
    vocabulary = fields.settings.vocabulary
    headings = [block.content for block in blocks if block.level > 0]
    file_is = purpose.of(fields.path, notes[0][0], fields.front, headings)
    own_lines, own_extents = written
    trees = [
        _tree(fields, own_lines, head, extent, file_is.gathers)
        for (head, _), extent in zip(notes, own_extents, strict=True)
    ]
    if file_is.is_runbook:
        for part in trees[0].walk():
            if kind := runbook_kind(part.name):
                part.kind, part.title = kind, ""
    lessons = LessonReader(fields, own_lines, file_is, trees)
    standing_of_file = _standing(fields.front, notes[0][1], vocabulary)
    for (head, extent), note in zip(notes, trees, strict=True):
        front, standing = fields.front, standing_of_file
        if head.role == "entry":
            front = FrontMatter()
            own = _standing(front, extent, vocabulary), status.of_text(note.text)
            standing = next((one for one in own if one.retired), standing)
        named = citations.in_front_matter(front, lines)
        named += [one for span in extent.spans for one in citations.read(lines, *span)]
        cited = sorted(one.line for one in named if one.kind in ("file", "path"))
        work = tasks.read(note, is_form=file_is.is_template or file_is.is_guide)
        blank = (unfilled.sections(*stretch, lines, vocabulary) for stretch in _stretches(extent))
        summary = _summary(front, extent.blocks, vocabulary)
        headline = lessons.stated_headline(note, front.text("headline"))
        found = lessons.read(note, head.role, standing, extent.spans, cited, headline)
        has_fields = bool(front.values.keys() - {"triggers"})
        is_essay = has_fields and overview.is_essay(head, extent, found)
        whole = overview.of(head, extent, front, summary, standing, found)
        # A note with few lessons answers with those, so its overview needs no advice.
        whole = lessons.completed(whole, note if is_essay or not found else None, headline)
        detail = Detail(
            spans=extent.spans,
            title_line=extent.title_line,
            summary=summary,
            passages=[
                Passage(part.kind, part.line, part.last)
                for part in note.walk()
                if part.kind in TELLING_KINDS and part is not note
                if part.title or part.markdown(own_lines)
            ],
            tasks=work.open,
            meta=front.values,
            lessons=found,
            overview=whole,
            is_essay=is_essay,
            tells_of_trouble=file_is.tells_of_trouble(head, note, front, summary),
            unfilled=[span for spans in blank for span in spans],
            ticked=work.ticked,
            checklist=work.reusable,
            symbols=symbols.read(extent.blocks),
        )
        yield named, detail


def _tree(fields: Fields, lines: Lines, head: NoteHead, extent: Extent, gathers: bool) -> Part:
    blocks, spans, title_line = extent
    vocabulary = fields.settings.vocabulary
    first, last = (spans[0][0], spans[-1][1]) if spans else (1, 1)
    title = next((block for block in blocks if block.line == title_line), None)
    name = head.title
    if title and title.level > 1 and head.role == "file" and gathers:
        # In a file of lessons, a lone `##` heading opens the first lesson.
        title, name, extent = None, "", extent._replace(title_line=0)
    start = title.last + 1 if title else max(first, fields.front.last + 1)
    note = Part("note", first if head.role == "entry" else 1, last, rest=start)
    labels.named(note, name, vocabulary)
    for stretch in _stretches(extent):
        note.children += TreeBuilder(lines, vocabulary).sections(*stretch)
    if head.role == "entry" and not title and note.children:  # an item of a list
        item = note.children[0]
        note.text, note.rest, note.children = item.text, item.rest, item.children
    return note


def _standing(front: FrontMatter, extent: Extent, vocabulary: Vocabulary) -> status.Standing:
    stated = stated_in(extent.blocks, extent.title_line, vocabulary).get("status", "")
    flags = [key for key in ("deprecated", "obsolete", "retired") if front.text(key) == "true"]
    found = [status.of_status(text) for text in (front.text("status") or stated, *flags)]
    title = next((b.content for b in extent.blocks if b.line == extent.title_line), "")
    return next((standing for standing in found if standing.retired), status.of_title(title))


def _stretches(extent: Extent) -> Iterator[tuple[list[Block], int]]:
    """The blocks below the title and the last line, for each span. No section runs past one."""
    blocks = [block for block in extent.blocks if block.line != extent.title_line]
    starts = [block.line for block in blocks]
    for first, last in extent.spans:
        yield blocks[bisect_left(starts, first) : bisect_left(starts, last + 1)], last


def _summary(front: FrontMatter, blocks: list[Block], vocabulary: Vocabulary) -> str:
    opening = summaries.of_blocks(blocks, vocabulary)
    return clipped(front.text("summary", "description") or cleaned(opening), _SUMMARY_SOURCE)
