"""Adding to and removing from a JSON text while every other character stays as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_SPACE = re.compile(r"[\s,:\ufeff]*")
_decode = json.JSONDecoder().raw_decode

Route = Sequence[str | int]


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _members(text: str, route: Route) -> tuple[int, list[_Member], int]:
    """The opening bracket, the members and the closing bracket of the container at `route`."""
    opening = _skip(text, 0)
    if route:
        opening = [m for m in _members(text, route[:-1])[1] if m.key == route[-1]][-1].value
    members: list[_Member] = []
    at = _skip(text, opening + 1)
    while text[at] not in "]}":
        key, value = len(members), at
        if text[opening] == "{":
            key, after_key = _decode(text, at)
            value = _skip(text, after_key)
        end = _decode(text, value)[1]
        members.append(_Member(key, at, value, end))
        at = _skip(text, end)
    return opening, members, at


def added(text: str, route: Route, key: str | None, value: Any) -> str:
    """`text` with `value` at the end of the list at `route`, or under `key` in the object there."""
    opening, members, closing = _members(text, route)
    line_end = "\r\n" if "\r\n" in text else "\n"
    indented = re.search(r"\n([ \t]+)\S", text)
    step = indented[1] if indented else "  "
    margin = line_end + step * (len(route) + 1)
    spelled = (f"{json.dumps(key)}: " if key else "") + json.dumps(value, indent=step)
    spelled = margin + spelled.replace("\n", margin)
    if members:
        return f"{text[: members[-1].end]},{spelled}{text[members[-1].end :]}"
    return f"{text[: opening + 1]}{spelled}{line_end}{step * len(route)}{text[closing:]}"


def removed(text: str, route: Route) -> str:
    """`text` without the member at `route`. This undoes `added`."""
    opening, members, closing = _members(text, route[:-1])
    index = max(i for i, member in enumerate(members) if member.key == route[-1])
    if len(members) == 1:
        return text[: opening + 1] + text[closing:]
    if index:
        return text[: members[index - 1].end] + text[members[index].end :]
    return text[: members[0].start] + text[members[1].start :]
