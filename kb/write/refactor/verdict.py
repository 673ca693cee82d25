"""The words that retire something, and the places in a note where they can stand."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from kb.parse import outline, status
from kb.parse.comments import MARGIN
from kb.text.lines import Lines
from kb.text.words import DONE_STATUSES, OPEN_STATUSES, RETIRED_STATUSES
from kb.write.edits import Edit
from kb.write.keys import Keys, Value
from kb.write.marks import end_of_words

_STATES = OPEN_STATUSES | DONE_STATUSES | RETIRED_STATUSES
_AS_KB_WRITES_IT = re.compile(
    r"(?i)(?:retired|superseded(?: by (?P<successor>\[\[[^\[\]]+\]\](?:#[\w-]+)?))?)"
    r"(?:: (?P<why>.*?))?(?: \(was: (?P<was>.*)\))?"
)
# The value of a `Status:` line, of a Status row in a table, or under a Status heading.
_STATUS_VALUE = re.compile(
    r"(?im)^(?:\W{0,6}status\W{0,2}:(?:\*\*|__)? *|\| *\W{0,2}status\W{0,3} *\| *"
    r"|(?P<heading>#+ status *\n+))(?P<value>[^\s#][^\n]*?)(?= [|·]|$)"
)
_LABEL = re.compile(r"\S+(?: \S+){0,2}:[*_]*")  # alone on its line, such as `Key Insight:`


class Verdict(NamedTuple):
    """`successor` is a wiki-link. `was` is the status that the author had written."""

    successor: str
    why: str
    was: str = ""

    def after(self, earlier: str) -> "Verdict":
        """This verdict in place of an earlier status, of which only a bare state is dropped."""
        if own := _AS_KB_WRITES_IT.fullmatch(earlier):
            said = own.groupdict("")
            return Verdict(
                self.successor or said["successor"], self.why or said["why"], said["was"]
            )
        return self._replace(was="" if _is_bare_state(earlier) else earlier)

    @property
    def status(self) -> str:
        return (f"superseded by {self.successor}" if self.successor else "retired") + self.reasons

    @property
    def reasons(self) -> str:
        return f": {self.why}" * bool(self.why) + f" (was: {self.was})" * bool(self.was)

    @property
    def remark(self) -> str:
        return f" ({self.status[0].upper()}{self.status[1:]})"


def _is_bare_state(text: str) -> bool:
    return text.strip("*_`. ").lower() in _STATES


def in_front_matter(keys: Keys, verdict: Verdict) -> list[Edit]:
    verdict = verdict.after(keys.front.text("status"))
    fields: dict[str, Value] = {"status": verdict.status}
    # A whole note as successor goes under `superseded_by`, where the graph and the site look.
    if "#" not in verdict.successor and (verdict.successor or keys.front.key("superseded_by")):
        fields["status"] = f"superseded{verdict.reasons}"
        fields |= {"superseded_by": verdict.successor} if verdict.successor else {}
    return keys.set(fields)


class Stretch:
    """The lines of a lesson or a note, from `first` to `last`. Each method yields edits to try."""

    def __init__(self, lines: Lines, first: int, last: int) -> None:
        self._lines, self._first, self._last = lines, first, last
        blocks = outline.read(textwrap.dedent(lines.between(first, last)), {})
        self._blocks = [
            block._replace(line=block.line + first - 1, last=block.last + first - 1)
            for block in blocks
        ]
        self._status = next(self._statuses(), None)

    def _statuses(self) -> Iterator[re.Match[str]]:
        lines = self._lines
        code = [block for block in self._blocks if block.kind == "code"]
        span = lines.starts[self._first - 1], lines.starts[self._last]
        for found in _STATUS_VALUE.finditer(lines.text, *span):
            line, _ = lines.position(found.start("value"))
            if not any(block.line <= line <= block.last for block in code):
                yield found

    @property
    def states_a_status(self) -> bool:
        """Whether it has a status that is one, unlike `Status: 502 comes with an empty body`."""
        value = self._status["value"] if self._status else ""
        return _is_bare_state(" ".join(value.split()[:1]).rstrip(",:;")) or _is_bare_state(value)

    def in_status(self, verdict: Verdict) -> Iterator[Edit]:
        if (found := self._status) is None:
            return
        start, end = found.span("value")
        new = verdict.after(found["value"])
        goes_on = self._lines.text[end + 1 : end + 2].strip() not in ("", "#")
        if found["heading"] and (goes_on or new.was == found["value"]):
            yield Edit(start, start, f"{verdict.status}\n\n")  # above the author's paragraph
        else:
            yield Edit(
                start, end, new.status.replace("|", "\\|") if found[0][0] == "|" else new.status
            )

    def below_heading(self, verdict: Verdict) -> Iterator[Edit]:
        if self._blocks and (heading := self._blocks[0]).level > 0:
            end = self._lines.starts[heading.last] - 1
            is_spaced = not self._lines.between(heading.last + 1, heading.last + 1).strip()
            said = f"Status: {verdict.status}"
            yield Edit(end, end, f"\n\n{said}" if is_spaced else f"\n{said}\n")

    def in_item(self, verdict: Verdict) -> Iterator[Edit]:
        """For an entry that is a list item. A remark on its first line would change its id."""
        if self._blocks and self._blocks[0].opens_item:
            margin = MARGIN.match(self._lines.all[self._first - 1])
            indent = re.sub(r"\S", " ", margin[0] if margin else "")
            end = self._lines.starts[self._blocks[0].last] - 1
            yield Edit(end, end, f"\n\n{indent}Status: {verdict.status}")

    def as_remark(self, verdict: Verdict) -> Iterator[Edit]:
        """In brackets, at the end of the first paragraph or else of its first line."""
        is_headed = bool(self._blocks) and self._blocks[0].level > 0
        opening, following = self._blocks[is_headed:][:1], self._blocks[is_headed + 1 :][:1]
        if following and following[0].kind == "paragraph" and _LABEL.fullmatch(opening[0].content):
            opening = [*following, *opening]
        numbers = [number for block in opening for number in (block.last, block.line)]
        for number in dict.fromkeys(numbers or [self._first]):
            text, offset = self._lines.all[number - 1], self._lines.starts[number - 1]
            start = end = len(text[: end_of_words(text)].removesuffix(":"))
            remark = verdict.remark
            earlier = status.REMARK_AS_WRITTEN.search(text)
            if earlier and status.of_text(text.lstrip(" -*+|")).retired:
                (start, end), remark = (
                    earlier.span(),
                    verdict.after(earlier[0].strip()[1:-1]).remark,
                )
            remark = re.sub(r"(?<!\\)\|", r"\\|", remark) if "|" in text[:start] else remark
            yield Edit(offset + start, offset + end, remark)

    @property
    def has_status(self) -> bool:
        return self._status is not None
