"""Tables in which no cell is lost. GitHub's rule drops what a row has beyond the header's width."""

import re

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock

_BAR = re.compile(r"(?<!\\)\|")


def table(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    count = len(state.tokens)
    if not rules_block.table(state, first, end, silent):
        return False
    cells = []
    for token in state.tokens[count:]:
        if token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close" and cells[-1].map:
            line = cells[-1].map[0]
            row = state.src[state.bMarks[line] : state.eMarks[line]].strip().removeprefix("|")
            rest = "|".join(_BAR.split(row)[len(cells) - 1 :]).rstrip("| \t")
            if _BAR.search(rest):
                cells[-1].content = rest.strip()
            cells = []
    return True
