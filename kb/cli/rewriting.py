"""What the commands that edit one note have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kb.cli import output

if TYPE_CHECKING:
    from kb.resolve.workspace import Workspace
    from kb.write.edits import Rewrite


def carry_out(
    workspace: Workspace, edit: Rewrite | None, result: dict[str, Any], dry_run: bool, as_json: bool
) -> None:
    """Write the edit, and print `result` or just its path. A dry run prints the diff instead."""
    if edit and not dry_run:
        edit.write(workspace.settings)
    if as_json:
        output.as_json(result)
    else:
        output.text(edit.diff() if edit and dry_run else result["path"])
