"""Carrying out a move, so that not even a kill leaves it half done for good.

The steps are saved in a file before the first is taken. The same command, run again, finds that
file, takes back what was done and starts afresh.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from kb.errors import KbError
from kb.settings import Settings
from kb.store import caches
from kb.system import files
from kb.text.lines import read_text
from kb.write import transaction
from kb.write.edits import Rewrite
from kb.write.refactor import move_target
from kb.write.refactor.move import Move
from kb.write.transaction import Rename

UNFINISHED = ".kb-unfinished-move"


@contextmanager
def alone(settings: Settings) -> Iterator[None]:
    """Wait until no other move runs, because `recover` would take it for a killed one."""
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # there is no cache folder to hold the lock
            caches.prepare(folder := caches.cache_folder(settings))
            held.enter_context(FileLock(folder / "move.lock"))
        yield


def carry_out(move: Move, settings: Settings, command: Sequence[str]) -> None:
    """`command` holds the arguments by which `recover` will know the same move."""
    file, rewrites = settings.root / UNFINISHED, move.rewrites
    saved = {"command": command, "rename": move.rename, "rewrites": rewrites}
    if not files.create(file, json.dumps(saved, default=bytes.decode).encode(), private=True):
        raise KbError(f"{file} appeared while kb was working. Run the command again.")
    try:
        transaction.carry_out(settings, [*rewrites, move.rename])
        transaction.remove_empty(
            settings.root, [*move_target.emptied(settings, move.rename.old), ".kb"]
        )
    except transaction.NotRestoredError:
        raise  # the file stays, so that the next run can restore the rest
    except BaseException:
        file.unlink()
        raise
    file.unlink()


def recover(settings: Settings, command: Sequence[str]) -> None:
    """Take back a killed run of this command. Another unfinished move is an error."""
    file = settings.root / UNFINISHED
    if not file.exists():
        return
    try:
        saved = json.loads(read_text(file))
        rename, earlier = Rename(*saved["rename"]), " ".join(saved["command"])
        rewrites = [
            Rewrite(path, *(None if text is None else text.encode() for text in (before, after)))
            for path, before, after in saved["rewrites"]
        ]
        is_sound = all(_is_inside(settings, p) for p in (*rename, *(r.path for r in rewrites)))
    except (ValueError, TypeError, KeyError, AttributeError):
        is_sound = False
    if not is_sound:
        raise KbError(f"{file} is not a move that kb can take back. Delete it, then run kb lint.")
    if saved["command"] == list(command):
        transaction.undo(settings, [*rewrites, rename])
    elif files.is_listed(settings.root / rename.old):
        raise KbError(f"a move was interrupted. Finish it first with: kb mv {earlier}")
    file.unlink()


def _is_inside(settings: Settings, path: str) -> bool:
    """The file could have come with a clone, so it may name nothing outside the notes."""
    real = Path(os.path.realpath(settings.root / path))
    return real.is_relative_to(settings.root) and ".git" not in map(str.lower, real.parts)
