"""Why some lessons apply, and where."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from kb.model import LineRange
from kb.parse.records import StoredLesson

# Exact evidence needs no confidence, and comes first in this order.
Exact = Literal["check", "undo", "error", "lines"]
EXACT: tuple[str, ...] = get_args(Exact)
# A "place" ties a lesson to a file that was asked about. Only a "guess" must reach the floor.
Kind = Exact | Literal["trigger", "place", "guess"]


class Reason(NamedTuple):
    """The reason holds for any of `lessons`, such as the cause and the advice of one card.

    `strength` orders exact reasons of one kind. For the other kinds it is the confidence.
    """

    lessons: Sequence[StoredLesson]
    kind: Kind
    strength: float
    text: str
    places: Sequence[LineRange] = ()
    features: Mapping[str, float] | None = None  # what the model saw, for a guess
