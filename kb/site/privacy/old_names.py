"""The names that git remembers for a note, less those that it had while it was private."""

from collections import defaultdict

from kb import git
from kb.errors import UnreadableError, or_warn
from kb.parse import drafts, front_matter
from kb.site.privacy.published import Published
from kb.store import discovery
from kb.text.lines import LINE_END
from kb.text.names import is_markdown, slug, stem_of


def of_files(published: Published) -> dict[str, list[str]]:
    """By the path of each published note, the names that its file was once published under."""
    workspace = published.workspace
    history, repository = workspace.history, workspace.repository
    renames = [
        (path, history.changes[old])
        for path in dict.fromkeys(note.path for note in workspace.store.everything)
        for old in history.former_names(repository.from_root(path))
        if stem_of(old) != stem_of(path) and _was_in_the_open(published, repository.to_root(old))
    ]
    before = [f"{move.commit + '^' if move.commit else 'HEAD'}:{move.old}" for _, move in renames]
    found = defaultdict(list)
    with or_warn("Renamed notes do not answer at their old addresses."):
        for (path, move), text in zip(renames, git.blob_texts(repository.top, before), strict=True):
            if not _was_draft(text):
                found[path].append(stem_of(move.old))
    return found


def _was_in_the_open(published: Published, path: str) -> bool:
    """Whether a note at `path` would be published, under a name that gives no other note away."""
    words = f"-{slug(stem_of(path))}-"
    return (
        is_markdown(path)
        and path.isprintable()
        and not path.startswith("../")
        and discovery.is_source(published.workspace.settings, path)
        and published.shows_file(path)
        and not any(f"-{slug(stem_of(other))}-" in words for other in published.withheld)
    )


def _was_draft(text: str) -> bool:
    """A text that git could not supply counts as one."""
    try:
        front = front_matter.read(LINE_END.split(text))
    except UnreadableError:
        return True
    return not text or drafts.read(front)[0]
