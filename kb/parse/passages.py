"""The marked passages of a note: lessons, dead ends, root causes, fixes and what comes next."""

import re
import textwrap
from collections.abc import Iterator

from kb.parse import entries, markdown
from kb.parse.outline import Block, section_ends
from kb.parse.records import Passage
from kb.text.lines import Lines
from kb.text.names import clipped
from kb.text.words import LESSON_KINDS, Vocabulary

_KEPT = (*LESSON_KINDS, "fix", "next", "problem")
# `**Rule:** x`, `**Rule**: x`, `**Rule: x**`, a bold line, or `Rule: x` at the start of a sentence.
_LABEL = re.compile(
    r"(?P<mark>\*\*|__)(?P<bold>[^*_\n][^*\n]{0,200}?)(?P=mark)(?P<colon>:?)"
    r"|(?:^|(?<=[.!?] ))(?P<plain>[A-Z][A-Za-z'’ -]{2,24}):(?=\s|$)",
    re.MULTILINE,
)
_CONTINUATION = re.compile(r"(?i)(?:action|corollary|why|how to apply|example)\W*")
_CALLOUT = re.compile(r"\[!([\w-]+)\][+-]?[ \t]*(.*)")
_LOG_LINE = re.compile(r"(?m)^\[\d{4}-\d\d-\d\d[^\]\n]{0,20}\] \[[\w -]{1,30}\]:? +(\S.*)$")
_CLAUSE_END = re.compile(r"; |(?<=\w)\. ")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|^%%.*?%%|(?<=\s)%%[^\n]*?%%", re.DOTALL | re.MULTILINE)
_TRAILING_RULE = re.compile(r"\n(?:-{3,}|\*{3,}|_{3,})$")
_PLACEHOLDER = re.compile(r"(?i)\W*(?:none|n/a|nothing|tbd|todo|none yet|no)?\W*")
_LONGEST_PARAGRAPH = 20_000


def cleaned(text: str) -> str:
    """Markdown without comments, margins or a closing rule. Empty if it says nothing."""
    if "<!--" in text or "%%" in text:
        text = _COMMENT.sub("", text)
    text = "\n".join(map(str.rstrip, text.split("\n")))
    if text.lstrip("\n")[:1] in (" ", "\t"):
        text = textwrap.dedent(text)
    text = _TRAILING_RULE.sub("", text.strip()).rstrip()
    return "" if len(text) < 20 and _PLACEHOLDER.fullmatch(text) else text


class _Reader:
    def __init__(
        self, blocks: list[Block], lines: Lines, last_line: int, vocabulary: Vocabulary
    ) -> None:
        self.blocks = blocks
        self.lines = lines
        self.vocabulary = vocabulary
        self.ends = section_ends(blocks, last_line)
        self.enclosing: list[tuple[int, str, str]] = []  # level, title if it says something, kind

    def read(self, title_line: int) -> Iterator[Passage]:
        for index, block in enumerate(self.blocks):
            if block.line == title_line:
                continue
            if block.level > 0:
                yield from self._section(index, block)
            elif block.kind == "paragraph" and len(block.content) < _LONGEST_PARAGRAPH:
                if ":" in block.content or block.content.startswith(("**", "__", "[!")):
                    yield from self._labels(index, block)
            if block.kind == "paragraph" and "] [" in block.content:
                yield from _log_lines(block)

    def _title(self, subtitle: str) -> str:
        return subtitle or next((title for _, title, _ in reversed(self.enclosing) if title), "")

    def _section(self, index: int, heading: Block) -> Iterator[Passage]:
        while self.enclosing and self.enclosing[-1][0] >= heading.level:
            self.enclosing.pop()
        marker = self.vocabulary.marker(heading.text)
        if marker is None:
            title = entries.read_heading(heading.text).title
            title = "" if self.vocabulary.is_generic(title) else title
            self.enclosing.append((heading.level, title, ""))
            return
        if marker.kind in _KEPT:
            end, last = self.ends[index]
            for inner in self.blocks[index + 1 : end]:
                # `Lesson 1`, `Lesson 2`… under `Lessons` are each their own.
                found = self.vocabulary.marker(inner.text) if inner.level > 0 else None
                if found and found.kind == marker.kind:
                    last = inner.line - 1
                    break
            if text := cleaned(self.lines.between(heading.last + 1, last)) or marker.subtitle:
                yield Passage(marker.kind, self._title(marker.subtitle), text, heading.line, last)
        self.enclosing.append((heading.level, marker.subtitle, marker.kind))

    def _labels(self, index: int, block: Block) -> Iterator[Passage]:
        content = block.content
        if callout := _CALLOUT.match(content):
            marker = self.vocabulary.marker(callout[1]) or self.vocabulary.marker(callout[2])
            if marker and marker.kind in LESSON_KINDS:
                quoted = self.lines.between(block.line + 1, block.outer_last)
                text = cleaned(re.sub(r"(?m)^ *> ?", "", quoted)) or callout[2]
                title = self._title("" if self.vocabulary.is_generic(callout[2]) else callout[2])
                yield Passage(marker.kind, title, text, block.line, block.outer_last)
            return
        labels = [(match, name) for match in _LABEL.finditer(content) if (name := _name(match))]
        markers = [self.vocabulary.marker(name) for _, name in labels]
        for position, ((match, name), marker) in enumerate(zip(labels, markers, strict=True)):
            if marker is None or marker.kind not in _KEPT:
                continue
            if any(kind == marker.kind for _, _, kind in self.enclosing):
                continue
            if match["plain"] and marker.kind not in (*LESSON_KINDS, "next"):
                continue
            stops = (
                later.start()
                for (later, words), other in zip(labels[position + 1 :], markers[position + 1 :])  # noqa: B905
                if (other and other.kind in _KEPT)
                or (later["bold"] and _opens_line(later) and not _CONTINUATION.fullmatch(words))
            )
            stop = next(stops, len(content))
            own = name.partition(":")[2].strip()
            text = f"{own}{content[match.end() : stop]}".strip()
            line = block.line + content.count("\n", 0, match.start())
            last = block.line + content[:stop].rstrip().count("\n")
            if stop == len(content):
                last = self._reach(index, not text or text.endswith(":"))
                more = cleaned(self.lines.between(block.last + 1, last))
                text = f"{text}\n\n{more}"
            if text := cleaned(text):
                title = self._title(markdown.plain_text(marker.subtitle).rstrip("."))
                yield Passage(marker.kind, title, text, line, last)

    def _reach(self, index: int, announces: bool) -> int:
        """The last line of what follows a label: the rest of its item, or the blocks it opens."""
        block = self.blocks[index]
        last = block.outer_last
        if block.depth or last > block.last:
            return last if block.depth else block.last
        for position in range(index + 1, len(self.blocks)):
            after = self.blocks[position]
            if after.line <= last and not after.depth:
                continue
            label = _LABEL.match(after.content) if after.kind == "paragraph" else None
            name = _name(label) if label and not after.depth else ""
            if after.kind in ("heading", "rule") or (name and not _CONTINUATION.fullmatch(name)):
                break
            in_open_list = after.depth > 0 and last > block.last
            if not (announces or name or in_open_list):
                break
            last = max(last, after.outer_last)
            announces = after.kind == "paragraph" and after.content.endswith(":")
        return last


def _opens_line(match: re.Match[str]) -> bool:
    return match.start() == 0 or match.string[match.start() - 1] == "\n"


def _name(match: re.Match[str]) -> str:
    """The words of a label, or nothing where bold text is only emphasis."""
    if match["plain"]:
        return match["plain"]
    bold, rest = match["bold"], match.string[match.end() : match.end() + 3]
    stands_out = _opens_line(match) and (bold.endswith(".") or re.match(r"$|\n| [-–—] ", rest))
    return bold.rstrip(": ") if match["colon"] or ":" in bold or stands_out else ""


def _log_lines(block: Block) -> Iterator[Passage]:
    line, counted_to = block.line, 0
    for match in _LOG_LINE.finditer(block.content):
        line += block.content.count("\n", counted_to, match.start())
        counted_to = match.start()
        title = clipped(markdown.plain_text(_CLAUSE_END.split(match[1])[0][:300]), 100)
        yield Passage("lesson", title, cleaned(match[1]), line, line)


def read(
    blocks: list[Block], lines: Lines, last_line: int, title_line: int, vocabulary: Vocabulary
) -> list[Passage]:
    reader = _Reader(blocks, lines, last_line, vocabulary)
    found = list(reader.read(title_line))
    if title_line and not any(passage.kind == "lesson" for passage in found):
        found += _under_title(reader, title_line, last_line)
    return found


def _under_title(reader: _Reader, title_line: int, last_line: int) -> Iterator[Passage]:
    """A file headed `Lesson: x` is one lesson. One headed `Lessons` holds one in each section."""
    title = next(block for block in reader.blocks if block.line == title_line)
    marker = reader.vocabulary.marker(title.text)
    if marker is None or marker.kind != "lesson":
        return
    sections = [i for i in sorted(reader.ends) if reader.blocks[i].level == title.level + 1]
    if marker.subtitle or not sections:
        if text := cleaned(reader.lines.between(title.last + 1, last_line)):
            yield Passage("lesson", marker.subtitle, text, title.line, last_line)
        return
    for index in sections:
        heading, last = reader.blocks[index], reader.ends[index][1]
        if text := cleaned(reader.lines.between(heading.last + 1, last)):
            yield Passage("lesson", heading.text, text, heading.line, last)
