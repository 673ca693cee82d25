"""Invalid front matter: quoting the values at fault, and salvaging what quoting cannot mend."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb.parse.yaml_text import Mapping, quoted, try_mapping

KEY_LINE = re.compile(r"""(["']?)([^\W\d][\w .-]{0,80})\1:(?:[ \t]+|$)""")
TIGHT_KEY = re.compile(r"([^\W\d][\w-]{0,80}):(?!//)")  # `title:no space`
_DASHES = re.compile(r"[ \t]*(?:-[ \t]+)*")
_ITEM_KEY = re.compile(r"[a-z_][\w-]*:[ \t]+")  # in a list, `Error: x: y` is prose, not a key
_BLOCK_SCALAR = re.compile(r"[|>][-+\d]{0,2}[ \t]*(#.*)?")
_FLAT_LIST = re.compile(r"\[([^\[\]\"']*)\]")
_IN_DOUBLE_QUOTES = re.compile(r'"([^"]*)"([ \t]+#.*|[ \t]*)')
_LIST_KEYS = ("tags", "aliases", "keywords", "categories")


class _Value(NamedTuple):
    first: int  # line indexes, `last` inclusive
    last: int
    column: int
    key: str


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _values(lines: list[str]) -> Iterator[_Value]:
    """Each value that starts on the line of its key or dash, with the lines that continue it."""
    index = 0
    while index < len(lines):
        line, first = lines[index], index
        index += 1
        dashes = _DASHES.match(line)
        assert dashes is not None
        in_list = "-" in dashes[0]
        key = (_ITEM_KEY if in_list else KEY_LINE).match(line, dashes.end())
        column = key.end() if key else dashes.end()
        if not (key or in_list) or not line[column:].strip():
            continue
        margin = dashes.end() if key else _indent(line)
        last = first
        while index < len(lines) and (not lines[index].strip() or _indent(lines[index]) > margin):
            last = index if lines[index].strip() else last
            index += 1
        if not _BLOCK_SCALAR.fullmatch(line, column):
            yield _Value(first, last, column, key[0].strip(" \t:").lower() if key else "")


def with_quotes(lines: list[str]) -> list[str]:
    """`lines` with each value quoted that YAML cannot read. The number of lines is unchanged."""
    mended = list(lines)
    anchors = "".join(
        f"{name}: &{name} x\n" for name in set(re.findall(r": &(\w+)", "\n".join(lines))[:20])
    )
    for first, last, column, key in _values(lines):
        parts = [lines[first][column:], *lines[first + 1 : last + 1]]
        probe = ("k: " if key else "k:\n- ") + "\n  ".join(parts)
        opens_flow = parts[0][0] in "[{" and not re.search(r"[\]}]", parts[0])
        if opens_flow or try_mapping(anchors + probe) is not None:
            continue
        if any(_ITEM_KEY.match(part.strip()) or part.lstrip()[:2] == "- " for part in parts[1:]):
            continue  # wrongly indented keys are not part of this value
        mended[first : last + 1] = _quote(lines[first][:column], parts, key)
    return mended


def _quote(lead: str, parts: list[str], key: str) -> list[str]:
    flat = _FLAT_LIST.fullmatch(parts[0].rstrip()) if len(parts) == 1 else None
    if flat and (key in _LIST_KEYS or "," in flat[1]):
        items = [quoted(item.strip()) for item in flat[1].split(",") if item.strip()]
        return [f"{lead}[{', '.join(items)}]"]
    if len(parts) == 1 and (inside := _IN_DOUBLE_QUOTES.fullmatch(parts[0])):
        return [f"{lead}{quoted(inside[1])}{inside[2]}"]  # its backslashes were meant as such
    escaped = [part[: _indent(part)] + quoted(part.strip())[1:-1] for part in parts]
    escaped[0] = f'{lead}"{escaped[0]}'
    escaped[-1] += '"'
    return escaped


def salvage(lines: list[str]) -> Mapping:
    """Every top-level key that can be read on its own, and the raw text of those that cannot."""
    lines = [" " * len(line[: _indent(line)].expandtabs(2)) + line.lstrip(" \t") for line in lines]
    starts = [i for i, line in enumerate(lines) if _starts_key(line, lines[i - 1] if i else "")]
    values = Mapping()
    values.lines = {}
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        key, _, value = lines[start].strip().partition(":")
        key, value = key.strip("\"'"), value.strip()
        chunk = [f"{key}: {value}", *lines[start + 1 : end]]
        read = try_mapping("\n".join(chunk)) or try_mapping("\n".join(with_quotes(chunk)))
        items = [line.strip()[2:].strip("\"' ") for line in chunk[1:] if line.strip()[:2] == "- "]
        values[key] = read[key] if read and key in read else value.strip("\"'") or items
        values.lines[key] = start
    return values


def _starts_key(line: str, previous: str) -> bool:
    if KEY_LINE.match(line) or TIGHT_KEY.match(line):
        return True
    # A key indented by mistake, under a key that already has its value.
    above = KEY_LINE.match(previous.strip())
    finished = above is not None and previous.strip()[above.end() :][:1] not in ("", "|", ">")
    return finished and _indent(previous) < 2 and bool(_ITEM_KEY.match(line.strip()))
