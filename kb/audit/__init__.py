"""The audit: what needs a hand, most useful first, with the command that settles it."""

import math
from collections import Counter

from kb.audit.kinds import Auditor
from kb.errors import KbError
from kb.reports import AUDIT_KINDS, AuditItem
from kb.resolve.workspace import Workspace
from kb.settings import unknown
from kb.text import limits

_LATER_IN_FILE = 0.7  # a factor for each earlier item of the file, so that none fills the list
_LATER_FOR_LESSON = 0.3  # a factor for a lesson's later items, which its first may make needless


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
    named: set[str] = set()
    ranked = []
    for score, item in sorted(scored, key=lambda pair: -pair[0]):
        score *= _LATER_IN_FILE ** min(before[item.kind, item.path], 5)
        is_later = item.id in named or item.id.rpartition("#")[0] in named
        ranked.append((score * _LATER_FOR_LESSON if is_later else score, item))
        before[item.kind, item.path] += 1
        named.add(item.id)
    ranked.sort(key=lambda pair: -pair[0])
    return [item for _, item in ranked[: limits.at_most(limit)]]
