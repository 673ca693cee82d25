"""Triggers as a note writes them: a list in its front matter, or a mapping in a comment."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from kb.errors import UnreadableError
from kb.parse import front_matter
from kb.parse.comments import Comment
from kb.parse.front_matter import FrontMatter
from kb.parse.records import StoredTrigger
from kb.settings import unknown
from kb.text.lines import Lines
from kb.text.spans import Span

KEYS = ("paths", "regex", "pattern", "language", "error", "command", "except")
_MARK = re.compile(r"(?i)kb-([a-z]+(?:-[a-z]+)*)[ \t]*:?\s*")
_ITEM = re.compile(rf"(?i)[-{{] *(?:{'|'.join(KEYS)}) *:")
_EXAMPLE = '<!-- kb-trigger: {"paths": ["src/**"], "regex": "\\\\bopen\\\\("} -->'
_NEAR = 0.8  # how alike a key and one of `KEYS` are, for it to be a slip of the pen


def in_front_matter(front: FrontMatter, lines: Lines) -> tuple[list[StoredTrigger], Span]:
    """The triggers, and their first and last line. Any other value is an ordinary field."""
    key = front.key("triggers")
    items = front.values[key] if key else None
    if not items:
        return [], (0, 0)
    first, last, starts = front_matter.list_lines(lines.all, "triggers", len(items))
    if front.problem and first <= front.problem.line <= last:
        # kb's guess at faulty YAML is good enough for a title, but not for an expression.
        if _ITEM.search(lines.between(first, last)):
            fault = "its YAML is not valid. Put each value in single quotes"
            return [StoredTrigger({}, front.problem.line, fault)], (first, last)
    if not (isinstance(items, list) and _are_triggers(items)):
        return [], (0, 0)
    return list(map(checked, items, starts)), (first, last)


def name_of(comment: Comment) -> str:
    """`trigger` for `<!-- kb-trigger: … -->`, also if misspelled. Empty if it is not for kb."""
    mark = _MARK.match(comment.text)
    name = mark[1].lower() if mark else ""
    return "trigger" if name == "trigger" or (name and _is_near(name, ("trigger",))) else name


@lru_cache(maxsize=256)
def _is_near(word: str, known: tuple[str, ...]) -> bool:
    from difflib import get_close_matches

    return bool(get_close_matches(word, known, 1, _NEAR))


def mappings_in(comment: Comment) -> list[dict[str, Any] | None]:
    """After its name, a comment holds a mapping or a list of them. None is anything else."""
    value = _loaded(_MARK.sub("", comment.text, count=1)) if comment.is_closed else None
    items = value if isinstance(value, list) and value else [value]
    return [item if isinstance(item, dict) else None for item in items]


def in_comment(comment: Comment) -> Iterator[StoredTrigger]:
    for mapping in mappings_in(comment):
        if mapping is None:
            yield StoredTrigger({}, comment.line, f"kb cannot read it. Write it as in {_EXAMPLE}")
        else:
            yield checked(mapping, comment.line)


def _loaded(text: str) -> Any:
    """Numbers stay text, as they do in front matter."""
    with suppress(ValueError, RecursionError):
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
    # The first line has lost its indentation, so the others are tried with theirs and without.
    for lines in (text.split("\n"), map(str.strip, text.split("\n"))):
        with suppress(UnreadableError):
            front = front_matter.read(["---", "said:", *(f"  {line}" for line in lines), "---"])
            if not front.problem:
                return front.values.get("said")
    return None


def _are_triggers(items: list[Any]) -> bool:
    """Beside a right key, a misspelled one makes a faulty trigger, and not an ordinary field."""
    if not all(isinstance(item, dict) and item for item in items):
        return False
    keys = [{key.lower() for key in item} for item in items]
    every = {key for own in keys for key in own}
    are_near = all(_is_near(key, KEYS) for key in every)
    return any(own.issubset(KEYS) for own in keys) or (are_near and not every.isdisjoint(KEYS))


def checked(mapping: dict[str, Any], line: int) -> StoredTrigger:
    trigger = StoredTrigger(mapping, line)
    return trigger._replace(fault=next(_faults(trigger), ""))


def _faults(trigger: StoredTrigger) -> Iterator[str]:
    """What is wrong with its shape. Its expressions are judged when they are compiled."""
    fields = trigger.fields
    for key, value in fields.items():
        if key not in KEYS:
            yield unknown("key", key, KEYS).rstrip(".")
        elif key in ("paths", "except"):
            listed = value if isinstance(value, list) else [value]
            if not (listed and all(map(_is_path_pattern, listed))):
                yield f"{key} must be a list of path patterns in single quotes"
        elif not (value and isinstance(value, (str, dict) if key == "pattern" else str)):
            yield f"its {key} must be text in single quotes"
    if not fields or ("language" in fields and "pattern" not in fields):
        yield "a language goes with a pattern" if fields else "it is empty"


def _is_path_pattern(item: object) -> bool:
    return isinstance(item, str) and bool(item.strip("! ")) and "\0" not in item


def settled_in(comment: Comment) -> Iterator[tuple[str, str]]:
    """For `<!-- kb-settled: … -->`: the kind of audit item, with each thing that it is `about`."""
    for mapping in filter(None, mappings_in(comment)):
        about = mapping.get("about") or ""
        for name in about if isinstance(about, list) else [about]:
            yield str(mapping.get("kind", "")).lower(), str(name)
