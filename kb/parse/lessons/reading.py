"""The lessons of a file's notes, each with its words, scope, date and status."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from kb.parse import dates, status
from kb.parse.lessons import prose, wording
from kb.parse.lessons.finding import Finder, Found
from kb.parse.lessons.purpose import Purpose
from kb.parse.lessons.scopes import Scopes
from kb.parse.parts import Part
from kb.parse.records import WrittenLesson
from kb.parse.status import Standing
from kb.parse.unfilled import PLACEHOLDER_TITLE
from kb.text.lines import Lines
from kb.text.names import clipped
from kb.text.spans import Span, gaps
from kb.text.words import Vocabulary, gathers_lessons

_LONGEST_LENT_FIX = 2000  # characters, as each lesson of a card holds a copy
_WHY = re.compile(r"(?i)why|rationale|motivation")
_DATE_NAMES = ("date", "logged", "added", "created")
# A date opens a lesson, or stands in brackets. One in a sentence is about something else.
_DATE_PLACE = re.compile(r"^[\W_]{0,4}(?=\d)|[(\[](?:\w+:? )?(?=\d{4}-)")


def repeated_names(notes: Iterable[Part]) -> set[str]:
    """The headings and labels that several parts of a file have."""
    counts = Counter(
        name
        for note in notes
        for part in note.walk()
        for name in {child.name for child in part.children if child.name}
    )
    return {name for name, count in counts.items() if count > 1}


class Reader:
    """Reads the notes of one file. `date_of` turns a date as spelled there into an ISO date."""

    def __init__(
        self,
        lines: Lines,
        purpose: Purpose,
        repeated: set[str],
        vocabulary: Vocabulary,
        date_of: Callable[[dates.Spelled | None], str],
    ) -> None:
        self._lines = lines
        self._purpose = purpose
        self._repeated = repeated
        self._vocabulary = vocabulary
        self._date_of = date_of
        self._facts: dict[Part, tuple[Standing, str]] = {}
        self._titles: dict[Part, str] = {}
        self._fixes: dict[Part, str] = {}

    def read(
        self, note: Part, role: str, standing: Standing, spans: list[Span]
    ) -> list[WrittenLesson]:
        """`role`, `standing` and `spans` are those of the note as a whole."""
        purpose, is_entry = self._purpose, role == "entry"
        is_form = purpose.is_template or PLACEHOLDER_TITLE.search(note.name)
        found = [] if is_form else self._found(note, is_entry)
        texts = {f.part: f.part.markdown(self._lines) or self._said_by_title(f) for f in found}
        if role == "journal":  # its own text only surrounds its entries
            found = [f for f in found if f.part is not note]
        found = [f for f in found if _teaches(f.part, texts[f.part])]
        if not found:
            return []
        is_mixed = not is_entry and (purpose.is_guide or self._gathers(note))
        entries = gaps(spans, note.line, note.last) if role == "journal" else []
        scopes = Scopes(note, (f.part for f in found), entries, has_many_subjects=is_mixed)
        slugs: Counter[str] = Counter()
        lessons = []
        for part, kind, _ in found:
            around = list(scopes.around(part))
            story = [outer for outer in around if scopes.has_one_subject(outer)]
            title, headline, name = self._worded(part, kind, around, story)
            slugs[name] += 1
            facts = [self._facts_of(p) for p in (part, *around) if p is not note]
            retired = next((s for s, _ in facts if s.retired), standing)
            text = texts[part]
            if kind == "root-cause" and (problem := _nearest(story, "problem")):
                said = problem.markdown(self._lines).partition("\n\n")[0]
                text = f"{clipped(said, 500)}\n\n{text}".strip()
            fix = next(filter(None, map(self._fix_of, (part, *story))), "")
            lessons.append(
                WrittenLesson(
                    kind,
                    name if slugs[name] == 1 else f"{name}--{slugs[name]}",
                    title,
                    headline,
                    text,
                    max(part.line, part.rest - 1) if part is note and not is_entry else part.line,
                    part.last,
                    scopes.of(part),
                    fix,
                    next((date for _, date in facts if date), ""),
                    *retired,
                )
            )
        return lessons

    def _gathers(self, note: Part) -> bool:
        """A card that is merely called `Retry gotchas` has a Problem and a Solution of its own."""
        fields = [c for c in note.children if c.shape == "section" and not c.title]
        return self._purpose.gathers and not {"problem", "fix"} <= {c.kind for c in fields}

    def _found(self, note: Part, is_entry: bool) -> list[Found]:
        purpose = self._purpose
        is_card = note.first("problem", "root-cause", "fix") is not None
        is_decision = purpose.is_decision or (
            not purpose.is_plan and any(c.name.lower() == "consequences" for c in note.children)
        )
        finder = Finder(
            self._repeated,
            rules=is_entry
            or purpose.gathers
            or purpose.is_card
            or (is_card and not purpose.is_guide),
            is_plan=purpose.is_plan and not purpose.gathers,
            decisions=is_decision,
        )
        if note.kind in ("lesson", "dead-end") and note.title and not purpose.gathers:
            return finder.marked_in(note) or [Found(note, note.kind)]
        if is_entry and (purpose.gathers or purpose.among_lessons):
            return finder.in_collection(note)
        found = finder.marked_in(note)
        if self._gathers(note) or (note.kind == "lesson" and not note.title):
            # The report of one day's work has other sections beside the lessons that it marks.
            return found if found and purpose.is_dated else finder.gathered_in(note)
        if purpose.among_lessons and not (is_card and found):
            return finder.in_collection(note)
        if not purpose.is_plan and all(f.kind == "dead-end" for f in found):
            found += [Found(told, implied=True) for told in filter(None, [self._gist(note)])]
        return found

    def _gist(self, note: Part) -> Part | None:
        """What a card with no lesson has to tell: how a bug ended, or why a change was made."""
        if self._purpose.is_trouble:
            prose_parts = (p for p in note.walk() if p.shape == "paragraph" and len(p.text) > 80)
            opening = next(prose_parts, None) if self._purpose.is_solution else None
            return note.first("fix", "summary", "problem") or opening
        summary = note.first("summary") if self._purpose.is_card else None
        says_why = any(_WHY.fullmatch(child.name) for child in note.children)
        return (
            summary
            if summary and (says_why or prose.explains(summary.markdown(self._lines)))
            else None
        )

    def _said_by_title(self, found: Found) -> str:
        title = found.part.title
        return title if found.part.kind or prose.is_statement(title) else ""

    def _worded(
        self, part: Part, kind: str, around: list[Part], story: list[Part]
    ) -> tuple[str, str, str]:
        """The title, the headline, and the slug."""
        own = self._title_of(part)
        advice = part.first("lesson", "decision", "summary", "fix") or part
        said = wording.opening(advice) or wording.opening(part)
        problem = wording.opening(part.first("problem")) if advice is not part else ""
        subjects = [outer for outer in around if outer.shape != "note" or outer in story]
        subject = next(filter(None, map(self._title_of, subjects)), "")
        if (
            part.kind in ("fix", "decision", "summary", "root-cause", "problem") and not own
        ) or part.shape == "paragraph":
            problem = subject or wording.opening(_nearest(story, "problem"))
        headline = wording.headline(kind, own, subject, said, problem)
        titled = next((outer for outer in story if self._title_of(outer)), None)
        if own or titled is None:
            title = own or wording.title_from(problem or said)
        else:
            title = "" if titled.shape == "note" else self._title_of(titled)
        return (
            title,
            headline,
            wording.slug_from(own, problem if advice is not part else "", said) or kind,
        )

    def _title_of(self, part: Part) -> str:
        if part.title and part not in self._titles:
            self._titles[part] = self._unless_bare(part, wording.own_title(part.title))
        return self._titles.get(part, "")

    def _unless_bare(self, part: Part, title: str) -> str:
        is_bare = self._vocabulary.is_generic(title) or (
            gathers_lessons(title) and not prose.is_statement(title) and not part.first("problem")
        )
        return "" if is_bare else title

    def _fix_of(self, part: Part) -> str:
        if part not in self._fixes:
            fix = part.first("fix")
            self._fixes[part] = clipped(fix.markdown(self._lines), _LONGEST_LENT_FIX) if fix else ""
        return self._fixes[part]

    def _facts_of(self, part: Part) -> tuple[Standing, str]:
        """The status and the date that a part gives itself."""
        if part not in self._facts:
            stated = {f.name.partition(":")[0].lower(): f for f in _facts(part)}
            is_headed = part.shape == "section"
            lead = "" if is_headed else part.text or "".join(c.text for c in part.children[:1])
            heading = self._lines.all[part.line - 1].lstrip("# ") if is_headed else ""
            first = part.children[0].text if is_headed and part.children else ""
            standings = [status.of_title(heading or part.name), status.of_text(lead)]
            if "status" in stated:
                said = stated["status"]
                standings.append(status.of_status(said.markdown(self._lines) or said.title))
            written = (stated[name].text for name in _DATE_NAMES if name in stated)
            spelled = (
                dates.find(next(written, ""))
                or dates.find(part.name)
                or _placed_date(lead)
                or _placed_date(self._lines.all[part.line - 1][:40])
                or _placed_date(first[:40])
            )
            retired = next((standing for standing in standings if standing.retired), Standing())
            self._facts[part] = retired, self._date_of(spelled)
        return self._facts[part]


def _teaches(part: Part, text: str) -> bool:
    return prose.teaches(text) or bool(text and part.kind == "lesson" and part.title)


def _facts(part: Part) -> list[Part]:
    return [fact for outer in part.fields("fact") for fact in (outer, *outer.fields("fact"))]


def _nearest(parts: Iterable[Part], kind: str) -> Part | None:
    return next(filter(None, (part.first(kind) for part in parts)), None)


def _placed_date(text: str) -> dates.Spelled | None:
    for place in _DATE_PLACE.finditer(text):
        spelled = dates.find(text[place.end() : place.end() + 30])
        if spelled and spelled.start == 0:
            return spelled
    return None
