"""A note as a tree of parts: sections, titled paragraphs, list items, table rows and labels."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from kb.parse.uncommented import without_filler
from kb.text.lines import Lines

_SEEN_THROUGH = ("generic", "summary", "problem", "root-cause", "fix")
_TRAILING_RULE = re.compile(r"(?:^|\n)(?:-{3,}|\*{3,}|_{3,})$")
_NOTHING = re.compile(
    r"(?i)\W*(?:(?:none|nothing|no \w+)(?: \w+)? (?:yet|so far)|none|n/a|nothing|tbd|todo|no)?\W*"
)


@dataclass(slots=True, eq=False)
class Part:
    """Lines `line` to `last` of a note.

    The shapes that hold other parts are `note`, `section`, `titled` (what follows a bold title),
    `label` (what follows `Fix:`), `item`, `row` and `group` (one of several Problem and Solution
    pairs). The others are `paragraph`, `code` and `rule`.
    """

    shape: str
    line: int
    last: int
    text: str = ""  # the Markdown that it opens with, less any label or list marker
    rest: int = 0  # the line on which its Markdown goes on after `text`; 0 if it does not
    name: str = ""  # the words of its heading, bold title or label
    kind: str = ""  # what the name announces, such as `fix`
    title: str = ""  # the words of the name that are its own
    has_peers: bool = False  # it is one of several such as `Error: x` and `Error: y`
    children: list["Part"] = field(default_factory=list)

    def walk(self) -> Iterator["Part"]:
        """This part and all within it, in reading order."""
        waiting = [self]
        while waiting:
            part = waiting.pop()
            yield part
            waiting += reversed(part.children)

    def fields(self, *kinds: str) -> Iterator["Part"]:
        """Its own parts of these kinds, such as its `fix`. Those of a titled child are left out."""
        for child in self.children:
            if child.has_peers:
                continue
            if child.kind in kinds:
                yield child
            elif child.kind in _SEEN_THROUGH or (child.shape == "label" and not child.kind):
                yield from child.fields(*kinds)

    def first(self, *kinds: str) -> "Part | None":
        """The first field of the first of these kinds that it has."""
        return next((part for kind in kinds for part in self.fields(kind)), None)

    def markdown(self, lines: Lines) -> str:
        more = lines.between(self.rest, self.last) if self.rest else ""
        if not self.text or not more:
            return cleaned(self.text or more)
        joint = "\n" if more.partition("\n")[0].strip() else "\n\n"
        return cleaned(f"{self.text}{joint}{cleaned(more)}")


def cleaned(text: str) -> str:
    """Markdown without margins or a closing rule. Empty if it says nothing."""
    text = "\n".join(map(str.rstrip, without_filler(text).split("\n")))
    if text.lstrip("\n")[:1] in (" ", "\t"):
        text = textwrap.dedent(text)
    text = text.strip()
    if text.endswith(("---", "***", "___")):
        text = _TRAILING_RULE.sub("", text).rstrip()
    return "" if len(text) < 40 and _NOTHING.fullmatch(text.replace("_", "")) else text
