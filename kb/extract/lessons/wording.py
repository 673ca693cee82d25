"""What a lesson says, as plain text, and the title and id that are made of it."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from kb.extract.lessons import prose
from kb.extract.tree.parts import Part
from kb.parse import entries, markdown, status
from kb.text.names import clipped, slug
from kb.text.stop_words import STOP_WORDS

HEADLINE_LENGTH = 200
GISTS = ("lesson", "decision", "summary", "fix")  # the fields that say most, the best first
_TITLE_LENGTH = 100
_SLUG_WORDS = 6
SHORT = 45  # characters; a shorter sentence seldom makes sense alone
# An emoji, a box, or a number such as `3.`, `L-12:` or `Lesson #4`. `S3:` and `E501:` are words.
_NUMBERING = re.compile(
    r"^(?:[^\w\x00-\x7f“«¿¡「【]+|\[[ xX]\] |(?:[LGQ]|LL|LRN|ADR)-?\d{1,4}(?:[:.)]| [-–—])"
    r"|(?i:lesson|gotcha|issue) ?#?\d{1,3}[:.]|\d{1,3}[.):] |[-:] |\s)+"
)
_SECTION_NUMBER = re.compile(r"^\d{1,2}(?:\.\d{1,2})+\.? (?:[-–—] )?")
_LEADING_DATE = re.compile(r"^[(\[]?\d{4}-\d\d-\d\d[)\]]?[\s:.,|–—-]*")
_CLAUSE_END = re.compile(r"; | [-–—] |: |\.$|(?<=\?) ")
# `[LRN-001] best_practice` says nothing of its own.
_ENTRY_ID = re.compile(r"\[[A-Z]{2,5}[-_: ]{1,2}[\w-]{0,20}\] *")
_CATEGORY = re.compile(r"[\w.-]*")


class Words(NamedTuple):
    """What a lesson says, as plain text. Any of these may be empty."""

    title: str  # its own
    said: str  # the opening of its advice
    problem: str  # the opening of its own problem
    subject: str  # the title of what encloses it
    answers_subject: bool  # it is the cause, fix or decision of that subject

    def first_clause(self) -> str:
        """A title for a lesson that has none."""
        sentence = self.about or self.said
        ends = (end.start() for end in _CLAUSE_END.finditer(sentence) if end.start() > 20)
        ends = (end for end in ends if sentence.count("(", 0, end) <= sentence.count(")", 0, end))
        return clipped(sentence[: next(ends, None)], _TITLE_LENGTH)

    def slug(self) -> str:
        """The title as it is, or else the first words that set a sentence apart from others."""
        if name := slug(self.title):
            return "-".join(name.split("-")[: 2 * _SLUG_WORDS])[:_TITLE_LENGTH]
        words = slug(self.problem or self.said).split("-")
        telling = [word for word in words if word in ("no", "not") or word not in STOP_WORDS]
        return "-".join((telling or words)[:_SLUG_WORDS])[:_TITLE_LENGTH]

    @property
    def about(self) -> str:
        return self.problem or (self.subject if self.answers_subject else "")


def as_headline(written: str) -> str:
    """What an author gave as a headline, as plain text."""
    return clipped(markdown.plain_text(written), HEADLINE_LENGTH)


def bare_title(title: str) -> str:
    """A heading or bold title less its number, date and status."""
    title = entries.read_heading(status.without_remark(title)).title
    if entry_id := _ENTRY_ID.match(title):
        title = "" if _CATEGORY.fullmatch(title, entry_id.end()) else title[entry_id.end() :]
    bare = _SECTION_NUMBER.sub("", _NUMBERING.sub("", title))
    return bare.rstrip(".:： ") if re.search(r"[^\W\d]", bare) else ""


def opening(part: Part | None) -> str:
    """The first thing that a part says, and after a colon the next few. Ids are made of this."""
    said = first_words(part)
    return with_announced(said, islice(paragraphs(part), 1, 6)) if part else said


def first_words(part: Part | None) -> str:
    """A part's first sentence, with the next if it is too short."""
    if part is None:
        return ""
    said = [part] if part.shape == "paragraph" else list(islice(paragraphs(part), 2))
    if not said:
        return part.title if part.kind else ""
    first, *more = list(islice(sentences(said[0].text), 2)) or [""]
    if len(first) < SHORT and more:
        return f"{first.rstrip('.')}: {more[0]}" if first.endswith(".") else f"{first} {more[0]}"
    if first.endswith("?") and not more and said[1:]:
        return f"{first} {next(sentences(said[1].text), '')}"
    return first


def with_announced(sentence: str, following: Iterable[Part]) -> str:
    if not sentence.endswith((":", "：")):
        return sentence
    announced = (next(sentences(other.text), "").rstrip(".:;,") for other in following)
    return f"{sentence} {'; '.join(filter(None, announced))}".rstrip(":： ")


def paragraphs(part: Part, *, whole: bool = False) -> Iterator[Part]:
    """The prose within a part. Without `whole`, a titled child gives only its title or lead."""
    for child in part.children:
        if child.shape == "paragraph":
            if child.text:
                yield child
        elif child.shape == "code":
            if command := _command(child.text):
                yield Part("paragraph", 0, 0, f"`` {command} ``")
        elif child.kind not in ("fact", "aside"):
            if child.title and child.shape != "label" and not child.kind and not whole:
                is_lead = prose.is_statement(child.title) or not child.text
                yield Part("paragraph", 0, 0, child.title if is_lead else child.text)
                continue
            if whole and not child.kind and prose.is_statement(child.title):
                yield Part("paragraph", 0, 0, f"`` {bare_title(child.title)} ``")
            yield from paragraphs(child, whole=whole)


def _command(code: str) -> str:
    """The one line of a block of code that is no comment, if that line is short and complete."""
    lines = [line.strip() for line in code[:400].splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith(("#", "//", "<", "--"))]
    return lines[0] if len(lines) == 1 and len(lines[0]) < _TITLE_LENGTH else ""


def sentences(paragraph: str) -> Iterator[str]:
    """As plain text, less a number, a date or a remark on its status."""
    for sentence in prose.sentences(status.without_remark(paragraph)):
        if bare := _LEADING_DATE.sub("", _NUMBERING.sub("", sentence)):
            yield bare
