"""Sources that lie in another checkout, whose notes a team shares between its repositories."""

import os
from pathlib import Path

from kb import git
from kb.settings import Settings
from kb.text.names import is_inside


def holding(settings: Settings, folder: str) -> str:
    """The top of the other checkout in which a source's folder lies, from the root, or "".

    A checkout into which the project writes its new notes is the project's own.
    """
    written = Path(os.path.normpath(settings.root / folder))
    repository = git.top_level(written.resolve())
    if repository and not settings.root.is_relative_to(repository):
        top = git.top_level(written)
        top = top if top and top.resolve() == repository else written  # else a symlink leads in
    elif not written.is_relative_to(settings.top):
        top = written
    else:
        return ""
    checkout = Path(os.path.relpath(top, settings.root)).as_posix()
    own = (settings.journal_dir, settings.cards_dir, settings.journal_file or ".")
    return "" if any(is_inside(place, checkout) for place in own) else checkout


def why_missing(settings: Settings, folder: str) -> str:
    """What to do if a source's folder is in a checkout that is not there. Else ""."""
    written = Path(os.path.normpath(settings.root / folder))
    nearest = next(at for at in (written, *written.parents) if os.path.lexists(at))
    if not written.exists() and (nearest.is_symlink() or not written.is_relative_to(settings.top)):
        return f"the checkout is missing, with its lessons. Clone it so that {written} exists"
    modules = settings.top / ".gitmodules"
    if modules.is_file() and nearest.is_relative_to(settings.top) and nearest.is_dir():
        declared = b"= " + os.fsencode(nearest.relative_to(settings.top).as_posix())
        if not os.listdir(nearest) and declared in modules.read_bytes():
            return "the submodule is not checked out. Run: git submodule update --init"
    return ""
