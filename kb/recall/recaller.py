"""The service that every command, hook, page and editor asks for lessons.

Situation -> signals -> reasons -> ranking and floor -> lessons. A signal is imported when it is
needed, so that a hook on a file does not pay for the others.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from kb.errors import GitError, NotReadyError
from kb.model import Recall, RecalledLesson
from kb.recall import ranking
from kb.recall.answer import Answer
from kb.recall.citers import MOST_NOTES, Citers, count
from kb.recall.reasons import FLOOR, Reason
from kb.recall.signals import place
from kb.recall.situation import Situation
from kb.recall.situations import Situations
from kb.recall.stories import Stories, Story
from kb.resolve.workspace import Workspace
from kb.text.names import name_of

if TYPE_CHECKING:
    from kb.recall.postings import LessonIndex
    from kb.recall.signals.origin import Origin

_MOST_BLAMED_PATHS = 5
_NO_ORIGINS = "Lines are not tied to the commits that wrote them"


class Recaller:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._stories = Stories(workspace)
        self._citers = Citers(workspace, self._stories)
        self._answer = Answer(workspace)
        self.situations = Situations(workspace)

    def warm(self) -> None:
        """Do now what a hook would not wait for."""
        _ = self._index, self._workspace.history.changes

    @cached_property
    def _index(self) -> "LessonIndex":
        from kb.recall.postings import LessonIndex

        return LessonIndex(self._workspace, self._stories)

    @cached_property
    def _origin(self) -> "Origin":
        from kb.recall.signals.origin import Origin

        return Origin(self._workspace, self._stories)

    def recall(self, situation: Situation, limit: int = 0, most_notes: int = MOST_NOTES) -> Recall:
        """The lessons above the floor, best first. A `limit` of 0 takes all.

        Of the notes that cite a file or folder, the newest `most_notes` are read.
        """
        remarks = list(situation.remarks)
        reasons = [
            *self._for_paths(situation, most_notes, remarks),
            *(self._for_hunks(situation, remarks) if situation.hunks else ()),
            *(self._for_error(situation.error) if situation.error else ()),
            *(self._for_words(situation) if situation.words else ()),
        ]
        # Whoever brings a file or an error wants a card's causes and dead ends as well.
        whole = situation.is_only_paths or bool(situation.error)
        matches = ranking.ranked(self._workspace, reasons, situation.text, whole=whole)
        gone = {}
        with _or_remark(remarks, "Advice about code that is gone is not marked"):
            gone = self._answer.stale(matches, situation)
        lessons = self._answer.lessons(matches, gone, limit, with_fix=bool(situation.error))
        return Recall(lessons, len(matches) - len(lessons), remarks=tuple(dict.fromkeys(remarks)))

    def about_file(self, path: str, limit: int = 3) -> Recall:
        """The lessons that are about this file. `omitted` counts the others that cite it.

        It reads the catalogue alone, so it suits a hook and a site of many files.
        """
        citers = self._citers.of(path)
        citing = count(citers)
        about = [citer for citer in citers if place.is_about(self._stories, citer, citing)]
        matches = ranking.ranked(
            self._workspace, place.of_path(self._stories, about), name_of(path)
        )
        lessons = self._answer.lessons(matches, self._answer.stale(matches), limit)
        every = {
            (citer.story, lesson.slug)
            for citer in citers
            for lesson in citer.story.holding(citer.cited) or citer.story.lessons
            if not lesson.retired
        }
        return Recall(lessons, max(len(every) - len(lessons), 0))

    def on_lines(self, path: str, text: str | None = None) -> list[RecalledLesson]:
        """The lessons tied to lines of this file, or of its unsaved `text`, with their `places`."""
        situation = self.situations.of_file(path, text)
        reasons = [
            *place.of_cited_lines(self._citers.of(path), path, situation.hunks[0].size),
            *self._by_origin(situation, []),
        ]
        matches = ranking.ranked(self._workspace, reasons, name_of(path))
        return self._answer.lessons(matches, self._answer.stale(matches), 0)

    def _for_paths(
        self, situation: Situation, most_notes: int, remarks: list[str]
    ) -> Iterator[Reason]:
        top, with_lines = self._workspace.repository.top, {h.place.path for h in situation.hunks}
        for number, path in enumerate(situation.paths):
            citers = self._citers.of(path, most_notes)
            yield from place.of_path(self._stories, citers)
            if (notes := len(self._citers.notes_for(path))) > most_notes:
                said = f"read the newest {most_notes} of {notes} notes on {path}"
                remarks.append(f"{said}. A larger --budget reads more")
            if not (citers or os.path.exists(top / path)):
                from kb.recall import hints

                remarks.append(hints.for_unknown_path(self._workspace, path))
            if number < _MOST_BLAMED_PATHS and path not in with_lines:
                yield from self._fixes_in(path, {citer.story for citer in citers}, remarks)

    def _fixes_in(self, path: str, citing: set[Story], remarks: list[str]) -> Iterator[Reason]:
        if os.path.isfile(self._workspace.repository.top / path):
            for reason in self._by_origin(self.situations.of_file(path), remarks):
                # A note that names its files, and not this one, is not about this one.
                if reason.story in citing or not self._stories.files(reason.story):
                    yield reason._replace(weight=FLOOR, places=())

    def _by_origin(self, whole_file: Situation, remarks: list[str]) -> list[Reason]:
        found = []
        if self._workspace.settings.git_top:
            with _or_remark(remarks, _NO_ORIGINS):
                found = [r for r in self._origin.of_file(whole_file) if r.weight >= FLOOR]
                remarks += self._origin.remarks(whole_file)
        return found

    def _for_hunks(self, situation: Situation, remarks: list[str]) -> list[Reason]:
        from kb.recall.signals import symbol, words

        found = [
            *words.reasons(self._stories, self._index, situation),
            *symbol.reasons(self._stories, self._index, situation.hunks),
            *place.of_change(self._stories, self._citers, situation),
        ]
        if self._workspace.settings.git_top:
            with _or_remark(remarks, _NO_ORIGINS):
                remarks += self._origin.remarks(situation)
                found += self._origin.reasons(situation)
        if self._workspace.store.having("trait", ["checks"]):
            from kb.checks import Checker
            from kb.recall.signals import check

            checker = Checker(self._workspace)
            found += check.reasons(self._stories, checker, situation)
            remarks += [f"a check of {f.note.id} cannot run: {f.cause}" for f in checker.failures]
        return found

    def _for_error(self, log: str) -> list[Reason]:
        from kb.recall import messages
        from kb.recall.signals import error

        found = list(error.reasons(self._stories, self._index, log))
        file = None if found else messages.innermost_file(log)
        if file and ("/" in file or self._workspace.repository.has_file(file)):
            found += place.of_failure(self._stories, self._citers.of(self.situations.located(file)))
        return found

    def _for_words(self, situation: Situation) -> Iterator[Reason]:
        from kb.recall.signals import question

        words, strict = situation.words, situation.strict
        yield from question.reasons(self._stories, self._index, words, strict=strict)
        if self._workspace.settings.meaning and not strict:
            from kb.search.meaning import Meaning

            yield from question.by_meaning(self._stories, Meaning(self._workspace), words)


@contextmanager
def _or_remark(remarks: list[str], consequence: str) -> Iterator[None]:
    """The other signals still give a true answer where git fails or is slow."""
    try:
        yield
    except (GitError, NotReadyError) as error:
        remarks.append(f"{str(error).rstrip('.')}. {consequence}")
