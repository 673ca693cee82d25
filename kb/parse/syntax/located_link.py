"""Links, images and code spans that record where they stand, which inline tokens do not."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from markdown_it.rules_inline import StateInline

from kb.text.names import is_markdown

Rule = Callable[[StateInline, bool], bool]

_EXTERNAL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
_SPACE = re.compile(r"\s*")
_PATH = re.compile(r"[^#?]*")


def is_external(destination: str) -> bool:
    return _EXTERNAL.match(destination) is not None


def split_destination(destination: str) -> tuple[str, str]:
    """The path and the fragment, decoded."""
    path, _, fragment = destination.partition("#")
    path, _, query = path.partition("?")
    # With `?plain=1` GitHub shows a note's source, where `#L3` is a line and not a heading.
    is_line = "plain=1" in query.split("&") and is_markdown(path)
    return unquote(path), "" if is_line else unquote(fragment)


def path_span(text: str, start: int, end: int) -> tuple[int, int]:
    """The part of a destination that is the path: no angle brackets, query or fragment."""
    if text.startswith("<", start):
        start, end = start + 1, end - 1
    path = _PATH.match(text, start, end)
    return path.span() if path else (start, start)


def located(rule: Rule, opener: str, kind: str) -> Rule:
    """`rule`, with the offsets `at` and `end` in the `meta` of its token.

    A link or an image also gets `label_end`, and the `span` of its path if it holds one.
    """

    def locate(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not state.src.startswith(opener, start) or not rule(state, silent):
            return False
        if token := next((token for token in state.tokens[count:] if token.type == kind), None):
            token.meta |= {"at": start, "end": state.pos}
            if opener.endswith("["):
                bracket = state.md.helpers.parseLinkLabel(state, start + len(opener) - 1)
                token.meta["label_end"] = bracket
                if "label" not in token.meta:
                    token.meta["span"] = _destination(state, bracket)
        return True

    return locate


def _destination(state: StateInline, bracket: int) -> tuple[int, int]:
    space = _SPACE.match(state.src, bracket + 2)
    start = space.end() if space else bracket
    found = state.md.helpers.parseLinkDestination(state.src, start, state.posMax)
    return path_span(state.src, start, found.pos) if found.ok else (start, start)
