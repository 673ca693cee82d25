"""The functions and classes around a line, told by indentation so that any language will do."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from kb.git.hunks import Hunk

_Holder = tuple[int, str, "_Holder | None"]  # a line's depth, the line, and what holds it in turn

_NAME = r"[A-Za-z_$][\w$]*+"
_DEFINITION = re.compile(
    rf"(?:\w++(?:\(\w++\))? ){{0,4}}?(?:def|class|func|function\*?|fn|fun|sub|struct|enum|trait"
    rf"|impl|interface|type|module) (?:\([^()]*+\) |self\.)?({_NAME})"
    rf"|(?:export )?(?:const|let|var) ({_NAME})[^=]*+= (?:async |function|\(|\w++ =>|[\[{{]$)"
    rf"|(?:[\w<>\[\],*&:?]++ ){{0,6}}[*&]?(?:\w++::)?({_NAME}) ?\([^;'\"]*\)[^;()=]*\{{$"
)
_STATEMENTS = frozenset("if for while switch catch with return function using lock foreach".split())
_LONGEST_DEFINITION = 300
_MOST_LEVELS = 4
# These may stand at a definition's own depth without ending it.
_CONTINUATIONS = (")", "]", "{", "#", "//", "/*", "*", '"""')


def defined_by(line: str) -> str | None:
    match = _DEFINITION.match(line.strip()[:_LONGEST_DEFINITION])
    name = match[match.lastindex] if match and match.lastindex else None
    return None if name in _STATEMENTS else name


def defines_any(words: Iterable[bytes], data: bytes) -> bool:
    """Whether a line that opens a definition holds one of these lower-case words."""
    lowered = data.lower()
    for word in words:
        end = 0
        while (at := lowered.find(word, end)) >= 0:
            end = data.find(b"\n", at) + 1 or len(data)
            if defined_by(data[data.rfind(b"\n", 0, at) + 1 : end].decode(errors="replace")):
                return True
    return False


class Enclosers:
    """The definitions in one file's lines. A line is tried as one only when it is asked about."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._name_of = cache(defined_by)
        # For each line, the less indented lines that hold it, as a linked list.
        self._holders: list[_Holder | None] = []
        held: _Holder | None = None
        for line in lines:
            text = line.lstrip()
            if text and not text.startswith(_CONTINUATIONS):
                depth = len(line) - len(text)
                while held and held[0] >= depth:
                    held = held[2]
                held = (depth, line, held)
            self._holders.append(held)

    def openers(self, number: int, above_depth: float = math.inf) -> list[str]:
        """The lines that open the definitions which hold line `number`, innermost first."""
        found: list[str] = []
        held = self._holders[number - 1] if 0 < number <= len(self._holders) else None
        while held and len(found) < _MOST_LEVELS:
            depth, line, held = held
            if depth < above_depth and self._name_of(line):
                found.append(line)
        return found

    def names(self, number: int) -> list[str]:
        return [name for line in self.openers(number) if (name := self._name_of(line))]

    def around(self, hunk: Hunk) -> list[str]:
        """The lines that open the definitions around a hunk, but not the one that ends above it."""
        first = next((line for line in (*hunk.added, *hunk.removed) if line.strip()), "")
        text = first.lstrip()
        depth = len(first) - len(text) + text.startswith(tuple(")]}{"))
        return self.openers(hunk.place.line - bool(hunk.added), depth)


def described(hunks: Iterable[Hunk], texts: Mapping[str, str]) -> list[Hunk]:
    """The hunks in order, each with the definitions around it. `texts` has the new texts."""
    in_file = cache(lambda path: Enclosers(texts[path].split("\n")))
    found = []
    for hunk in sorted(hunks, key=lambda hunk: hunk.place):
        if hunk.old_path and hunk.place.path in texts:
            definitions, place = in_file(hunk.place.path), hunk.place
            defined = filter(None, map(defined_by, [*hunk.added, *hunk.removed]))
            enclosing = tuple(dict.fromkeys([*definitions.names(place.line), *defined]))
            hunk = hunk._replace(enclosing=enclosing, openers=tuple(definitions.around(hunk)))
        found.append(hunk)
    return found
