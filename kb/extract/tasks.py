"""Open work in a note: unchecked tasks, and the items of its Next sections."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb.extract.tree.parts import Part, cleaned
from kb.text.words import LESSON_KINDS, gathers_lessons

_BOX = re.compile(r"\[([ xX-])\]\s+")
_FINISHED = re.compile(r"(?i)[*_]{0,3}(?:~~|<(?:s|del|strike)>|[✅✓✔☑])")
_CHECKLIST = re.compile(
    r"(?i)\bcheck-?lists?\b|definition of done|pre-?flight|\btemplate\W*$"
    r"|^\W*(?:before|when|whenever|every|each|for (?:each|every)) "
)


class Tasks(NamedTuple):
    """Tasks, each as one line of Markdown with its line number."""

    open: list[tuple[str, int]]
    ticked: list[str]
    reusable: list[tuple[str, int]]  # the boxes of checklists that are meant to stay empty


def read(note: Part, *, is_form: bool) -> Tasks:
    """In a form, such as a template or a guide for contributors, every list is reusable."""
    work = Tasks([], [], [])
    _collect(note, work, is_form or bool(_CHECKLIST.search(note.name) and "list" in note.name))
    return Tasks(sorted(work.open, key=lambda task: task[1]), work.ticked, work.reusable)


def _collect(part: Part, work: Tasks, is_checklist: bool) -> None:
    if part.kind == "next":
        is_checklist = False
        work.open.extend(task for task in _listed(part) if task[0])
    # Somebody works through a list that has a tick in it, whatever it is called.
    in_use = any(child.text.startswith(("[x] ", "[X] ")) for child in part.children)
    introduced = False
    for child in part.children:
        if child.shape == "paragraph":
            introduced = child.text.endswith(":") and bool(_CHECKLIST.search(child.text[:200]))
        elif child.shape == "item" and (box := _BOX.match(child.text)):
            text = _one_line(child.text[box.end() :])
            if text and box[1] == " " and not _FINISHED.match(text):
                is_reusable = (is_checklist or introduced) and not in_use
                (work.reusable if is_reusable else work.open).append((text, child.line))
            elif text:
                work.ticked.append(text.strip("~"))
        if child.children:
            _collect(
                child,
                work,
                is_checklist or (bool(child.name or child.kind) and _names_a_checklist(child)),
            )


def _names_a_checklist(part: Part) -> bool:
    is_advice = part.kind in LESSON_KINDS or gathers_lessons(part.name)
    return is_advice or bool(_CHECKLIST.search(part.name))


def _listed(part: Part) -> Iterator[tuple[str, int]]:
    """The tasks under a `Next` marker that have no box."""
    if not part.children and part.title:
        yield part.title, part.line
    for child in part.children:
        text = child.text if child.shape in ("item", "paragraph", "label") else ""
        if child.shape in ("section", "titled") and child.kind != "next":
            if not any(_BOX.match(inner.text) for inner in child.children):
                text = re.sub(r"^\d+[.)] ", "", child.name)
        introduces = child.shape != "item" and text.rstrip("*_").endswith(":")
        if child.shape == "label" and child.kind != "next" and (introduces or not text):
            yield from _listed(child) if child.children else ()
        elif text and not (introduces or _BOX.match(text) or _FINISHED.match(text)):
            if child.kind not in ("next", "fact"):
                yield _one_line(text), child.line


def _one_line(text: str) -> str:
    return " ".join(cleaned(text).split())
