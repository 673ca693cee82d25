"""A check's ast-grep pattern, which matches code by its syntax tree."""

import re
import time
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from kb.checks.expressions import Region, seconds_for
from kb.errors import KbError, how_to_install
from kb.settings import unknown
from kb.text.names import extension_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# ast-grep's languages, each with the endings of its files. Any other name makes ast-grep panic.
LANGUAGES = {
    "bash": "sh bash bats ksh zsh",
    "c": "c h",
    "cpp": "cpp cc cxx c++ cu h hh hpp ino",
    "csharp": "cs",
    "css": "css scss",
    "dart": "dart",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "hcl": "hcl tf tfvars",
    "html": "html htm xhtml",
    "java": "java",
    "javascript": "js cjs mjs jsx",
    "json": "json",
    "kotlin": "kt ktm kts",
    "lua": "lua",
    "nix": "nix",
    "php": "php",
    "python": "py pyi bzl",
    "ruby": "rb rbw gemspec",
    "rust": "rs",
    "scala": "scala sc sbt",
    "solidity": "sol",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts cts mts",
    "yaml": "yaml yml",
}
_OTHER_NAMES = {"golang": "go", "c#": "csharp", "shell": "bash", "terraform": "hcl"}
# By itself, Go's `fmt.Println($A)` parses as a conversion and C's `gets($A)` as a type, so they
# would never match. A pattern in these languages is also read between the two texts given here.
_SURROUNDINGS = {
    "c": ("void f() {\n", ";\n}"),
    "cpp": ("void f() {\n", ";\n}"),
    "css": ("a {\n", "\n}"),
    "go": ("func f() {\n", "\n}"),
}


class NoAstGrepError(KbError):
    """The extra `patterns` is not installed, which is no fault of the card."""


class Pattern:
    """`source` is a pattern, or ast-grep's mapping of `context` and `selector`.

    With `by_ending`, only files whose names end as the language's do are read.
    """

    def __init__(self, source: str | dict[str, str], language: str, *, by_ending: bool) -> None:
        self._language = _language_named(language)
        self._by_ending = by_ending
        self._readings = _readings(source, self._language)
        self.find("")

    def reads(self, path: str) -> bool:
        """A file of another language is never read, even where `paths` covers it."""
        ending = extension_of(path)
        if ending in LANGUAGES[self._language].split():
            return True
        return not self._by_ending and all(ending not in own.split() for own in LANGUAGES.values())

    def find(self, text: str) -> list[Region]:
        tree = _tree(text, self._language)
        try:
            found = tree.find_all(any=[{"pattern": reading} for reading in self._readings])
        except Exception as error:  # ast-grep raises the base class for a bad mapping
            causes = re.findall(r"(?m)^ {4}\d: (.*)", str(error)) or [str(error)]
            raise KbError(f"ast-grep cannot use it: {causes[-1].split('. ')[0]}") from None
        spans, deadline = [], time.process_time() + seconds_for(text)
        for node in found:  # finding a column takes as long as its line is
            start, end = (at := node.range()).start, at.end
            spans.append(Region(start.line + 1, start.column + 1, end.line + 1, end.column + 1))
            if time.process_time() > deadline:
                raise KbError(f"it was stopped at {len(found):,} matches. Narrow its paths")
        return spans


def _language_named(written: str) -> str:
    name = _OTHER_NAMES.get(written.lower(), written.lower())
    by_ending = (known for known, endings in LANGUAGES.items() if name in endings.split())
    found = name if name in LANGUAGES else next(by_ending, None)
    if found is None:
        raise KbError(unknown("language", written, LANGUAGES).rstrip("."))
    return found


def _parsed(text: str, language: str) -> "SgNode":
    try:
        from ast_grep_py import SgRoot
    except ImportError:
        raise NoAstGrepError(f"it needs ast-grep. {how_to_install('patterns')}") from None
    return SgRoot(text, language).root()


_tree = lru_cache(maxsize=2)(_parsed)  # one file is parsed once for all its checks


def _readings(source: str | dict[str, str], language: str) -> list[Any]:
    if not isinstance(source, str):
        return [source]
    code = source.replace("$", "_")  # which turns each placeholder into a name
    readings: list[Any] = []
    parts = _parsed(code, language).children()
    if len(parts) == 1 and (parts[0].kind() != "ERROR" or len(parts[0].children()) == 1):
        readings.append(source)
    if language in _SURROUNDINGS:
        before, after = _SURROUNDINGS[language]
        node = _parsed(before + code + after, language)
        while inner := [child for child in node.children() if _holds(child, len(before), code)]:
            node = inner[0]
        if node.text() == code and node.kind() != "ERROR":
            readings.append({"context": before + source + after, "selector": node.kind()})
    if not readings:
        raise KbError(f"it is not one whole expression or statement of {language}")
    return readings


def _holds(node: "SgNode", start: int, code: str) -> bool:
    return node.range().start.index <= start and start + len(code) <= node.range().end.index
