"""The folder that a build or an export fills.

Its `.kb-output` file records what kb wrote. Only those files are replaced or removed, and only
while they are as kb left them.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from kb.errors import KbError, warn
from kb.resolve.workspace import Workspace
from kb.site import unrecorded
from kb.store.discovery import OUTPUT_MARKER
from kb.text.names import is_inside

_STAGING = ".kb-staging"

Record = dict[str, list[str]]  # for each path, the digests of what kb has put there


@contextmanager
def staged(workspace: Workspace, folder: Path, command: str) -> Iterator[Path]:
    """An empty folder for `command` to fill. If it succeeds, the files move into `folder`."""
    from filelock import FileLock, Timeout

    out = _claimed(workspace, folder)
    staging = out / _STAGING
    (staging / "new").mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(staging / "lock", timeout=0):
            try:
                record = _record(workspace, out, command)
                shutil.rmtree(staging / "new")  # a killed run may have left files
                (staging / "new").mkdir()
                yield staging / "new"
                kept = _move_in(staging / "new", out, command, record)
            finally:
                shutil.rmtree(staging / "new", ignore_errors=True)
    except Timeout:
        raise KbError(f"another kb is writing to {folder}. Wait for it to finish.") from None
    except BaseException:
        shutil.rmtree(staging, ignore_errors=True)
        raise
    shutil.rmtree(staging, ignore_errors=True)
    for path in kept:
        advice = "Delete it if you want kb's" if kept[path] else "kb would have removed it"
        warn(f"kept {folder / path}, which you wrote or changed. {advice}.")


def _claimed(workspace: Workspace, folder: Path) -> Path:
    """`folder`, marked as kb's. One that holds notes, or files and no mark, is refused."""
    workspace.require_notes()
    real, root = folder.resolve(), workspace.settings.root
    is_ours = (real / OUTPUT_MARKER).is_file()
    holds_notes = root.is_relative_to(real) or (
        real.is_relative_to(root)
        and any(is_inside(p, real.relative_to(root).as_posix()) for p in workspace.store.files)
    )
    if holds_notes or (real.exists() and not is_ours and any(real.iterdir())):
        raise KbError(f"{folder} holds files that kb did not make. Choose a new or empty folder.")
    real.mkdir(parents=True, exist_ok=True)
    (real / OUTPUT_MARKER).touch()
    return real


def _record(workspace: Workspace, out: Path, command: str) -> Record:
    record: Record
    try:
        saved = json.loads((out / OUTPUT_MARKER).read_bytes())
        made_by, record = saved["command"], dict(saved["files"])
    except (ValueError, LookupError, TypeError):
        made_by = unrecorded.command_of(out) or command
        own = (p for p in _files(out) if unrecorded.is_kbs(workspace.settings, out, p))
        record = {path: [_digest(out / path)] for path in own}
    if made_by != command:
        raise KbError(f"{out} was made by kb {made_by}. Choose another folder for kb {command}.")
    return record


def _move_in(new: Path, out: Path, command: str, record: Record) -> dict[str, bool]:
    """Returns the user's files that stood in the way, and whether kb has a version of each."""
    fresh = {path: _digest(new / path) for path in _files(new)}
    present = {p: _digest(out / p) for p in _files(out) if p in fresh or p in record}
    kept = {
        path: path in fresh
        for path, digest in present.items()
        if digest != fresh.get(path) and digest not in record.get(path, ())
    }
    written = {path: [digest] for path, digest in fresh.items()}
    # Recorded first with the old and the new, so that a run that is killed now can be repeated.
    both = {path: [*record.get(path, ()), *written.get(path, ())] for path in record | written}
    _save(new, out, command, both)
    for path in present.keys() - fresh.keys() - kept.keys():
        (out / path).unlink()
        with suppress(OSError):  # it stops at the first folder that holds anything
            os.removedirs((out / path).parent)
    absent = {name for name in os.listdir(new) if not os.path.lexists(out / name)}
    for name in absent:  # a whole folder at once is far quicker than file by file
        os.replace(new / name, out / name)
    for path, digest in fresh.items():
        if path.partition("/")[0] in absent or path in kept or present.get(path) == digest:
            continue
        if path not in present and os.path.lexists(out / path):
            kept[path] = True  # a folder, or a file under a symlinked folder
        else:
            (out / path).parent.mkdir(parents=True, exist_ok=True)
            os.replace(new / path, out / path)
    _save(new, out, command, written)
    return kept


def _save(new: Path, out: Path, command: str, record: Record) -> None:
    text = json.dumps({"command": command, "files": record}, indent=0, sort_keys=True)
    (new / OUTPUT_MARKER).write_text(text, encoding="utf-8")
    os.replace(new / OUTPUT_MARKER, out / OUTPUT_MARKER)


def _files(folder: Path) -> Iterator[str]:
    """Every path but the hidden ones, which kb never writes. Symlinked folders are not entered."""
    for at, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        inner = f"{at}/"[len(str(folder)) + 1 :].replace(os.sep, "/")
        yield from (inner + name for name in names if not name.startswith("."))


def _digest(file: Path) -> str:
    """Line ends are left out, because git may change them in a committed folder.

    This is not `digest_of`, because folders that earlier releases wrote hold these digests.
    """
    data = b"" if file.is_symlink() else file.read_bytes()
    return sha256(data.replace(b"\r\n", b"\n") if b"\r" in data else data).hexdigest()[:24]
