"""MkDocs' `!!! note "Title"`. A line such as `??? why is this slow` is text."""

import re

from markdown_it.rules_block import StateBlock
from mdit_py_plugins.admon.index import admonition as any_admonition

_OPENING = re.compile(r'(?:!!!|\?\?\?\+?) ++[\w-]++(?:(?: [\w-]++)*+ ++".*")?[ \t]*$')


def admonition(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    start = state.bMarks[first] + state.tShift[first]
    is_opening = _OPENING.match(state.src, start, state.eMarks[first]) is not None
    return is_opening and any_admonition(state, first, end, silent)
