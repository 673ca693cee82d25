"""The audit: what needs a hand, most useful first, with the command that settles it."""

import math
from collections import Counter

from kb.audit.kinds import Auditor
from kb.errors import KbError
from kb.model import AUDIT_KINDS, AuditItem
from kb.resolve.workspace import Workspace
from kb.settings import unknown
from kb.text import limits

_LATER_IN_NOTE = 0.7  # of the score of the item before, so that no one note fills the list


def audit(workspace: Workspace, kind: str | None = None, limit: int | None = 0) -> list[AuditItem]:
    """The items of all kinds, or of one. A `limit` of 0 takes all."""
    if kind and kind not in AUDIT_KINDS:
        raise KbError(unknown("kind", kind, AUDIT_KINDS))
    auditor = Auditor(workspace)
    scored = [
        (worth * (1 + math.log2(1 + auditor.activity.heat(lesson))), item)
        for name in ([kind] if kind else AUDIT_KINDS)
        for lesson, worth, item in auditor.of_kind(name)
    ]
    before: Counter[tuple[str, str]] = Counter()
    ranked = []
    for score, item in sorted(scored, key=lambda pair: -pair[0]):
        ranked.append((score * _LATER_IN_NOTE ** min(before[item.kind, item.path], 5), item))
        before[item.kind, item.path] += 1
    ranked.sort(key=lambda pair: -pair[0])
    return [item for _, item in ranked[: limits.at_most(limit)]]
