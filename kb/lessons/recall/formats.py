"""Recalled lessons as text for a terminal or an agent."""

from kb.model import Recall, RecalledLesson
from kb.text.names import counted

_LABELS = {"dead-end": "Dead end", "root-cause": "Root cause"}


def headline_of(lesson: RecalledLesson) -> str:
    """The headline, marked so that a dead end or stale advice is not taken for advice."""
    label = _LABELS.get(lesson.kind, "")
    is_labelled = not label or lesson.headline.lower().startswith(label.lower())
    marked = lesson.headline if is_labelled else f"{label}: {lesson.headline}"
    return marked + " (stale)" * lesson.stale


def lesson_text(lesson: RecalledLesson, *, full: bool = False) -> str:
    lines = [f"## {headline_of(lesson)}"]
    if full and lesson.text != lesson.headline:
        lines.append(lesson.text)
    if lesson.fix:
        lines.append(f"Fix: {lesson.fix}")
    sources = ", ".join(f"{source.path}:{source.line}" for source in lesson.sources[:3])
    return "\n".join([*lines, f"Why: {'; '.join(lesson.reasons)}", f"Source: {sources}"])


def left_out(count: int) -> str:
    return f"\n\n({counted(count, 'more lesson')} left out)" if count else ""


def as_text(recall: Recall, *, full: bool = False) -> str:
    text = "\n\n".join(lesson_text(lesson, full=full) for lesson in recall.lessons)
    return (text + left_out(recall.omitted)).strip()
