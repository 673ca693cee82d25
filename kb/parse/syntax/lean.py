"""Parser states for reading, which looks at few fields of a token and at no plain text.

Making full tokens is a third of markdown-it's time. These leave out the fields that are not set.
"""

from typing import Literal

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_new = object.__new__


class _Token(Token):
    content = info = markup = tag = ""
    map = children = None
    hidden = block = False


class LeanBlockState(StateBlock):
    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        token = _new(_Token)
        token.type, token.tag, token.nesting = ttype, tag, nesting
        if nesting < 0:
            self.level -= 1
        token.level = self.level
        if nesting > 0:
            self.level += 1
        self.tokens.append(token)
        return token


class LeanInlineState(StateInline):
    def append_pending(self, text: str) -> None:
        """Plain text is not kept."""

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        token = _new(_Token)
        token.type, token.meta = ttype, {}
        self.level += nesting
        self.tokens.append(token)
        return token
