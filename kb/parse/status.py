"""Whether a status or a remark says that something no longer holds, and what takes its place."""

import re
from typing import NamedTuple

from kb.text.words import RETIRED_STATUSES

_RETIRED = "|".join(sorted(RETIRED_STATUSES))
_STATUS = re.compile(
    rf"(?i)^\W*(?:{_RETIRED})\b|(?<!partly )(?<!partially )(?<!not )\bsuper[sc]eded\W{{1,4}}by\b"
    rf"|(?:~~|→|->|\bnow)\W{{0,4}}(?:{_RETIRED})\b"
)
# `(retired: why)`, `[DEPRECATED]`, `(superseded by x)`, or `Obsolete:` as the first word.
_REMARK = re.compile(
    rf"(?i)(?<![\w\]\[])[(\[][*_]{{0,2}}"
    rf"((?:{_RETIRED})(?:[*_]{{0,2}}[)\]](?![(\[\]])|[:,;]| \d| [-–—] )"
    rf"|super[sc]eded by\b)|^\W{{0,4}}((?:{_RETIRED})[*_]{{0,2}}(?::| [-–—(]| by\b))"
)
_SUCCESSOR = re.compile(
    r"(?i)\bby\b[*_: ]{1,5}(?:\[\[([^\[\]|]{1,300})|\[[^\[\]]{0,300}\]\(<?([^()<>]{1,300})"
    r"|`?((?:adr[ -]?)?[\w./#-]{1,200}))"
)


class Standing(NamedTuple):
    retired: bool = False
    successor: str = ""  # as named in the text


def of_status(status: str) -> Standing:
    """What the value of a `Status:` says."""
    found = _STATUS.search(status)
    return Standing(True, _successor(status, found.start())) if found else Standing()


def of_remark(text: str) -> Standing:
    """What a title or paragraph says of itself, in brackets or by being struck out."""
    found = _REMARK.search(text)
    is_struck = text.startswith("~~") and text.find("~~", 2) > min(len(text) // 2, 20)
    if found or is_struck:
        return Standing(True, _successor(text, found.start() if found else text.rfind("~~")))
    return Standing()


def without_remark(text: str) -> str:
    """`text` up to a remark in brackets that retires it."""
    found = _REMARK.search(text)
    return text[: found.start()].rstrip() if found and found.start() and found[1] else text


def _successor(text: str, start: int) -> str:
    found = _SUCCESSOR.search(text, start)
    if found is None or found.start() > start + 40:
        return ""
    return (found[1] or found[2] or found[3].rstrip(".")).strip()
