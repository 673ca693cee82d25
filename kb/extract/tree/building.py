"""Building the tree of a note's parts from its flat blocks."""

import re
from collections import Counter
from itertools import groupby, pairwise

from kb.extract.tree import labels
from kb.extract.tree.parts import Part, cleaned
from kb.parse import markdown
from kb.parse.outline import Block
from kb.text.lines import Lines
from kb.text.words import LESSON_KINDS, TELLING_KINDS, Vocabulary

_CALLOUT = re.compile(r"\[!([\w-]+)\][+-]?[ \t]*(.*)")
_HTML_HEADING = re.compile(
    r"(?is)(?:<details[^<>]*>\s*)?<(h[1-6]|summary)\b[^<>]*>(.{1,400}?)</\1>"
)
_TAG = re.compile(r"<[^<>]*>")
_CONTINUES_A_LESSON = re.compile(r"(?i)action|corollary|why|how to apply|example|status")
_EMPTY_CELL = re.compile(r"\d+|[-–—]+|(?i:n/a|none)")
_FEWEST_WORDS_IN_A_ROW = 12  # a table with shorter rows holds data, as code does
_SUMMARY_LEVEL = 7  # a `<summary>` ranks below every heading


class TreeBuilder:
    def __init__(self, lines: Lines, vocabulary: Vocabulary) -> None:
        self._lines = lines
        self._vocabulary = vocabulary

    def sections(self, blocks: list[Block], last_line: int) -> list[Part]:
        """The top parts of a stretch of a note that ends on `last_line`."""
        top = Part("note", 0, last_line)
        open_parts: list[tuple[int, Part]] = [(0, top)]
        everything, body = [top], []
        for block in blocks:
            level, name, below = _heading(block)
            if not level:
                body.append(block)
                continue
            open_parts[-1][1].children += self._body(body, 0)
            body = []
            while open_parts[-1][0] >= level:
                open_parts.pop()[1].last = block.line - 1
            section = Part("section", block.line, last_line, rest=block.last + 1)
            if below:
                section.text = below
                section.children.append(Part("paragraph", block.line, block.last, below))
            open_parts[-1][1].children.append(labels.named(section, name, self._vocabulary))
            open_parts.append((level, section))
            everything.append(section)
        open_parts[-1][1].children += self._body(body, 0)
        for part in everything:
            part.children = _grouped(part.children)
            _mark_peers(part.children)
            if _only_looks_like_a_fact(part):
                part.kind, part.title = "", part.title or part.name
        return top.children

    def _body(self, blocks: list[Block], depth: int) -> list[Part]:
        """The parts of blocks that `depth` list items hold."""
        found: list[Part] = []
        index = 0
        while index < len(blocks):
            block, end = blocks[index], index + 1
            if block.depth > depth:
                while end < len(blocks) and blocks[end].depth > depth:
                    if blocks[end].opens_item and blocks[end].depth == depth + 1:
                        break
                    end += 1
                found.append(self._item(blocks[index:end], depth + 1))
            elif block.kind == "cell":
                while end < len(blocks) and blocks[end].kind == "cell":
                    if blocks[end].top_line != block.top_line:
                        break
                    end += 1
                found += self._rows(blocks[index:end])
            elif callout := self._callout(block):
                while end < len(blocks) and blocks[end].last <= callout.last:
                    end += 1
                found.append(callout)
            else:
                found += self._leaves(block)
            index = end
        return _under_titles(_under_labels(found)) if len(found) > 1 else found

    def _leaves(self, block: Block) -> list[Part]:
        if block.kind == "paragraph":
            return list(labels.pieces(block, self._vocabulary))
        if block.kind == "heading":  # in a list or a quote
            titled = Part("titled", block.line, block.last, rest=block.last + 1)
            return [labels.named(titled, block.text, self._vocabulary)]
        shape = "rule" if block.kind == "rule" else "code"
        return [Part(shape, block.line, block.last, block.content)]

    def _item(self, blocks: list[Block], depth: int) -> Part:
        opening, children = blocks[0], _grouped(self._body(blocks, depth))
        item = Part("item", opening.line, blocks[-1].last, children=children)
        item.text, item.rest = opening.content.strip(), opening.last + 1
        lead = children[0] if children else None
        if lead is None or lead.shape not in ("label", "titled"):
            return item
        others = [*lead.children, *children[1:]]
        if lead.kind and any(other.kind in TELLING_KINDS for other in others):
            return item  # with both `Problem:` and `Fix:`, the item is named after neither
        item.name, item.kind, item.title, item.children = lead.name, lead.kind, lead.title, others
        if lead.kind not in ("", "generic", "aside") and len(children) == 1:
            item.text, item.rest = lead.text, lead.rest
        return item

    def _rows(self, cells: list[Block]) -> list[Part]:
        header, *rows = [list(row) for _, row in groupby(cells, key=lambda cell: cell.line)]
        names = [markdown.plain_text(cell.content) for cell in header]
        kinds = [marker.kind for marker in map(self._vocabulary.marker, names) if marker]
        words = sum(cell.content.count(" ") for row in rows for cell in row)
        if not set(kinds) & {*TELLING_KINDS} and words < _FEWEST_WORDS_IN_A_ROW * len(rows):
            return [Part("code", cells[0].line, cells[-1].line)]
        found = []
        for row in rows:
            line, fields = row[0].line, []
            for name, cell in zip(names, row, strict=False):
                if (text := cell.content.strip()) and not _EMPTY_CELL.fullmatch(text):
                    label = Part("label", line, line, text)
                    label.children.append(Part("paragraph", line, line, text))
                    fields.append(labels.named(label, name, self._vocabulary))
            said = (f"**{f.name}:** {f.text}" if f.name else f.text for f in fields)
            found.append(Part("row", line, line, "\n".join(said), children=fields))
        return found

    def _callout(self, block: Block) -> Part | None:
        callout = _CALLOUT.match(block.content) if block.kind == "paragraph" else None
        if callout is None:
            return None
        marker = self._vocabulary.marker(callout[1]) or self._vocabulary.marker(callout[2])
        if marker is None or marker.kind not in LESSON_KINDS:
            return None
        line, last = block.line, block.outer_last
        text = cleaned(re.sub(r"(?m)^ *> ?", "", self._lines.between(line + 1, last))) or callout[2]
        title = "" if self._vocabulary.is_generic(callout[2]) else markdown.plain_text(callout[2])
        said = [Part("paragraph", line, last, text)]
        return Part("callout", line, last, text, kind=marker.kind, title=title, children=said)


def _heading(block: Block) -> tuple[int, str, str]:
    """A heading's level and words, and in HTML the text below. Any other block has level 0."""
    if block.kind == "html" and not block.depth and (tag := _HTML_HEADING.match(block.content)):
        level = int(tag[1][1]) if tag[1][1].isdigit() else _SUMMARY_LEVEL
        below = _TAG.sub("", block.content[tag.end() :]).strip()
        return level, markdown.plain_text(_TAG.sub("", tag[2])), below
    return max(block.level, 0), block.text, ""


def _only_looks_like_a_fact(section: Part) -> bool:
    """`Category: Billing` or `Priority 1` over a section's text is its title."""
    is_named = bool(section.title) or any(map(str.isdigit, section.name))
    is_status = section.name.lower().startswith("status")
    return section.kind == "fact" and bool(section.children) and is_named and not is_status


def _mark_peers(parts: list[Part]) -> None:
    titled = [
        p for p in parts if p.kind in ("problem", "generic") and p.title and p.shape != "label"
    ]
    if len(titled) < 2:
        return
    # `Error: x` and `Bug: y` are two problems, but `Context: x` and `Impact: y` are two fields.
    keys = [part.kind if part.kind == "problem" else part.name[:4] for part in titled]
    counts = Counter(keys)
    for part, key in zip(titled, keys, strict=True):
        part.has_peers = counts[key] > 1


def _adopt(parent: Part, child: Part) -> None:
    parent.children.append(child)
    parent.last = child.last


def _under_labels(parts: list[Part]) -> list[Part]:
    """A label takes the blocks that it announces. A lesson also takes its `Why` and `Action`."""
    found: list[Part] = []
    for part in parts:
        label = found[-1] if found and found[-1].shape == "label" else None
        if label and _belongs_to(label, part):
            _adopt(label, part)
        else:
            found.append(part)
    joined: list[Part] = []
    for part in found:
        lesson = joined[-1] if joined and joined[-1].shape == "label" else None
        if lesson and lesson.kind == "lesson" and _is_sequel(part, lesson):
            if part.line < lesson.rest:  # on the same line
                lesson.text, lesson.rest = f"{lesson.text} {part.name}: {part.text}", part.rest
            _adopt(lesson, part)
        else:
            joined.append(part)
    return joined


def _is_sequel(part: Part, lesson: Part) -> bool:
    """`Action:` goes on with a lesson, and so does `Prevention:` after `Learning:`."""
    is_other_marker = part.kind == "lesson" and part.name[:4] != lesson.name[:4] and not part.title
    return part.shape == "label" and bool(
        is_other_marker or _CONTINUES_A_LESSON.fullmatch(part.name)
    )


def _belongs_to(label: Part, part: Part) -> bool:
    if label.kind == "dead-end" and not part.kind and part.name.lower().startswith("why "):
        return True
    if part.shape in ("label", "rule", "callout") or (label.kind == "fact" and label.text):
        return False
    previous = label.children[-1] if label.children else None
    announces = previous is None or previous.text.rstrip("*_").endswith((":", "："))
    if part.shape == "titled":
        return previous is None
    if part.shape == "item" and part.kind in TELLING_KINDS:
        return False
    if previous and previous.shape == "titled" and not previous.children:
        return True  # the label opens with a bold title, and this is the title's text
    in_list = previous is not None and previous.shape == part.shape != "paragraph"
    return announces or in_list or part.shape == "code"


def _under_titles(parts: list[Part]) -> list[Part]:
    """A bold title takes all that follows, up to the next title or rule."""
    found: list[Part] = []
    for part in parts:
        if found and found[-1].shape == "titled" and part.shape not in ("titled", "rule"):
            _adopt(found[-1], part)
        else:
            found.append(part)
    return found


def _grouped(parts: list[Part]) -> list[Part]:
    """Problem, Solution, Problem, Solution in a row are two groups, as are two `Lesson:` labels."""
    telling = [part for part in parts if part.kind in TELLING_KINDS]
    if len(telling) < 2:
        return parts
    labelled = next((p for p in parts if p.name and p.shape in ("label", "item")), None)
    groups = _groups_from(labelled, parts) if labelled and labelled.kind != "fix" else None
    if groups is None and telling[0].kind == "problem":
        groups = _groups_from(telling[0], parts)
    return groups or parts


def _groups_from(first: Part, parts: list[Part]) -> list[Part] | None:
    """`parts` with a group from each recurrence of `first`, if each such run tells something."""
    starts = [
        index
        for index, part in enumerate(parts)
        if (part.kind, part.name[:5]) == (first.kind, first.name[:5])
    ]
    runs = [parts[start:end] for start, end in pairwise([*starts, len(parts)])]
    is_whole = (first.kind, first.shape) == ("lesson", "label") or all(
        any(part.kind in TELLING_KINDS for part in run[1:]) for run in runs
    )
    has_titles = any(
        part.shape == "titled"
        or (part.shape == "section" and first.shape != "section")
        or (part.shape == "section" and part.first("fix"))
        for part in parts[starts[0] :]
    )
    if len(runs) < 2 or not is_whole or has_titles:
        return None
    groups = []
    for run in runs:
        line = run[0].line
        while run[-1].shape == "rule":
            run.pop()
        title = run[0].title if run[0].kind else ""
        groups.append(Part("group", line, run[-1].last, rest=line, title=title, children=run))
    return parts[: starts[0]] + groups
