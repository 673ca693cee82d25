"""What a signal says: that the lessons of a scope apply, why, how strongly, and where."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from kb.lessons.recall.scopes import Scope
from kb.model import Lines
from kb.parse.records import WrittenLesson

FLOOR = 0.29  # what the weights of a lesson's reasons must add up to for it to be shown

# An "undo" is an origin whose commit the change takes back.
Kind = Literal["origin", "undo", "words", "symbol", "place", "path", "error", "question", "check"]


class Reason(NamedTuple):
    """`text` is for people alone. `only` narrows the reason to some lessons of the scope."""

    scope: Scope
    kind: Kind
    weight: float
    text: str
    places: Sequence[Lines] = ()
    only: Sequence[WrittenLesson] = ()
