"""Adding to and removing from a JSON file while every other character stays as it is."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from kb.errors import KbError
from kb.system import files

_SPACE = re.compile(r"[\s,:]*")
_STRING_OR_COMMENT = re.compile(
    r'"(?:\\.|[^"\\\n])*+"?|(//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)|\A\ufeff)'
)
_decode = json.JSONDecoder().raw_decode

Route = Sequence[str | int]


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


class JsonFile:
    """An object, perhaps with comments, which Gemini CLI and Cursor allow. Edits change `text`."""

    def __init__(self, file: Path, text: str) -> None:
        self.file = file
        self.text = text if text.strip("\ufeff \t\r\n") else text + "{}\n"
        try:
            is_object = isinstance(self.data, dict)
        except (ValueError, RecursionError) as error:
            raise KbError(f"{file} is not valid JSON ({error}). Nothing was changed.") from None
        if not is_object:
            raise KbError(f"{file} must hold a JSON object. Nothing was changed.")

    @classmethod
    def read(cls, file: Path) -> "JsonFile":
        return cls(file, files.as_typed(file, files.current(file) or b""))

    @property
    def data(self) -> Any:
        return json.loads(self._bare())

    @property
    def remainder(self) -> str:
        """The text, or nothing if only the empty frame that kb itself wrote is left."""
        is_bare = "".join(self.text.split()) in ("{}", '{"version":1}')
        return "" if is_bare and self.text.endswith("\n") else self.text

    def table(self, key: str) -> dict[str, Any]:
        """The object under a key at the top, which may be absent."""
        value = self.data.get(key, {})
        if not isinstance(value, dict):
            raise KbError(f'{self.file}: "{key}" must be an object. Nothing was changed.')
        return value

    def add(self, route: Sequence[str], value: Any) -> None:
        """Put `value` at `route`. Where a list is already there, its items are appended."""
        container, depth = self.data, 0
        while depth < len(route) and route[depth] in container:
            container, depth = container[route[depth]], depth + 1
        if depth == len(route):
            for item in value:
                self._append(route, None, item)
            return
        for key in reversed(route[depth + 1 :]):
            value = {key: value}
        self._append(route[:depth], route[depth], value)

    def replace(self, route: Route, value: str) -> None:
        member = _member(self._bare(), route)
        if _decode(self.text, member.value)[0] != value:
            self.text = self.text[: member.value] + json.dumps(value) + self.text[member.end :]

    def remove(self, route: Route) -> None:
        """Take out the member at `route`, with each container that held nothing else."""
        opening, members, closing = _members(self._bare(), route[:-1])
        if len(members) == 1 and route[1:] and not self._comments(opening, closing):
            return self.remove(route[:-1])
        index = max(i for i, member in enumerate(members) if member.key == route[-1])
        if len(members) == 1:
            start, end = opening + 1, closing
        elif index:
            start, end = members[index - 1].end, members[index].end
        else:
            start, end = members[0].start, members[1].start
        kept = "".join(f" {text}{self._line_end}" for text in self._comments(start, end))
        self.text = self.text[:start] + kept + self.text[end:]
        return None

    @property
    def _line_end(self) -> str:
        return files.line_end_of(self.text)

    def _bare(self) -> str:
        """The text with spaces for its comments and BOM, so that every offset still holds."""
        return _STRING_OR_COMMENT.sub(lambda m: " " * len(m[0]) if m[1] else m[0], self.text)

    def _comments(self, start: int, end: int) -> list[str]:
        return [text for text in _STRING_OR_COMMENT.findall(self.text, start, end) if text]

    def _append(self, route: Route, key: str | None, value: Any) -> None:
        text = self.text
        opening, members, closing = _members(self._bare(), route)
        indented = re.search(r'\n([ \t]+)"', text)
        step = indented[1] if indented else "  "
        margin = self._line_end + step * (len(route) + 1)
        spelled = (f"{json.dumps(key)}: " if key else "") + json.dumps(value, indent=step)
        spelled = margin + spelled.replace("\n", margin)
        if members:
            self.text = f"{text[: members[-1].end]},{spelled}{text[members[-1].end :]}"
        else:
            end = self._line_end + step * len(route)
            self.text = text[: opening + 1] + text[opening + 1 : closing].rstrip()
            self.text += spelled + end + text[closing:]


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _member(text: str, route: Route) -> _Member:
    """Of members with the same key the last one counts, as it does for JSON's readers."""
    return [member for member in _members(text, route[:-1])[1] if member.key == route[-1]][-1]


def _members(text: str, route: Route) -> tuple[int, list[_Member], int]:
    """The opening bracket, the members and the closing bracket of the container at `route`."""
    opening = _member(text, route).value if route else _skip(text, 0)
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
