"""The lessons that are close in meaning to a question, where the settings name a model."""

from collections.abc import Iterator

from kb.recall.guessing.model import FLOOR
from kb.recall.reasons import Reason
from kb.recall.stories import Stories
from kb.resolve.workspace import Workspace
from kb.search.meaning import Meaning

_CANDIDATES = 20
_LONGEST = 4000  # characters of a question that are read
_CLOSE = 0.4  # the similarity that reaches the floor


def reasons(workspace: Workspace, stories: Stories, question: str) -> Iterator[Reason]:
    for note_id, similarity, line in Meaning(workspace).near(question[:_LONGEST], _CANDIDATES):
        confidence = max(FLOOR + similarity - _CLOSE, 0)
        for story in stories.of(note_id):
            holding = [lesson for lesson in story.lessons if lesson.holds(line)]
            if holding and story.is_written:
                yield Reason(holding, "guess", confidence, "is close in meaning")
