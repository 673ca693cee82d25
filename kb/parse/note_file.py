"""One file's text to its notes."""

import re
from typing import Any

from kb.parse import (
    entries,
    evidence,
    front_matter,
    heads,
    outline,
    passages,
    relations,
    skim,
    tasks,
)
from kb.parse.front_matter import DATE_KEYS, ID_KEYS, FrontMatter
from kb.parse.links import Scanner, silences_in
from kb.parse.outline import Block
from kb.parse.records import Citation, Detail, Parsed, Passage, WrittenLesson
from kb.settings import Settings
from kb.text.lines import Lines, digest_of
from kb.text.names import clipped, slug, unused
from kb.text.patterns import matcher
from kb.text.words import LESSON_KINDS

# Values under these keys describe the note itself, so they cite nothing.
_NOT_EVIDENCE = frozenset(
    (*ID_KEYS, *DATE_KEYS, "uuid", "tags", "aliases", "rev", "imported_from", "import_hash", "type")
)
_PATH_KEYS = ("path", "file", "files")
_NUMBER_KEYS = ("issue", "issues", "pr", "prs")
_SUMMARY_SOURCE = 600  # characters of Markdown, enough for a line of plain text


def parse(path: str, text: str, settings: Settings, *, whole: bool = True) -> Parsed:
    """Raises `UnreadableError` past a limit. Any other text is a note.

    Without `whole`, the text is only skimmed, and citations and details are left out.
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
    found = _entries(path, front, blocks, last_line, settings)

    fields = heads.Fields(path, front, settings, [b.text for b in blocks if b.kind == "heading"])
    scanner = Scanner(lines, env)
    parsed = Parsed([], [], [], [], scanner.places, scanner.silences, [])

    # Part 0 is the file itself: in a journal, whatever lies outside the entries.
    taken = [(front.first, front.last)] if front.last else []
    taken += [(blocks[entry.first].line, entry.last_line) for entry in found]
    spans = _gaps(taken, last_line)
    inside = {index for entry in found for index in range(entry.first, entry.end)}
    own = [block for index, block in enumerate(blocks) if index not in inside] if found else blocks
    title = heads.opening_heading(own, settings)
    links, tags = scanner.scan(own, 0)
    parsed.heads.append(fields.of_file("journal" if found else "file", title, own, tags))
    parsed.links.append(relations.read(front, lines) + links)
    if whole:
        parsed.citations.append(_front_citations(front, lines) + _citations(lines, spans))
        parsed.details.append(
            _detail(own, lines, spans, title.line if title else 0, front, settings)
        )

    for entry in found:
        own = blocks[entry.first : entry.end]
        spans = [(own[0].line, entry.last_line)]
        links, tags = scanner.scan(own, len(parsed.heads))
        head = fields.of_entry(entry.heading, own, tags)
        content = f"{head.title}{head.tags}{lines.between(*spans[0])}"
        parsed.heads.append(head._replace(digest=digest_of(content.encode())))
        parsed.links.append(links)
        if whole:
            parsed.citations.append(_citations(lines, spans))
            parsed.details.append(_detail(own, lines, spans, own[0].line, FrontMatter(), settings))

    parsed.places.sort(key=lambda place: place.line)
    parsed.problems.extend(filter(None, (front.problem, fields.problem)))
    for number, line in enumerate(front.lines, front.first + 1):
        if "# kb-" in line:
            parsed.silences.extend(silences_in(line, number + line.lstrip().startswith("#")))
    return parsed


def _entries(
    path: str, front: FrontMatter, blocks: list[Block], last_line: int, settings: Settings
) -> list[entries.Entry]:
    listed = bool(settings.journals) and matcher(settings.journals)(path)
    named = entries.is_named_like_journal(path)
    is_card = front.key(*ID_KEYS, *DATE_KEYS) or heads.declared_type(front) not in ("", "journal")
    if is_card and not (named or listed):
        return []
    return entries.split(blocks, last_line, settings.vocabulary, named=named, listed=listed)


def _gaps(taken: list[tuple[int, int]], last_line: int) -> list[tuple[int, int]]:
    starts = [1, *(last + 1 for _, last in taken)]
    ends = [*(first - 1 for first, _ in taken), last_line]
    return [(first, last) for first, last in zip(starts, ends, strict=True) if first <= last]


def _citations(lines: Lines, spans: list[tuple[int, int]]) -> list[Citation]:
    return [citation for span in spans for citation in evidence.read(lines, *span)]


def _front_citations(front: FrontMatter, lines: Lines) -> list[Citation]:
    found: list[Citation] = []
    starts = sorted((front.first + 1 + index, key) for key, index in front.key_lines.items())
    for (line, key), (end, _) in zip(starts, [*starts[1:], (front.last, "")], strict=False):
        if front_matter.canonical_key(key) not in _NOT_EVIDENCE:
            found += evidence.read(lines, min(line, end), max(line, end - 1))
    for key in _PATH_KEYS:
        named = {citation.text for citation in found}
        paths = [item for item in front.items(key) if item not in named]
        found += [Citation("path", path, front.line(key), 1) for path in paths]
    for key in _NUMBER_KEYS:
        numbers = [item for item in front.items(key) if re.fullmatch(r"#?[1-9]\d*", item)]
        found += [Citation("issue", item.lstrip("#"), front.line(key), 1) for item in numbers]
    return found


def _detail(
    blocks: list[Block],
    lines: Lines,
    spans: list[tuple[int, int]],
    title_line: int,
    front: FrontMatter,
    settings: Settings,
) -> Detail:
    marked: list[Passage] = []
    position = 0
    for _, last in spans:  # one span at a time, so that no section runs on into an entry
        start = position
        while position < len(blocks) and blocks[position].line <= last:
            position += 1
        own = blocks[start:position]
        titled = title_line if any(block.line == title_line for block in own) else 0
        marked += passages.read(own, lines, last, titled, settings.vocabulary)
    opening = next((b.content for b in blocks if b.kind == "paragraph" and len(b.content) > 3), "")
    summary = front.text("summary", "description") or passages.cleaned(opening)
    open_work = tasks.read(blocks, marked)
    # Only where a problem stands matters later, and the cache is smaller without its text.
    kept = [p._replace(text="") if p.kind == "problem" else p for p in marked if p.kind != "next"]
    told = [p for p in marked if p.kind in LESSON_KINDS]
    if any(passage.kind == "lesson" for passage in told):
        told = [passage for passage in told if passage.kind != "root-cause"]
    scope = [*spans, (front.first, front.last)] if front.last else spans
    fix = next((passage.text for passage in marked if passage.kind == "fix"), "")
    slugs: set[str] = set()
    lessons = []
    for kind, title, text, line, last in told:
        slugs.add(name := unused(slug(title) or kind, slugs))
        headline = clipped(" ".join(text.split()), 200)
        lessons.append(WrittenLesson(kind, name, title, headline, text, line, last, scope, fix))
    summary = clipped(summary, _SUMMARY_SOURCE)
    return Detail(spans, title_line, summary, kept, open_work, front.values, lessons)
