"""Spelling a date the way that a journal spells its other dates."""

import datetime
import re
from collections.abc import Sequence
from itertools import product

from kb.parse import dates

ISO = "{year}-{mm}-{dd}"

# strftime would give the names in the user's language, which kb could not read back.
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_FIELD = re.compile(r"(\d+(?:st|nd|rd|th)|[A-Za-z]+|(?:19|20)\d\d|\d\d?)")
_MONTH_FIELDS = frozenset(("{mm}", "{m}", "{month}", "{mon}"))
_DAY_FIELDS = frozenset(("{dd}", "{d}", "{dth}"))


def _fields(date: datetime.date) -> dict[str, str]:
    """Where two fields fit all the dates of a journal, the earlier one here is taken."""
    ending = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}.get(date.day, "th")
    month = dates.MONTHS[date.month - 1].capitalize()
    return {
        "year": str(date.year),
        "mm": f"{date.month:02}",
        "m": str(date.month),
        "month": month,
        "mon": month[:3],
        "dd": f"{date.day:02}",
        "d": str(date.day),
        "dth": f"{date.day}{ending}",
        "yy": f"{date.year % 100:02}",
    }


def spelled(style: str, date: datetime.date) -> str:
    return style.format(**_fields(date))


def of(headings: Sequence[tuple[str, str]]) -> str:
    """The style that fits most of these headings. Each comes with its ISO date, if it has one."""
    examples = []
    for heading, day in headings:
        if found := dates.find(heading):
            text = heading[found.start : found.end]
            date = datetime.date.fromisoformat(day) if day else found.date
            if found.month_and_day:
                date = datetime.date(2000, *found.month_and_day)
            examples += [(text, date)] if date else []

    def fit(style: str) -> tuple[int, bool]:
        is_prose = "{mon" in style and " " in style  # there a day has no leading zero by default
        return sum(spelled(style, d) == text for text, d in examples), is_prose and "{d}" in style

    styles = dict.fromkeys(style for example in examples for style in _styles(*example))
    return max(styles, key=fit, default=ISO)


def _styles(text: str, date: datetime.date) -> list[str]:
    """Every style in which `date` is spelled `text`."""
    fields = _fields(date).items()
    choices = [
        [f"{{{name}}}" for name, value in fields if value == piece] or [piece]
        for piece in _FIELD.split(text)
    ]
    return [
        "".join(pieces)
        for pieces in product(*choices)
        if _MONTH_FIELDS.intersection(pieces) and _DAY_FIELDS.intersection(pieces)
    ]


def weekday_like(typed: str, date: datetime.date) -> str:
    name = _WEEKDAYS[date.weekday()]
    return name if typed.lower().endswith("day") else name[:3]
