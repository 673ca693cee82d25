"""The errors that kb raises. A message says what, where and what to do next."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class KbError(Exception):
    """kb could not do the job."""


class UnreadableError(KbError):
    """A file cannot be read as a note. The message gives the cause without the file's name."""

    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause)
        self.line = line


class NotReadyError(KbError):
    """The caches are too far behind for a caller that must not wait."""


class GitError(KbError):
    """There is a repository, but git could not answer. The message holds what git said."""


class KbWarning(UserWarning):
    """kb gave the best answer that it could, and this says what the answer lacks."""


def warn(message: str) -> None:
    warnings.warn(message, KbWarning, stacklevel=2)


@contextmanager
def or_warn(consequence: str) -> Iterator[None]:
    """Carry on with a warning if git fails, for a caller that still has a true answer."""
    try:
        yield
    except GitError as error:
        warn(f"{error} {consequence}")


def how_to_install(extra: str) -> str:
    """kb is not on PyPI, where its name could fetch someone else's package."""
    return f"In a clone of kb, run: pip install '.[{extra}]'"
