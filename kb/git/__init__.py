"""The only code that runs git. A failure is a `GitError` in git's words, never an empty answer.

Callers tell "no repository" by `top_level`, which is then None, and do not ask. Paths start at the
top of the repository. With a `timeout`, a slow answer raises `NotReadyError`.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from kb.system import lazy

if TYPE_CHECKING:
    from kb.git.blaming import blame, ignored_revisions
    from kb.git.blobs import blob_texts, committed_text, grep
    from kb.git.changed import FileChange, changed_in, changed_since, moved_or_deleted
    from kb.git.commit_patches import Patch, patches
    from kb.git.enclosing import Enclosers, defined_by, described
    from kb.git.history import Commit, commits, has_rewritten, log
    from kb.git.hunks import Change, Hunk
    from kb.git.listing import files, files_at, ignored_in, uncommitted, would_ignore
    from kb.git.names import on_disk, spelled
    from kb.git.revisions import (
        branch,
        commit_id,
        common_ancestor,
        default_branch,
        ignores_case,
        is_shallow,
        merge_base,
        own_address,
        remote_url,
    )
    from kb.git.running import at_once
    from kb.git.sources import Skipped, is_binary_file, is_generated, text_of
    from kb.git.text_diff import change_between
    from kb.git.working_tree import added_lines, all_changed, change_since
else:
    __getattr__ = lazy.exports(__name__)


def top_level(folder: Path) -> Path | None:
    """The top of the work tree that holds `folder`, found without starting a process."""
    return next((at for at in (folder, *folder.parents) if is_top(at)), None)


def is_top(folder: Path) -> bool:
    """An empty `.git` folder does not count. A sandbox makes one wherever it guards that name."""
    try:
        return bool(os.listdir(folder / ".git"))
    except OSError:
        return os.path.exists(folder / ".git")  # a file, in a submodule or a linked work tree
