"""Writing so that a kill or a full disk leaves every file whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kb.errors import KbError


@contextmanager
def _staged(file: Path, data: bytes) -> Iterator[Path]:
    """`data`, complete and on disk, in a hidden file beside `file`."""
    staged = file.with_name(f".kb-{os.urandom(6).hex()}.tmp")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with staged.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        yield staged
    except OSError as error:
        raise KbError(f"cannot write {file}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            staged.unlink()


def create(file: Path, data: bytes, like: Path | None = None) -> bool:
    """Write a new file, with the permissions of `like`. False if the name is taken."""
    with _staged(file, data) as staged:
        if like:
            shutil.copymode(like, staged)
        try:
            os.link(staged, file)  # unlike a rename, this fails if the name exists
        except FileExistsError:
            return False
        except OSError:  # a file system without hard links: reserve the name, then fill it
            try:
                file.touch(exist_ok=False)
            except FileExistsError:
                return False
            staged.replace(file)
    return True


def replace(file: Path, before: bytes | None, after: bytes) -> None:
    """Change a file that holds `before`, or with None create one. A symlink stays a symlink."""
    real = Path(os.path.realpath(file))
    if before is None:
        if not create(real, after):
            raise KbError(f"{file} appeared while kb was working. Run the command again.")
    elif before != after:
        with _staged(real, after) as staged:
            shutil.copymode(real, staged)
            if real.read_bytes() != before:
                raise KbError(f"{file} changed while kb was working. Run the command again.")
            staged.replace(real)


def current(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None


def as_typed(file: Path, data: bytes) -> str:
    """The text with its BOM and line ends, so that encoding it gives the same bytes."""
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        raise KbError(f"{file} is not UTF-8. Save it as UTF-8.") from None


def line_end_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
