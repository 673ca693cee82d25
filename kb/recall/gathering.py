"""The reasons that one situation gives. Each source is imported when it is needed, so that a hook
on a file does not pay for the others."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from kb.checks import Triggers
from kb.errors import GitError, NotReadyError
from kb.parse.records import StoredLesson
from kb.recall.evidence import citations
from kb.recall.evidence.citers import Citers, count
from kb.recall.reasons import Reason
from kb.recall.situation import Situation
from kb.recall.situations import Situations
from kb.recall.stories import Stories
from kb.resolve.workspace import Workspace
from kb.text.names import is_inside

if TYPE_CHECKING:
    from kb.recall.evidence.origin import Origin
    from kb.recall.story_index import StoryIndex

_MOST_BLAMED_PATHS = 5
_SECONDS_FOR_HISTORY = {True: 60.0, False: 1.0}  # by whether the caller may wait


class Gatherer:
    """Its methods add to `remarks` what they could not look at."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._stories = Stories(workspace)
        self._citers = Citers(workspace, self._stories)
        self.triggers = Triggers(workspace)
        self.situations = Situations(workspace, self.triggers)
        self.remarks: list[str] = []

    @cached_property
    def index(self) -> "StoryIndex":
        from kb.recall.story_index import StoryIndex

        return StoryIndex(self._workspace, self._stories)

    @cached_property
    def _origin(self) -> "Origin":
        from kb.recall.evidence.origin import Origin

        return Origin(self._workspace, self._stories)

    @contextmanager
    def or_remark(self, consequence: str) -> Iterator[None]:
        """The other sources still give a true answer where git fails or is slow."""
        try:
            yield
        except (GitError, NotReadyError) as error:
            self.remarks.append(f"{str(error).rstrip('.')}. {consequence}")

    def of(self, situation: Situation, most_notes: int, explained: int = 0) -> list[Reason]:
        """Of the notes that cite a file or folder, the newest `most_notes` are read."""
        found = list(self._by_triggers(situation))
        fired = dict.fromkeys(reason.lessons[0] for reason in found if not reason.strength)
        found += self.on_lines(situation)
        with_lines = {hunk.place.path for hunk in situation.hunks}
        for number, path in enumerate(situation.paths):
            blames = number < _MOST_BLAMED_PATHS and path not in with_lines
            found += self._for_path(path, most_notes, blames)
        if situation.hunks and self._workspace.store.having("trait", ["checks"]):
            found += self._by_checks(situation)
        if situation.error:
            found += self._for_error(situation.error)
        if situation.hunks or situation.about:
            found += self._guessed(situation, fired, explained)
        return found

    def on_lines(self, situation: Situation) -> list[Reason]:
        """What cites the lines of the hunks, and the fixes that wrote them or that they undo."""
        cited = citations.of_lines(self._citers, situation.hunks)
        return list(self._allowed([*cited, *self._by_origin(situation)]))

    def in_text(self, whole_file: Situation) -> list[Reason]:
        """What holds on particular lines of a file."""
        return [*self._by_triggers(whole_file), *self.on_lines(whole_file)]

    def about_file(self, path: str) -> tuple[list[Reason], int]:
        """The reasons of the lessons that are about a file, and the number of all that name it."""
        citers = self._citers.of(path)
        citing = count(citers)
        about = [citer for citer in citers if citations.is_about(self._stories, citer, citing)]
        found = [*self._allowed(citations.of_path(self._stories, about), path), *self._fenced(path)]
        found += self._by_triggers(Situation([path]))
        named = [citer.lessons for citer in citers] + [reason.lessons for reason in found]
        every = {x for lessons in named for x in lessons if x.reviewed and not x.retired}
        return found, sum(self.triggers.allows(lesson, path) for lesson in every)

    def _allowed(self, reasons: Iterable[Reason], path: str = "") -> Iterator[Reason]:
        """The reasons, less their places where a lesson was dismissed or is outside its fence."""
        for reason in reasons:
            paths = {place.path for place in reason.places} or {path}
            paths = {p for p in paths if all(self.triggers.allows(x, p) for x in reason.lessons)}
            if paths:
                yield reason._replace(places=[at for at in reason.places if at.path in paths])

    def _by_triggers(self, situation: Situation) -> Iterator[Reason]:
        """A trigger that fires on a change gets its confidence from the model, and has none yet."""
        paths = [*situation.paths, *situation.changed]
        texts = {**situation.old_texts, **situation.new_texts}
        said = situation.error, situation.command
        firings = self.triggers.on(situation.hunks, texts, paths, *said)
        for firing in sorted(firings, key=lambda firing: -firing.lines):
            is_guess = situation.new_texts and firing.trigger.kind not in ("error", "command")
            yield Reason(
                [firing.lesson], "trigger", 0 if is_guess else 1, firing.reason, firing.places
            )

    def _fenced(self, path: str) -> Iterator[Reason]:
        """The items of the rule files whose fence holds this file, or a file in this folder."""
        store, repository = self._workspace.store, self._workspace.repository
        rule_files, files = store.with_trait("fenced"), [path]
        if rule_files and os.path.isdir(repository.top / path):
            files = [file for file in repository.files if is_inside(file, path)]
        for note in rule_files:
            for lesson in store.detail(note).lessons:
                if lesson.fence and any(self.triggers.allows(lesson, file) for file in files):
                    said = f"is a rule for {', '.join(lesson.fence[:3])}"
                    yield Reason([lesson], "place", 0.5, said)

    def _for_path(self, path: str, most_notes: int, blames: bool) -> Iterator[Reason]:
        citers, file = self._citers.of(path, most_notes), self._workspace.repository.top / path
        found = list(self._fenced(path))
        for citer in citers:
            found += self._allowed(citations.of_path(self._stories, [citer]), citer.file)
        yield from found
        if (notes := len(self._citers.notes_for(path))) > most_notes:
            said = f"read the newest {most_notes} of {notes} notes on {path}"
            self.remarks.append(f"{said}. A larger --budget reads more")
        if not (found or citers or os.path.exists(file)):
            from kb.recall import hints

            self.remarks.append(hints.for_unknown_path(self._workspace, path))
        if blames and os.path.isfile(file):
            citing = {citer.story for citer in citers}
            for reason in self._by_origin(self.situations.of_file(path)):
                story = self._stories.around(reason.lessons[0])
                # A note that names its files, and not this one, is not about this one.
                if story in citing or not self._stories.files(story):
                    yield from self._allowed([reason._replace(places=())], path)

    def _by_origin(self, situation: Situation) -> list[Reason]:
        if situation.hunks and self._workspace.settings.git_top:
            with self.or_remark("Lines are not tied to the commits that wrote them"):
                self.remarks += self._origin.remarks(situation)
                found, story_of = self._origin.reasons(situation), self._stories.around
                return [r for r in found if r.kind == "undo" or story_of(r.lessons[0]).has_lesson]
        return []

    def _by_checks(self, situation: Situation) -> list[Reason]:
        from kb.checks import Checker
        from kb.recall.evidence import breaches

        checker = Checker(self._workspace)
        found = list(breaches.broken(checker, situation))
        self.remarks += map(str, checker.failures)
        return found

    def _for_error(self, log: str) -> list[Reason]:
        from kb.recall.evidence import errors, messages

        said, remark = messages.messages(log)
        self.remarks += filter(None, [remark])
        found = list(errors.reasons(self._stories, self.index, said))
        file = None if found else messages.innermost_file(log)
        if file and ("/" in file or self._workspace.repository.has_file(file)):
            path = self.situations.located(file)
            found += self._allowed(citations.of_failure(self._stories, self._citers.of(path)), path)
        return found

    def _guessed(
        self, situation: Situation, fired: Collection[StoredLesson], explained: int
    ) -> Iterator[Reason]:
        from kb.recall.guessing import past_changes
        from kb.recall.guessing.guesser import Guesser

        workspace, index, past = self._workspace, self.index, past_changes.NONE
        if situation.hunks and workspace.settings.git_top:
            with self.or_remark("Words are not weighed by how often past commits changed them"):
                timeout = _SECONDS_FOR_HISTORY[workspace.wait]
                past = past_changes.before(workspace, situation.base, timeout)
        guesser = Guesser(workspace, self._stories, index, self.triggers, situation, past)
        yield from guesser.reasons(fired, explained)
        if workspace.settings.meaning and not (situation.hunks or situation.is_overheard):
            from kb.recall.guessing import by_meaning

            yield from by_meaning.reasons(workspace, self._stories, situation.about)
