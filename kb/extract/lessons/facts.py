"""The status, the date and the headline that a lesson, or a part around it, gives itself."""

import re

from kb.extract.tree.parts import Part
from kb.parse import dates, status
from kb.parse.status import Standing
from kb.text.lines import Lines

_DATE_NAMES = ("date", "logged", "added", "created")
# A lesson's date opens it or stands in brackets. A date inside a sentence is not the lesson's.
_DATE_PLACE = re.compile(r"^[\W_]{0,4}(?=\d)|[(\[](?:\w+:? )?(?=\d{4}-)")
_OPENING = 40  # characters


def standing_of(part: Part, lines: Lines, *, is_lesson: bool) -> Standing:
    """A remark in the first paragraph of a section counts only if that section is the lesson."""
    is_headed = part.shape == "section"
    found = [status.of_title(lines.all[part.line - 1].lstrip("# ") if is_headed else part.name)]
    if is_lesson or not is_headed:
        found.append(status.of_text(_first_text(part)))
    if stated := _stated(part).get("status"):
        found.append(status.of_status(stated.markdown(lines) or stated.title))
    return next((standing for standing in found if standing.retired), Standing())


def date_of(part: Part, lines: Lines) -> dates.Spelled | None:
    stated = _stated(part)
    written = next((stated[name].text for name in _DATE_NAMES if name in stated), "")
    text = _first_text(part)
    return (
        dates.find(written)
        or dates.find(part.name)
        or _placed_date(text[:_OPENING] if part.shape == "section" else text)
        or _placed_date(lines.all[part.line - 1][:_OPENING])
    )


def headline_of(part: Part, lines: Lines) -> str:
    """What its author wrote after `Headline:`, as Markdown."""
    stated = _stated(part).get("headline")
    return (stated.markdown(lines) or stated.title) if stated else ""


def _first_text(part: Part) -> str:
    """A part's opening paragraph. An item's date or status is not that of its section."""
    opening = (child.text for child in part.children[:1] if child.shape in ("paragraph", "label"))
    return part.text or next(opening, "")


def _stated(part: Part) -> dict[str, Part]:
    """Its `Status:`, `Date:` and the like by name, also from under `Metadata`."""
    facts = (fact for outer in part.fields("fact") for fact in (outer, *outer.fields("fact")))
    return {fact.name.partition(":")[0].lower(): fact for fact in facts}


def _placed_date(text: str) -> dates.Spelled | None:
    for place in _DATE_PLACE.finditer(text):
        spelled = dates.find(text[place.end() : place.end() + _OPENING])
        if spelled and spelled.start == 0:
            return spelled
    return None
