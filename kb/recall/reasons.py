"""What a signal says: that the lessons of a story apply, why, how strongly, and where."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from kb.model import LineRange
from kb.parse.records import StoredLesson
from kb.recall.stories import Story

FLOOR = 0.28  # what the weights of a lesson's reasons must add up to for it to be shown

# In the order in which a reader can act on them. An "undo" is an origin that is taken back. A
# lesson cites changed "lines", only their "file", or a "path" that was asked about.
Kind = Literal["check", "undo", "error", "origin", "lines", "symbol", "path", "file", "words"]


class Reason(NamedTuple):
    """`text` is for people alone. `only` narrows the reason to some lessons of the story."""

    story: Story
    kind: Kind
    weight: float
    text: str
    places: Sequence[LineRange] = ()
    only: Sequence[StoredLesson] = ()
