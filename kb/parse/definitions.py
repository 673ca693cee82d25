"""Link and footnote definitions, which an entry needs with it when it stands alone."""

import re
from functools import cached_property
from typing import Any

from kb.parse import markdown, outline
from kb.text.lines import Lines

_DEFINITION = re.compile(
    r"(?m)^ {0,3}\[(?:(\^[^\[\]\n]+)\]:.*(?:\n+(?: {4}|\t).*)*"
    r"|([^\[\]\n]+)\]:[ \t]*\S+(?:[ \t]+[\"'(].*)?[ \t]*$)"
)
_LABEL = re.compile(r"\[([^\[\]\n]+)\]")


def _outside_code(text: str) -> list[re.Match[str]]:
    """The definitions as typed. The parser says which lines are code, where none counts."""
    found = list(_DEFINITION.finditer(text))
    if not found:
        return []
    lines, blocks = Lines(text), outline.read(text, {})
    code = {n for b in blocks if b.kind == "code" for n in range(b.line, b.last + 1)}
    return [match for match in found if lines.position(match.start())[0] not in code]


def _labelled(text: str) -> dict[str, str]:
    found = reversed(_outside_code(text))  # the first of two definitions counts
    return {(match[1] or match[2]).casefold(): match[0] for match in found}


def without_definitions(text: str) -> str:
    return _DEFINITION.sub("", text)


class Definitions:
    def __init__(self, whole_file: str) -> None:
        self._all = _labelled(whole_file)

    @cached_property
    def references(self) -> dict[str, Any]:
        """The link definitions, in the form that the parser's environment keeps them in."""
        env: dict[str, Any] = {"references": {}}
        markdown.blocks("\n\n".join(self._all.values()), env)
        return dict(env["references"])

    def completed(self, excerpt: str) -> str:
        """`excerpt`, followed by the definitions that it uses and that stand elsewhere."""
        if not self._all:
            return excerpt
        present = set(_labelled(excerpt))
        parts = [excerpt]
        for part in parts:  # grows, because a footnote may use a definition too
            for label in map(str.casefold, _LABEL.findall(part)):
                if label in self._all and label not in present:
                    present.add(label)
                    parts.append(self._all[label])
        return "\n\n".join(parts)
