"""Answers to Claude Code's hook events. They add context, and never decide or block anything."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from kb import settings as kb_settings
from kb.agent.session import Session
from kb.api import KnowledgeBase
from kb.errors import NotReadyError
from kb.lessons.recall import pipeline
from kb.lessons.todo import open_work
from kb.model import Recall, RecalledLesson
from kb.resolve.selection import latest_entries
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.store import caches
from kb.text.names import clipped, counted

_LONGEST_CONTEXT = 9500  # Claude Code takes 10,000 characters
_BUDGET = 3000
_RECENT_ENTRIES = 5
_OPEN_TASKS = 10
_SECONDS_BETWEEN_INDEXINGS = 120

Event = dict[str, Any]


def answer(payload: bytes, root: str | None) -> str | None:
    event = json.loads(payload)
    name = event.get("hook_event_name")
    if name not in _HANDLERS:
        return None
    cwd = Path(event.get("cwd") or Path.cwd())
    settings = (
        kb_settings.load(root) if root or os.environ.get("KB_ROOT") else kb_settings.nearest(cwd)
    )
    try:
        context = _HANDLERS[name](
            settings, {**event, "cwd": cwd}, Session(settings, str(event.get("session_id")))
        )
    except NotReadyError:
        _index_in_background(settings)
        return None
    if not context:
        return None
    specific = {"hookEventName": name, "additionalContext": clipped(context, _LONGEST_CONTEXT)}
    return json.dumps({"hookSpecificOutput": specific})


def _index_in_background(settings: Settings) -> None:
    """A hook never waits for a first index. It starts one, which ends by itself."""
    started = caches.cache_folder(settings) / "indexing"
    if started.exists() and time.time() - started.stat().st_mtime < _SECONDS_BETWEEN_INDEXINGS:
        return
    with suppress(OSError):
        caches.prepare(started.parent)
        started.touch()
        # -P keeps a `kb` folder in the repository from being imported in place of this package.
        command = [sys.executable, "-P", "-m", "kb", "--root", str(settings.root), "index"]
        quiet = subprocess.DEVNULL
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def _at_start(settings: Settings, event: Event, session: Session) -> str:
    session.tidy()
    if event.get("source") in ("clear", "compact"):
        session.forget()  # the agent has, too
    workspace = Workspace.open(settings, wait=False)
    recent = [
        f"- {note.date or 'undated'}: {clipped(note.title, 120)} [[{note.id}]]"
        for note in latest_entries(workspace, _RECENT_ENTRIES)
    ]
    tasks = [
        f"- {clipped(t.text, 200)} [[{t.id}]]" for t in islice(open_work(workspace), _OPEN_TASKS)
    ]
    parts = (("Recent journal entries (kb show ID):", recent), ("Open work (kb todo):", tasks))
    return "\n\n".join("\n".join([title, *lines]) for title, lines in parts if lines)


def _untold(lessons: list[RecalledLesson], session: Session, occasion: str, lead: str) -> str:
    def fact(lesson: RecalledLesson) -> str:
        return f"{occasion} {lesson.sources[0].id} {lesson.title} {lesson.text[:30]}"

    found = pipeline.within(
        [lesson for lesson in lessons if not session.knows(fact(lesson))], _BUDGET
    )
    new = [lesson for lesson in found.lessons if session.tell(fact(lesson))]
    return f"{lead}\n\n{pipeline.as_text(Recall(new, found.omitted))}" if new else ""


def _on_file(settings: Settings, event: Event, session: Session) -> str:
    given = event.get("tool_input") or {}
    file = given.get("file_path") or given.get("notebook_path")
    if not isinstance(file, str):
        return ""
    workspace = Workspace.open(settings, wait=False)
    path = pipeline.located(workspace, event["cwd"] / file)
    if path.startswith(("/", "../")) or session.knows(f"file {path}"):
        return ""
    reasons = list(pipeline.for_paths(workspace, [path]))
    lessons = list(pipeline.lessons_for(workspace, reasons, with_fix=False))
    context = _untold(lessons, session, "file", f"From the project's notes on {path}:")
    if context:
        session.tell(f"file {path}")  # what did not fit is one `kb recall` away, not a drip
    return context


def _on_failure(settings: Settings, event: Event, session: Session) -> str:
    error = event.get("error")
    if not isinstance(error, str) or event.get("is_interrupt"):
        return ""
    base = KnowledgeBase(Workspace.open(settings, wait=False))
    reasons = list(pipeline.for_error(base.workspace, base.searcher, error))
    lessons = list(pipeline.lessons_for(base.workspace, reasons, with_fix=True))
    return _untold(
        lessons[:3], session, "error", "From the project's notes on a failure like this:"
    )


def _at_stop(settings: Settings, event: Event, session: Session) -> str:
    from kb.write.create import work
    from kb.write.setup import agent_setup

    if (
        event.get("stop_hook_active")
        or session.knows("reminder")
        or not agent_setup.reminds(settings)
    ):
        return ""
    commits = work.since_last_entry(Workspace.open(settings, wait=False)).commits
    if not commits or not session.tell("reminder"):
        return ""
    return (
        f"{counted(len(commits), 'commit has', 'commits have')} no journal entry. If the work is "
        'finished, run: kb new-entry "TITLE" -m "What happened" --lesson "What to remember"'
    )


_HANDLERS: dict[str, Callable[[Settings, Event, Session], str]] = {
    "SessionStart": _at_start,
    "PreToolUse": _on_file,
    "PostToolUse": _on_file,
    "PostToolUseFailure": _on_failure,
    "Stop": _at_stop,
}
