"""What an agent is asked when it stops: for the lesson of a failure, or for a journal entry."""

import os
from contextlib import suppress
from pathlib import Path

from kb.agent.mending import Failure, Mending
from kb.agent.session import Memory, Session
from kb.agent.work_tree import WorkTree
from kb.api import KnowledgeBase
from kb.recall import Situation
from kb.resolve.workspace import Workspace
from kb.text.names import counted

_FOR_A_LESSON = """\
`{command}` failed, and passed after your changes. The project's notes have nothing on this.

Error:
{errors}

Changed lines:
{changes}

If someone could make this mistake again, write one lesson with its trigger:
  {kb} new-entry "TITLE" -m "The error and its cause" --lesson "What to do, and why" \
--when-paths 'GLOB' --when-regex 'REGEX'
The regex should match the mistake as it would be typed in another file. Use --when-error 'REGEX' \
if only the error gives it away, or --when-command 'REGEX' if the command was the mistake. \
For a typo or an expected failure, write nothing."""


def for_a_lesson(base: KnowledgeBase, session: Session, memory: Memory, kb: str) -> str:
    """Ask about the newest mended failure that no note covers. `kb` is the command to suggest."""
    for failure in Mending(memory).take_mended():
        if not _is_covered(base, failure) and session.tell(f"asked {failure.errors}"):
            errors = "\n".join(failure.errors).split("\n")
            return _FOR_A_LESSON.format(
                command=failure.command,
                errors=_indented(list(dict.fromkeys(errors))),
                changes=_indented(failure.changes),
                kb=kb,
            )
    return ""


def for_an_entry(
    workspace: Workspace, session: Session, memory: Memory, checkout: Path, kb: str
) -> str:
    from kb.write.create import work

    tree = WorkTree(memory, checkout)
    if session.knows("reminder") or not tree.has_commits:
        return ""
    commits = list(filter(tree.has_made, work.since_last_entry(workspace).commits))
    if not (commits and session.tell("reminder")):
        return ""
    return (
        f"{counted(len(commits), 'commit has', 'commits have')} no journal entry. If the work is "
        f'finished, run: {kb} new-entry "TITLE" -m "What happened" --lesson "What to remember"'
    )


def _is_covered(base: KnowledgeBase, failure: Failure) -> bool:
    """Whether a note quotes each of its errors, or a lesson was written after it."""
    # Below full confidence, a note is only about a file in the traceback, or shares some words.
    recalled = (base.recaller.recall(Situation(error=e), 1).lessons for e in failure.errors)
    is_known = all(lessons and lessons[0].confidence == 1 for lessons in recalled)
    return is_known or _has_lesson_since(base.workspace, failure.since)


def _has_lesson_since(workspace: Workspace, since: float) -> bool:
    store = workspace.store
    for path in store.files:
        with suppress(OSError):
            if os.stat(workspace.settings.root / path).st_mtime > since:
                details = map(store.detail, store.notes_in(path))
                if any(lesson.reviewed for detail in details for lesson in detail.lessons):
                    return True
    return False


def _indented(lines: list[str]) -> str:
    return "\n".join(f"    {line}" for line in lines)
