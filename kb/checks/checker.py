"""Running the checks on the text of a file."""

import re
from collections.abc import Container
from typing import NamedTuple

from kb.checks import cards
from kb.checks.cards import Check, FaultyCheck
from kb.checks.expressions import Region
from kb.errors import KbError
from kb.lint.ci_formats import FORBIDDEN
from kb.model import Finding
from kb.resolve.workspace import Workspace
from kb.text.names import fold, stem_of

_ALLOW = re.compile(r"(?i)kb-allow:?[ \t]+(.{1,500})")
_COMMENT_END = re.compile(r"-->|\*/|--}}|#}|%>")


class Breach(NamedTuple):
    """A place where a file has what a card forbids. `path` starts at the top of the repository."""

    check: Check
    path: str
    span: Region


class Checker:
    """The cards' checks. One that cannot be read, or that runs away, moves to `failures`."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.checks, self.failures = cards.read(workspace)

    def covering(self, path: str) -> list[Check]:
        """The checks for the file at `path`, which starts at the top. Notes have none."""
        checks = [check for check in self.checks if check.covers(path)]
        return [] if checks and self.workspace.is_note(path) else checks

    def breaches(self, path: str, text: str, lines: Container[int] | None = None) -> list[Breach]:
        """The breaches in `text`, in order. With `lines`, only those that touch one of them."""
        text = text.removeprefix("\ufeff").replace("\r\n", "\n")
        found = []
        for check in self.covering(path):
            try:
                found += [Breach(check, path, span) for span in check.search.find(text)]
            except KbError as error:
                self.checks.remove(check)
                self.failures.append(FaultyCheck(check.note, check.number, f"on {path}, {error}"))
        written = text.split("\n") if found else []
        # Two checks of one card that match at one place are one breach.
        distinct = {(breach.span[:2], breach.check.note.id): breach for breach in found}
        return [
            breach
            for _, breach in sorted(distinct.items())
            if lines is None or _touches(breach.span, lines)
            if not _is_allowed(breach, written)
        ]

    def finding(self, breach: Breach) -> Finding:
        note = breach.check.note
        headline, card = breach.check.headline, self.workspace.repository.from_root(note.path)
        message = f"{headline}{'' if headline.endswith(tuple('.!?…')) else '.'} See {card}"
        return Finding(FORBIDDEN, "error", breach.path, *breach.span[:2], message, note.id)


def _touches(span: Region, lines: Container[int]) -> bool:
    return any(line in lines for line in range(span.line, span.end_line + 1))


def _is_allowed(breach: Breach, lines: list[str]) -> bool:
    """Whether `kb-allow` is on the match's first or last line, or alone on the line above."""
    span, note = breach.span, breach.check.note
    comments = [_ALLOW.search(lines[line - 1][-2000:]) for line in (span.line, span.end_line)]
    above = _ALLOW.search(lines[span.line - 2][:2000]) if span.line > 1 else None
    if above and not any(map(str.isalnum, above.string[: above.start()])):
        comments.append(above)
    said = _COMMENT_END.sub(" ", ",".join(comment[1] for comment in comments if comment))
    names = re.split(r"[,;:\[\]\"']", said)  # an id can hold spaces, and so can a reason after it
    names += [word for name in names for word in name.split()]
    return not {fold(note.id), fold(stem_of(note.path))}.isdisjoint(map(fold, names))
