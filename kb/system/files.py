"""Writing so that a kill or a full disk leaves every file whole."""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path

from kb.errors import KbError

_STAGED_NAME = re.compile(r"\.kb-(?:([1-9]\d{0,8})-)?[0-9a-f]{12}\.tmp")
_STALE_SECONDS = 60  # a staged file lives for milliseconds
_IN_USE = (5, 32)  # Windows' errors for a file that another program has open
_WAITS_WHILE_IN_USE = (0.01, 0.05, 0.2, 0.5, 1.0)  # a virus scanner or an indexer soon lets go


@contextmanager
def _staged(file: Path, data: bytes, *, private: bool) -> Iterator[Path]:
    """`data`, complete and on disk, in a hidden file beside `file`."""
    staged = file.with_name(f".kb-{os.getpid()}-{os.urandom(6).hex()}.tmp")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        _remove_stale(file.parent)
        with open(
            staged, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)
        ) as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        yield staged
    except OSError as error:
        raise KbError(f"cannot write {file}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            staged.unlink()


@cache  # once for each folder, or writing many files would list it as many times
def _remove_stale(folder: Path) -> None:
    """Remove the staged files that a killed run left behind."""
    for name in os.listdir(folder):
        if match := _STAGED_NAME.fullmatch(name):
            with suppress(OSError):
                is_old = time.time() - (folder / name).stat().st_mtime > _STALE_SECONDS
                if is_old or not (match[1] and _is_running(int(match[1]))):
                    (folder / name).unlink()


def _is_running(process: int) -> bool:
    """True where that cannot be told."""
    if sys.platform != "win32":  # there, signal 0 would interrupt the process
        try:
            os.kill(process, 0)
        except OSError as error:
            return not isinstance(error, ProcessLookupError)
    return True


def create(file: Path, data: bytes, *, private: bool = False) -> bool:
    """Write a new file, with `private` for its owner alone. False if the name is taken."""
    with _staged(file, data, private=private) as staged:
        return _take_name(staged, file)


def _take_name(source: Path, target: Path) -> bool:
    """Give a file a name that must be free. The file may keep its old name too."""
    try:
        os.link(source, target)  # unlike a rename, this fails if the name exists
    except FileExistsError:
        return False
    except OSError:  # no hard link is possible here: reserve the name, then fill it
        try:
            target.touch(exist_ok=False)
        except FileExistsError:
            return False
        try:
            shutil.move(source, target)
        except OSError:
            target.unlink()
            raise
    return True


def replace(file: Path, before: bytes | None, after: bytes) -> None:
    """Change a file that holds `before`, or with None create one. A symlink stays a symlink."""
    real = Path(os.path.realpath(file))
    if before is None:
        if not create(real, after):
            raise KbError(f"{file} appeared while kb was working. Run the command again.")
    elif before != after:
        with _staged(real, after, private=True) as staged:
            with suppress(FileNotFoundError):  # which the guard below reports
                _inherit(real, staged)
            for wait in _WAITS_WHILE_IN_USE:
                _require(file, before)
                try:
                    staged.replace(real)
                    return
                except PermissionError as error:
                    if getattr(error, "winerror", None) not in _IN_USE:
                        raise
                    time.sleep(wait)
            raise KbError(f"{file} is read-only or open in another program. Free it, then retry.")


def _require(file: Path, expected: bytes) -> None:
    if current(file) != expected:
        raise KbError(f"{file} changed while kb was working. Run the command again.")


def _inherit(old: Path, new: Path) -> None:
    """Carry over the owner, group, permissions and extended attributes, as far as is allowed."""
    if sys.platform != "win32":
        status = old.stat()
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
    with suppress(PermissionError):  # some file systems have no permissions to set
        shutil.copystat(old, new)
        os.utime(new)


def remove(file: Path, before: bytes) -> None:
    """Delete a file that holds `before`."""
    _require(file, before)
    file.unlink()


def rename(source: Path, target: Path) -> None:
    """Move a file or folder to a name that is free, or that is its own in another letter case."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        is_own = os.path.lexists(target) and not is_listed(target) and source.samefile(target)
        if is_own or (source.is_dir() and not os.path.lexists(target)):
            source.rename(target)
        elif source.is_file() and _take_name(source, target):
            source.unlink(missing_ok=True)
        else:
            changed = f"{target} appeared" if source.exists() else f"{source} vanished"
            raise KbError(f"{changed} while kb was working. Run the command again.")
    except OSError as error:
        raise KbError(f"cannot move {source} to {target}: {error.strerror}.") from None


def is_listed(path: Path) -> bool:
    """Whether something has exactly this name, even on a file system that ignores letter case."""
    return os.path.lexists(path) and path.name in os.listdir(path.parent)


def relative(path: Path, folder: Path) -> str:
    """`path` from `folder`, with `/`. A path on another drive counts as lying above `folder`."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:
        return "/".join([*[".."] * len(folder.parts), path.drive.strip(":\\"), *path.parts[1:]])


def current(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def as_typed(file: Path, data: bytes) -> str:
    """The text with its BOM and line ends, so that encoding it gives the same bytes."""
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        raise KbError(f"{file} is not UTF-8. Save it as UTF-8.") from None


def line_end_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
