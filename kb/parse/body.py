"""A file's text as its front matter, its blocks and its comments."""

from functools import cached_property
from typing import Any

from kb.parse import comments, front_matter, outline, skim, uncommented
from kb.parse.outline import Block
from kb.text.lines import Lines


class Body:
    """Raises `UnreadableError` past a limit. With `skimmed`, `skim.read` finds the blocks."""

    def __init__(self, text: str, dialect: str = "", *, skimmed: bool = False) -> None:
        self.lines = lines = Lines(text)
        self.front = front = front_matter.read(lines.all)
        self._markdown = text
        if front.last:
            blank = "\n" * (front.last - front.first + 1)
            above, below = text[: lines.starts[front.first - 1]], text[lines.starts[front.last] :]
            self._markdown = above + blank + below
        self._read = skim.read if skimmed else outline.read
        self.env: dict[str, Any] = {"dialect": dialect}  # the parser adds the link definitions
        self.blocks = self._read(self._markdown, self.env)
        self.comments = comments.Comments(lines, self.blocks, self.env)

    @cached_property
    def front_comments(self) -> list[comments.Comment]:
        return list(comments.in_front_matter(self.front, self.lines))

    @cached_property
    def uncommented_blocks(self) -> list[Block]:
        if not self.comments.found:
            return self.blocks
        left = uncommented.remains(self.lines, self.comments.found)
        env = {"dialect": self.env["dialect"]}
        return uncommented.blocks_without(self._markdown, left, lambda text: self._read(text, env))
