"""A journal entry, with what git, recall and the last entry can add to it."""

import datetime
import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from kb import git
from kb.api import KnowledgeBase
from kb.errors import GitError, warn
from kb.recall import Situation
from kb.resolve.workspace import Workspace
from kb.text.names import counted
from kb.write import private
from kb.write.create import new_note, when, work
from kb.write.create.last_entry import last_entry, open_tasks
from kb.write.create.new_note import Content, Editor
from kb.write.create.offers import Offer, offer
from kb.write.create.work import Work
from kb.write.drafts import saving
from kb.write.drafts.compose import Draft
from kb.write.drafts.saving import Created
from kb.write.history import changed_files, commit_sections
from kb.write.history.changed_files import ChangedFile
from kb.write.markup import escaped, listed

_MOST_RECALLED = 3


def new_entry(
    base: KnowledgeBase,
    content: Content,
    since: str | None = None,
    edit: Editor | None = None,
    ask: Callable[[Content, Offer], Content] | None = None,
) -> Created:
    """Write an entry about the commits after `since`, or else after the last entry.

    `ask` lets the author add to `content` once the work is known, and `edit` change the draft.
    """
    workspace, remarks = base.workspace, list[str]()
    try:
        done = work.without_people(workspace, work.since_last_entry(workspace, since))
    except GitError as error:
        done = Work(head=work.UNKNOWN_REV)
        remarks.append(f"{error} The entry has your text, but not the commits and files")
    try:
        change = _change(base, done)
        remarks += change.remarks if change.paths else ()  # git could not give the lines
    except GitError as error:
        change = Situation(paths=done.files)
        warn(f"{error} The entry names the files, but not what changed in them.")
    files = _files(workspace, done, change)
    if ask:
        content = ask(content, offer(workspace, done.commits, files, change.hunks))
    when.trigger_of(workspace, content.when)
    entry = _draft(workspace, content, done, is_edited=edit is not None)
    entry.remarks += remarks
    links = new_note.asked_links(workspace, entry, content.links)
    entry.add("Files Changed", changed_files.summary(files))
    commit_sections.add_issues(entry, done.issues())
    links += islice(_recalled(base, entry, change, content), _MOST_RECALLED)
    new_note.add_related(entry, links)
    if edit and edit(entry):
        workspace = Workspace.open(workspace.settings)  # other notes may have changed meanwhile
    entry.drop_empty_sections()
    (created,) = saving.save(workspace, [entry])
    if entry.fields.get("reviewed") is False:
        created.remarks.append(
            "the entry only records the commits, so it is unreviewed. To say what you learned: "
            f'kb accept {shlex.quote(created.id)} --lesson "..."'
        )
    return when.with_trigger(workspace.settings, created, content)


def _draft(workspace: Workspace, content: Content, done: Work, *, is_edited: bool) -> Draft:
    """The entry so far. Commit messages fill its sections only if the author gave no text."""
    now = datetime.datetime.now().astimezone().isoformat(timespec="milliseconds")
    fields = {"created_at": now, "branch": done.branch, "rev": done.head[:12]}
    entry, text = new_note.begin(workspace, "journal", content, **fields)
    typed = "\n\n".join([text, *content.lessons]).strip()
    said = new_note.first_words(typed)
    entry.title = entry.title or (done.commits and done.title()) or said or done.title()
    entry.body = f"{text}\n\n{entry.body}".strip("\n")
    new_note.add_lessons(workspace, entry, content.lessons)
    is_copy = bool(done.commits) and not (typed or is_edited)
    if is_copy:
        entry.fields["reviewed"] = False
    commit_sections.add_all(entry, done.commits, workspace.settings.vocabulary, explains=is_copy)
    if done.head != work.UNKNOWN_REV:  # without git there is no telling which branch this is
        _carry_on(workspace, entry)
    return entry


def _carry_on(workspace: Workspace, entry: Draft) -> None:
    """Copy the tasks that the branch's last entry left open, unless the author speaks of them."""
    last = last_entry(workspace)
    tasks = [task for task in open_tasks(workspace, last) if task not in entry.body] if last else []
    if last and tasks:
        entry.remarks.append(f"{last.id} left {counted(len(tasks), 'task')} open:")
        entry.remarks += [f"  [ ] {task}" for task in tasks]
        if private.may_quote(workspace, last, new_note.path_for(workspace, entry)):
            heading = entry.heading_for("next", workspace.settings.vocabulary) or "Next"
            entry.add(heading, listed([f"[ ] {task}" for task in tasks]))


def _change(base: KnowledgeBase, done: Work) -> Situation:
    """The changed lines of this work, committed or not."""
    if not done.files:
        return Situation()
    start = done.commits[0].parent if done.commits else done.head
    if done.commits and not start and git.is_shallow(base.workspace.repository.top):
        start = done.commits[0].id
    change, files = base.recaller.situations.since(start or None), set(done.files)
    return replace(
        change,
        paths=[path for path in change.paths if path in files],
        changed=[path for path in change.changed if path in files],
        hunks=[hunk for hunk in change.hunks if hunk.place.path in files],
    )


def _files(workspace: Workspace, done: Work, change: Situation) -> list[ChangedFile]:
    has_file = workspace.repository.has_file
    files = {p: ChangedFile(p, state="" if has_file(p) else "deleted") for p in done.files}
    for hunk in change.hunks:
        file = files[hunk.place.path]
        names = [
            *hunk.enclosing[:1],
            *filter(None, map(git.defined_by, [*hunk.removed, *hunk.added])),
        ]
        state = file.state or ("" if hunk.old_path else "new")
        lines = file.lines + len(hunk.removed) + len(hunk.added)
        files[file.path] = ChangedFile(
            file.path, lines, () if state else [*file.names, *names], state
        )
    return list(files.values())


def _recalled(
    base: KnowledgeBase, entry: Draft, change: Situation, content: Content
) -> Iterator[str]:
    """Links to the notes whose lessons recall finds for the change, each with its reason."""
    workspace = base.workspace
    if not (change.hunks or change.paths) or not len(workspace.store):
        return
    try:
        lessons = base.recaller.recall(change).lessons
    except GitError as error:
        warn(f"{error} The entry links no lessons.")
        return
    seen = {workspace.references.note(reference).id for reference in content.links}
    path = new_note.path_for(workspace, entry)
    for lesson in lessons:
        note = workspace.store[lesson.sources[0].id]
        if note.id not in seen and private.may_quote(workspace, note, path):
            seen.add(note.id)
            yield f"{new_note.wiki_link(workspace, entry, note)} - {escaped(lesson.reasons[0])}"
