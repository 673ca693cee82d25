"""The lessons of a file's notes, each with its words, lines, date and status."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from kb.extract.lessons import advice, choosing, facts, headlines, prose, shapes, wording
from kb.extract.lessons.finding import LessonPart
from kb.extract.lessons.surroundings import Surroundings
from kb.extract.purpose import Purpose
from kb.extract.tree.parts import Part
from kb.parse.heads import Fields
from kb.parse.records import StoredLesson, main_of
from kb.parse.status import Standing
from kb.text import rule_files
from kb.text.lines import Lines
from kb.text.names import clipped, fold
from kb.text.spans import Span, gaps
from kb.text.words import JOURNAL_NAMES, gathers_lessons, names_a_priority

# Characters. Each lesson of a card holds a copy of these.
_LONGEST_FIX = 2000
_LONGEST_PROBLEM = 500


class _Facts(NamedTuple):
    """What a part says of itself. The lessons within it inherit these."""

    title: str
    fix: str
    date: str
    standing: Standing


_PULL_REQUESTS = re.compile(r"(?: ?\(#\d+\)){1,3}$")  # as a squash leaves them in a subject


class LessonReader:
    """Reads the `notes` of one file, whose `lines` have no comments."""

    def __init__(self, fields: Fields, lines: Lines, purpose: Purpose, notes: list[Part]) -> None:
        self._fields = fields
        self._lines = lines
        self._purpose = purpose
        self._fence = rule_files.fence(fields.path, fields.front.values)
        self._advices: dict[Part | None, str] = {}
        self._repeated = choosing.repeated_names(notes)
        self._facts: dict[Part, _Facts] = {}  # many lessons ask for those of one enclosing part

    def read(
        self,
        note: Part,
        role: str,
        standing: Standing,
        spans: list[Span],
        cited: list[int],
        headline: str,
    ) -> list[StoredLesson]:
        """`role`, `standing`, `spans` and the author's `headline` are those of the note as a whole.

        `cited` has the line of each file that it cites, in order.
        """
        purpose, is_entry = self._purpose, role == "entry"
        texts = {
            found: text
            for found in choosing.lessons_in(note, purpose, self._repeated, is_entry=is_entry)
            # A journal file as a whole is no lesson, as its entries lie within it.
            if (found.part is not note or role != "journal") and (text := self._text(found))
        }
        if not texts:
            return []
        is_mixed = not is_entry and (purpose.is_guide or choosing.is_collection(note, purpose))
        entries = gaps(spans, note.line, note.last) if role == "journal" else []
        surroundings = Surroundings(
            note, (f.part for f in texts), entries, cited, has_many_subjects=is_mixed
        )
        slugs: Counter[str] = Counter()
        lessons = []
        for found, text in texts.items():
            lesson = self._lesson(found, text, surroundings)
            if not lesson.headline:  # it says nothing in words
                continue
            slugs[lesson.slug] += 1
            if (count := slugs[lesson.slug]) > 1:
                lesson = lesson._replace(slug=f"{lesson.slug}--{count}")
            if found.part is note and not is_entry:  # it starts at the title, not at front matter
                lesson = lesson._replace(line=max(note.line, note.rest - 1))
            if standing.retired and not lesson.retired:
                lesson = lesson._replace(retired=True, successor=standing.successor)
            lessons.append(lesson)
        main = main_of(lessons) if headline and not is_mixed else None
        return [self._headed(one, headline) if one is main else one for one in lessons]

    def stated_headline(self, part: Part, in_front_matter: str = "") -> str:
        return wording.as_headline(in_front_matter or facts.headline_of(part, self._lines))

    def completed(self, overview: StoredLesson, note: Part | None, headline: str) -> StoredLesson:
        """A note's overview, with its author's headline and the advice of `note`."""
        headline = headline or overview.headline
        said = advice.beside(headline, advice.of(note, self._fields.settings.link_dialect))
        return overview._replace(headline=headline, advice=said, fence=self._fence)

    def _headed(self, lesson: StoredLesson, headline: str) -> StoredLesson:
        said = advice.beside(headline, lesson.advice or lesson.headline)
        return lesson._replace(headline=headline, advice=said)

    def _text(self, found: LessonPart) -> str:
        """The Markdown of a lesson. Empty if it teaches nothing."""
        part, kind, implied = found
        text = part.markdown(self._lines)
        is_a_line = part.shape == "item" or (part.shape == "label" and not part.title)
        if is_a_line and kind == "lesson" and not implied and prose.is_jotting(text):
            return ""
        if not text and (part.kind or prose.is_statement(part.title)):
            text = part.title
        return text if (part.kind == "lesson" and part.title) or prose.teaches(text) else ""

    def _lesson(self, found: LessonPart, text: str, surroundings: Surroundings) -> StoredLesson:
        part, kind, _ = found
        around = list(surroundings.around(part))
        story = [outer for outer in around if surroundings.has_one_subject(outer)]
        words = self._words(found, around, story)
        problem = _nearest(story, "problem") if kind == "root-cause" else None
        headline, to_do = self.stated_headline(part), self._advice(found, story)
        is_filler = self._is_dated_cell(around) and not prose.makes_a_point(text)
        if not (headline or is_filler) and (words.said or not shapes.is_bare_data(part, text)):
            headline = headlines.of(found, words, problem)
            if kind == "lesson" and part.shape == "item" and around:
                label = part.name if part.kind else around[0].name
                if warning := prose.warning_before(words.title or words.said, part.text, label):
                    headline = clipped(f"{warning}: {headline}", wording.HEADLINE_LENGTH)
                    to_do = to_do if words.title else ""  # else it opens with the fault
        if problem:
            said = problem.markdown(self._lines).partition("\n\n")[0]
            text = f"{clipped(said, _LONGEST_PROBLEM)}\n\n{text}".strip()
        within = [outer for outer in (part, *around) if outer.shape != "note"]
        standings = [facts.standing_of(own, self._lines, is_lesson=True) for own in within[:1]]
        standings += (
            self._facts_of(outer).standing
            for outer in within[1:]
            if not surroundings.opens_with_a_lesson(outer)  # whose remark is that lesson's alone
        )
        return StoredLesson(
            kind,
            words.slug() or kind,
            self._title(words, story),
            headline,
            text,
            part.line,
            part.last,
            surroundings.stretches_of(part),
            next(filter(None, (self._facts_of(p).fix for p in (part, *story))), ""),
            next(filter(None, (self._facts_of(p).date for p in within)), ""),
            *next((standing for standing in standings if standing.retired), Standing()),
            advice=advice.beside(headline, to_do),
            fence=self._fence,
        )

    def _is_dated_cell(self, around: list[Part]) -> bool:
        """In a table with a row for each day, people fill the column `Learnings` with anything."""
        return any(one.shape == "row" and self._facts_of(one).date for one in around[:1])

    def _advice(self, found: LessonPart, story: list[Part]) -> str:
        """After a cause or a dead end, what to do is the fix."""
        source = found.part if found.kind == "lesson" else _nearest((found.part, *story), "fix")
        if source not in self._advices:
            self._advices[source] = advice.of(source, self._fields.settings.link_dialect)
        return self._advices[source]

    def _words(self, found: LessonPart, around: list[Part], story: list[Part]) -> wording.Words:
        part = found.part
        title = self._title_of(part)
        gist = part.first(*wording.GISTS)
        subject = _PULL_REQUESTS.sub("", self._subject(found, around, story))
        is_side = found.implied and not part.first("problem")
        return wording.Words(
            title,
            wording.opening(gist) or wording.opening(part),
            wording.opening(part.first("problem")) if gist else "",
            subject or (wording.opening(_nearest(story, "problem")) if is_side else ""),
            is_side and not title,
        )

    def _subject(self, found: LessonPart, around: list[Part], story: list[Part]) -> str:
        """What a lesson is about: the nearest title above it, or the item whose cause it is."""
        if found.implied and around and around[0].shape == "item" and not around[0].name:
            return wording.opening(around[0])
        if around and around[0].shape == "row" and not self._is_dated_cell(around):
            if (name := around[0].children[0]) is not found.part:  # a row's first cell names it
                return wording.opening(name)
        purpose, sections = self._purpose, [one for one in around if one.shape != "note"]
        titles = (self._title_of(one) for one in sections)
        nearest = next((one for one in titles if one and not names_a_priority(one)), "")
        title = self._title_of(around[-1]) if around else ""
        is_topic = bool(title and nearest) and prose.is_heading_like(nearest)
        if purpose.has_rules:
            return f"{title}: {nearest}" if is_topic else nearest or title
        # A card's title says more than a subheading such as `Timeouts`, or a step of its work log.
        is_card = bool(story) and story[-1].shape == "note"
        is_logged = any(fold(one.name) in JOURNAL_NAMES for one in sections)
        if title and not found.implied and (is_logged or (is_card and is_topic)):
            return title
        return nearest or (title if is_card or purpose.is_solution else "")

    def _title(self, words: wording.Words, story: list[Part]) -> str:
        titled = next((outer for outer in story if self._title_of(outer)), None)
        if words.title or titled is None:
            return words.title or words.first_clause()
        return "" if titled.shape == "note" else self._title_of(titled)

    def _own_title(self, part: Part) -> str:
        """Empty where the title could stand anywhere, as `Appendix` or `Known issues` could."""
        title = wording.bare_title(part.title) if part.title else ""
        names_a_collection = gathers_lessons(title) and not prose.is_statement(title)
        if names_a_collection and not part.first("problem"):
            return ""
        return "" if self._fields.settings.vocabulary.is_generic(title) else title

    def _title_of(self, part: Part) -> str:
        return self._facts_of(part).title

    def _facts_of(self, part: Part) -> _Facts:
        if part not in self._facts:
            fix, is_note = part.first("fix"), part.shape == "note"
            self._facts[part] = _Facts(
                self._own_title(part),
                clipped(fix.markdown(self._lines), _LONGEST_FIX) if fix else "",
                # The note's own date and status come from its head.
                "" if is_note else self._fields.date(facts.date_of(part, self._lines)),
                Standing() if is_note else facts.standing_of(part, self._lines, is_lesson=False),
            )
        return self._facts[part]


def _nearest(parts: Iterable[Part], kind: str) -> Part | None:
    return next(filter(None, (part.first(kind) for part in parts)), None)
