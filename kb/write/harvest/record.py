"""Which commits were harvested, so that an entry that someone deleted does not return."""

from collections.abc import Iterable

from kb.git import Commit
from kb.resolve.workspace import Workspace
from kb.settings import Settings
from kb.text.lines import read_text
from kb.text.names import clipped
from kb.write import ledgers, transaction
from kb.write.create.last_entry import HARVESTED

FILE = ".kb/harvested.txt"
_ABOUT = "# The commits that kb harvest has taken. Delete a line to have it take that one again."
_LONGEST_TITLE = 120


def title_for(commit: Commit) -> str:
    return clipped(" ".join(commit.subject.split()), _LONGEST_TITLE)


def harvested(workspace: Workspace, commits: Iterable[Commit]) -> set[Commit]:
    """Those of the commits that the record lists, or that have a harvested entry."""

    words = {word for line in _lines(workspace.settings) for word in line.split()}
    return {c for c in commits if words.intersection(_names(c)) or _has_entry(workspace, c)}


def add(settings: Settings, commits: Iterable[Commit]) -> None:
    lines = _lines(settings)
    words = {word for line in lines for word in line.split()}
    if new := {" ".join(_names(c)) for c in commits if words.isdisjoint(_names(c))}:
        text = "".join(f"{line}\n" for line in (_ABOUT, *sorted({*lines, *new})))
        transaction.carry_out(settings, ledgers.rewrites(settings, FILE, text))


def _names(commit: Commit) -> tuple[str, str]:
    return commit.id[:12], commit.lasting_id


def _lines(settings: Settings) -> list[str]:
    file = settings.root / FILE
    lines = read_text(file).split("\n") if file.exists() else []
    return [line.strip() for line in lines if line.strip()[:1].isalnum()]


def _has_entry(workspace: Workspace, commit: Commit) -> bool:
    """Release 0.2 kept no record. Its entries are known by their titles and times."""
    store, title = workspace.store, title_for(commit)
    # In a journal file the title is a heading, and an entry has a day but no time.
    ids = {*store.named("title", title), *store.named("title", title.replace("`", ""))}
    for note in (store[note_id] for note_id in ids):
        time = str(store.detail(note).meta.get("created_at", note.date))
        if HARVESTED in note.tags and commit.time.startswith(time):
            return True
    return False
