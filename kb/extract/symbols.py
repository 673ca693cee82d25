"""The functions, classes and variables that a note's prose names. Code blocks are only examples."""

import re
from collections.abc import Iterator

from kb.parse import markdown
from kb.parse.outline import Block
from kb.text.names import extension_of, is_identifier
from kb.text.words import SURE_EXTENSIONS

_NAME = re.compile(r"(?<![\w/-])([A-Za-z_]\w{2,99})(?![\w/-])(\(?)", re.ASCII)
_BARE_CALL = re.compile(r"(?<![\w.])[\w.]{1,200}+\(\)")
_LONGEST_SPAN = 200  # characters


def read(blocks: list[Block]) -> list[tuple[str, int]]:
    """Each name with its line, in reading order."""
    found: dict[tuple[str, int], None] = {}
    for block in blocks:
        content = block.content
        if block.kind != "code" and ("`" in content or "()" in content):
            row = done = 0
            for at, code in _written_as_code(content):
                row, done = row + content.count("\n", done, at), at
                for name in _names_in(code):
                    found[name, block.line_at(row)] = None
    return list(found)


def _written_as_code(content: str) -> list[tuple[int, str]]:
    """Code spans, and calls such as `close()` that were typed without backticks."""
    spans = markdown.code_spans(content)
    if content.count("()") > "\n".join([code for _, code in spans]).count("()"):
        return sorted(spans + [(call.start(), call[0]) for call in _BARE_CALL.finditer(content)])
    return spans


def _names_in(code: str) -> Iterator[str]:
    if len(code) <= _LONGEST_SPAN and extension_of(code.partition(":")[0]) not in SURE_EXTENSIONS:
        for name, is_called in _NAME.findall(code):
            if is_called or is_identifier(name) or (name == code and name.istitle()):
                yield name
