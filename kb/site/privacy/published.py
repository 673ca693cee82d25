"""The one decision on what may be published. The site and the export see nothing else."""

from collections.abc import Callable
from typing import NamedTuple

from kb.errors import KbError, warn
from kb.parse import comments, note_secrets
from kb.parse.records import StoredLesson, StoredTrigger
from kb.resolve.workspace import Workspace
from kb.site.privacy import redaction, shown_triggers
from kb.site.privacy.comments import without_comments
from kb.store.privacy import Privacy
from kb.text.names import counted, first_few, slug, unused


class Published(NamedTuple):
    """`workspace` lists no withheld note, and holds no comment, secret or link to what is withheld.

    Its lines have the numbers that they have in the files.
    """

    workspace: Workspace
    shows_file: Callable[[str], bool]  # whether an attachment may be copied, by its path
    withheld: dict[str, str]  # for the path of each withheld note, the reason
    public_names: dict[str, str]  # for each id that holds a withheld name, what stands in for it
    triggers: dict[shown_triggers.Place, list[StoredTrigger]]

    def triggers_of(self, lesson: StoredLesson) -> list[StoredTrigger]:
        """Pages ask here. The workspace's own lessons lack those that stand in comments."""
        return self.triggers.get(shown_triggers.place_of(lesson), [])


def published(workspace: Workspace, is_excluded: Callable[[str], bool] | None = None) -> Published:
    """`is_excluded` tells which other paths from the root the caller keeps private."""
    if failure := workspace.store.found.git_failure:
        raise KbError(f"cannot tell which notes git ignores, so nothing is published. {failure}")
    privacy = Privacy(workspace.store, is_excluded)
    notes = workspace.store.everything
    withheld = {note.path: why for note in notes if (why := privacy.of_note(note))}
    for path, problems in workspace.store.problems().items():
        for problem in problems:
            if problem.rule == "unclear-draft":
                warn(f"{path}:{problem.line}: {problem.message}")
    private = redaction.Private(withheld.keys(), privacy)
    plain = _without_comments_and_secrets(workspace, withheld)
    clean = redaction.without_private_names(plain, private)
    # Ids follow from headings, which may have changed, so withheld notes are found by path.
    hidden = [note.id for note in clean.store.everything if note.path in withheld or note.draft]
    return Published(
        clean.without(hidden),
        lambda path: not privacy.of_file(path),
        withheld,
        _public_names(workspace, clean),
        shown_triggers.shown(workspace, withheld, privacy.of_file),
    )


def summary(withheld: dict[str, str]) -> str:
    listed = [f"{path} ({reason})" for path, reason in withheld.items()]
    return f"withheld {counted(len(listed), 'file')}: {first_few(listed, 3)}"


def _without_comments_and_secrets(workspace: Workspace, withheld: dict[str, str]) -> Workspace:
    """A file that has changed since its rows were made is read again, whatever it holds."""
    texts, problems = {}, workspace.store.problems()
    for path in workspace.store.ids.of_file:
        if path in withheld:
            continue
        lines, is_as_read = workspace.texts.lines(path), workspace.texts.is_unchanged(path)
        text = raw = "\n".join(lines)
        if not is_as_read or any(problem.rule == "secret" for problem in problems.get(path, ())):
            text = note_secrets.masked(text)
        front = "".join(lines[redaction.front_matter_span(workspace, path)])
        if comments.has_marks(text) or "#" in front or not is_as_read:
            text, unclosed = without_comments(text)
            text = note_secrets.masked(text)  # a comment may have stood inside one
            if unclosed:
                warn(f"{path}:{unclosed}: a comment is never closed, so the rest is withheld.")
        if text != raw or not is_as_read:
            texts[path] = text
    return workspace.changed(texts) if texts else workspace


def _public_names(workspace: Workspace, clean: Workspace) -> dict[str, str]:
    """A file is often named after its title, and so repeats what was taken out of the title."""
    found, taken = {}, set(clean.store.ids.where)
    for path in sorted(clean.texts.overlay.keys() & clean.store.ids.of_file.keys()):
        old, new = (side.store[side.store.ids.of_file[path]] for side in (workspace, clean))
        dropped = set(slug(old.title).split("-")) - set(slug(new.title).split("-"))
        if dropped.intersection(slug(new.id).split("-")):
            found[new.id] = unused(slug(f"{new.date or ''} {new.title}"), taken)
            taken.add(found[new.id])
    return found
