"""What `--base REV` means, to recall and to the checks alike."""

from pathlib import Path

from kb import git
from kb.errors import KbError


def merge_base(top: Path, base: str) -> str:
    """The commit at which HEAD left `base`. A branch that only `origin` has will do."""
    commit = git.commit_id(top, base) or git.commit_id(top, f"origin/{base}")
    if shared := commit and git.line(top, "merge-base", commit, "HEAD"):
        return shared
    fault = f"{base!r} shares no history with HEAD" if commit else f"git knows no {base!r}"
    advice = "Give --base a branch, a tag or a commit."
    if git.is_shallow(top):
        advice = "The clone is shallow: run git fetch --unshallow, or set fetch-depth: 0."
    raise KbError(f"{fault}. {advice}")
