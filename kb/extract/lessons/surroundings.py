"""The lines whose evidence belongs to a lesson: its own, and those of what encloses it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator

from kb.extract.tree.parts import Part
from kb.text.spans import Span, gaps, merged

# How many stretches a lesson inherits from one enclosing part. This keeps the cost linear.
_MOST_INHERITED = 12
# A card about one problem may hold this many lessons outside its Problem, Fix and like sections.
_MOST_OTHER_LESSONS = 3
# In a note on several subjects, no lesson inherits a paragraph that cites more files than this.
_MOST_SHARED_FILES = 2


class Surroundings:
    """`entries` are the lines of other notes within this one, as in a journal file.

    `cited` has the line of each cited file, in order.
    `has_many_subjects` says that the note is a guide or a collection, and not a card.
    """

    def __init__(
        self,
        note: Part,
        lessons: Iterable[Part],
        entries: list[Span],
        cited: list[int],
        *,
        has_many_subjects: bool,
    ) -> None:
        self._entries = entries
        self._cited = cited
        self._note = note
        self._has_many_subjects = has_many_subjects
        self._parents = {child: part for part in note.walk() for child in part.children}
        self._holders: Counter[Part] = Counter()  # how many lessons each part holds
        for lesson in lessons:
            # A lesson made of loose paragraphs is not in the tree. Its parent is theirs.
            if lesson not in self._parents and lesson is not note:
                self._parents[lesson] = self._parents[lesson.children[0]]
                self._holders.update(lesson.children)
            self._holders.update((lesson, *self.around(lesson)))
        self._inherited: dict[Part, list[Span]] = {}
        self._single: dict[Part, bool] = {}

    def around(self, part: Part) -> Iterator[Part]:
        """What encloses `part`, from the inside out."""
        while part in self._parents:
            part = self._parents[part]
            yield part

    def opens_with_a_lesson(self, part: Part) -> bool:
        """Whether the paragraph that a bold title opens is a lesson beside those below it."""
        opening = part.children[0] if part.shape == "titled" and part.children else None
        return opening is not None and opening.shape == "paragraph" and opening in self._holders

    def has_one_subject(self, part: Part) -> bool:
        """Whether the lessons within a part share its problem, fix and citations."""
        if part not in self._single:
            others = sum(self._holders[c] for c in part.children if not _is_field(c))
            is_card = any(_is_field(field) for field in part.fields("problem", "fix", "root-cause"))
            is_guide = part is self._note and self._has_many_subjects
            self._single[part] = not is_guide and others <= (_MOST_OTHER_LESSONS if is_card else 0)
        return self._single[part]

    def stretches_of(self, lesson: Part) -> list[Span]:
        """The lesson's own lines, and those that it inherits."""
        spans, inner = [(lesson.line, lesson.last)], lesson
        for outer in self.around(lesson):
            if outer not in self._inherited:
                apart = [(c.line, c.last) for c in self._apart(outer)]
                apart += self._entries if outer is self._note else []
                self._inherited[outer] = gaps(sorted(apart), outer.line, outer.last)[
                    :_MOST_INHERITED
                ]
            for first, last in self._inherited[outer]:
                spans += gaps([(inner.line, inner.last)], first, last)
            inner = outer
        return merged(spans)

    def _apart(self, part: Part) -> Iterator[Part]:
        """Children whose citations their siblings do not inherit."""
        is_single = self.has_one_subject(part)
        kinds = Counter(child.kind for child in part.children if child in self._holders)
        is_split = any(
            c in self._holders and not c.kind for c in part.children if c.shape == "item"
        )
        for child in part.children:
            if child in self._holders:
                if not (is_single and _is_field(child) and kinds[child.kind] == 1):
                    yield child
            elif child.shape in ("item", "row"):
                if is_split or (not is_single and not child.kind):
                    yield child
            elif not is_single and child.shape in ("section", "titled", "group"):
                if child.kind != "fact":
                    yield child
            elif not is_single and self._files_cited_in(child) > _MOST_SHARED_FILES:
                yield child

    def _files_cited_in(self, part: Part) -> int:
        return bisect_left(self._cited, part.last + 1) - bisect_left(self._cited, part.line)


def _is_field(part: Part) -> bool:
    """Whether a part describes its parent, as `Problem` and `Prevention` do."""
    is_log_line = part.shape == "item" and not part.name
    is_subject = part.has_peers or (part.title and part.first("fix"))
    return bool(part.kind) and not is_log_line and not is_subject
