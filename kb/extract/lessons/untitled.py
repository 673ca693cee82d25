"""The items, rows and stretches of prose that stand directly under a title about lessons."""

from kb.extract.lessons import prose
from kb.extract.lessons.shapes import LISTED
from kb.extract.tree.parts import Part

_LONGEST_INSTRUCTIONS = 3  # paragraphs
_SHORTEST_INVENTORY = 3  # items


def lessons_among(
    parts: list[Part], *, is_file: bool, beside_others: bool, takes_prose: bool
) -> list[Part]:
    """Each item or row, and a `group` for each stretch of prose that is a lesson.

    Prose beside other lessons only introduces them, except with `takes_prose`.
    """
    runs = _runs(parts, is_file=is_file, is_plural=not takes_prose)
    listed = [run[0] for run in runs if run[0].shape in LISTED]
    if len(listed) > 1 and prose.are_steps(listed):
        runs, listed = [[part for run in runs for part in run]], []
    is_alone = not (listed or beside_others)
    if is_alone and is_file and not takes_prose and 0 < len(runs) <= _LONGEST_INSTRUCTIONS:
        if prose.is_about_lessons(runs[0][0].text):
            return []  # a new file of lessons, with nothing yet but its instructions
    found = []
    for run in runs:
        first = run[0]
        if listed and first.shape in LISTED:
            # Above the sections of a file, a list of bare topics is a table of contents.
            if not (is_file and beside_others) or prose.is_sentence(first.text):
                first.last = run[-1].last  # code that follows an item shows that item
                found.append(first)
            continue
        is_all = is_alone and takes_prose and len(runs) == 1
        is_more = (takes_prose or (len(run) > 1 and not is_file)) and prose.stands_alone(run)
        if is_all or ((is_alone or is_more) and not prose.is_preamble(first.text)):
            found.append(Part("group", first.line, run[-1].last, rest=first.line, children=run))
    return found


def without_inventory(units: list[Part]) -> list[Part]:
    """Where most of a topic's items make no point, they only list tools, files or features."""
    names = [
        one
        for one in units
        if one.shape == "item" and not one.children[1:] and not prose.makes_a_point(one.text)
    ]
    is_inventory = len(names) >= _SHORTEST_INVENTORY and 3 * len(names) >= 2 * len(units)
    return [one for one in units if one not in names] if is_inventory else units


def _runs(parts: list[Part], *, is_file: bool, is_plural: bool) -> list[list[Part]]:
    """Each item with the code below it, and each stretch of prose with the list it introduces."""
    runs: list[list[Part]] = [[]]
    for part in parts:
        if part.shape == "rule" or (runs[-1] and _breaks(runs[-1][0], part, is_file, is_plural)):
            runs.append([])
        if part.shape != "rule":
            runs[-1].append(part)
    return [run for run in runs if run]


def _breaks(first: Part, part: Part, is_file: bool, is_plural: bool) -> bool:
    """Whether `part` ends the run that began with `first`."""
    if part.shape == "code":
        return False
    if first.shape in LISTED or part.shape == "row":
        return True
    is_case = prose.poses_a_case(first.text)
    if part.shape in LISTED:
        return not is_case if is_plural or is_file else prose.is_preamble(first.text)
    if part.shape == "label":
        return part.name == first.name
    if is_plural and is_case and prose.poses_a_case(part.text):
        return not first.text.endswith("?") or part.text.endswith("?")
    # In a file with nothing but prose, each paragraph is a lesson.
    return is_file and not first.text.endswith("?") and not prose.leans(part.text)
