"""A shortcut for the commonest list: at the margin, with one plain line for each item.

Lists are a third of the time spent reading. This pushes what reading needs of the tokens that the
list rule would make, and declines anything else. A property test holds the two to the same result.
"""

import re

from markdown_it.rules_block import StateBlock

# The text starts in a way that no other block does.
_TEXT = r" (?:[^\W\d_]|\[\[|`[^`\n]|\*\*\w)[^\n]*\n"
_LIST = re.compile(
    rf"(?:(?:-{_TEXT})++|(?:\*{_TEXT})++|(?:[0-9]{{1,9}}\.{_TEXT})++)(?=\n*\Z|\n+(?:#|[^\W\d_]))"
)


def simple_list(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    if silent or state.level or not (found := _LIST.match(state.src, state.bMarks[first])):
        return False
    items = found[0].split("\n")[:-1]
    state.line = state.skipEmptyLines(first + len(items))
    state.push("list_open", "", 1).map = [first, state.line]
    for line, item in enumerate(items, first):
        is_last = line == first + len(items) - 1
        state.push("list_item_open", "li", 1).map = [line, state.line if is_last else line + 1]
        text = state.push("inline", "", 0)
        text.content, text.map = item.partition(" ")[2].rstrip(" \t"), [line, line + 1]
        state.push("list_item_close", "li", -1)
    state.push("list_close", "", -1)
    return True
