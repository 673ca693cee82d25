"""What a trial, a dismissal and the audit report. Quick commands do not load these."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class FiredLine:
    """A line of a past commit on which a trigger would have fired."""

    commit: str
    path: str
    line: int
    text: str


@dataclass(frozen=True, slots=True)
class Trial:
    """On how many of the last `commits` a lesson's triggers would have `fired`, with examples.

    `id` is the lesson's or the note's, and `path` the note's. `own_fix` says whether they fire on
    the lesson's own fix, and is None if no fix is known.
    """

    id: str
    path: str
    commits: int
    fired: int
    examples: tuple[FiredLine, ...]
    own_fix: bool | None
    triggers: tuple[dict[str, Any], ...] = field(hash=False)
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Dismissal:
    """The lesson or note `id`, in the file at `path`, no longer applies in these `paths`."""

    id: str
    path: str
    paths: tuple[str, ...]
    warnings: tuple[str, ...]


AUDIT_KINDS = ("unreviewed", "no-lesson", "no-trigger", "noisy", "duplicate", "stale")


@dataclass(frozen=True, slots=True)
class AuditItem:
    """A note or a lesson that needs a hand. `kind` is one of `AUDIT_KINDS`.

    `next` is a shell command that settles it. `otherwise` settles it if `next` would be wrong.
    """

    kind: str
    id: str
    path: str
    line: int
    message: str
    next: str
    otherwise: str
