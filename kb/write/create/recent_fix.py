"""Tying a new card to the fix that it follows, so that undoing the fix brings the card back."""

import datetime

from kb import git
from kb.errors import or_warn
from kb.git import Commit
from kb.resolve.workspace import Workspace
from kb.store.rows import citation_key
from kb.write.drafts.compose import Draft
from kb.write.history import changed_files, commits
from kb.write.history.changed_files import ChangedFile, rank

_RECENT = datetime.timedelta(hours=24)
_MOST_COMMITS = 10  # that only wrote notes, between the fix and the card


def tie(workspace: Workspace, card: Draft, given: str | None) -> None:
    """`given` is a revision, or empty for no fix. With None, kb looks for the fix itself."""
    top = workspace.settings.git_top
    if top is None or given == "" or "commit" in card.stated:
        return
    with or_warn("The card is tied to no commit."):
        named = given and git.commits(top, [commits.revision(top, given, "--fix")])
        if fix := named[0] if named else _latest(workspace):
            card.fields["commit"] = fix.id[:12]
            files = _work_of(workspace, fix).items()
            kept = [ChangedFile(path) for path, status in files if status != "D"]
            card.add("Files Changed", changed_files.summary(kept))
            advice = "" if given else ". If that is not its fix, delete its commit line"
            card.remarks.append(f'tied the card to {fix.short_id} "{fix.masked().subject}"{advice}')


def _latest(workspace: Workspace) -> Commit | None:
    """The user's last commit to the code, if it is recent, has no card, and is the last change."""
    top = workspace.repository.top
    history = git.log(top, limit=_MOST_COMMITS)
    fix = next((commit for commit in history if _work_of(workspace, commit)), None)
    if fix is None or not fix.parent or commits.is_bot(fix.author):
        return None
    if (address := git.own_address(top)) and not fix.author.lower().endswith(f"<{address}>"):
        return None
    if datetime.datetime.now(datetime.UTC) - datetime.datetime.fromisoformat(fix.time) > _RECENT:
        return None
    store = workspace.store
    citing = store.having("citation", [citation_key("commit", fix.id)])
    if any(store[note_id].type != "journal" for note_id in citing):
        return None
    # An uncommitted fix is tied to the card by the commit that will hold them both.
    edited = (file.path for file in git.changed_since(top, "HEAD") if file.status == "M")
    is_mid_fix = any(rank(path) == 0 and not path.endswith(".gitignore") for path in edited)
    return None if is_mid_fix else fix


def _work_of(workspace: Workspace, commit: Commit) -> dict[str, str]:
    files = commits.files_of(workspace.repository.top, [commit])[commit.id]
    return {path: status for path, status in files.items() if commits.is_work(workspace, path)}
