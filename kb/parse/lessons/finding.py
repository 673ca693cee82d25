"""Which parts of a note are lessons."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from kb.parse.lessons import prose
from kb.parse.parts import Part
from kb.text.words import gathers_lessons

_MARKED = ("lesson", "dead-end")
_TELLING = ("problem", "fix", "root-cause", "lesson", "summary", "decision")
_HEADED = ("section", "titled", "group", "callout")
_LISTED = ("item", "row")
_INTRODUCTORY = re.compile(r"(?i)\W*(?:overview|introduction|background|context)\W*")
_SEVERAL = re.compile(r"(?i)s\b|learned|learnt")


class Found(NamedTuple):
    part: Part
    kind: str = "lesson"
    implied: bool = False  # no marker calls it a lesson: it is a cause, a fix or a decision


class Finder:
    """`repeated` holds the headings and labels that recur in the file, and so name fields."""

    def __init__(self, repeated: Container[str], *, rules: bool, fixes: bool, decisions: bool):
        self._repeated = repeated
        self._rules = rules  # whether `Rules` stands over advice, and not over a specification
        self._fixes = fixes
        self._decisions = decisions

    def marked_in(self, part: Part) -> list[Found]:
        """The lessons of a part that is not itself about lessons."""
        found: list[Found] = []
        for child in part.children:
            if child.kind == "aside":
                continue
            if child.kind in _MARKED:
                is_specification = not self._rules and child.name.lower().endswith("rules")
                found += [] if is_specification else self._marked(child)
            elif child.name and child.shape != "item" and gathers_lessons(child.name):
                found += self.gathered_in(child)
            elif child.children:
                found += self.marked_in(child)
        if part.shape != "note" and (part.shape == "label" or (part.kind and not part.title)):
            return found  # a field speaks of the part around it
        if any(f.kind == "lesson" and not f.implied for f in found):
            is_card = part.first("problem", "fix") is not None
            return [f for f in found if not (f.implied and is_card)]
        if sum(f.implied for f in found) > 1:
            return found
        implied = self._implied(part)
        return [f for f in found if not f.implied] + implied if implied else found

    def _implied(self, part: Part) -> list[Found]:
        if causes := list(part.fields("root-cause")):
            return [Found(cause, "root-cause", True) for cause in causes]
        fix = part.first("fix")
        if self._fixes and fix and (part.kind == "problem" or part.first("problem")):
            return [Found(fix if part.shape == "note" else part, implied=True)]
        decision = part.first("decision") if self._decisions else None
        return [Found(decision, implied=True)] if decision else []

    def _marked(self, part: Part) -> list[Found]:
        """The lessons under a marker such as `Prevention` or `Rule:`."""
        is_plural = part.kind == "dead-end" or _SEVERAL.search(part.name.removesuffix(part.title))
        if part.shape == "section" and (is_plural or not part.title):
            return self.gathered_in(part, part.kind)
        if is_plural and part.children and part.children[0].shape in _LISTED:
            return self.gathered_in(part, part.kind)
        return [Found(part, part.kind)]

    def gathered_in(self, part: Part, kind: str = "lesson") -> list[Found]:
        """One lesson for each of the parallel parts under a title about lessons."""
        children = [child for child in part.children if child.kind not in ("fact", "aside")]
        fields = {child.kind for child in children if child.shape != "section" or not child.title}
        if "fix" in fields and fields & {"problem", "root-cause"} and not _is_list(children):
            return self.in_collection(part, kind)
        titles = sum(child.shape == "label" for child in children) > 1 and not fields & {*_TELLING}
        headed: list[Part] = []
        loose: list[Part] = []
        for child in children:
            is_titled = child.shape == "label" and (
                child.kind in _MARKED or (titles and child.title)
            )
            (headed if child.shape in _HEADED or is_titled else loose).append(child)
        found = [f for child in headed for f in self._headed(child, kind)]
        units = list(_units(loose, is_file=part.shape == "note", has_more=bool(found)))
        if len(units) == 1 and units[0].shape == "group" and not headed:
            return [Found(part, kind)]
        for unit in units:
            if unit.kind in _MARKED:
                found += self._marked(unit)
            else:
                found += [Found(unit, kind)] if unit.shape == "group" else self._headed(unit, kind)
        return sorted(found, key=lambda f: f.part.line)

    def _headed(self, part: Part, kind: str) -> list[Found]:
        if part.kind in _MARKED:
            return self._marked(part)
        if part.kind in ("next", "summary") or _INTRODUCTORY.fullmatch(part.name):
            return self.marked_in(part)
        if part.shape == "section" and gathers_lessons(part.name):
            return self.gathered_in(part, kind)
        return self.in_collection(part, kind)

    def in_collection(self, part: Part, kind: str = "lesson") -> list[Found]:
        """A part among lessons is either one lesson or a topic that gathers several."""
        if part.shape == "row":
            return [Found(part, kind)]
        own = [c for c in part.children if c.kind in _TELLING and not _is_subject(c)]
        if own and not _is_list(own):
            inner = [f for f in self.marked_in(part) if f.part not in own]
            is_split = sum(f.kind == "lesson" for f in inner) > 1
            return inner if is_split else [Found(part, kind)]
        if self._is_topic(part):
            return self.gathered_in(part, kind)
        return [Found(part, kind)]

    def _is_topic(self, part: Part) -> bool:
        children = [c for c in part.children if c.kind not in ("fact", "aside")]
        children = [c for c in children if c.shape != "rule"]
        if len({c.name for c in children if c.name in self._repeated and not c.kind}) > 1:
            return False
        opening = children[0] if children and children[0].shape == "paragraph" else None
        says = prose.is_statement(part.title)
        if any(c.shape == "section" and (c.title or c.children[1:]) for c in children):
            return not (says and opening)
        parallel = [c for c in children if c.shape in (*_LISTED, *_HEADED) or _is_subject(c)]
        parallel = [c for c in parallel if c.kind != "generic"]
        if len(parallel) < 2 or says or prose.are_steps(parallel):
            return False
        if opening is None:
            return children[0].shape != "code"
        if part.shape == "item":
            return not part.title and prose.is_heading_like(opening.text)
        titled = sum(bool(c.title) for c in parallel)
        return prose.is_preamble(opening.text) or (len(opening.text) < 120 and titled > 2)


def _is_subject(part: Part) -> bool:
    """Whether a part such as `Problem: port is taken` is a subject of its own, not a field."""
    is_whole = part.kind in _MARKED or part.first("fix", "lesson") is not None
    return bool(part.title) and part.shape != "label" and (is_whole or not part.kind)


def _is_list(parts: list[Part]) -> bool:
    """Whether these are several of one kind, as in a list of rules."""
    kinds = [part.kind for part in parts]
    return len(kinds) > 1 and len(set(kinds)) == 1 and parts[0].shape in ("item", "section")


def _units(parts: list[Part], *, is_file: bool, has_more: bool) -> Iterator[Part]:
    """The items, rows and stretches of prose that stand directly under a title about lessons."""
    runs: list[list[Part]] = [[]]
    for part in parts:
        run = runs[-1]
        if part.shape == "rule":
            runs.append([])
        elif part.shape in _LISTED:
            introduced = run and run[0].shape not in _LISTED and not is_file
            if introduced and not prose.is_preamble(run[0].text):
                run.append(part)
            else:
                runs.append([part])
        elif run and part.shape != "code" and (run[0].shape in _LISTED or _opens(part, is_file)):
            runs.append([part])
        else:
            run.append(part)
    runs = [run for run in runs if run]
    listed = [run[0] for run in runs if run[0].shape in _LISTED]
    if len(listed) > 1 and prose.are_steps(listed):
        runs, listed = [[part for run in runs for part in run]], []
    for run in runs:
        first = run[0]
        if listed and first.shape in _LISTED:
            first.last = run[-1].last  # code that follows an item shows that item
            yield first
        elif prose.is_preamble(first.text):
            continue
        elif not (listed or has_more) or (not is_file and prose.stands_alone(run)):
            yield Part("group", first.line, run[-1].last, rest=first.line, children=run)


def _opens(part: Part, is_file: bool) -> bool:
    """In a file of lessons with nothing but prose, each paragraph is one."""
    return is_file and part.shape == "paragraph" and not prose.leans(part.text)
