"""The rules in an agent's rule file, which mixes them with layouts, commands and examples."""

import re
from collections.abc import Iterator

from kb.extract.lessons import prose, shapes
from kb.extract.lessons.finding import LessonPart
from kb.extract.tree.parts import Part
from kb.text.words import records_work

_FEWEST_WORDS = 4
# `src/api/` — the routes
_DESCRIBES_A_NAME = re.compile(r"[*_]{0,2}`[^`]{1,200}`[*_]{0,2}(?: \([^()]*\))?(?::| [-–—→#]+) ")
_RULES = re.compile(
    r"(?i)\b(?:rules?|conventions?|standards|guidelines|principles|practices|style|naming"
    r"|requirements|constraints|invariants|always|never|avoid|do|don['’]ts?)\b"
)
_FLOW = re.compile(r"(?i)\b(?:flow|steps|procedure|lifecycle|how to)\b")
_PERSONA = re.compile(
    r"(?i)\W*(?:you(?: are|['’]re) (?:an?|the)|act as)\b"
    r"|[^.]{0,200}\b(?:in character|this (?:mode|persona|rule)|these (?:rules|instructions))\b"
)


def beside(marked: list[LessonPart], note: Part) -> list[LessonPart]:
    """The `marked` lessons, and the rules on the note's other lines."""
    taken = {line for one in marked for line in range(one.part.line, one.part.last + 1)}
    rules = (r for r in _rules_in(note) if taken.isdisjoint(range(r.line, r.last + 1)))
    return sorted([*marked, *map(LessonPart, rules)], key=lambda one: one.part.line)


def _rules_in(part: Part) -> Iterator[Part]:
    """Each item or paragraph that prescribes. The steps of a procedure are one rule."""
    children = [child for child in shapes.substance(part) if not _PERSONA.match(child.text)]
    name = "" if part.shape == "note" else part.name
    if _FLOW.search(name) and not any(map(_is_topic, children)):
        yield from [part] if any(prose.instructs(child.text) for child in children) else ()
        return
    for first, *rest in _runs(children):
        if _is_topic(first):
            yield from () if records_work(first.name) else _rules_in(first)
        elif first.shape != "paragraph":
            yield from [first] if _is_rule(first, name) else ()
        elif prose.instructs(first.text) and not prose.speaks_of_the_file(first.text):
            run = [first, *rest]
            yield Part("group", first.line, run[-1].last, rest=first.line, children=run)
        else:  # it only introduces its list
            yield from (item for item in rest if _is_rule(item, name))


def _runs(parts: list[Part]) -> list[list[Part]]:
    """Each part alone, but a paragraph with the code below it and the list that it announces."""
    runs: list[list[Part]] = []
    for part in parts:
        opening = runs[-1][0] if runs and runs[-1][0].shape == "paragraph" else None
        announces = opening is not None and opening.text.rstrip("*_").endswith((":", "："))
        if opening and (part.shape == "code" or (announces and part.shape == "item")):
            runs[-1].append(part)
        else:
            runs.append([part])
    return runs


def _is_topic(part: Part) -> bool:
    """Whether a title or an item only names what the parts below it are about."""
    if part.shape == "item":
        opening = part.text.rstrip(":：*_")
        has_items = any(child.shape == "item" for child in part.children)
        return has_items and prose.is_heading_like(opening) and not prose.instructs(opening)
    if part.shape not in shapes.HEADED and (part.shape != "label" or part.text):
        return False
    has_sections = any(child.shape == "section" for child in part.children)
    return has_sections or not (prose.is_a_claim(part.title) and prose.instructs(part.title))


def _is_rule(part: Part, heading: str) -> bool:
    """A description counts only under a heading of rules, or in a language that kb cannot judge."""
    if part.shape in ("code", "rule", "row"):
        return part.shape == "row" and prose.instructs(part.text)
    if prose.prescribes(part.title) or prose.prescribes(part.text) or prose.explains(part.text):
        return True
    is_said = prose.is_sentence(part.text) or prose.count_words(part.text) >= _FEWEST_WORDS
    is_foreign = prose.is_foreign(part.text)
    is_plain = part.shape == "item" and is_said and not _DESCRIBES_A_NAME.match(part.text)
    return is_plain and (is_foreign or bool(_RULES.search(heading)))
