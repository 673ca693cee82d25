"""Where sentences end, in Markdown or in plain text."""

import re
from itertools import pairwise

# Code and brackets are matched only to step over them.
_END = re.compile(
    r"(?=[`(.!?。！？\n])(?:`[^`]{1,300}`|\([^()]{0,200}\)(?=[^\n])"
    r"|(?P<end>[.!?](?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?<!\bcf.)(?<!\.\..)(?<!\b\d.)(?<!\betc.)"
    r"[*_\"”')]{0,3}(?=\s|$)|[。！？]|\n\n))"
)


def split(text: str) -> list[str]:
    """Each sentence with its closing mark, and without the space around it."""
    ends = [match.end() for match in _END.finditer(text) if match["end"]]
    pieces = (text[start:end].strip() for start, end in pairwise((0, *ends, len(text))))
    return [piece for piece in pieces if piece]


def first(text: str) -> str:
    return next(iter(split(text)), "")
