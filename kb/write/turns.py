"""Letting writers take turns. The lock is a file among the notes, so that all of them see it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import SoftFileLock, Timeout

from kb.errors import KbError


@contextmanager
def turn(lock: Path, job: str, seconds: float = 60) -> Iterator[None]:
    """Wait for whoever holds `lock`. `job` completes "another kb is ..." if that takes too long."""
    with ExitStack() as held:
        try:
            held.enter_context(SoftFileLock(lock, timeout=seconds))
        except Timeout:
            raise KbError(f"another kb is {job}. If none is, delete {lock}.") from None
        yield
