"""Saying when a lesson applies, and where it does not."""

import dataclasses
import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from kb import checks
from kb.api import KnowledgeBase
from kb.errors import GitError, KbError
from kb.lessons.standing import is_outdated
from kb.model import StrPath
from kb.parse import triggers as parsing
from kb.parse.records import StoredLesson, StoredTrigger
from kb.reports import Dismissal, Trial
from kb.resolve.workspace import Workspace
from kb.store import discovery
from kb.text import secrets
from kb.text.names import LINE_NUMBERS, clipped, is_markdown
from kb.write import private, subjects, trigger_edits
from kb.write.edits import Rewrite
from kb.write.refactor.retire import also_told
from kb.write.subjects import Subject


def add_trigger(
    base: KnowledgeBase,
    reference: str,
    *,
    paths: Iterable[StrPath] | StrPath = (),
    regex: str | None = None,
    pattern: str | None = None,
    language: str | None = None,
    error: str | None = None,
    command: str | None = None,
    except_paths: Iterable[StrPath] | StrPath = (),
    replace: bool = False,
    dry_run: bool = False,
) -> Trial:
    """Give a note or a lesson a trigger, and try it on the history.

    With no key, try the triggers that it has. `replace` drops those, but keeps its dismissals.
    """
    texts = {"regex": regex, "pattern": pattern, "language": language}
    texts |= {"error": error, "command": command}
    mapping = as_mapping(base.workspace, paths, except_paths, texts)
    trial, rewrite = plan_trigger(base.workspace, reference, mapping, replace=replace)
    if rewrite and not dry_run:
        rewrite.write(base.workspace.settings)
    return trial


def dismiss(
    base: KnowledgeBase,
    reference: str,
    paths: Iterable[StrPath] | StrPath,
    *,
    dry_run: bool = False,
) -> Dismissal:
    """Record in a note that it, or one of its lessons, does not apply in these files or folders."""
    dismissal, rewrite = plan_dismissal(base.workspace, reference, paths)
    if rewrite and not dry_run:
        rewrite.write(base.workspace.settings)
    return dismissal


def as_mapping(
    workspace: Workspace,
    paths: Iterable[StrPath] | StrPath,
    except_paths: Iterable[StrPath] | StrPath,
    texts: Mapping[str, str | None],
) -> dict[str, Any]:
    """A trigger from what someone typed, which may be nothing. Raises for a faulty one."""
    mapping: dict[str, Any] = {"paths": _patterns(workspace, paths), **texts}
    mapping["except"] = _patterns(workspace, except_paths, exactly=True)
    mapping = {key: value for key, value in mapping.items() if value not in (None, [])}
    if secrets.find(json.dumps(mapping).replace('\\"', '"')):
        raise KbError("the trigger holds what looks like a secret. Match its shape instead.")
    try:
        if mapping:
            checks.Trigger(workspace.repository.top, parsing.checked(mapping, 0))
    except KbError as error:
        raise KbError(f"the trigger cannot run: {str(error).rstrip('.')}.") from None
    return mapping


def plan_trigger(
    workspace: Workspace, reference: str, mapping: Mapping[str, Any], *, replace: bool = False
) -> tuple[Trial, Rewrite | None]:
    """The trial, and the edit. That is None with no `mapping`, or if the subject has it already."""
    subject = subjects.named(workspace, reference)
    lesson = _with_all_triggers(workspace, subject)
    if mapping:
        dismissals = [one for one in lesson.triggers if one.is_dismissal]
        lesson = lesson._replace(triggers=[StoredTrigger({**mapping}, lesson.line), *dismissals])
    if all(one.is_dismissal for one in lesson.triggers) or (replace and not mapping):
        is_adding = mapping or replace
        said = "say when the lesson applies" if is_adding else f"{subject.id} has no trigger"
        raise KbError(f"{said}. Give --paths, --regex, --pattern, --error or --command.")
    rewrite = None
    if mapping:
        rewrite = trigger_edits.adding(workspace, subject, mapping, replace=replace)
    trial, failures = trial_of(workspace, lesson, subject.id)
    if failures and mapping:
        raise KbError(f"the trigger was not added, because {failures[0].cause}.")
    if mapping:
        warnings = (*_which_answers(workspace, subject), *trial.warnings)
        trial = dataclasses.replace(trial, warnings=warnings)
    return trial, rewrite


def trial_of(
    workspace: Workspace, lesson: StoredLesson, name: str
) -> tuple[Trial, list[checks.TriggerFailure]]:
    """The lesson's triggers tried on the history, and those that could not run."""
    tried, own_fix, warnings = checks.Tried(0, 0, [], []), None, []
    try:
        tried = checks.try_on_history(workspace, [lesson])[lesson.id]
        own_fix = None if tried.failures else checks.fires_on_own_fix(workspace, lesson)
    except GitError as error:
        warnings.append(f"it could not be tried in full. {error}")
    warnings += map(str, tried.failures)
    if tried.unread:
        names = clipped(", ".join(tried.unread), 200)
        warnings.append(f"the trial skipped {names}: too large, or missing from this clone")
    if tried.fired > max(tried.commits * checks.NOISY_SHARE, 1):
        warnings.append(
            "it fires on more than one commit in five, so readers will learn to ignore it. "
            "Narrow its paths, or make its regex name the risky code"
        )
    warnings += _why_silent(workspace, lesson)
    written = tuple(trigger.written for trigger in lesson.triggers)
    counts = tried.commits, tried.fired, tuple(tried.examples)
    return Trial(name, lesson.note.path, *counts, own_fix, written, tuple(warnings)), tried.failures


def _why_silent(workspace: Workspace, lesson: StoredLesson) -> Iterator[str]:
    """What keeps triggers that can run from bringing the lesson back."""
    files, allows = checks.RepositoryFiles(workspace), checks.Triggers(workspace, [lesson]).allows

    def can_fire(path: str) -> bool:
        return allows(lesson, path) and not workspace.is_note(path)

    for pattern in (path for trigger in lesson.triggers for path in trigger.wanted_paths):
        with suppress(KbError):  # which is among the failures
            if not files.has(pattern):
                yield f"no file matches {pattern}"
            elif not files.has(pattern, can_fire):
                yield (
                    f"it cannot fire in {pattern}: those files are notes, are dismissed, "
                    "or lie outside the paths of the rule file"
                )
    if is_outdated(workspace, lesson):
        yield "it will not fire, because the lesson is retired"
    elif not lesson.reviewed:
        yield (
            "it will not fire while the note is unreviewed. "
            f"Read the note, then run: kb accept {shlex.quote(lesson.note.id)}"
        )


def _which_answers(workspace: Workspace, subject: Subject) -> list[str]:
    """Someone who names a note of several lessons may expect each of them to come back."""
    store, note = workspace.store, subject.note
    detail = store.detail(note)
    advice = [one for one in detail.lessons if one.kind == "lesson" and not one.retired]
    is_journal = store.is_journal_file(note.path) and not store.part(note)
    if subject.lesson or not (advice[1:] or is_journal):
        return []
    shown = "its title" if detail.main.is_overview else detail.main.id
    return [f"{note.id} will answer with {shown} alone. For another lesson, give that one's id"]


def plan_dismissal(
    workspace: Workspace, reference: str, paths: Iterable[StrPath] | StrPath
) -> tuple[Dismissal, Rewrite | None]:
    """The edit is None where all of the paths are dismissed already."""
    subject = subjects.named(workspace, reference)
    patterns = as_mapping(workspace, (), paths, {}).get("except")
    if not patterns:
        raise KbError(f"name the files or folders in which {subject.id} does not apply.")
    dismissals = (one for one in trigger_edits.triggers_of(workspace, subject) if one.is_dismissal)
    known = {pattern for one in dismissals for pattern in one.listed("except")}
    new = [pattern for pattern in patterns if pattern not in known]
    rewrite = trigger_edits.adding(workspace, subject, {"except": new}) if new else None
    files = checks.RepositoryFiles(workspace)
    warnings = [f"no file matches {pattern}" for pattern in patterns if not files.has(pattern)]
    if others := also_told(workspace, subject):
        warnings.append(f"the same is also told by {', '.join(others[:5])}; dismiss those too")
    return Dismissal(subject.id, subject.note.path, tuple(patterns), tuple(warnings)), rewrite


def _with_all_triggers(workspace: Workspace, subject: Subject) -> StoredLesson:
    """The subject's lesson. For a note, its main one with the triggers of the others too."""
    if subject.lesson:
        return subject.lesson
    detail = workspace.store.detail(subject.note)
    others = (one for one in detail.lessons if one != detail.main and not one.retired)
    firing = [trigger for one in others for trigger in one.triggers if not trigger.is_dismissal]
    return detail.main._replace(triggers=[*detail.main.triggers, *firing])


def _patterns(
    workspace: Workspace, given: Iterable[StrPath] | StrPath, *, exactly: bool = False
) -> list[str]:
    """Patterns from the top, for patterns or for paths from the current folder or any machine.

    With `exactly`, a bare name means that one file, and not its namesakes in other folders.
    """
    top, found = workspace.repository.top, []
    for one in [given] if isinstance(given, str | os.PathLike) else given:
        text = str(one) if os.path.lexists(one) else LINE_NUMBERS.sub("", str(one))
        files = (Path(os.path.abspath(start / text)) for start in (Path.cwd(), top))
        file = next((f for f in files if f.is_relative_to(top) and os.path.lexists(f)), None)
        if file is None or not text:
            path = checks.from_top(top, checks.with_slashes(text)).removeprefix("./")
            if path.startswith("../"):
                raise KbError(f"{text} is outside {top}. Write paths from there, as in src/**.")
        else:
            path = file.relative_to(top).as_posix() + "/**" * file.is_dir()
            _require_no_private_note(workspace, workspace.repository.to_root(path))
            path = "/" * (exactly or path.startswith(("!", "#"))) + path.removeprefix("./")
        found.append(re.sub(r"^/(?=[^!#/]+/.)", "", path) if path != text else path)
    return list(dict.fromkeys(found))


def _require_no_private_note(workspace: Workspace, path: str) -> None:
    is_note = is_markdown(path) and discovery.is_source(workspace.settings, path)
    if is_note and private.is_ignored(workspace, path):
        raise KbError(f"git ignores the note {path}, so its name must stay out of other notes.")
