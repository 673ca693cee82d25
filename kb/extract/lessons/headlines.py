"""A lesson's headline: one line, in the note's own words, that makes sense without the note."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from kb.extract.lessons import prose, wording
from kb.extract.lessons.finding import LessonPart
from kb.extract.lessons.shortening import shortened
from kb.extract.lessons.wording import GISTS, HEADLINE_LENGTH, SHORT, Words
from kb.extract.tree.parts import Part
from kb.text.names import clipped, slug

_NEEDS_SUBJECT, _CLEAR_TITLE = 100, 60  # characters
_MOST_READ = 8  # sentences
_ADVISING = ("lesson", "decision", "fix")
_DEAD_END = "Did not work: "
_SAYS_IT_FAILED = re.compile(r"(?i)\b(?:did(?: not|n['’]t) (?:work|help)|dead end)\b")
_WHY_LABEL = re.compile(r"(?i)^why [^:.]{1,40}: ")


def of(found: LessonPart, words: Words, problem: Part | None) -> str:
    """For a cause, `problem` is that of the note or the section around it."""
    part, kind, _ = found
    words = _of_row(part, words) if part.shape == "row" else words
    said = _gist(kind, words, part)
    if kind == "root-cause":
        about = words.title or words.subject
        if prose.is_heading_like(about) and len(symptom := wording.opening(problem)) >= SHORT:
            about = symptom  # a title such as `Issue fixed` does not say what has this cause
        return _joined(about, said if about else f"Cause: {said}", " — cause: ", HEADLINE_LENGTH)
    is_dead_end = kind == "dead-end"
    prefix = _DEAD_END if is_dead_end and not _SAYS_IT_FAILED.search(said) else ""
    room = HEADLINE_LENGTH - len(prefix)
    title = "" if slug(said).startswith(slug(words.title)) else words.title
    said = "" if slug(title).startswith(slug(said)) else said
    # Above a fix, a title may be a whole sentence and still tell only the symptom.
    if prose.is_a_claim(title) and (not part.first("fix") or prose.commands(title)):
        is_too_long = len(f"{title}: {said}") > room and (len(title) > SHORT or prose.leans(said))
        is_clear = len(title) >= _CLEAR_TITLE and not prose.prescribes(said)
        if is_too_long or (kind == "lesson" and (is_clear or prose.narrates(said))):
            subject = words.subject if len(title) < _CLEAR_TITLE else ""
            return prefix + _placed(title, subject, title, room, is_dead_end)
    is_terse = len(said) < SHORT / 2 and said != words.problem  # such as `Change line 7`
    if is_terse and words.title and words.problem.rstrip(".") not in words.title:
        said = _joined(words.problem, said, " — ", room)
    lead = title or words.about or (words.subject if prose.leans(said) or not said else "")
    if lead and lead != said:
        said = _joined(lead, said, ": ", room)
        if lead != title:
            return prefix + said
    return prefix + _placed(said, words.subject, title, room, is_dead_end)


def _of_row(row: Part, words: Words) -> Words:
    """A row's first cell names it, and its fix or else its longest cell says the rest."""
    name = row.first("problem", "summary") or row.children[0]
    others = [cell for cell in row.children if cell is not name]
    rest = max(others, key=lambda cell: (cell.kind in _ADVISING, len(cell.text)), default=name)
    return words._replace(said=wording.opening(rest), title=wording.opening(name), problem="")


def _gist(kind: str, words: Words, part: Part) -> str:
    """The opening, or the first command after it where the opening is only background."""
    field = part.first(*GISTS) or part
    if words.title and field.kind == "summary" and not prose.prescribes(words.said):
        if fix := wording.opening(part.first("fix")):  # the summary only describes the title
            return fix
    if not any(wording.paragraphs(field)) and (comment := prose.comment_in(field)):
        return comment
    if kind == "lesson" and words.said and words.said == wording.opening(part.first("problem")):
        if command := next(_commands(part, with_items=True), ""):
            return command.rstrip(":")
    is_untitled_prose = not words.title and part.shape != "item"  # an item opens with its point
    is_idle = is_untitled_prose and not prose.prescribes(words.said)
    if kind == "lesson" and (is_idle or prose.narrates(words.said)):
        for command in _commands(field, with_items=False):
            if len(command) >= SHORT and not command.endswith(":"):
                return command
    if words.said.isascii() and "/" in words.said and " " not in words.said:  # only a path
        return wording.with_announced(f"{words.said}:", islice(wording.paragraphs(field), 1, 2))
    # A colon before code announces that code, and not the prose after it.
    if [child.shape for child in field.children[:2]] == ["paragraph", "code"]:
        code = Part("group", 0, 0, children=field.children[1:2])
        if (said := wording.first_words(field)).endswith(":"):
            return wording.with_announced(said, wording.paragraphs(code))
    return _WHY_LABEL.sub("", words.said)


def _commands(part: Part, *, with_items: bool) -> Iterator[str]:
    """The commands among a part's first sentences. Those in a list may be mere steps."""
    items = () if with_items else (child for child in part.children if child.shape == "item")
    steps = {one for item in items for one in item.walk()}
    paragraphs = (one for one in wording.paragraphs(part, whole=True) if one not in steps)
    said = islice((s for one in paragraphs for s in wording.sentences(one.text)), _MOST_READ)
    titles = (child.title for child in part.children if with_items and child.shape == "section")
    return filter(prose.commands, chain(said, map(wording.bare_title, titles)))


def _placed(said: str, subject: str, title: str, room: int, is_dead_end: bool) -> str:
    """`said` with its subject in brackets. A failed attempt, or a few words, always need that."""
    said = shortened(said, room)
    needs_subject = (is_dead_end or len(said) < _NEEDS_SUBJECT) and len(said) < room - SHORT
    is_repeat = bool(title) and slug(title) in slug(subject)  # as in `Revert "TITLE"`
    if subject and not is_repeat and (needs_subject or len(f"{said} ({subject})") <= room):
        said = said.rstrip(";,")
        return f"{said} ({shortened(subject, room - len(said) - len(' ()'))})"
    return said


def _joined(lead: str, said: str, joint: str, room: int) -> str:
    if not lead or not said:
        return shortened(lead or said, room)
    if lead.endswith("?") or said.startswith("("):
        joint = " "
    elif joint == ": " and ": " in f"{lead} {said}":
        joint = " — "
    lead = shortened(lead.rstrip(".:"), max(room // 2, room - len(said) - len(joint)))
    return clipped(lead + joint + shortened(said, room - len(lead + joint)), room)
