"""How to look for a note's lessons, which depends on what the note is for."""

from collections import Counter
from collections.abc import Iterable

from kb.extract.lessons import agent_rules, prose
from kb.extract.lessons.finding import Finder, LessonPart
from kb.extract.purpose import Purpose
from kb.extract.tree.parts import Part

_SHORTEST_OPENING = 80  # characters


def repeated_names(notes: Iterable[Part]) -> set[str]:
    """The headings and labels that several parts of a file have."""
    counts = Counter(
        name
        for note in notes
        for part in note.walk()
        for name in {child.name for child in part.children if child.name}
    )
    return {name for name, count in counts.items() if count > 1}


def is_collection(note: Part, purpose: Purpose) -> bool:
    """Whether a note is a list of lessons. One with a Problem and a Solution section is not."""
    kinds = {child.kind for child in note.children if child.shape == "section" and not child.title}
    return purpose.gathers and not {"problem", "fix"} <= kinds


def lessons_in(
    note: Part, purpose: Purpose, repeated: set[str], *, is_entry: bool
) -> list[LessonPart]:
    if purpose.is_template:
        return []
    tells_a_problem = note.first("problem", "root-cause", "fix") is not None
    is_card = purpose.is_card or (tells_a_problem and not purpose.is_guide)
    has_consequences = any(child.name.lower() == "consequences" for child in note.children)
    finder = Finder(
        repeated,
        rules=is_entry or (is_card and not purpose.is_plan) or purpose.gathers,
        only_marked=purpose.is_changelog or (purpose.is_plan and not purpose.gathers),
        is_english=any(" the " in part.text for part in note.walk()),
        decisions=purpose.is_decision or (has_consequences and not purpose.is_plan),
    )
    if is_entry and (purpose.gathers or purpose.among_lessons):
        return finder.in_collection(note)
    marked = finder.marked_in(note)
    if purpose.has_rules and not purpose.gathers:
        return agent_rules.beside(marked, note)
    if purpose.is_changelog:  # `- **gotchas**: add a note` names the scope of a change
        return [
            f for f in marked if f.part.shape != "item" or f.implied or prose.explains(f.part.text)
        ]
    if note.kind in ("lesson", "dead-end") and note.title and not purpose.gathers:
        return marked or [LessonPart(note, note.kind)]
    if purpose.is_lesson and not (purpose.gathers or marked):
        return [LessonPart(note)]
    if is_collection(note, purpose) or (note.kind == "lesson" and not note.title):
        # In the report of one day's work, only the marked sections are lessons.
        return marked if marked and purpose.is_dated else finder.gathered_in(note)
    if purpose.among_lessons and not (tells_a_problem and marked):
        return finder.in_collection(note)
    if purpose.is_plan or any(found.kind != "dead-end" for found in marked):
        return marked
    gist = _gist(note, purpose)
    return [*marked, LessonPart(gist, implied=True)] if gist else marked


def _lists_changes(part: Part) -> bool:
    """Whether a part is a bare list that gives no reason, as in a log of work."""
    is_list = all(child.shape != "paragraph" or child.text.endswith(":") for child in part.children)
    return bool(part.children) and is_list and not any(prose.explains(p.text) for p in part.walk())


def _gist(note: Part, purpose: Purpose) -> Part | None:
    """What a card with no lesson has to tell: how a bug ended, or why a change was made."""
    if purpose.is_runbook:
        return note.first("fix")
    if purpose.is_trouble:
        paragraphs = (part for part in note.walk() if part.shape == "paragraph")
        opening = next((p for p in paragraphs if len(p.text) > _SHORTEST_OPENING), None)
        gist = note.first("fix", "summary", "problem") or (opening if purpose.is_solution else None)
        return None if gist and _lists_changes(gist) and not note.first("problem") else gist
    summary = note.first("summary") if purpose.is_card else None
    return summary if summary and any(prose.explains(p.text) for p in summary.walk()) else None
