"""The marks on text that kb copied from a commit.

A whole note is unreviewed until `kb accept`. It says so in its front matter, or with `UNREVIEWED`
where it has none, as in a journal file. `COPIED` marks the text from there to the next heading as
a mere record, from which no lesson is read.
"""

from bisect import bisect_left

from kb.parse.body import Body
from kb.parse.outline import Block, Extent
from kb.parse.records import Detail
from kb.text.lines import Lines

UNREVIEWED = "<!-- kb-reviewed: false -->"
COPIED = "<!-- kb-copied -->"
_RECORD = "Commits"  # a heading that marks no lesson


class ReviewMarks:
    def __init__(self, body: Body) -> None:
        self._front = body.front
        comments = [(f"<!-- {comment.text} -->", comment.line) for comment in body.comments.found]
        self._unreviewed = [line for text, line in comments if text == UNREVIEWED]
        self._copied = [line for text, line in comments if text == COPIED]

    def applied(self, detail: Detail, *, is_file: bool) -> Detail:
        """A team's own `reviewed` field, on a note that names no commit, is an ordinary field."""
        says_so = self._front.text("reviewed").lower() in ("false", "no")
        is_marked = is_file and says_so and self._front.key("commit", "rev")
        if not (is_marked or any(_within(self._unreviewed, *span) for span in detail.spans)):
            return detail
        return detail._replace(
            lessons=[lesson._replace(reviewed=False) for lesson in detail.lessons],
            overview=detail.overview._replace(reviewed=False),
        )

    def without_copied(self, lines: Lines, extents: list[Extent]) -> tuple[Lines, list[Extent]]:
        """The file's lines and each note's blocks, as if the records were not there."""
        if not self._copied:
            return lines, extents
        texts = list(lines.all)
        kept = [extent._replace(blocks=self._written(extent, texts)) for extent in extents]
        return Lines("\n".join(texts)), kept

    def _written(self, extent: Extent, texts: list[str]) -> list[Block]:
        """Empties the copied lines in `texts`."""
        kept: list[Block] = []
        is_copied = False
        for above, block in zip(extent.blocks[:1] + extent.blocks, extent.blocks, strict=False):
            if _within(self._copied, above.last + 1, block.line - 1):
                is_copied = True
                if above.level > 0 and above.line != extent.title_line:
                    kept[-1] = above._replace(content=_RECORD, text=_RECORD)
            is_copied = is_copied and block.level <= 0
            if is_copied:
                texts[block.line - 1 : block.last] = [""] * (block.last - block.line + 1)
            else:
                kept.append(block)
        return kept


def _within(numbers: list[int], first: int, last: int) -> bool:
    return bisect_left(numbers, first) < bisect_left(numbers, last + 1)
