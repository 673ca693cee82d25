"""An agent's edit, and the file's text before and after it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb.text.lines import LINE_END

_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?", re.MULTILINE)
_MOVED = re.compile(r"^\*\*\* Move to: (.+)", re.MULTILINE)
_HUNK_START = re.compile(r"^@@.*\n?", re.MULTILINE)


class Replacement(NamedTuple):
    old: str
    new: str
    is_everywhere: bool = False


class ToolEdit(NamedTuple):
    """Either `replacements`, or the whole new `content`. Some agents also give the `original`."""

    path: str
    replacements: tuple[Replacement, ...] = ()
    content: str | None = None
    original: str | None = None

    def texts(self, on_disk: str) -> tuple[str | None, str]:
        """The text before and after, with LF line ends. None means that the former is unknown.

        A hook may run before the edit is written or after it, so `on_disk` may be either text.
        """
        if self.original is not None:
            return _with_lf(self.original), on_disk
        if self.content is not None:
            content = _with_lf(self.content)
            return (None if content == on_disk else on_disk), content
        steps = [
            Replacement(_with_lf(old), _with_lf(new), rest) for old, new, rest in self.replacements
        ]
        if steps and (before := _undone(on_disk, steps)) is not None:
            return before, on_disk
        if steps and (after := _applied(on_disk, steps)) is not None:
            return on_disk, after
        return None, on_disk


def _with_lf(text: str) -> str:
    return LINE_END.sub("\n", text.removeprefix("\ufeff"))


def _undone(text: str, steps: list[Replacement]) -> str | None:
    for old, new, _ in reversed(steps):
        if not new or text.count(new) != 1 or (old in text and old not in new):
            return None
        text = text.replace(new, old)
    return text


def _applied(text: str, steps: list[Replacement]) -> str | None:
    for old, new, is_everywhere in steps:
        if old not in text or (old in new and new in text):
            return None
        text = text.replace(old, new, -1 if is_everywhere else 1)
    return text


def edits_in_patch(patch: str) -> Iterator[ToolEdit]:
    """The edits of an `apply_patch` call, whose hunks have context but no line numbers."""
    _, *parts = _PATCHED_FILE.split(_with_lf(patch).partition("\n*** End Patch")[0] + "\n")
    for action, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if action != "Update":
            yield ToolEdit(path.strip(), content=_side(body, "+") if action == "Add" else "")
            continue
        moved = _MOVED.search(body)
        sides = ((_side(hunk, " -"), _side(hunk, " +")) for hunk in _HUNK_START.split(body))
        steps = tuple(Replacement(old, new) for old, new in sides if old != new)
        yield ToolEdit((moved[1] if moved else path).strip(), steps)


def _side(hunk: str, signs: str) -> str:
    """The old or the new lines of a hunk. An empty line is context whose space was left out."""
    lines = [line or " " for line in hunk.split("\n")[:-1]]
    return "".join(line[1:] + "\n" for line in lines if line[0] in signs)
