"""What to say when an empty answer could be taken for "all clear"."""

from difflib import get_close_matches

from kb import git
from kb.resolve.workspace import Workspace
from kb.text.names import clipped, name_of
from kb.text.secrets import masked


def for_unknown_path(workspace: Workspace, path: str) -> str:
    """For something that was given as a path, and that neither exists nor is cited."""
    repository, top = workspace.repository, workspace.settings.git_top
    shown = clipped(" ".join(masked(path).split()), 80)
    said = f'there is no file or folder "{shown}", and no note cites it.'
    if top and git.commit_id(top, start := path.partition("..")[0]):
        return f"{said} For the changes since that revision, use --base {start}"
    namesakes = repository.ending_in(name_of(path), folded=True)
    close = get_close_matches(
        path[:300], namesakes or repository.files[:5000], 1, 0 if namesakes else 0.85
    )
    if close:
        return f"{said} Did you mean {close[0]}?"
    if " " in path or not {"/", "."} & set(path):
        return f"{said} For a question use --about TEXT, and for an error --error TEXT"
    return said.rstrip(".")
