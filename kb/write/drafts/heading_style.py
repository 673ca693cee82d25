"""Writing an entry's heading the way that the other entries of a journal file have theirs."""

import datetime
import re
from collections import Counter
from collections.abc import Sequence

from kb.parse import dates, entries
from kb.parse.markdown import plain_text
from kb.parse.records import NoteHead
from kb.text.lines import Lines
from kb.text.names import slug
from kb.write.drafts import date_style
from kb.write.drafts.compose import Draft
from kb.write.markup import escaped

# A pattern is a heading with these in place of its parts. No note holds a NUL.
_DATE, _TITLE, _BRANCH = "\0<", "\0>", "\0="
_PART = re.compile("\0.")
_ANY_DATE = "2000-01-01"
_MOST_COMPARED = 30
_BRANCH_NAME = re.compile(r"(?i)(?<=[(\[]branch)(:? `?)[^()\[\]`]+")
_BRANCH_PART = re.compile(rf"(?i) ?[(\[]branch:? `?{_BRANCH}`?[)\]]")
_ITEM = re.compile(r"((?:[-*+]|\d{1,9}[.)]) +)(?:\*\*.{1,200}?\*\*|.{1,200})")
_COUNTER = re.compile(r"(?i)(\b(?:day|session|entry) #?|^(?=\d+[.)] ))(\d{1,9})\b\W*")
_WEEKDAY = re.compile(r"(?i)\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_TIME = re.compile(r"(?i)(?<![\d+:-])\d\d?:\d\d(:\d\d)?(?:( ?)([ap]m)\b)?")


class HeadingStyle:
    """`patterns` holds the file's own style first, and then plainer ones to fall back on.

    `level` is that of the entries' headings, or 0 where the entries are the items of a list.
    """

    def __init__(self, lines: Lines, heads: Sequence[NoteHead]) -> None:
        heads = sorted(heads, key=lambda head: head.date, reverse=True)
        typed = {_typed(lines, head): head.date for head in heads}
        self._count = max((int(m[2]) for m in map(_COUNTER.search, typed) if m), default=0)
        self._taken = {(head.date, slug(head.title)) for head in heads}
        newest = list(typed)[:_MOST_COMPARED]
        self.level = Counter(map(_level, newest)).most_common(1)[0][0] if newest else 2
        newest = [heading for heading in newest if _level(heading) == self.level]
        self._dates = date_style.of([(heading, typed[heading]) for heading in newest])
        own = list(filter(None, map(_pattern, newest)))
        votes = Counter(map(_shape, own))
        marks = "#" * self.level or newest[0].split()[0]
        bold = "" if self.level else "**"
        self.patterns = [
            *sorted(own, key=lambda pattern: -votes[_shape(pattern)])[:1],
            f"{marks} {bold}{_ANY_DATE}: {_TITLE}{bold}",
            f"{marks} {bold}{_TITLE}{bold}",
        ]

    def headings(self, drafts: Sequence[Draft], pattern: str) -> list[str]:
        """A heading for each draft. Date and title make an entry's id, so no pair is used twice."""
        taken, found = set(self._taken), []
        for count, draft in enumerate(drafts, self._count + 1):
            day, title, own = str(draft.fields["date"]), draft.title, pattern
            if _TITLE not in own and (day, day) in taken:
                own = re.sub("(?m)$", f": {_TITLE}", own, count=1)
            number = 1
            while (day, slug(title)) in taken or ("", slug(title)) in taken:
                number += 1
                title = f"{draft.title} ({number})"
            taken.add((day, slug(title) if _TITLE in own else day))
            if counter := _COUNTER.search(own):
                own = f"{own[: counter.start(2)]}{count}{own[counter.end(2) :]}"
            found.append(self._filled(own, draft, title))
        return found

    def _filled(self, pattern: str, draft: Draft, title: str) -> str:
        branch = str(draft.fields.get("branch", ""))
        if not branch or set(branch) & set("()[]`"):
            pattern = _BRANCH_PART.sub("", pattern)
        date = datetime.date.fromisoformat(str(draft.fields["date"]))
        time = datetime.datetime.fromisoformat(str(draft.fields["created_at"])[:19])
        pattern = _TIME.sub(lambda typed: _time_like(typed, time), pattern)
        pattern = _WEEKDAY.sub(lambda typed: date_style.weekday_like(typed[0], date), pattern)
        parts = {
            _DATE: date_style.spelled(self._dates, date),
            _TITLE: escaped(title),
            _BRANCH: branch if f"`{_BRANCH}" in pattern else escaped(branch),
        }
        pattern = pattern.replace(_ANY_DATE, date.isoformat())
        return _PART.sub(lambda part: parts[part[0]], pattern)


def _typed(lines: Lines, head: NoteHead) -> str:
    """The heading's line, the two lines of an underlined heading, or the lead of a list item."""
    first = lines.all[head.line - 1].strip()
    if item := _ITEM.match(first):
        return item[0]
    return first if first.startswith("#") else lines.between(head.line, head.line + 1)


def _level(heading: str) -> int:
    if _ITEM.match(heading):
        return 0
    return len(heading) - len(heading.lstrip("#")) or (1 if heading.rstrip().endswith("=") else 2)


def _pattern(heading: str) -> str | None:
    """None for a heading whose parts cannot be told apart."""
    if spelled := dates.find(heading):
        heading = heading[: spelled.start] + _ANY_DATE + heading[spelled.end :]
    item = _ITEM.match(heading)
    words = plain_text(heading[item.end(1) if item else 0 :].partition("\n")[0].strip("# "))
    title = entries.read_heading(words).title
    if counter := _COUNTER.match(title):
        title = title[counter.end() :]
    heading = _BRANCH_NAME.sub(lambda name: name[1] + _BRANCH, heading.replace(_ANY_DATE, _DATE, 1))
    if title:
        # The title as typed may have markup between its letters.
        letters = r"[`*_\\]{0,4}".join(map(re.escape, title[:300]))
        heading, found = re.subn(rf"`?(?<!\w){letters}(?!\w)`?", lambda _: _TITLE, heading, count=1)
        if not found:
            return None
    has_stray_markup = set("*_`") & set(plain_text(_PART.sub("x", heading)))
    return None if has_stray_markup or dates.find(heading) else heading


def _shape(pattern: str) -> str:
    """What is the same in the patterns of two headings of one style."""
    return re.sub(r"\d+|\n.*", "", _WEEKDAY.sub("", _TIME.sub("", _BRANCH_PART.sub("", pattern))))


def _time_like(typed: re.Match[str], time: datetime.datetime) -> str:
    rest = f":{time:%M:%S}" if typed[1] else f":{time:%M}"
    if not typed[3]:
        return f"{time:%H}{rest}"
    half = "AM" if time.hour < 12 else "PM"
    return f"{time.hour % 12 or 12}{rest}{typed[2]}{half if typed[3].isupper() else half.lower()}"
