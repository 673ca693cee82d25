"""kb's marked block in an agent's file of instructions."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt

from kb.errors import KbError
from kb.system import files

_START, _END = "<!-- kb:start -->", "<!-- kb:end -->"
_TEMPLATE = Path(__file__).parents[2] / "write" / "templates" / "agents.txt"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_IMPORT = re.compile(r"(?<![^\s\ufeff])@([\w./-]+\.md)\b")


def imported(file: Path, text: str) -> list[Path]:
    """The files that are pulled in with `@PATH`, as Claude Code and Gemini CLI allow."""
    names = (name for line in _outside_code(text) for name in _IMPORT.findall(line[0]))
    return [Path(os.path.normpath(file.parent / name)) for name in names]


def has_block(file: Path, text: str) -> bool:
    return bool(_blocks(file, text))


def with_block(file: Path, text: str, command: str) -> str:
    """`text` with today's block, in place of the old one or else at the end."""
    line_end = files.line_end_of(text)
    words = _TEMPLATE.read_text(encoding="utf-8").replace("@KB@", command)
    block = f"{_START}\n{words}{_END}\n".replace("\n", line_end)
    for start, end in _blocks(file, text)[:1]:
        return text[:start] + block + without_block(file, text[end:])
    text += (line_end if text else "") + block
    if not _blocks(file, text):
        raise KbError(f"{file} ends inside a code block. Close it, then retry.")
    return text


def without_block(file: Path, text: str) -> str:
    for start, end in reversed(_blocks(file, text)):
        head, tail = text[:start], text[end:]
        shorter = head.removesuffix("\n").removesuffix("\r")  # kb added this line end
        text = (shorter if not tail or shorter.endswith("\n") else head) + tail
    return text


def _blocks(file: Path, text: str) -> list[tuple[int, int]]:
    """A marker counts only as a line of its own outside code. Anywhere else it is a quotation."""
    lines = _outside_code(text) if "<!-- kb:" in text else ()
    markers = [line for line in lines if line[0].lstrip("\ufeff").rstrip() in (_START, _END)]
    for index, marker in enumerate(markers):
        is_unclosed = index == len(markers) - 1 and index % 2 == 0
        if is_unclosed or (_START, _END)[index % 2] not in marker[0]:
            number = text.count("\n", 0, marker.start()) + 1
            raise KbError(
                f"{file}:{number}: the lines {_START} and {_END} must come as a pair. "
                "Remove the odd one, then retry."
            )
    pairs = zip(markers[::2], markers[1::2], strict=True)
    return [(text.index(_START, start.start()), end.end()) for start, end in pairs]


def _outside_code(text: str) -> Iterator[re.Match[str]]:
    tokens = MarkdownIt().disable("inline").parse(text.removeprefix("\ufeff"))
    spans = [token.map for token in tokens if token.map and token.type in ("fence", "code_block")]
    code = {number for first, end in spans for number in range(first, end)}
    return (line for number, line in enumerate(_LINE.finditer(text)) if number not in code)
