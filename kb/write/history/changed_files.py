"""The files of a change in a few lines: those that matter most, and a count of the others."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kb.text.names import counted, first_few
from kb.write.markup import code

_MOST_FILES = 5
_MOST_NAMES = 4
_NOT_CODE = re.compile(r"(?i)\.(?:mdx?|markdown|rst|txt|adoc|json|ya?ml|toml|csv)$")
# Kinds of file that say less about a change than its source code does, the least telling first.
_LESSER = (
    re.compile(
        r"(?i)(?:^|/)(?:(?:__)?(?:fixtures?|testdata|snapshots?|golden)(?:__)?/|go\.sum$"
        r"|(?:readme|change(?:s|log)|agents|claude|history|news)(?:\.(?:md|rst|txt))?$)|[.-]lock\b"
    ),
    re.compile(
        r"(?i)(?:^|/)(?:docs?|(?:__)?(?:tests?|specs?)(?:__)?)/|(?:^|/)test_|[._](?:test|spec)\."
    ),
    _NOT_CODE,
)


class ChangedFile(NamedTuple):
    path: str  # from the top of the repository
    lines: int = 0
    names: Sequence[str] = ()  # the function or class around each changed place
    state: str = ""  # `new`, `deleted` or empty


def rank(path: str) -> int:
    """0 for source code. Settings, tests and fixtures have higher numbers."""
    return next((len(_LESSER) - at for at, kind in enumerate(_LESSER) if kind.search(path)), 0)


def summary(files: Iterable[ChangedFile], others: int = 0) -> str:
    """A Markdown list. `others` counts changed files that are not worth naming."""
    ranked = sorted(files, key=lambda file: (rank(file.path), -file.lines, file.path))
    named = [file for file in ranked if rank(file.path) < len(_LESSER)] or ranked
    lines = [f"- {_described(file)}" for file in named[:_MOST_FILES]]
    if left := len(ranked) - len(lines) + others:
        lines.append(f"- and {counted(left, 'more file')}")
    return "\n".join(lines)


def _described(file: ChangedFile) -> str:
    text = code(file.path) + (f" ({file.state})" if file.state else "")
    counts = Counter(() if _NOT_CODE.search(file.path) else file.names)
    names = [code(name) for name, _ in counts.most_common()]
    return f"{text}: {first_few(names, _MOST_NAMES)}" if names else text
