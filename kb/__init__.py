"""An engineering journal and QA cards that bring a lesson back when it applies.

The names in `__all__` are the public API. Every submodule is internal.
"""

from typing import TYPE_CHECKING

from kb.system import lazy

if TYPE_CHECKING:
    from kb.api import KnowledgeBase
    from kb.errors import KbError
    from kb.model import Finding, Hit, Lesson, LineRange, Note, Recall, RecalledLesson, Source
    from kb.reports import AuditItem, Dismissal, FiredLine, Trial
    from kb.write import accept, add_trigger, dismiss
else:
    __getattr__ = lazy.exports(__name__)

__version__ = "0.3.0"
__all__ = [
    "AuditItem",
    "Dismissal",
    "Finding",
    "FiredLine",
    "Hit",
    "KbError",
    "KnowledgeBase",
    "Lesson",
    "LineRange",
    "Note",
    "Recall",
    "RecalledLesson",
    "Source",
    "Trial",
    "accept",
    "add_trigger",
    "dismiss",
]
