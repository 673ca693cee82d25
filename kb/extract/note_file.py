"""One file's text to its notes."""

from bisect import bisect_right

from kb.parse import entries, heads, layout, relations, silences, uncommented
from kb.parse.body import Body
from kb.parse.front_matter import DATE_KEYS, ID_KEYS, FrontMatter
from kb.parse.links import Scanner
from kb.parse.outline import Block, Extent
from kb.parse.records import Parsed
from kb.settings import Settings
from kb.text.globs import matcher
from kb.text.lines import Lines, digest_of
from kb.text.rule_files import is_rule_file
from kb.text.spans import Span, gaps


def parse(path: str, text: str, settings: Settings, *, whole: bool = True) -> Parsed:
    """Raises `UnreadableError` past a limit. Any other text is a note.

    Without `whole`, it reads only what checking links takes: no citations and no details.
    """
    body = Body(text, settings.link_dialect, skimmed=True)
    lines, front, blocks = body.lines, body.front, body.uncommented_blocks
    found = _entries(path, front, blocks, lines, settings)
    fields = heads.Fields(path, front, settings, blocks)
    scanner = Scanner(lines, body.env)
    spans = [(blocks[entry.first].line, entry.last_line) for entry in found]
    as_typed = _by_note(body.blocks, spans)  # with their comments
    parsed = Parsed([], [], [], [], scanner.places, list(silences.read(body)), [])

    # The first note is the file itself: in a journal, whatever lies outside the entries.
    taken = [(front.first, front.last)] if front.last else []
    taken += spans
    inside = {index for entry in found for index in range(entry.first, entry.end)}
    own = [block for index, block in enumerate(blocks) if index not in inside] if found else blocks
    title = heads.opening_heading(path, own, settings)
    links, tags = scanner.scan(as_typed[0], 0)
    parsed.heads.append(fields.of_file("journal" if found else "file", title, own, tags))
    parsed.links.append(relations.read(front, lines) + links)
    extents = [Extent(own, gaps(taken, 1, len(lines.all)), title.line if title else 0)]

    for part, entry in enumerate(found, 1):
        own = blocks[entry.first : entry.end]
        span = own[0].line, entry.last_line
        links, tags = scanner.scan(as_typed[part], part)
        head = fields.of_entry(entry.heading, own, tags)
        content = f"{head.title}{head.tags}{lines.between(*span)}"
        parsed.heads.append(head._replace(digest=digest_of(content.encode())))
        parsed.links.append(links)
        extents.append(Extent(own, [span], own[0].line if own[0].level > 0 else 0))

    if whole:
        from kb.extract import attaching, details, review  # slow to import

        notes = list(zip(parsed.heads, extents, strict=True))
        shown = uncommented.lines_without(lines, body.comments.found)
        marks = review.ReviewMarks(body)
        read = details.read(fields, shown, blocks, notes, marks.without_copied(shown, extents))
        for part, (citations, detail) in enumerate(read):
            detail = marks.applied(detail, is_file=not part)
            parsed.citations.append(citations)
            parsed.details.append(detail._replace(layout=layout.of(as_typed[part], lines)))
        attaching.attach(parsed, body, extents)
    parsed.places.sort(key=lambda place: place.line)
    # Agents read the unquoted patterns of their rule files, though YAML does not.
    problem = None if front.mended and is_rule_file(path) else front.problem
    parsed.problems.extend(filter(None, (problem, *fields.problems.values())))
    return parsed


def _by_note(blocks: list[Block], entries: list[Span]) -> list[list[Block]]:
    """The blocks outside the entries, and then those of each entry."""
    if not entries:
        return [blocks]
    found: list[list[Block]] = [[] for _ in range(len(entries) + 1)]
    for block in blocks:
        part = bisect_right(entries, block.line, key=lambda span: span[0])
        found[part if part and block.line <= entries[part - 1][1] else 0].append(block)
    return found


def _entries(
    path: str, front: FrontMatter, blocks: list[Block], lines: Lines, settings: Settings
) -> list[entries.Entry]:
    listed = path == settings.journal_file or (
        bool(settings.journals) and matcher(settings.journals)(path)
    )
    named = entries.is_named_like_journal(path)
    is_card = front.key(*ID_KEYS, *DATE_KEYS) or heads.declared_type(front) not in ("", "journal")
    if is_card and not (named or listed):
        return []
    return entries.split(blocks, lines, settings.vocabulary, named=named, listed=listed)
