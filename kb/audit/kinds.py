"""Finding the audit's items, a method for each kind."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kb import checks, extract
from kb.audit.churn import Activity
from kb.audit.suggesting import starting_lesson, suggest
from kb.errors import GitError, KbError, or_warn
from kb.lessons import stale
from kb.lessons.merging import precedence
from kb.lessons.sameness import same_pairs
from kb.lessons.standing import is_outdated
from kb.model import Note
from kb.parse.records import Detail, StoredLesson
from kb.reports import AuditItem
from kb.resolve.workspace import Workspace
from kb.text.lines import digest_of
from kb.text.names import clipped, counted, name_of
from kb.text.rule_files import is_guide
from kb.text.words import UNSOLVED_STATUSES, is_plan

_RECORD = re.compile(
    r"(?i)(?:^|[/._-])(?:archive[ds]?|attic|research|reviews|(?<!incident.)reports|sessions|todos)/"
    r"|[/_-]summary\.\w+$"
)
_FOLLOW_UP = re.compile(r"(?i)\b(?:tests?|testing|monitoring|alerting|observability)\b")
_OFTEN_DISMISSED = 3  # paths
_LONGEST_QUOTE = 140


class Weighed(NamedTuple):
    lesson: StoredLesson
    worth: float  # how useful it is to settle, before activity counts. A missing trigger is 1.
    item: AuditItem
    names: Sequence[str] = ()  # the symbols or files that it is about

    @property
    def ids(self) -> tuple[str, str]:
        """The item's own, and its note's."""
        return self.item.id, self.lesson.note.id


class Auditor:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        store = workspace.store
        details = [store.detail(note) for note in store.notes]
        details = [one for one in details if not is_outdated(workspace, one.overview)]
        self._notes = [one for one in details if not self._is_shared(one.overview)]
        titles = [d.main for d in details if d.main.is_overview and d.main.triggers]
        told = [*(lesson for detail in details for lesson in detail.lessons), *titles]
        self._all = [lesson for lesson in told if lesson.reviewed and not lesson.retired]
        self._own = [lesson for lesson in self._all if not self._is_shared(lesson)]
        self.activity = Activity(workspace, self._all)
        self._name_of = cache(workspace.references.name_of)

    def of_kind(self, kind: str) -> Iterator[Weighed]:
        with or_warn(f"Items of the kind {kind} are left out."):
            yield from getattr(self, kind.replace("-", "_"))()

    def unreviewed(self) -> Iterator[Weighed]:
        for note in (detail.overview for detail in self._notes if not detail.overview.reviewed):
            name = self._reference(note)
            yield self._found(
                ("unreviewed", note, 1.2),
                f"{_quoted(note)} was copied from a commit, and nobody has read it.",
                _command("accept", name),
                _command("retire", name, "--why", "It teaches nothing."),
            )

    def no_lesson(self) -> Iterator[Weighed]:
        for detail in self._notes:
            note = detail.overview
            if detail.tells_of_trouble and _draws_no_lesson(detail) and note.reviewed:
                if not (note.is_settled("no-lesson") or _is_unsolved(note.note)):
                    yield self._found(
                        ("no-lesson", note, _worth_of_a_lesson(detail)),
                        f"{_quoted(note)} tells of a problem, but not what to do next time. "
                        "Say that, in place of the words suggested.",
                        _command(
                            "accept", self._reference(note), "--lesson", starting_lesson(detail)
                        ),
                    )

    def no_trigger(self) -> Iterator[Weighed]:
        checked = set(self._workspace.store.having("trait", ["checks"]))
        for lesson in self._own:
            is_exempt = lesson.is_overview or lesson.fence or lesson.is_settled("no-trigger")
            if is_exempt or _fires(lesson):
                continue
            detail = self._workspace.store.detail(lesson.note)
            is_main = lesson is detail.main
            # A cause or a dead end comes back with the advice that its note draws from it.
            if lesson.note.id in checked or not (is_main or _stands_alone(detail, lesson)):
                continue
            worth = 1 if is_main or not _fires(detail.main) else 0.5
            worth *= 1 if lesson.kind == "lesson" else 0.6
            worth *= 0.3 if detail.tells_of_trouble and self._is_a_follow_up(lesson) else 1
            if suggestion := suggest(self.activity, lesson):
                share = f"{suggestion.commits} of the last {self.activity.commits} commits"
                tried = f" The one suggested matches about {share}." * bool(suggestion.commits)
                worth *= 1 if extract.prescribes(f"{lesson.headline} {lesson.advice}") else 0.5
                # The id of a cause or a fix goes once its note has a real lesson.
                owner = detail.overview if is_main and _draws_no_lesson(detail) else lesson
                yield self._found(
                    ("no-trigger", lesson, worth * suggestion.worth),
                    f"{_quoted(lesson)} has no trigger.{tried}",
                    _command("trigger", self._reference(owner), *suggestion.options),
                    names=suggestion.symbols or suggestion.paths,
                )
            else:
                yield self._found(
                    ("no-trigger", lesson, worth * 0.2),
                    f"{_quoted(lesson)} has no trigger, and names nothing to make one of. "
                    "If you know when it applies, say so with kb trigger.",
                )

    def noisy(self) -> Iterator[Weighed]:
        lessons = [one for one in self._all if one.triggers and not one.is_settled("noisy")]
        fired, top = self._fired(lessons), self._workspace.repository.top
        for lesson in lessons:
            dismissed = [p for t in lesson.triggers if t.is_dismissal for p in t.listed("except")]
            scopes = [t.listed("paths") for t in lesson.triggers if t.kind in checks.CHANGE_KINDS]
            if self.activity.is_often(fired[lesson.id]):
                said = f"fired on {fired[lesson.id]} of the last {self.activity.commits} commits"
            elif _covered(top, scopes or [[]], dismissed) >= _OFTEN_DISMISSED:
                said = f"was dismissed in {counted(len(dismissed), 'place')}"
            else:
                continue
            narrower = None if self._is_shared(lesson) else suggest(self.activity, lesson)
            if narrower and any(narrower.is_written_as(one) for one in lesson.triggers):
                narrower = None
            if narrower and _covered(top, [narrower.paths], dismissed) < _OFTEN_DISMISSED:
                mend = _command("trigger", self._reference(lesson), "--replace", *narrower.options)
                yield self._found(("noisy", lesson, 3), f"{_quoted(lesson)} {said}.", mend)
            else:
                advice = "Narrow it with kb trigger --replace, unless that is right."
                yield self._found(("noisy", lesson, 3), f"{_quoted(lesson)} {said}. {advice}")

    def duplicate(self) -> Iterator[Weighed]:
        pairs = defaultdict(list)
        for kept, copy in self._repeats():
            pairs[kept.note, copy.note].append((kept, copy))
        for notes, repeats in pairs.items():
            original, other = map(self._workspace.store.detail, notes)
            if 1 < len(repeats) == sum(not lesson.retired for lesson in other.lessons):
                repeats = [(original.overview, other.overview)]  # the whole note is a copy
            for kept, copy in repeats:
                name, kept_name = self._reference(copy), self._reference(kept)
                yield self._found(
                    ("duplicate", copy, 0.5 if copy.note == kept.note else 1.5),
                    f"{_quoted(copy)} says the same as {kept_name}: {_quoted(kept)}",
                    _command("retire", name, "--by", kept_name),
                    _command("settle", name, kept_name, kind="duplicate"),
                )

    def _repeats(self) -> Iterator[tuple[StoredLesson, StoredLesson]]:
        """The lesson to keep and the one that repeats it. No lesson is the repeat twice."""

        def order(x: StoredLesson) -> tuple[object, ...]:
            return not self._is_shared(x), not _fires(x), is_record(x.note), precedence(x)

        reported: set[str] = set()
        told = sorted((lesson for lesson in self._all if not lesson.is_overview), key=order)
        is_private = self._workspace.privacy.of_note
        for kept, copy in same_pairs(told):
            with suppress(GitError):  # the public one stays, so that it need not name the other
                if is_private(kept.note) and not (is_private(copy.note) or self._is_shared(kept)):
                    kept, copy = copy, kept
            are_apart = any(
                one.is_settled("duplicate", other.slug) or self._repeats_on_purpose(one, other)
                for one, other in ((kept, copy), (copy, kept))
            )
            if not (are_apart or self._is_shared(copy) or reported & {copy.id, kept.id}):
                reported.add(copy.id)
                yield kept, copy

    def stale(self) -> Iterator[Weighed]:
        marks, alike = stale.marks(self._workspace, self._own), defaultdict(list)
        for lesson in self._own:
            if lesson.id in marks:
                alike[lesson.note, tuple(marks[lesson.id])].append(lesson)
        for (note, lost), lessons in alike.items():
            detail = self._workspace.store.detail(note)
            is_whole = 1 < len(lessons) == sum(not lesson.retired for lesson in detail.lessons)
            facts = "; ".join(map(str, lost[:3])) + f"; and {len(lost) - 3} more" * bool(lost[3:])
            for lesson in [detail.overview] if is_whole else lessons:
                if all(one.now for one in lost):
                    said = f"{_quoted(lesson)} has an old path: {facts}. Edit it, or leave it."
                    yield self._found(("stale", lesson, 0.5), said)
                else:
                    retire = _command("retire", self._reference(lesson), "--why", f"{facts}.")
                    said = f"{_quoted(lesson)} may no longer hold: {facts}."
                    # Advice often outlives the file in which the trouble first showed.
                    told = lesson.headline + lesson.advice
                    is_hit = any(name_of(x.name) in told for x in lost if not x.now)
                    # One symbol may be a library's, which the project just does not call now.
                    is_sure = len(lost) > 1 or lost[0].kind != "symbol"
                    worth = (2.5 if is_sure else 1) if is_hit and lesson.kind == "lesson" else 0.4
                    names = [one.name for one in lost]
                    yield self._found(("stale", lesson, worth), said, retire, names=names)

    def _found(
        self,
        what: tuple[str, StoredLesson, float],
        message: str,
        mend: str = "",
        other: str = "",
        names: Sequence[str] = (),
    ) -> Weighed:
        kind, lesson, worth = what
        leave = other or _command("settle", self._reference(lesson), kind=kind)
        name = lesson.note.id if lesson.is_overview else lesson.id
        line = lesson.note.line if lesson.is_overview else lesson.line
        item = AuditItem(kind, name, lesson.note.path, line, message, mend or leave, leave)
        return Weighed(lesson, worth, item, names)

    def _reference(self, lesson: StoredLesson) -> str:
        return self._name_of(lesson.note) + ("" if lesson.is_overview else f"#{lesson.slug}")

    def _is_shared(self, lesson: StoredLesson) -> bool:
        return bool(self._workspace.store.found.checkout_of(lesson.note.path))

    def _is_a_follow_up(self, lesson: StoredLesson) -> bool:
        """A bug's tests to add and things to monitor are done once, so need not come back."""
        above = [p for p in self._workspace.store.places(lesson.note) if p.line <= lesson.line]
        heading = next((place.text for place in reversed(above) if place.level > 1), "")
        return _FOLLOW_UP.search(heading) is not None

    def _repeats_on_purpose(self, one: StoredLesson, other: StoredLesson) -> bool:
        """A card repeats the entry that it links to, and a guide what its reader must not miss."""
        if one.note == other.note:  # there, one lesson may stand inside the other
            return one.line < other.line and other.last <= one.last
        if is_guide(one.note.path):
            return True
        if other.note.type != "journal" or one.note.type == "journal":
            return False
        return any(to.note == other.note for _, to in self._workspace.resolver.targets(one.note))

    def _fired(self, lessons: Sequence[StoredLesson]) -> dict[str, int]:
        """On how many commits each lesson's triggers fire. Kept until the next commit."""
        keys = {
            x.id: digest_of(json.dumps([x.fence, *(t.written for t in x.triggers)]).encode())
            for x in lessons
        }
        known = self.activity.memos.get_all(keys.values())
        if new := [lesson for lesson in lessons if keys[lesson.id] not in known]:
            tried = checks.try_on_history(self._workspace, new)
            known |= {keys[key]: b"%d" % one.fired for key, one in tried.items()}
            self.activity.memos.put(
                {keys[k]: known[keys[k]] for k in tried if not tried[k].failures}
            )
        return {key: int(known[keys[key]]) for key in keys}


def is_record(note: Note) -> bool:
    """Whether a note is a plan, a ticket, a report or in an archive, and so not kept up to date."""
    return is_plan(note.path, note.type) or _RECORD.search(note.path) is not None


def _command(name: str, reference: str, *rest: str, kind: str = "") -> str:
    """After `--`, an id that starts with a dash is not taken for an option."""
    start = ["kb", name, *[kind] * bool(kind)]
    if not reference.startswith("-"):
        return shlex.join([*start, reference, *rest])
    return shlex.join(
        [*start, "--", reference, *rest] if kind else [*start, *rest, "--", reference]
    )


def _quoted(lesson: StoredLesson) -> str:
    return f'"{clipped(lesson.headline, _LONGEST_QUOTE)}"'


def _fires(lesson: StoredLesson) -> bool:
    return any(not trigger.is_dismissal for trigger in lesson.triggers)


def _worth_of_a_lesson(detail: Detail) -> float:
    """Any change may have a Problem section. A note that found a cause has most to teach."""
    note = detail.overview.note
    if any(passage.kind in ("root-cause", "dead-end") for passage in detail.passages):
        return 1.2
    return 0.5 if note.type != "note" or "/solutions/" in f"/{note.path}" else 0.2


def _is_unsolved(note: Note) -> bool:
    return (note.status or "").lower() in UNSOLVED_STATUSES


def _draws_no_lesson(detail: Detail) -> bool:
    """Whether the note has no lessons, or just the cause and the fix of its one problem."""
    fixes = [passage for passage in detail.passages if passage.kind == "fix"]
    return not any(
        _fires(one)
        or (one.kind == "lesson" and not any(f.line <= one.line <= f.last for f in fixes))
        or (one.kind == "lesson" and detail.main.is_overview)
        for one in detail.lessons
    )


def _stands_alone(detail: Detail, lesson: StoredLesson) -> bool:
    return lesson.kind == "lesson" or all(other.kind != "lesson" for other in detail.lessons)


def _covered(top: Path, scopes: list[list[str]], paths: list[str]) -> int:
    """How many of the dismissed `paths` lie in one of these lists of patterns."""
    if len(paths) < _OFTEN_DISMISSED:
        return 0
    with suppress(KbError):  # lint reports a faulty pattern
        filters = [checks.PathFilter.of(top, scope) for scope in scopes]
        return sum(any(one.covers(path.lstrip("/")) for one in filters) for path in paths)
    return 0
