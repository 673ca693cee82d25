"""Plain text that a match must hold, so that most expressions never need to be compiled."""

import re
from collections.abc import Iterator
from typing import Any

from kb.text.secrets import MASK

# The `regex` package, which does the matching, gives these a meaning that `re` does not know.
_BEYOND_RE = re.compile(r"(?<!\\)\{[^{}]*[deis][^{}]*\}|\[:|\[\[|--.*\]|&&.*\]|\|\|.*\]|~~.*\]")
_ESCAPE = re.compile(r"\\.")
_WILDCARD = re.compile(r"[*?\\/ ]|\[.*\]|\{.*\}")


def in_expression(source: str) -> list[str]:
    """Every match of the regular expression holds one of these, letter case aside.

    Empty where nothing is certain, which includes an expression that is faulty.
    """
    # A backspace and a masked secret are faults too, though they compile.
    if "\b" in source or MASK * 8 in source or _BEYOND_RE.search(_ESCAPE.sub("x", source)):
        return []
    try:
        re.compile(source)  # some faults show only here
        return sorted(_required(re._parser.parse(source)))  # type: ignore[attr-defined]
    except (re.error, RecursionError, OverflowError, ValueError):
        return []


def in_path_pattern(pattern: str) -> str:
    """Every path that the pattern matches holds this, which may be empty."""
    pieces = [piece for piece in _WILDCARD.split(pattern) if piece.strip(".")]
    # Another machine's path is matched by its end alone.
    is_absolute = re.match(r"[/~\\]|[a-zA-Z]:", pattern)
    return max(pieces[-1:] if is_absolute else pieces, key=len, default="")


def in_code_pattern(pattern: str) -> list[str]:
    """The pattern's longest plain word, which all code that matches it must hold."""
    return sorted(re.findall(r"(?<![$\w])[^\W\d]\w+", pattern.casefold()), key=len)[-1:]


def _required(sequence: Any) -> set[str]:
    """Of all that the sequence requires, the choice whose shortest text is the longest."""
    choices = filter(None, _choices(sequence))
    return max(choices, key=lambda texts: min(map(len, texts)), default=set())


def _choices(sequence: Any) -> Iterator[set[str]]:
    run = ""
    for operation, value in sequence:
        name = str(operation)
        if name == "LITERAL":
            run += chr(value)
            continue
        if run:
            yield {run.casefold()}
        run = ""
        if name == "SUBPATTERN" or (name.endswith("_REPEAT") and value[0] > 0):
            yield _required(value[-1])
        elif name == "BRANCH" and all(branches := [_required(branch) for branch in value[1]]):
            yield set().union(*branches)
    if run:
        yield {run.casefold()}
