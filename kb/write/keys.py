"""Setting a key of a note's front matter, or adding to its list, and changing no other byte.

A YAML library would rewrite the whole block, and turn `[[x]]` into nested lists. So the edits are
made in the text, and each is read back before it is handed out.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import yaml

from kb.errors import KbError, UnreadableError
from kb.parse import front_matter
from kb.parse.front_matter import DATE_KEYS, FrontMatter, canonical_key
from kb.parse.yaml_text import quoted
from kb.text.lines import Lines
from kb.write.edits import Edit, applied

Value = str | bool | Sequence["Value"] | Mapping[str, "Value"]

_PLAIN = re.compile(r"[^\W_][\w ./()+-]*(?<! )")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?")
# A line up to its value, and the value without the comment that may follow it.
_KEY_AND_VALUE = re.compile(
    r"""([^:=]*[:=][ \t]*)("(?:\\.|[^"\\])*"|'(?:''|[^'])*'|(?!\# ).*?|)[ \t]*(?:(?<=\s)\# .*)?$"""
)
_TOML_KEY = re.compile(r"""[ \t]*["']?([\w-]+)["']?[ \t]*=""")
_TOML_TABLE = re.compile(r"[ \t]*\[\[?[\w .-]+\]\]?[ \t]*(?:#.*)?$")


def spelled(value: Value, *, toml: bool = False) -> str:
    """`value` on one line. Text is quoted unless every YAML reader takes it for that same text."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Mapping):
        return "{" + ", ".join(line(key, item, toml=toml) for key, item in value.items()) + "}"
    if not isinstance(value, str):
        return f"[{', '.join(spelled(item, toml=toml) for item in value)}]"
    if "\\" in value and _fits_single_quotes(value):
        return f"'{value}'"  # a regular expression is easier to read without doubled backslashes
    return value if not toml and _is_plain(value) else quoted(value)


def line(key: str, value: Value, *, toml: bool = False) -> str:
    is_date = key in DATE_KEYS and isinstance(value, str) and _DATE.fullmatch(value)
    text = value if is_date and not toml else spelled(value, toml=toml)
    return f"{key} = {text}" if toml else f"{key}: {text}"


def list_item(item: Mapping[str, Value], indent: str = "  ") -> str:
    """A mapping as one item of a YAML list, with a line for each key."""
    return f"{indent}- " + f"\n{indent}  ".join(line(key, value) for key, value in item.items())


def spans(front: FrontMatter) -> dict[str, range]:
    """For each top-level key in its canonical form, the indexes of its lines in `front.lines`."""
    starts, end = {at: key for key, at in front.key_lines.items()}, len(front.lines)
    if front.is_toml:
        end = next((at for at, text in enumerate(front.lines) if _TOML_TABLE.match(text)), end)
        keys = enumerate(map(_TOML_KEY.match, front.lines[:end]))
        starts = {at: key[1] for at, key in keys if key and key[1] in front.values}
    firsts = sorted(starts)
    return {
        canonical_key(starts[first]): range(first, after)
        for first, after in zip(firsts, [*firsts[1:], end], strict=False)
    }


class Keys:
    """The front matter of the file `path`, whose `text` has LF line ends and no BOM.

    `Rewrite.of` turns the edits into the file's own bytes. A file with no front matter gets some.
    Both methods raise `KbError` where the front matter would not read back as meant.
    """

    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._lines = Lines(text)
        self.front = front_matter.read(self._lines.all)
        self._spans = spans(self.front)

    def set(self, values: Mapping[str, Value]) -> list[Edit]:
        """A key that is there keeps its place, its spelling, its quotes and its comment."""
        new = [
            line(k, v, toml=self.front.is_toml) for k, v in values.items() if k not in self._spans
        ]
        changes = [self._replaced(k, v) for k, v in values.items() if k in self._spans]
        ways = ([*changes, added] for added in self._added("\n".join(new))) if new else [changes]
        return self._checked(ways, values)

    def append(self, key: str, item: Mapping[str, Value]) -> list[Edit]:
        """Add `item` to the end of the list under `key`, in the style of that list."""
        written = self.front.key(key)
        items = self.front.values[written] if written else []
        if not isinstance(items, list):
            raise KbError(
                f"{self._path}:{self.front.line(key)}: {written} is not a list, so kb cannot add "
                "to it. Give that key another name."
            )
        return self._checked(([edit] for edit in self._appended(key, item)), {key: [*items, item]})

    def _start(self, index: int) -> int:
        return self._lines.starts[self.front.first + index]

    def _value(self, key: str) -> tuple[int, int]:
        """The offsets of a key's value. Comments and blank lines below it are not part of it."""
        first, *others = self._spans[key]
        lines = self.front.lines
        last = max((at for at in others if lines[at].strip()[:1] not in ("", "#")), default=first)
        found = _KEY_AND_VALUE.match(lines[first])
        start, end = found.span(2) if found else (0, 0)
        return self._start(first) + start, self._start(last) + (
            end if last == first else len(lines[last])
        )

    def _replaced(self, key: str, value: Value) -> Edit:
        start, end = self._value(key)
        old, new = self._lines.text[start:end], spelled(value, toml=self.front.is_toml)
        if isinstance(value, str) and old.startswith(("'", '"')):
            new = f"'{value}'" if old[0] == "'" and _fits_single_quotes(value) else quoted(value)
        before, after = self._lines.text[start - 1], self._lines.text[end]
        return Edit(start, end, " " * (before == ":") + new + " " * (after == "#"))

    def _added(self, text: str) -> Iterator[Edit]:
        """New keys go last. In TOML, or below a fault in the YAML, they may count only on top."""
        front = self.front
        if not front.last and re.match(r"---\n---(?:\n|$)", self._lines.text):  # an empty block
            yield Edit(3, 3, f"\n{text}")
        if not front.last:
            gap = "" if self._lines.text[:1] in ("", "\n") else "\n"
            yield Edit(0, 0, f"---\n{text}\n---\n{gap}")
            return
        indent = (
            _indent(front.lines[min(front.key_lines.values(), default=0)]) if front.lines else ""
        )
        text = "\n" + indent + text.replace("\n", "\n" + indent)
        for index in (0,) if front.is_toml else (len(front.lines), 0):
            yield Edit(self._start(index) - 1, self._start(index) - 1, text)

    def _appended(self, key: str, item: Mapping[str, Value]) -> Iterator[Edit]:
        front = self.front
        if key not in self._spans:
            if not front.is_toml:
                yield from self._added(f"{key}:\n{list_item(item)}")
            elif front.key(key):  # as tables: `[[key]]`
                end = self._start(len(front.lines))
                table = [
                    f"[[{front.key(key)}]]",
                    *(line(*pair, toml=True) for pair in item.items()),
                ]
                yield Edit(end, end, "\n".join(table) + "\n")
            else:
                yield from self._added(line(key, [item], toml=True))
            return
        span, (start, end) = self._spans[key], self._value(key)
        own = front.lines[span.start : span.stop]
        dashes = [text for text in own if text.lstrip().startswith("-")]
        if not front.is_toml and (dashes or start == end):
            end = self._lines.text.index("\n", end)
            indent = _indent(dashes[0]) if dashes else _indent(own[0]) + "  "
            yield Edit(end, end, "\n" + list_item(item, indent))
        if not front.key(key):
            yield self._replaced(key, [item])
        if (bracket := self._lines.text.rfind("]", start, end)) > 0:
            last = start + len(self._lines.text[start:bracket].rstrip())
            for at in (last, bracket):  # the second, where a comment follows the last item
                for comma in (", ", " "):
                    yield Edit(at, at, comma + spelled(item, toml=front.is_toml))

    def _checked(self, ways: Iterable[list[Edit]], values: Mapping[str, Value]) -> list[Edit]:
        """The first way after which the keys have these values, and nothing else has changed."""
        front = self.front
        wanted = _by_canonical_key(front) | _as_read(values)
        for edits in ways:
            try:
                text = applied(self._lines.text.encode(), edits).decode()
                after = front_matter.read(text.split("\n"))
            except UnreadableError as error:
                raise KbError(f"{self._path}: kb could not read the note back: {error}.") from None
            if _by_canonical_key(after) == wanted and (front.problem or not after.problem):
                return edits
        raise KbError(
            f"{self._path}:{front.first or 1}: kb cannot write {', '.join(values)} into this front "
            "matter and keep the rest as it is. Mend what kb lint reports, or add it by hand."
        )


def _is_plain(text: str) -> bool:
    try:
        is_same = bool(_PLAIN.fullmatch(text)) and yaml.safe_load(text) == text
    except ValueError:  # shaped like a date, but not one
        return False
    return is_same and not re.fullmatch(r"[\d.eE+-]+", text)


def _fits_single_quotes(text: str) -> bool:
    return "'" not in text and text.isprintable()


def _indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" "))]


def _by_canonical_key(front: FrontMatter) -> dict[str, Any]:
    return {canonical_key(key): value for key, value in front.values.items()}


def _as_read(value: Value) -> Any:
    """kb reads every scalar as text."""
    if isinstance(value, Mapping):
        return {key: _as_read(item) for key, item in value.items()}
    if isinstance(value, str | bool):
        return value if isinstance(value, str) else spelled(value)
    return list(map(_as_read, value))
