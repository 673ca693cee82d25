"""One file's text to its notes."""

from typing import Any

from kb.parse import entries, front_matter, heads, outline, relations, skim
from kb.parse.front_matter import DATE_KEYS, ID_KEYS, FrontMatter
from kb.parse.links import Scanner, silences_in
from kb.parse.outline import Block, Extent
from kb.parse.records import Parsed
from kb.settings import Settings
from kb.text.lines import Lines, digest_of
from kb.text.patterns import matcher
from kb.text.spans import gaps


def parse(path: str, text: str, settings: Settings, *, whole: bool = True) -> Parsed:
    """Raises `UnreadableError` past a limit. Any other text is a note.

    Without `whole`, it reads only what checking links takes: no citations and no details.
    """
    lines = Lines(text)
    last_line = len(lines.all)
    front = front_matter.read(lines.all)
    body = text
    if front.last:
        blank = "\n" * (front.last - front.first + 1)
        body = text[: lines.starts[front.first - 1]] + blank + text[lines.starts[front.last] :]
    env: dict[str, Any] = {"dialect": settings.link_dialect}
    blocks = (outline if whole else skim).read(body, env)
    found = _entries(path, front, blocks, lines, settings)
    fields = heads.Fields(path, front, settings, blocks)
    scanner = Scanner(lines, env)
    parsed = Parsed([], [], [], [], scanner.places, scanner.silences, [])

    # The first note is the file itself: in a journal, whatever lies outside the entries.
    taken = [(front.first, front.last)] if front.last else []
    taken += [(blocks[entry.first].line, entry.last_line) for entry in found]
    inside = {index for entry in found for index in range(entry.first, entry.end)}
    own = [block for index, block in enumerate(blocks) if index not in inside] if found else blocks
    title = heads.opening_heading(path, own, settings)
    links, tags = scanner.scan(own, 0)
    parsed.heads.append(fields.of_file("journal" if found else "file", title, own, tags))
    parsed.links.append(relations.read(front, lines) + links)
    extents = [Extent(own, gaps(taken, 1, last_line), title.line if title else 0)]

    for entry in found:
        own = blocks[entry.first : entry.end]
        span = own[0].line, entry.last_line
        links, tags = scanner.scan(own, len(parsed.heads))
        head = fields.of_entry(entry.heading, own, tags)
        content = f"{head.title}{head.tags}{lines.between(*span)}"
        parsed.heads.append(head._replace(digest=digest_of(content.encode())))
        parsed.links.append(links)
        extents.append(Extent(own, [span], own[0].line if own[0].level > 0 else 0))

    if whole:
        from kb.extract import details  # the rules for lessons are slow to import

        notes = list(zip(parsed.heads, extents, strict=True))
        for citations, detail in details.read(fields, lines, blocks, notes):
            parsed.citations.append(citations)
            parsed.details.append(detail)
    parsed.places.sort(key=lambda place: place.line)
    parsed.problems.extend(filter(None, (front.problem, *fields.problems.values())))
    for number, line in enumerate(front.lines, front.first + 1):
        if "# kb-" in line:
            parsed.silences.extend(silences_in(line, number + line.lstrip().startswith("#")))
    return parsed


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
