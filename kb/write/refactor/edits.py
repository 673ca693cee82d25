"""Changing some characters of a note and no other byte."""

import difflib
import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from kb.errors import KbError
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.system import files
from kb.text.lines import decode, digest_of
from kb.write.documents import Document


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


@dataclass(frozen=True)
class Change:
    path: str
    before: bytes
    after: bytes

    @classmethod
    def of(cls, workspace: Workspace, path: str, edits: Iterable[Edit]) -> "Change":
        before = (workspace.settings.root / path).read_bytes()
        if digest_of(before) != workspace.store.digest(path):
            raise KbError(f"{path} changed while kb was working. Run the command again.")
        return cls(path, before, applied(before, edits))

    def document(self, settings: Settings, path: str | None = None) -> Document:
        return Document(path or self.path, decode(self.after), settings)

    def write(self, settings: Settings) -> None:
        files.replace(settings.root / self.path, self.before, self.after)

    def diff(self) -> str:
        old, new = (decode(data).split("\n") for data in (self.before, self.after))
        return "\n".join(
            difflib.unified_diff(old, new, f"a/{self.path}", f"b/{self.path}", lineterm="")
        )
