"""A stack trace that was pasted without a fence. It is code, so its lines and marks are kept."""

import re

from markdown_it.rules_block import StateBlock

PYTHON_HEADER = "Traceback (most recent call last):"
_FRAME = re.compile(
    r"""File ".{1,500}", line \d"""  # Python
    r"|(?:at|from) \S.{0,500}?(?:\.\w+:(?:line )?\d|:\d+:\d|\((?:Native|Unknown|<anon))"
    r"|(?:--> )?\S{1,500}\.\w+:\d+(?::\d+| \+0x\w+)?$"  # Rust and Go
)
_BETWEEN_FRAMES = re.compile(r"Caused by: |\.\.\. \d+ more|\d+ +\|")
_EXCEPTION = re.compile(r"[\w.]+(?:: |:?$)")
_MARKDOWN = re.compile(r"\[\[\w|\]\(|^\*\*|<!--|%%")


def _text(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def stack_trace(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    def is_indented(line: int) -> bool:
        return line < end and state.sCount[line] > state.sCount[first] and not state.isEmpty(line)

    def is_frame(line: int) -> bool:
        return is_indented(line) and _FRAME.match(_text(state, line)) is not None

    is_python = state.src.startswith(PYTHON_HEADER, state.bMarks[first] + state.tShift[first])
    if not (is_python or is_frame(first + 1)) or state.is_code_block(first):
        return False
    if _MARKDOWN.search(_text(state, first)):
        return False
    if silent:
        return True
    line, wants_exception = first + 1, is_python or _text(state, first + 1).startswith("File ")
    while line < end and not state.isEmpty(line) and state.sCount[line] >= state.blkIndent:
        text = _text(state, line)
        is_inside = is_indented(line) or is_frame(line + 1) or _BETWEEN_FRAMES.match(text)
        # Python names the exception last, and a paste may have lost the indentation above it.
        if "<!--" in text or not (is_inside or wants_exception):
            break
        wants_exception &= bool(is_inside) or not _EXCEPTION.match(text)
        line += 1
    token = state.push("code_block", "code", 0)
    token.content = state.getLines(first, line, state.blkIndent, False) + "\n"
    token.map, state.line = [first, line], line
    return True
