"""What `kb serve` and the editor notice on disk."""

import queue
import shutil
from contextlib import contextmanager
from functools import partial

import watchfiles

from kb import settings
from kb.store import watching


@contextmanager
def followed(base):
    """Gives a function that waits until these are the notes that have been told."""
    told = queue.Queue()
    look = partial(watching.attempt, lambda: seen(base), base.root)

    def wait_for(*paths):
        while sorted(told.get(timeout=20).state[1]) != list(paths):
            pass

    with watching.watching(look, told.put):
        yield wait_for


def seen(base):
    return watching.snapshot(settings.load(base.root), [])


def test_a_source_that_is_made_later_or_made_again(base):
    base.write({"kb.toml": 'sources = ["docs/deep/notes"]', "docs/other.txt": ""})
    with followed(base) as wait_for:
        for name in ("a", "b", "c"):
            shutil.rmtree(base.root / "docs/deep", ignore_errors=True)
            base.write({f"docs/deep/notes/{name}.md": "# One"})
            wait_for(f"docs/deep/notes/{name}.md")
        base.write({"docs/deep/notes/d.md": "# Two"})
        wait_for("docs/deep/notes/c.md", "docs/deep/notes/d.md")


def test_a_folder_that_held_only_an_ignored_file(repo):
    repo.write({".gitignore": "*.swp", "new/.a.md.swp": ""})
    with followed(repo) as wait_for:
        repo.write({"b.md": "# B"})
        wait_for("b.md")
        repo.write({"new/a.md": "# A"})
        wait_for("b.md", "new/a.md")


def test_what_tools_made_is_not_watched(repo):
    repo.write({".gitignore": "build", "build/x/a.md": "", "node_modules/y/a.md": "", "n/a.md": ""})
    assert seen(repo).folders == {str(repo.root / name) for name in ("", "n", "build")}


def test_a_folder_that_is_missing_just_as_the_watch_begins(base, monkeypatch):
    base.write({"notes/a.md": "# A"})
    real, begun = watchfiles.watch, queue.Queue()

    def watch(*folders, **options):
        base.write({"notes/b.md": "# B"})  # back again, but too late for the first watch
        for events in real(*folders, **options):
            yield events
            begun.put(folders)

    def look():
        found = seen(base)
        if not (base.root / "notes/b.md").exists():
            shutil.rmtree(base.root / "notes")
        return found

    monkeypatch.setattr(watchfiles, "watch", watch)
    with watching.watching(look, lambda _: None):
        assert str(base.root / "notes") in begun.get(timeout=20)
