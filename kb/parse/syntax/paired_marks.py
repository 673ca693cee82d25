"""Blocks between two equal marks, such as `$$` or `%%`."""

from markdown_it.rules_block import StateBlock


def closing_line(state: StateBlock, first: int, end: int, mark: str) -> int:
    """If `mark` opens the line `first` and next stands at the end of a later line: that line."""
    start = state.bMarks[first] + state.tShift[first]
    if not state.src.startswith(mark, start) or state.is_code_block(first):
        return 0
    close = state.src.find(mark, start + len(mark), state.eMarks[end - 1])
    last = first + state.src.count("\n", start, max(close, start))
    if last == first or state.src[close + len(mark) : state.eMarks[last]].strip():
        return 0
    return last
