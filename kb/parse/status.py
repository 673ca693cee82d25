"""Whether a status or a remark says that something no longer holds, and what takes its place."""

import re
from typing import NamedTuple

from kb.text.words import RETIRED_STATUSES

_RETIRED = "|".join(sorted(RETIRED_STATUSES))
_HAS_SUCH_A_WORD = re.compile(_RETIRED).search  # on lower case, far quicker than those below
_STATUS = re.compile(
    rf"(?i)^\W*(?:{_RETIRED})\b|(?<!partly )(?<!partially )(?<!not )\bsuper[sc]eded\W{{1,4}}by\b"
    rf"|(?:~~|→|->|\bnow)\W{{0,4}}(?:{_RETIRED})\b"
)
_VERDICT = rf"(?i:{_RETIRED})(?=[*_]{{0,2}}(?:[)\]](?![(\[\]])|[:,;.]| \(?\d| [-–—]| by\b))"
# Without brackets, `Deprecated: utcnow` is advice and `Replaced: the parser` is a change.
_BANNER = r"(?:(?i:super[sc]eded|obsolete|retired|outdated)|DEPRECATED)\b"
# "Never call utcnow (deprecated)" is advice too. A remark on the lesson itself opens it, follows
# a whole sentence or has a capital letter.
_IN_TEXT = re.compile(
    rf"(?:^\W{{0,4}}(?={_BANNER})|(?:^|(?<=[.!*~] ))[*_]{{0,2}}[(\[][*_]{{0,2}}"
    rf"|(?<![\w\[\]])[(\[](?=[A-Z])){_VERDICT}"
)
_OPENS_WITH_BANNER = re.compile(rf"\W{{0,6}}(?={_BANNER}){_VERDICT}")
_IN_TITLE = re.compile(
    rf"(?i)(?:[(\[]|[-–—] )(?:{_RETIRED})\W*$|^\W*(?:{_RETIRED})(?: lessons| entries| rules)?\W*$"
)
REMARK_AS_WRITTEN = re.compile(rf" ?\({_VERDICT}(?:[^()]|\([^()]{{0,200}}\)){{0,1000}}\)")
_SUCCESSOR = re.compile(
    r"(?i)\W*\w+[^:\n]{0,30}?\bby\b[*_: ]{1,5}"
    r"(?:\[\[(?P<name>[^\[\]|]{1,300})[^\[\]]{0,300}\]\](?P<slug>#[\w-]+)?"
    r"|\[[^\[\]]{0,300}\]\(<?(?P<path>[^()<>]{1,300})|`?(?P<word>(?:adr[ -]?)?[\w./#-]{1,200}))"
)
_STATUS_LINE = re.compile(r"(?im)^\W{0,6}status\W{0,3}[:|\n][*_\s]*(.+)")
_REASON = re.compile(
    r"[*_`]{0,2}(?: \(?[\d-]{10}\)?| (?:on|in) [\d-]{4,10})?"
    r"(?:(?:[:,;.]| [-–—])[*_]{0,2}\s|\s(?=because|since)|\s\()"
    r"(?P<reason>(?:[^()\n]|\([^()]{0,200}\)|\n(?=[ >]*[a-z`])){1,1000})"
)


class Standing(NamedTuple):
    retired: bool = False
    successor: str = ""  # as named in the text


def of_status(status: str) -> Standing:
    """What the value of a `Status:` says."""
    return _standing(_STATUS.search(status))


def of_text(text: str) -> Standing:
    """What a paragraph says of itself, in brackets or by being struck out."""
    if text.lstrip("*_").startswith("~~") and text.find("~~", 4) > min(len(text) // 2, 20):
        return Standing(True, of_status(text[text.rfind("~~") :]).successor)
    return _standing(_HAS_SUCH_A_WORD(text.lower()) and _IN_TEXT.search(text))


def of_title(title: str) -> Standing:
    found = of_text(title)
    if found.retired or not _HAS_SUCH_A_WORD(title.lower()):
        return found
    return _standing(_IN_TITLE.search(title))


def reason_in(text: str) -> str:
    """The Markdown of why something was retired, where its status or a remark goes on to say so."""
    stated = _STATUS_LINE.search(text)
    paragraphs = (piece.lstrip("#->*+ ") for piece in text.split("\n\n"))
    remarks = filter(None, map(_IN_TEXT.search, paragraphs))
    verdict = (stated and _STATUS.search(stated[1])) or next(remarks, None)
    if not verdict:
        return ""
    by = _SUCCESSOR.match(verdict.string, verdict.start())
    if by and by["path"]:
        end = by.end() + 1
    else:
        end = by.end() - (by["word"] or "").endswith(".") if by else verdict.end()
    found = _REASON.match(verdict.string, end)
    return found["reason"].partition(" (was: ")[0].strip(" |*_") if found else ""


def is_banner(paragraph: str) -> bool:
    """Whether a paragraph such as `**Superseded:** we moved to PXE` retires what holds it."""
    return _OPENS_WITH_BANNER.match(paragraph) is not None


def without_remark(text: str) -> str:
    """Only the last remark retires. An earlier one, such as "(deprecated: utcnow)", is advice."""
    remarks = list(REMARK_AS_WRITTEN.finditer(text)) if "(" in text else []
    if remarks and of_title(text).retired:
        return text[: remarks[-1].start()] + text[remarks[-1].end() :]
    return text


def _standing(verdict: re.Match[str] | None) -> Standing:
    if verdict is None:
        return Standing()
    by = _SUCCESSOR.match(verdict.string, verdict.start())
    if by is None:
        return Standing(True)
    name = by["name"] or by["path"] or by["word"].rstrip(".")
    return Standing(True, name.strip() + (by["slug"] or ""))
