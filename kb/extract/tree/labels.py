"""Cutting a paragraph at its labels, bold titles and log lines."""

import re
from collections.abc import Iterator

from kb.extract.tree.parts import Part
from kb.parse import markdown, status
from kb.parse.outline import Block
from kb.text.words import Vocabulary

# `**Rule:** x`, `**Rule**: x`, `**Rule: x**`, a bold line, or `Rule: x` at the start of a sentence.
_LABEL = re.compile(
    r"`[^`\n]{1,200}`"
    r"|(?P<mark>\*\*|__)(?P<bold>[^*_\s](?:[^*]|\*(?!\*)){0,400}?)(?P=mark)"
    r"(?P<colon>(?: \([^()\n]{1,40}\))?[:：])?"
    r"|(?:^|(?<=[.!?] ))(?P<plain>[A-Z][A-Za-z'’ -]{0,24}|[^\x00-\u2fff]{2,4})"
    r"(?: \([^()\n]{1,40}\))?(?::(?=\s|$)|：)",
    re.MULTILINE,
)
_ORNAMENT = re.compile(r"[^\w\n`*(\"']{0,6}(?:\d{1,3}[.)] )?")  # an emoji or a number
# `[2026-01-15] [bug] text` is a lesson anywhere. With no tag, it is an item like any other.
_LOG_LINE = re.compile(
    r"(?m)^(?:\[\d{4}-\d\d-\d\d[^\]\n]{0,20}\] (?P<tag>\[[\w -]{1,30}\]):?"
    r"|\[?\d{4}-\d\d-\d\d\]?(?::| [-–—|])?) +(?=\S)"
)
_MONTH_AND_DAY = re.compile(r"-\d\d-\d\d")
_SHORT_NAMES = re.compile(r"(?:(Q)|A)\d{0,3}(?=[:.]|$)\.?")
_LONGEST_LABEL = 4  # words; a longer one that kb does not know is a title


def named(part: Part, name: str, vocabulary: Vocabulary) -> Part:
    """`part`, with what its heading or label says."""
    if short := _SHORT_NAMES.match(name):
        name = f"{'Question' if short[1] else 'Answer'}:{name[short.end() :].lstrip(':')}"
    marker = vocabulary.marker(name)
    part.name = name.rstrip(":： ")
    part.kind, part.title = marker or ("", part.name)
    if part.kind == "aside":
        part.title = ""
    return part


def pieces(block: Block, vocabulary: Vocabulary) -> Iterator[Part]:
    """The paragraph as a run of `paragraph`, `label` and `titled` parts."""
    content = block.content
    may_be_a_log = "-" in content and _MONTH_AND_DAY.search(content)
    logged = [line["tag"] for line in _LOG_LINE.finditer(content)] if may_be_a_log else []
    if any(logged) or (len(logged) > 1 and _LOG_LINE.match(content)):
        yield from _log_lines(block)
        return
    if not block.opens_item and status.is_banner(content):
        yield Part("label", block.line, block.last, content, name="Status", kind="fact")
        return
    has_labels = ":" in content or "**" in content or "__" in content or "：" in content
    found = list(_openers(content, vocabulary)) if has_labels else []
    if not found:
        last = block.line_at(content.rstrip().count("\n") + 1) - 1
        yield Part("paragraph", block.line_at(0), last, content.strip())
        return
    if found[0][0]:
        found.insert(0, (0, 0, Part("paragraph", 0, 0)))
    index = 0  # of the line of content on which the next part starts
    ends = [*(start for start, _, _ in found[1:]), len(content)]
    for (start, after, part), end in zip(found, ends, strict=True):
        whole, said = content[start:end].rstrip(), content[after:end].strip()
        part.line = block.line_at(index)
        part.last = block.line_at(index + whole.count("\n") + 1) - 1
        index += content.count("\n", start, end)
        if part.shape == "paragraph":
            part.text = said
        else:
            # A title that runs on into a sentence is part of the text.
            runs_on = part.shape == "titled" and content[after:end].partition("\n")[0].strip()
            part.text = whole if runs_on else f"{part.text} {said}".strip()
            part.rest = part.last + 1
            if opening := said if part.shape == "titled" else part.text:
                part.children.append(Part("paragraph", part.line, part.last, opening))
        yield part


def _openers(content: str, vocabulary: Vocabulary) -> Iterator[tuple[int, int, Part]]:
    """Where each label or title starts and ends, and the part that it opens."""
    for match in _LABEL.finditer(content):
        start, bold = match.start(), match["bold"]
        if not bold:
            label = match["plain"] and named(Part("label", 0, 0), match["plain"], vocabulary)
            if label and label.kind:
                yield start, match.end(), label
            continue
        near = max(start - 12, 0)
        line_start = content.rfind("\n", near, start) + 1 or near
        opens_line = (line_start > near or not near) and _ORNAMENT.fullmatch(
            content, line_start, start
        )
        has_colon = bool(match["colon"]) or bold.rstrip().endswith((":", "："))
        if not (opens_line or has_colon or ":" in bold):
            continue
        part = named(Part("label", 0, 0), markdown.plain_text(bold), vocabulary)
        if bold.startswith(("`", '"', "“")):  # a quoted `error: x` is no label
            part.kind, part.title = "", part.name
        after = content[match.end() : match.end() + 3]
        stands_out = bold.endswith((".", "!", "?")) or re.match(r" *(?:$|\n)| [-–—(]", after)
        start = line_start if opens_line else start
        if part.kind and (has_colon or ":" in bold or stands_out):
            part.text = bold.partition(":")[2].strip()
            part.title = part.title.rstrip(".")
            dash = after.startswith((" - ", " – ", " — "))
            yield start, match.end() + 3 * dash, part
        elif opens_line and has_colon and len(part.name.split()) <= _LONGEST_LABEL:
            yield start, match.end(), part
        elif opens_line and (has_colon or (stands_out and (start == 0 or after[:1] in "\n"))):
            part.shape = "titled"
            yield start, match.end(), part


def _log_lines(block: Block) -> Iterator[Part]:
    found: list[Part] = []
    for index, text in enumerate(block.content.split("\n")):
        number, last = block.line_at(index), block.line_at(index + 1) - 1
        if opening := _LOG_LINE.match(text):
            said = Part("paragraph", number, last, text[opening.end() :])
            kind = "lesson" if opening["tag"] else ""
            found.append(Part("item", number, last, said.text, last + 1, kind=kind))
            found[-1].children.append(said)
        elif found:
            found[-1].last = last
    yield from found
