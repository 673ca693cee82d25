"""An engineering journal and QA cards that bring a lesson back when it applies.

The names in `__all__` are the public API. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kb.api import KnowledgeBase
    from kb.errors import KbError
    from kb.model import (
        AuditItem,
        Dismissal,
        Finding,
        FiredLine,
        Hit,
        Lesson,
        LineRange,
        Note,
        Recall,
        RecalledLesson,
        Source,
        Trial,
    )
    from kb.write import accept, add_trigger, dismiss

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


def __getattr__(name: str) -> object:
    """Import on first use, so that `kb --help` pays for none of the library."""
    if name not in __all__:
        raise AttributeError(f"module 'kb' has no attribute {name!r}")
    module = {"KbError": "errors", "KnowledgeBase": "api"}.get(name, "model")
    return getattr(import_module("kb.write" if name.islower() else f"kb.{module}"), name)
