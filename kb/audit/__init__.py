"""The audit: what needs a hand, most useful first, with the command that settles it."""

import math
from collections import Counter

from kb.audit.kinds import Auditor, Weighed, is_record
from kb.errors import KbError
from kb.reports import AUDIT_KINDS, AuditItem
from kb.resolve.workspace import Workspace
from kb.settings import unknown
from kb.text import limits

_LATER_IN_FILE = 0.7  # a factor for each earlier item of the file, so that none fills the list
_REPEATED = 0.3  # a factor for an item about the same lesson or symbol as an earlier one
_IN_A_RECORD = 0.1  # a factor for a note that nobody keeps up to date
_ASKED_FIRST = ("stale", "duplicate", "no-lesson")


def audit(workspace: Workspace, kind: str | None = None, limit: int | None = 0) -> list[AuditItem]:
    """The items of all kinds, or of one. A `limit` of 0 takes all."""
    if kind and kind not in AUDIT_KINDS:
        raise KbError(unknown("kind", kind, AUDIT_KINDS))
    auditor = Auditor(workspace)
    kinds = [kind] if kind else AUDIT_KINDS
    every = [found for name in kinds for found in auditor.of_kind(name)]
    # A lesson that may be retired, or give way to a written one, needs no trigger yet.
    doubted = {found.item.id for found in every if found.item.kind in _ASKED_FIRST}
    scored = [
        (_score(auditor, found), found)
        for found in every
        if found.item.kind != "no-trigger" or doubted.isdisjoint(found.ids)
    ]
    before: Counter[tuple[str, str]] = Counter()
    named: set[str] = set()
    ranked = []
    for score, found in sorted(scored, key=lambda pair: -pair[0]):
        item, names = found.item, found.names
        score *= _LATER_IN_FILE ** min(before[item.kind, item.path], 5)
        is_repeated = not named.isdisjoint((*found.ids, *names))
        ranked.append((score * _REPEATED if is_repeated else score, item))
        before[item.kind, item.path] += 1
        named.update((item.id, *names))
    ranked.sort(key=lambda pair: -pair[0])
    return [item for _, item in ranked[: limits.at_most(limit)]]


def _score(auditor: Auditor, found: Weighed) -> float:
    score = found.worth * (1 + math.log2(1 + auditor.activity.heat(found.lesson)))
    return score * _IN_A_RECORD if is_record(found.lesson.note) else score
