"""Changing some characters of a note and no other byte."""

import difflib
import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from kb.errors import KbError, UnreadableError
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.system import files
from kb.text import limits
from kb.text.lines import decode, digest_of
from kb.text.secrets import masked


class Edit(NamedTuple):
    """Offsets count as reading does: with LF line ends and no BOM."""

    start: int
    end: int
    text: str


def applied(data: bytes, edits: Iterable[Edit]) -> bytes:
    typed = data.decode("utf-8")
    bom = int(typed.startswith("\ufeff"))
    doubled = [pair.start() - bom - count for count, pair in enumerate(re.finditer("\r\n", typed))]
    line_end = files.line_end_of(typed)
    parts, done = [], 0
    for edit in sorted(set(edits)):
        start, end = (bom + at + bisect_left(doubled, at) for at in edit[:2])
        parts += [typed[done:start], edit.text.replace("\n", line_end)]
        done = end
    return "".join([*parts, typed[done:]]).encode()


def readable(path: str, data: bytes) -> bytes:
    """`data`, provided that its size and its bytes would not keep kb from reading the note."""
    try:
        limits.check_file(len(data))
        decode(data)
    except UnreadableError as error:
        raise _unreadable(path, str(error)) from None
    return data


def _unreadable(path: str, cause: str) -> KbError:
    return KbError(f"{path} was not written, because kb could not read it back: {cause}.")


class Rewrite(NamedTuple):
    """A file's bytes before and after. None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None

    @classmethod
    def of(cls, workspace: Workspace, path: str, edits: Iterable[Edit]) -> "Rewrite":
        """The note with these edits, which count in the text that the workspace has read."""
        unsaved = workspace.texts.overlay.get(path)
        file = workspace.settings.root / path
        before = files.current(file) if unsaved is None else unsaved.encode()
        if before is None or digest_of(before) != workspace.store.digest(path):
            raise KbError(f"{path} changed while kb was working. Run the command again.")
        try:
            after = applied(before, edits)
        except UnicodeEncodeError:
            raise KbError("the text is not UTF-8. Check the terminal's encoding.") from None
        return cls(path, before, readable(path, after))

    @classmethod
    def to(cls, settings: Settings, path: str, text: str | None) -> "Rewrite":
        """One of kb's own files with a new text, in the line ends that the file has."""
        before = files.current(settings.root / path)
        line_end = files.line_end_of((before or b"").decode(errors="replace"))
        return cls(path, before, None if text is None else text.replace("\n", line_end).encode())

    @property
    def text(self) -> str:
        """`after` as kb reads it."""
        return decode(self.after or b"")

    def read_back(self, workspace: Workspace) -> Workspace:
        """The workspace with this note rewritten. Raises `KbError` if kb could not read it."""
        after = workspace.changed({self.path: self.text})
        if not after.store.notes_in(self.path):
            raise _unreadable(self.path, after.store.problems()[self.path][0].message)
        return after

    def write(self, settings: Settings) -> None:
        if self.after is not None:
            files.replace(settings.root / self.path, self.before, self.after)
        elif self.before is not None:
            files.remove(settings.root / self.path, self.before)

    def undo(self, settings: Settings) -> None:
        if files.current(settings.root / self.path) == self.after:
            Rewrite(self.path, self.after, self.before).write(settings)

    def diff(self) -> str:
        """For showing, so secrets are masked."""
        old, new = (masked(decode(data or b"")).split("\n") for data in (self.before, self.after))
        return "\n".join(
            difflib.unified_diff(old, new, f"a/{self.path}", f"b/{self.path}", lineterm="")
        )
