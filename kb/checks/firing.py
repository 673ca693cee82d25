"""Finding the triggers that fire, among all that the notes have."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from kb.checks.expressions import TooSlowError
from kb.checks.occasion import Occasion
from kb.checks.path_filter import PathFilter, from_top
from kb.checks.trigger import Firing, Trigger
from kb.errors import KbError
from kb.lessons.standing import is_outdated
from kb.parse.records import StoredLesson, StoredTrigger
from kb.resolve.workspace import Workspace
from kb.store.sieve import Sieve, sieves_of

if TYPE_CHECKING:
    from kb.git import Hunk

CHANGE_KINDS = ("paths", "regex", "pattern")
# Every trigger is first given this share of a check's time. Those that need more then share
# `_SECONDS`, so that a heap of slow expressions holds up no answer.
_FIRST_PATIENCE = 0.005
_SECONDS = {True: 2.0, False: 0.5}  # by whether the caller may wait
_MOST_WORDS = 30  # looking for more in every file costs more than it saves

Sieves = Sequence[tuple[str, Sieve]]  # each with the id of its note


class TriggerFailure(NamedTuple):
    """A trigger that is faulty, or was stopped. `path` is its note's, from the top."""

    lesson: StoredLesson
    trigger: StoredTrigger
    path: str
    cause: str

    def __str__(self) -> str:
        where = f"{self.path}:{self.trigger.line}"
        return f"{where}: a trigger of {self.lesson.note.id} cannot run: {self.cause}"


class _Ready(NamedTuple):
    lesson: StoredLesson
    written: StoredTrigger
    trigger: Trigger


class Triggers:
    """The triggers of the lessons in force, or with `only` of just those lessons.

    Paths start at the top of the repository. A trigger that cannot run moves to `failures`.
    """

    def __init__(self, workspace: Workspace, only: Sequence[StoredLesson] | None = None) -> None:
        self._workspace = workspace
        self._top = workspace.repository.top
        self._only = None if only is None else {(one.note.id, one.slug): one for one in only}
        self._sieves = cache(self._sieves_of)
        self._failures: dict[tuple[str, int], TriggerFailure] = {}
        self._ready: dict[tuple[str, str, int], _Ready | None] = {}  # None for one that failed
        self._bounds = cache(self._bounds_of)

    @property
    def failures(self) -> list[TriggerFailure]:
        return list(self._failures.values())

    def on(
        self,
        hunks: Sequence["Hunk"] = (),
        new_texts: Mapping[str, str] | None = None,
        paths: Iterable[str] = (),
        error: str = "",
        command: str = "",
    ) -> list[Firing]:
        """The triggers that fire on a change, on files, on an error and on a command together.

        `paths` are files that are read, named, or changed without hunks. A folder means its files.
        """
        occasion = Occasion(hunks, new_texts, self._files(paths), error, command, self._located)
        waiting, found = list(self._candidates(occasion)), []
        for is_last in (False, True):
            share = _SECONDS[self._workspace.wait] / max(len(waiting), 1)
            patience, slow = min(share, 1) if is_last else _FIRST_PATIENCE, []
            for ready in waiting:
                lesson, written, trigger = ready
                try:
                    matches = trigger.matches(occasion, partial(self.allows, lesson), patience)
                except KbError as error:
                    if isinstance(error, TooSlowError) and not is_last:
                        slow.append(ready)
                    else:
                        self._fail(lesson, written, error)
                else:
                    found += [] if matches is None else [Firing(lesson, written, matches)]
            waiting = slow
        return found

    def allows(self, lesson: StoredLesson, path: str) -> bool:
        """False where the lesson was dismissed, and outside the fence of a rule file."""
        if lesson.fence and not self._is_inside(lesson, path):
            return False
        return all(bound.covers(path) for bound in self._bounds(lesson))

    def _is_inside(self, lesson: StoredLesson, path: str) -> bool:
        """Whether the lesson's fence holds the path, counted from the top or from the root."""
        try:
            fence = PathFilter.of(self._top, list(lesson.fence))
        except KbError as error:
            self._fail(lesson, StoredTrigger({}, 1), error)
            return False
        return fence.covers(path) or fence.covers(self._workspace.repository.to_root(path))

    def has_change_triggers(self, lesson: StoredLesson) -> bool:
        """Whether the lesson, or its note as a whole, says on which changes it applies."""
        of_note = self._workspace.store.detail(lesson.note).triggers
        return any(trigger.kind in CHANGE_KINDS for trigger in (*lesson.triggers, *of_note))

    def may_cover(self, path: str) -> bool:
        """A quick test, which is False where no trigger for changes can fire on this file."""
        return any(map(path.__contains__, self._in_paths))

    @cached_property
    def _in_paths(self) -> set[str]:
        sieves = (sieve for kind in CHANGE_KINDS for _, sieve in self._sieves(kind))
        return {piece for sieve in sieves for piece in sieve.in_path or [""]}

    def looks_at_lines(self) -> bool:
        return bool(self._sieves("regex") or self._sieves("pattern"))

    def required_words(self) -> set[str]:
        """Words of which a changed line needs one for any trigger to fire. Empty if unknown."""
        listed = [sieve.in_text for _, sieve in self._sieves("regex")]
        words = {word for own in listed for word in own}
        is_sure = all(listed) and not (self._sieves("paths") or self._sieves("pattern"))
        return (
            words if is_sure and len(words) <= _MOST_WORDS and "".join(words).isascii() else set()
        )

    def asks_for(self, path: str) -> bool:
        """Whether a trigger's `paths` ask for this generated file, so that it must be read."""
        ready = (self._compiled(*found) for found in self._sieves("generated"))
        return any(one.trigger.paths.covers(path) for one in ready if one)

    def _sieves_of(self, kind: str) -> Sieves:
        if self._only is None:
            return self._workspace.store.sieves(kind)
        listed = ((one.note.id, pair) for one in self._only.values() for pair in sieves_of(one))
        return [(note_id, sieve) for note_id, (own, sieve) in listed if own == kind]

    def _candidates(self, occasion: Occasion) -> Iterator[_Ready]:
        """The triggers that may fire. Most are ruled out by plain text, before a note is read."""
        applies = {"faulty": True, "paths": occasion.paths, **occasion.said}
        applies |= dict.fromkeys(("regex", "pattern"), occasion.hunks)
        for kind in filter(applies.get, applies):
            paths = "\n".join([*occasion.paths, *filter(None, [occasion.said.get(kind)])])
            text = None
            for note_id, sieve in self._sieves(kind):
                if sieve.in_path and not any(map(paths.__contains__, sieve.in_path)):
                    continue
                if sieve.in_text:
                    text = occasion.folded_text(kind) if text is None else text
                    if not any(map(text.__contains__, sieve.in_text)):
                        continue
                if ready := self._compiled(note_id, sieve):
                    yield ready

    def _compiled(self, note_id: str, sieve: Sieve) -> _Ready | None:
        key, store = (note_id, sieve.slug, sieve.number), self._workspace.store
        if key not in self._ready:
            self._ready[key] = None
            if self._only is not None:
                lesson = self._only.get(key[:2])
            elif lesson := store.detail(store[note_id]).lesson(sieve.slug):
                lesson = None if is_outdated(self._workspace, lesson) else lesson
            if lesson:
                written = lesson.triggers[sieve.number]
                try:
                    self._ready[key] = _Ready(lesson, written, Trigger(self._top, written))
                except KbError as error:
                    self._fail(lesson, written, error)
        return self._ready[key]

    def _bounds_of(self, lesson: StoredLesson) -> list[PathFilter]:
        bounds = []
        for written in lesson.triggers:
            try:
                bounds += [Trigger(self._top, written).paths] if written.is_dismissal else []
            except KbError as error:
                self._fail(lesson, written, error)
        return bounds

    def _fail(self, lesson: StoredLesson, written: StoredTrigger, error: KbError) -> None:
        for number in (at for at, own in enumerate(lesson.triggers) if own == written):
            self._ready[lesson.note.id, lesson.slug, number] = None
        path = self._workspace.repository.from_root(lesson.note.path)
        failure = TriggerFailure(lesson, written, path, str(error).rstrip("."))
        self._failures[path, written.line] = failure

    def _files(self, paths: Iterable[str]) -> Iterator[str]:
        """The files that the paths stand for. Notes set off no trigger."""
        repository = self._workspace.repository
        for path in paths:
            files = [path]
            if os.path.isdir(self._top / path) and self._sieves("paths"):
                start = "" if path == "." else f"{path.rstrip('/')}/"
                files = [file for file in repository.files if file.startswith(start)] or files
            yield from (file for file in files if not self._workspace.is_note(file))

    def _located(self, path: str) -> str:
        return from_top(self._top, path).removeprefix("./").lstrip("/")
