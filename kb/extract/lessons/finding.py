"""Which parts of a note are lessons."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from kb.extract.lessons import shapes, untitled
from kb.extract.lessons.shapes import HEADED, LISTED, MARKED, TELLING
from kb.extract.tree.parts import Part
from kb.extract.unfilled import PLACEHOLDER_TITLE
from kb.text.words import gathers_lessons, records_work

_EXAMPLE = re.compile(r"(?i)\W*correct(?:$| [-–—(]|:)")  # beside `Wrong`, it solves no problem
_SEVERAL = re.compile(r"(?i)s\b|learned|learnt")


class LessonPart(NamedTuple):
    part: Part
    kind: str = "lesson"
    implied: bool = False  # no marker calls it a lesson: it is a cause, a fix or a decision


@dataclass(frozen=True)
class Finder:
    repeated: Container[str]  # headings and labels that recur in the file, and so name fields
    rules: bool  # whether a `Rules` section holds advice here; in a specification it does not
    only_marked: bool  # only a marker makes a lesson, as in a plan, whose solution is untried
    is_english: bool  # only then can kb tell a terse lesson from a bare name
    decisions: bool  # whether a `Decision` section is a lesson

    def marked_in(self, part: Part) -> list[LessonPart]:
        """The lessons of a part that is not itself about lessons."""
        found: list[LessonPart] = []
        for child in part.children:
            if child.kind == "aside" or PLACEHOLDER_TITLE.search(child.name):
                continue
            if child.kind in MARKED:
                ending = "rule" if part.shape == "row" else "rules"
                is_specification = not self.rules and child.name.lower().rstrip(".").endswith(
                    ending
                )
                found += [] if is_specification else self._marked(child)
            elif not self.only_marked and shapes.opens_a_collection(child):
                found += self.gathered_in(child)
            elif child.children:
                found += self.marked_in(child)
        if part.shape == "label" or (part.shape != "note" and part.kind and not part.title):
            return found  # a `Fix:` or the like belongs to its parent, which is judged next
        if any(f.kind == "lesson" and not f.implied for f in found):
            is_card = part.first("problem", "fix") is not None
            return [f for f in found if not (f.implied and is_card)]
        if sum(f.implied for f in found) > 1:
            return found
        implied = self._implied(part)
        return [f for f in found if not f.implied] + implied if implied else found

    def _implied(self, part: Part) -> list[LessonPart]:
        """What a solved problem or a decision teaches where nobody wrote a lesson down."""
        if causes := list(part.fields("root-cause")):
            return [LessonPart(cause, "root-cause", True) for cause in causes]
        fix = part.first("fix")
        if fix and _EXAMPLE.match(fix.name):
            fix = None
        if not self.only_marked and fix and (part.kind == "problem" or part.first("problem")):
            return [LessonPart(fix if part.shape == "note" else part, implied=True)]
        decision = part.first("decision") if self.decisions else None
        return [LessonPart(decision, implied=True)] if decision else []

    def _marked(self, part: Part) -> list[LessonPart]:
        """The lessons under a marker such as `Prevention` or `Rule:`."""
        is_plural = part.kind == "dead-end" or _SEVERAL.search(part.name.removesuffix(part.title))
        if part.shape == "section" and (is_plural or not part.title):
            return self.gathered_in(part, part.kind)
        if is_plural and part.children and part.children[0].shape in LISTED:
            return self.gathered_in(part, part.kind)
        return [LessonPart(part, part.kind)]

    def gathered_in(self, part: Part, kind: str = "lesson") -> list[LessonPart]:
        """The lessons under a title such as `Gotchas`: one for each item, row or subsection."""
        children = shapes.substance(part)
        if shapes.tell_one_story(children):
            return [LessonPart(part, kind)]
        headed, loose = shapes.headed_and_loose(children)
        # If most sections are one lesson each, so is a section that has only bullets.
        singly = 2 * sum(map(shapes.is_explained, headed)) > len(headed)
        found = [f for child in headed for f in self._parallel(child, kind, singly)]
        takes_prose = part.kind in MARKED and not gathers_lessons(part.name)
        units = untitled.lessons_among(
            loose, is_file=part.shape == "note", beside_others=bool(found), takes_prose=takes_prose
        )
        is_topic = part.shape != "note" and part.kind not in MARKED
        if is_topic and self.is_english and not gathers_lessons(part.name):
            units = untitled.without_inventory(units)
        if len(units) == 1 and units[0].shape == "group" and not headed:
            return [LessonPart(part, kind)]
        for unit in units:
            found += (
                [LessonPart(unit, kind)] if unit.shape == "group" else self._parallel(unit, kind)
            )
        return sorted(found, key=lambda f: f.part.line)

    def _parallel(self, part: Part, kind: str, singly: bool = False) -> list[LessonPart]:
        """The lessons of one item, row or subsection of a list of lessons."""
        if part.kind in MARKED:
            return self._marked(part)
        if part.kind in ("next", "summary") or (part.shape in HEADED and records_work(part.name)):
            return self.marked_in(part)
        if part.shape == "section" and shapes.opens_a_collection(part):
            return self.gathered_in(part, kind)
        return self.in_collection(part, kind, singly)

    def in_collection(
        self, part: Part, kind: str = "lesson", singly: bool = False
    ) -> list[LessonPart]:
        """A part among lessons is either one lesson or a topic that gathers several."""
        own = [c for c in part.children if c.kind in TELLING and not shapes.is_subject(c)]
        if part.shape == "row":
            return [LessonPart(part, kind)]
        if shapes.has_subtopics(part, self.repeated):
            return self.gathered_in(part, kind)
        if not own or shapes.are_alike(own):
            is_topic = shapes.is_topic(part, self.repeated, singly=singly)
            return self.gathered_in(part, kind) if is_topic else [LessonPart(part, kind)]
        listed = [f for c in own if c.kind in MARKED for f in self._marked(c) if f.part is not c]
        return listed if len(listed) > 1 else [LessonPart(part, kind)]
