"""What commands share: opening the knowledge base, common options and completion."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from kb.cli import output, values
from kb.errors import KbError, how_to_install

if TYPE_CHECKING:
    from kb.api import KnowledgeBase
    from kb.settings import Settings

Command = TypeVar("Command", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and stop.")


def limit_option(
    what: str, default: int | None = None, otherwise: str = ""
) -> Callable[[Command], Command]:
    """`--limit`, where 0 means all. `otherwise` describes a default that the command works out."""
    explanation = f"At most N {what}; 0 for all (default: {otherwise or default})."
    return click.option(
        "--limit", type=values.LIMIT, default=default, metavar="N", help=explanation
    )


def given_root() -> str | None:
    root: str | None = click.get_current_context().find_root().params.get("root")
    return root


def open_settings() -> Settings:
    from kb import settings
    from kb.system import workers

    workers.may_spawn.set(True)
    if sys.stderr and sys.stderr.isatty():
        progress = output.Progress()
        workers.reporter.set(progress)
        click.get_current_context().call_on_close(progress.clear)
    return settings.load(given_root())


def open_base(*, quiet: bool = False, whole: bool = True) -> KnowledgeBase:
    """Unless `quiet`, says which files were skipped. `Store` explains `whole`."""
    from kb.api import KnowledgeBase
    from kb.resolve.workspace import Workspace

    workspace = Workspace.open(open_settings(), whole=whole)
    for remark in () if quiet else workspace.skipped():
        output.remark(remark)
    return KnowledgeBase(workspace)


def require_extra(extra: str, module: str) -> None:
    from importlib.util import find_spec

    if find_spec(module) is None:
        raise KbError(f"this needs the {extra} extra. {how_to_install(extra)}")


def complete_note(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    from kb import settings
    from kb.resolve.workspace import Workspace

    try:
        workspace = Workspace.open(
            settings.load(context.find_root().params.get("root")), whole=False
        )
    except (KbError, OSError):
        return []
    return [output.safe(note.id) for note in workspace.store.notes if note.id.startswith(typed)]


reference_argument = click.argument("reference", metavar="REF", shell_complete=complete_note)


def read_input(source: str) -> str:
    """The text of a file, or of stdin for `-`."""
    from pathlib import Path

    from kb.errors import UnreadableError
    from kb.text.lines import decode

    if source == "-" and sys.stdin is None:
        raise KbError("stdin is closed, so there is nothing to read for -.")
    try:
        return decode(sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes())
    except UnreadableError as error:
        raise KbError(f"{'stdin' if source == '-' else source}: {error}.") from None
