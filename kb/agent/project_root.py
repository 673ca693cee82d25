"""Finding the project's notes for an agent that may have moved to another folder or worktree."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from kb import git
from kb import settings as kb_settings
from kb.agent.adapters.adapter import PROJECT_VARIABLE
from kb.settings import Settings


def start_folder(cwd: Path) -> Path:
    """Where the agent was started, if it says so, and else where it is now."""
    project = Path(os.environ.get(PROJECT_VARIABLE, ""))
    return project if project.is_absolute() and project.is_dir() else cwd


def project_settings(root: str | None, cwd: Path) -> Settings:
    """The settings of the project in which the agent was started.

    An installed hook gives `root` from the top of the repository, because no variable names that
    folder in every shell. So `root` is tried from the top, then from the start and its parents.
    """
    start = start_folder(cwd)
    given = root or os.environ.get("KB_ROOT")
    if not given:
        return kb_settings.nearest(start)
    is_from_here = Path(given).as_posix() == "." or given.startswith(("./", ".."))
    folders = [start] if is_from_here else [git.top_level(start) or start, start, *start.parents]
    return kb_settings.load(next((at / given for at in folders if (at / given).is_dir()), given))


def root_option(settings: Settings) -> list[str]:
    """What a command needs to find these notes from the top of the repository."""
    inner = settings.root.relative_to(settings.top).as_posix()
    return [] if inner == "." else ["--root", inner]


def kb_command(settings: Settings) -> str:
    """The start of a shell command that runs kb on these notes from the top of the repository."""
    return shlex.join(["kb", *root_option(settings)])


def checkout_of(settings: Settings, place: Path) -> Path | None:
    """The top of the project's work tree that holds `place`. None if it lies in none of them."""
    shared = settings.git_top and _shared_git_folder(settings.git_top)
    for folder in (place, *place.parents):
        if folder == settings.top or (shared and _shared_git_folder(folder) == shared):
            return folder
    return None


def settings_for(settings: Settings, checkout: Path) -> Iterator[Settings]:
    """The checkout's own notes, then the project's, for a worktree that lacks uncommitted ones."""
    root = checkout / settings.root.relative_to(settings.top)
    if checkout != settings.top and root.is_dir():
        own = kb_settings.load(root)
        if own.file or not settings.file:
            yield own
    yield settings


def _shared_git_folder(top: Path) -> Path | None:
    """The folder that all worktrees of a repository share, found without starting a process."""
    folder = top / ".git"
    try:
        if folder.is_file():
            folder = top / os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
        if (folder / "commondir").is_file():
            folder /= os.fsdecode((folder / "commondir").read_bytes()).strip()
        return folder.resolve(strict=True)
    except (OSError, ValueError):
        return None
