"""The service that every command, hook, page and editor asks for lessons."""

from dataclasses import replace

from kb.lessons.recall import pipeline
from kb.lessons.recall.situation import Situation
from kb.lessons.recall.situations import Situations
from kb.model import Recall, RecalledLesson
from kb.resolve.workspace import Workspace
from kb.text.names import clipped


class Recaller:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.situations = Situations(workspace)

    def recall(self, situation: Situation, limit: int = 0) -> Recall:
        """The lessons above the floor, best first. A `limit` of 0 takes all."""
        from kb.search.results import Searcher

        workspace = self._workspace
        paths = sorted({*situation.paths, *(hunk.place.path for hunk in situation.hunks)})
        reasons = list(pipeline.for_paths(workspace, paths)) if paths else []
        if asked := situation.error or situation.words:
            reasons += pipeline.for_error(workspace, Searcher(workspace), asked)
        found = [
            replace(
                lesson,
                id=lesson.id or f"{lesson.sources[0].id}#{lesson.kind}",
                headline=lesson.headline or clipped(" ".join(lesson.text.split()), 200),
                places=tuple(hunk.place for hunk in situation.hunks[:1]),
            )
            for lesson in pipeline.lessons_for(workspace, reasons, bool(situation.error))
        ]
        kept = found[: limit or None]
        return Recall(kept, len(found) - len(kept), remarks=tuple(situation.remarks))

    def about_file(self, path: str, limit: int = 3) -> Recall:
        """The lessons that are about this file. `omitted` counts the others that cite it."""
        return self.recall(Situation(paths=[path]), limit)

    def on_lines(self, path: str, text: str | None = None) -> list[RecalledLesson]:
        """The lessons tied to lines of this file, or of its unsaved `text`, with their `places`."""
        return self.recall(self.situations.of_lines(path, [(1, 1)], text)).lessons
