"""A lesson's title and headline, in the note's own words."""

import re
from collections.abc import Iterator
from itertools import islice

from kb.parse import entries, status
from kb.parse.lessons import prose
from kb.parse.parts import Part
from kb.text.names import clipped, slug
from kb.text.stop_words import STOP_WORDS

HEADLINE_LENGTH = 200
_TITLE_LENGTH = 100
_SLUG_WORDS = 6
_SHORT = 45  # characters; a shorter sentence seldom makes sense alone
_NEEDS_SUBJECT = 100
_DEAD_END = "Did not work: "
_SAYS_IT_FAILED = re.compile(r"(?i)\b(?:did(?: not|n['’]t) (?:work|help)|dead end)\b")
_NUMBERING = re.compile(
    r"^(?:[^\w`'\"(\[<@$./~-]+|\[[ xX]\] |\[?[A-Z]{1,5}[-_]{0,2}\d[\d-]*(?:\]|[:.)]| [-–—])\s*"
    r"|(?i:lesson|gotcha|rule|issue|no\.?) ?#?\d+\b|\d{1,3}(?:\.\d{1,3})+\.? |\d{1,3}[.):] |- )+"
)
_CLAUSE_END = re.compile(r"; | [-–—] |: |\.$")
# `[LRN-001] best_practice` says nothing of its own.
_ENTRY_ID = re.compile(r"\[[A-Z]{2,5}[-_: ]{1,2}[\w-]{0,20}\] *")
_CATEGORY = re.compile(r"[\w.-]*")


def own_title(title: str) -> str:
    """A heading or bold title less its number, date and status."""
    title = entries.read_heading(status.without_remark(title)).title
    if entry_id := _ENTRY_ID.match(title):
        title = "" if _CATEGORY.fullmatch(title, entry_id.end()) else title[entry_id.end() :]
    bare = _NUMBERING.sub("", title)
    return bare.rstrip(".:： ") if re.search(r"[^\W\d]", bare) else ""


def title_from(sentence: str) -> str:
    """The first clause of a sentence, for a lesson that has no title."""
    ends = (end.start() for end in _CLAUSE_END.finditer(sentence) if end.start() > 20)
    return clipped(sentence[: next(ends, None)], _TITLE_LENGTH)


def slug_from(title: str, *sentences: str) -> str:
    """A title as it is, or else the first words of a sentence that set it apart from others."""
    if name := slug(title):
        return "-".join(name.split("-")[: 2 * _SLUG_WORDS])[:_TITLE_LENGTH]
    words = slug(next(filter(None, sentences), "")).split("-")
    telling = [word for word in words if word in ("no", "not") or word not in STOP_WORDS]
    return "-".join((telling or words)[:_SLUG_WORDS])[:_TITLE_LENGTH]


def opening(part: Part | None) -> str:
    """The first thing that a part says: a sentence, with the next if it is too short."""
    if part is None:
        return ""
    said = [part] if part.shape == "paragraph" else list(islice(_paragraphs(part), 6))
    if not said:
        return part.title if part.kind else ""
    first, *more = list(islice(_sentences(said[0]), 2)) or [""]
    if len(first) < _SHORT and more:
        return f"{first.rstrip('.')}: {more[0]}" if first.endswith(".") else f"{first} {more[0]}"
    if first.endswith((":", "：")):
        announced = [next(iter(_sentences(other)), "").rstrip(".:;,") for other in said[1:]]
        return f"{first} {'; '.join(filter(None, announced))}".rstrip(":： ")
    return first


def _paragraphs(part: Part) -> Iterator[Part]:
    for child in part.children:
        if child.shape == "paragraph":
            if child.text:
                yield child
        elif child.shape == "code":
            if command := _command(child.text):
                yield Part("paragraph", 0, 0, f"`` {command} ``")
        elif child.kind not in ("fact", "aside"):
            if child.title and child.shape != "label" and not child.kind:
                is_lead = prose.is_statement(child.title) or not child.text
                yield Part("paragraph", 0, 0, child.title if is_lead else child.text)
            else:
                yield from _paragraphs(child)


def _command(code: str) -> str:
    """The one line of a block of code that is no comment, if that line is short and complete."""
    lines = [line.strip() for line in code[:400].splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith(("#", "//", "<", "--"))]
    return lines[0] if len(lines) == 1 and len(lines[0]) < _TITLE_LENGTH else ""


def _sentences(paragraph: Part) -> Iterator[str]:
    for sentence in prose.sentences(status.without_remark(paragraph.text)):
        if bare := _undated(_NUMBERING.sub("", sentence)):
            yield bare


def _undated(sentence: str) -> str:
    return re.sub(r"^[(\[]?\d{4}-\d\d-\d\d[)\]]?[\s:.,|–—-]*", "", sentence)


def headline(kind: str, title: str, subject: str, said: str, problem: str) -> str:
    """`title` is the lesson's own, `subject` that of what encloses it, and `said` its advice."""
    if kind == "root-cause":
        about = title or subject or problem
        return (
            _joined(about, said, " — cause: ")
            if about
            else clipped(f"Cause: {said}", HEADLINE_LENGTH)
        )
    prefix = _DEAD_END if kind == "dead-end" and not _SAYS_IT_FAILED.search(said) else ""
    room = HEADLINE_LENGTH - len(prefix)
    if title and slug(said).startswith(slug(title)):
        title = ""
    if title and prose.is_statement(title) and len(title) + len(said) + 2 > room:
        if len(title) > _SHORT or prose.leans(said):
            return prefix + clipped(title, room)
    if lead := title or problem or (subject if prose.leans(said) else ""):
        return prefix + _joined(lead, said, ": ", room)
    # A failed attempt, or a few words of advice, make sense only beside their subject.
    if subject and (kind == "dead-end" or len(said) < _NEEDS_SUBJECT) and len(said) < room - 40:
        said = said.rstrip(".;,")
        return f"{prefix}{said} ({clipped(subject, room - len(said) - 3)})"
    return prefix + clipped(said, room)


def _joined(lead: str, said: str, joint: str, room: int = HEADLINE_LENGTH) -> str:
    if not lead or not said:
        return clipped(lead or said, room)
    joint = " — " if joint == ": " and ": " in f"{lead} {said}" else joint
    lead = clipped(lead.rstrip(".:"), max(room // 2, room - len(said) - len(joint)))
    return clipped(f"{lead}{' ' if lead.endswith('?') else joint}{said}", room)
