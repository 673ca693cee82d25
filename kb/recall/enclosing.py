"""The functions and classes around a line, told by indentation so that any language will do."""

import re
from collections.abc import Sequence

_NAME = r"[A-Za-z_$][\w$]*+"
_DEFINITION = re.compile(
    rf"(?:\w++(?:\(\w++\))? ){{0,4}}?(?:def|class|func|function\*?|fn|fun|sub|struct|enum|trait"
    rf"|impl|interface|type|module) (?:\([^()]*+\) |self\.)?({_NAME})"
    rf"|(?:export )?(?:const|let|var) ({_NAME})[^=]*+= (?:async |function|\(|\w++ =>|[\[{{]$)"
    rf"|(?:[\w<>\[\],*&:?]++ ){{0,6}}[*&]?(?:\w++::)?({_NAME}) ?\([^;'\"]*\)[^;()=]*\{{$"
)
_STATEMENTS = frozenset("if for while switch catch with return function using lock foreach".split())
_LONGEST_DEFINITION = 300
# These may stand at a definition's own depth without ending it.
_CONTINUATIONS = (")", "]", "{", "#", "//", "/*", "*", '"""')


def defined_by(line: str) -> str | None:
    match = _DEFINITION.match(line.strip()[:_LONGEST_DEFINITION])
    name = match[match.lastindex] if match and match.lastindex else None
    return None if name in _STATEMENTS else name


def enclosing_names(lines: Sequence[str]) -> list[tuple[str, ...]]:
    """For each line, the names of the definitions that hold it, innermost first."""
    found: list[tuple[str, ...]] = []
    opened: list[tuple[int, tuple[str, ...]]] = [(-1, ())]
    for line in lines:
        text = line.lstrip()
        if text and not text.startswith(_CONTINUATIONS):
            depth = len(line) - len(text)
            while opened[-1][0] >= depth:
                opened.pop()
            if name := defined_by(text):
                opened.append((depth, (name, *opened[-1][1][:3])))
        found.append(opened[-1][1])
    return found
