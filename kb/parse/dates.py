"""Dates as people spell them."""

import datetime
import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

MONTHS = """january february march april may june july august september october november
    december""".split()
_MONTH = "(?:" + "|".join(f"{m[:3]}(?:{m[3:]})?" for m in MONTHS) + r"|sept)\b\.?"
_ORDINAL = "(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"""(?ix) (?<![a-z0-9/.]) (?:
      (?P<y1>(?:19|20|21)\d\d) (?P<s1>[-/._–]) (?P<m1>\d\d?) (?P=s1) (?P<d1>\d\d?)
    | (?P<y2>\d{{4}}) \s?[年년]\s? (?P<m2>\d\d?) \s?[月월]\s? (?P<d2>\d\d?) \s?[日일]
    | (?P<y3>(?:19|20)\d\d) (?P<m3>[01]\d) (?P<d3>[0-3]\d) (?![a-su-z])
    | (?P<y4>(?:19|20)\d\d) [- ] (?P<m4>{_MONTH}) [- ] (?P<d4>\d\d?) {_ORDINAL}
    | (?P<d5>\d\d?) {_ORDINAL} \.? (?:\ of)? [- ] (?P<m5>{_MONTH})
        (?: ,? [- ] (?P<y5>(?:19|20)\d\d|(?<=-)\d\d) )?
    | (?P<m6>{_MONTH}) [- ] (?P<d6>\d\d?) {_ORDINAL} (?:\ ?[-–]\ ?\d\d?(?=,))?
        (?: (?:,\ ?|[- ]) (?P<y6>(?:19|20)\d\d) )?
    | (?P<a>\d\d?) (?P<s7>[-/.]) (?P<b>\d\d?) (?P=s7) (?P<y7>(?:19|20)\d\d|(?<=/)\d\d)
    ) (?!\d|\.\d)"""
)
_EPOCH = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")  # from 2001 to 2033
_DIGIT = re.compile(r"\d")


class Spelled(NamedTuple):
    """A date in a text. `either` holds the month-first reading where the order is open."""

    start: int
    end: int
    date: datetime.date | None  # None without a year
    either: datetime.date | None = None
    shows: str | None = None  # the order that this spelling proves
    month_and_day: tuple[int, int] | None = None  # where the year is missing

    def read(self, order: str | None) -> datetime.date | None:
        if self.either is None or order == "day-first":
            return self.date
        return self.either if order == "month-first" else None


def _real(year: int, month: int, day: int) -> datetime.date | None:
    try:
        return datetime.date(year + (year < 100) * (1900 if year > 68 else 2000), month, day)
    except ValueError:
        return None


def find(text: str, start: int = 0) -> Spelled | None:
    """The first real date in `text`."""
    if not _DIGIT.search(text):
        return None
    for match in _DATE.finditer(text, start):
        if spelled := _numeric(match) if match["a"] else _named(match):
            return spelled
    return None


def of_value(value: str) -> Spelled | None:
    """The date in a field, which may also be seconds or milliseconds since 1970."""
    if epoch := _EPOCH.fullmatch(value):
        moment = datetime.datetime.fromtimestamp(int(epoch[1]), datetime.UTC)
        return Spelled(0, len(value), moment.date())
    return find(value)


def in_likely_year(spelled: Spelled, line: int, known: list[tuple[int, str]]) -> str:
    """A date without a year, put closest to the nearest of the file's `known` lines and dates."""
    index = bisect_left(known, (line, ""))
    neighbours = known[max(index - 1, 0) : index + 1]
    if not neighbours or spelled.month_and_day is None:
        return ""
    anchor = datetime.date.fromisoformat(min(neighbours, key=lambda near: abs(near[0] - line))[1])
    years = (anchor.year - 1, anchor.year, anchor.year + 1)
    readings = filter(None, (_real(year, *spelled.month_and_day) for year in years))
    closest = min(readings, key=lambda date: abs(date - anchor), default=None)
    return closest.isoformat() if closest else ""


def _numeric(match: re.Match[str]) -> Spelled | None:
    first, second, year = int(match["a"]), int(match["b"]), int(match["y7"])
    day_first, month_first = _real(year, second, first), _real(year, first, second)
    if day_first and (day_first == month_first or match["s7"] == "."):  # dots put the day first
        return Spelled(*match.span(), day_first)
    if day_first and month_first:
        return Spelled(*match.span(), day_first, either=month_first)
    date = day_first or month_first
    shows = "day-first" if day_first else "month-first"
    return Spelled(*match.span(), date, shows=shows) if date else None


def _named(match: re.Match[str]) -> Spelled | None:
    form = next(form for form in "123456" if match["d" + form])
    year, month, day = match["y" + form], match["m" + form], int(match["d" + form])
    number = int(month) if month.isdigit() else [m[:3] for m in MONTHS].index(month[:3].lower()) + 1
    if not year:
        # "step 3 may fail" is no date.
        is_date = month[0].isupper() and _real(2000, number, day)
        return Spelled(*match.span(), None, month_and_day=(number, day)) if is_date else None
    date = _real(int(year), number, day)
    return Spelled(*match.span(), date) if date else None


def order_shown(dates: Iterable[Spelled]) -> str | None:
    """The order of day and month that a file's dates prove, unless they disagree."""
    orders = {spelled.shows for spelled in dates if spelled.shows}
    return orders.pop() if len(orders) == 1 else None
