"""Plain text that was copied from a browser or a chat, made into Markdown. Every word is kept."""

import re
from typing import NamedTuple

from kb.parse import entries, sentences
from kb.text.names import clipped, is_markdown
from kb.text.secrets import masked
from kb.text.words import Vocabulary
from kb.write.markup import code, fenced

_MARKDOWN = re.compile(r"(?m)\A\s*---\n|^#{2,6} \S|^```|\A\s*# \S.*\n\n")
_BULLETS = "•◦▪▫■●○‣⁃·"
_ITEM = re.compile(rf"([ \t]*)(?:([{_BULLETS}])[ \t]*|[-*+–][ \t]+|(\d{{1,3}}[.)])[ \t]+)(\S.*)")
_STEP = re.compile(r"(?i)(?:fix|step|phase|part|stage) \d+\b")
_FILE = re.compile(r"[\w./-]+\.\w{1,5}")
_CODE = re.compile(
    r"""(?x) [;{}\[(]\s*$ | ^\s*(?:[})\]]|\#[ !a-z]|//|\$\ |>>>|@\w+|\[[A-Z\d]|\.\.\.$)
    | [│├└]
    | ^\s*(?:async\ def|def|class|import|from\ \S+\ import|return|await|const|let|func|fn|typedef)\s
    | ^\s*(?:if|elif|else|for|while|try|except|with)\b.*:$
    | ^\s*[\w.\[\]]+(?::\ [^=]+)?\ [-+|]?=\ \S
    | ^\s*[\w.]+\(.*\)$ | ^(?:git|uv|npm|npx|pnpm|pip|cargo|make|docker|curl|pytest|python3?)\ \S
    | ^\s*"[\w-]+":\ | ^Traceback\ | ^\s+File\ " | \S\ {2,}\#\ | ^[\w.\[\]]+(?:\ \w+=\S+){2,}$"""
)
# Words that Markdown would turn into emphasis, a tag or a link.
_FRAGILE = re.compile(
    r"(?<!\S)([(\"']*)([^\s`]*?(?:__|\*|<[\w/]|\]\((?!http))[^\s`]*?)([.,;:!?\"']*)(?!\S)"
)
_LONGEST_LINE = 2000
_LONGEST_HEADING = 80


class Converted(NamedTuple):
    type: str  # `journal`, or a card type
    title: str  # with secrets masked, since it becomes the file's name
    markdown: str


def is_plain(name: str, text: str) -> bool:
    bulleted = re.search(rf"(?m)^[ \t]*[{_BULLETS}]", text) is not None
    return not _MARKDOWN.search(text) and (bulleted or not is_markdown(name))


def convert(text: str, vocabulary: Vocabulary) -> Converted:
    lines = [line.replace("\xa0", " ").rstrip() for line in text.strip("\n").split("\n")]
    dated = {index for index in range(len(lines)) if _opens_entry(lines, index)}
    chunks = _chunks(lines, dated, vocabulary)
    # A browser copies the page's title twice.
    chunks = [c for i, c in enumerate(chunks) if i != 1 or c[1] != chunks[0][1] or len(c[1]) > 1]
    leading = sum(len(own) for start, own in chunks if dated and start < min(dated))
    is_journal = bool(dated) and leading <= (len(lines) // 3 if len(dated) > 1 else 1)
    depth = "###" if is_journal else "##"
    blocks: list[str] = []
    title, headings, open_code = "", [], False
    for position, (start, own) in enumerate(chunks):
        following = chunks[position + 1][1] if position + 1 < len(chunks) else []
        line, is_code = own[0].strip(), _is_code(own, open_code)
        level = _heading_level(line, following, vocabulary) if len(own) == 1 and not is_code else 0
        is_top = len(own) == 1 and not title and all(_FILE.fullmatch(b) for b in blocks)
        if start in dated:
            blocks.append(f"## {_prose(line)}")
        elif is_top and _is_title(line, vocabulary) and (following or is_journal):
            title = line
            blocks.insert(0, f"# {_prose(line)}")
        elif level:
            headings.append(line)
            blocks.append(f"{depth}{'#' * (level - 1)} {_prose(line)}")
        elif is_code:
            above = [blocks.pop().split("\n", 1)[1].rsplit("\n", 1)[0], ""] if open_code else []
            blocks.append(fenced("\n".join([*above, *own])))
        elif len(own) > 1 and len({line.count("\t") for line in own}) == 1 and "\t" in line:
            blocks.append(_table(own))
        else:
            blocks.append(_text(own))
        open_code = is_code and blocks[-1].startswith("```") and (not is_top or title != line)
    kind = "journal" if is_journal else _card_type(headings)
    return Converted(kind, masked(title) or _first_sentence(chunks), "\n\n".join(blocks) + "\n")


def _opens_entry(lines: list[str], index: int) -> bool:
    def is_dated(at: int) -> bool:
        line = lines[at] if 0 <= at < len(lines) and len(lines[at]) <= 160 else ""
        date = entries.read_heading(line).date
        if date is None or line[0].isspace() or _ITEM.match(line) or line.endswith("."):
            return False
        is_log = re.search(r"\d\d:\d\d:\d\d", line)
        closes = line[date.end :] in (")", "]", "):")
        return not is_log and (
            closes
            or bool(re.fullmatch(r"(?i)\W*(?:\w*day ?\d*|session|entry)?\W*", line[: date.start]))
        )

    return is_dated(index) and not is_dated(index - 1) and not is_dated(index + 1)


def _chunks(
    lines: list[str], dated: set[int], vocabulary: Vocabulary
) -> list[tuple[int, list[str]]]:
    """Runs of lines between blank ones. A title stands alone even without blank lines around it."""
    chunks: list[tuple[int, list[str]]] = []
    is_open = False
    for index, line in enumerate(lines):
        marker = vocabulary.marker(line) if line[:1].isupper() else None
        alone = index in dated or (marker is not None and not marker.subtitle and line[-1] != ".")
        alone = alone or (len(line) < _LONGEST_HEADING and bool(_STEP.match(line)))
        if line and is_open and not alone:
            chunks[-1][1].append(line)
        elif line:
            chunks.append((index, [line]))
        is_open = bool(line) and not alone
    return chunks


def _is_title(line: str, vocabulary: Vocabulary) -> bool:
    is_label = len(line) <= 120 and not line.endswith((".", ":")) and not _ITEM.match(line)
    return is_label and not _FILE.fullmatch(line) and not vocabulary.is_generic(line)


def _heading_level(line: str, following: list[str], vocabulary: Vocabulary) -> int:
    """1 for a section, 2 for a part of one, 0 for a line of text."""
    if len(line) > _LONGEST_HEADING or line[-1] in ".,;!" or _ITEM.match(line) or "[[" in line:
        return 0
    if _STEP.match(line):
        return 2
    if _FILE.fullmatch(line):
        return 2 if following and _ITEM.match(following[0]) else 0
    if marker := vocabulary.marker(line):
        return int(line[0].isupper() and "/" not in marker.subtitle and not line.endswith("?"))
    words = [word for word in re.findall(r"[^\W\d_][\w']*", line) if len(word) > 3]
    capitalised = bool(words) and all(word[0].isupper() for word in words) and line[0].isupper()
    return int(bool(following) and capitalised and (len(words) > 1 or line[-1] != ":"))


def _is_code(lines: list[str], after_code: bool) -> bool:
    if any("[[" in line for line in lines) and not any(line.endswith((";", "{")) for line in lines):
        return False
    if _ITEM.match(lines[0]) or len(lines[0]) > _LONGEST_LINE:
        return False
    coded = sum(bool(_CODE.search(line[:_LONGEST_LINE])) or line[0] in " \t" for line in lines)
    if len(lines) == 1 and len(lines[0].split()) > 8 and lines[0][0].isupper():
        return False
    items = sum(bool(_ITEM.match(line)) for line in lines)
    return items * 2 < len(lines) and (
        coded * 2 > len(lines) or (after_code and coded * 2 == len(lines))
    )


def _prose(text: str) -> str:
    if len(text) > _LONGEST_LINE or "`" in text or re.search(r"\*\*\w.*\*\*", text):
        return text  # the author wrote Markdown here
    return _FRAGILE.sub(
        lambda m: m[0] if "[[" in m[0] or "://" in m[0] else m[1] + code(m[2]) + m[3], text
    )


def _text(lines: list[str]) -> str:
    """Paragraphs and lists, with each nested item indented to its parent's text."""
    out = []
    parents: list[tuple[int, int]] = []  # the indent as typed, and the margin of the item's text
    for line in lines:
        if item := _ITEM.match(line):
            typed = (
                len(item[1].expandtabs(4)) + (item[2] in ("◦", "○")) + 2 * (item[2] in ("▪", "■"))
            )
            parents = [parent for parent in parents if parent[0] < typed]
            margin = parents[-1][1] if parents else min(len(item[1]), 3)
            mark = (item[3] or "-") + " "
            parents.append((typed, margin + len(mark)))
            out.append(" " * margin + mark + _prose(item[4]))
            continue
        if parents and not line[0].isspace():
            parents = []
            out.append("")
        plain = re.sub(r"^(?=#+ |>|[-=_]{2,}$|```|~~~|\[[^\]]*\]: )", "\\\\", _prose(line.strip()))
        out.append(" " * (parents[-1][1] if parents else 0) + plain)
    return "\n".join(out)


def _table(lines: list[str]) -> str:
    rows = [[_prose(cell).replace("|", "\\|") for cell in line.split("\t")] for line in lines]
    rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _card_type(headings: list[str]) -> str:
    names = {heading.lower().rstrip(":") for heading in headings}
    if sum(bool(_STEP.match(name)) for name in names) > 1 or "execution order" in names:
        return "plan"
    if names & {"behavioral impact", "changes"}:
        return "delta"
    return "debug" if names & {"symptom", "symptoms", "investigation"} else "qa"


def _first_sentence(chunks: list[tuple[int, list[str]]]) -> str:
    lines = [line.strip(_BULLETS + " \t") for _, own in chunks for line in own]
    line = next((line for line in lines if len(line.split()) > 4), lines[0])
    return clipped(sentences.first(masked(line)), 80).rstrip(".…")
