"""What a file is for, as far as its name, title and front matter say."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kb.extract.tree.parts import Part
from kb.extract.unfilled import PLACEHOLDER_TITLE
from kb.parse.entries import TIMELINE
from kb.parse.front_matter import FrontMatter
from kb.parse.records import NoteHead
from kb.text.names import fold, folder_of, name_of, stem_of, without_date
from kb.text.rule_files import is_guide, is_rule_file
from kb.text.words import gathers_lessons, is_plan, runbook_kind

# Names of blank forms, such as `adr-template`. `email-template` may be a real note.
_TEMPLATE_NAME = re.compile(
    r"(?:\b(?:\d+|adr|decision|incident|report|post-?mortem|lessons?|learned|learnings?|note|card"
    r"|entry|journal|solution|retro\w*|plan|template)\b|-)*"
)
_DECISIONS = re.compile(r"(?i)(?:^|[/ _-])(?:adrs?|decisions?|decision-records?)(?:$|[/ _:-])")
_TROUBLE = re.compile(
    r"(?i)(?<![a-z])(?:(?:bug|hot)?fix(?:e[sd])?|bugs?|debug|incidents?|post-?mortems?|regressions?"
    r"|crash\w*|outages?)(?![a-z])"
)
_LOGS_OF_ERRORS = ("errors", "solutions", "fixes", "bugs", "til")
_TYPES_OF_LESSON = ("lesson", "learning", "gotcha", "pitfall", "til", "feedback")
_CHANGELOG = re.compile(r"(?:change-?log|changes|history|news|release-notes)(?:-v?\d.*)?")
_RUNBOOK = re.compile(r"(?i)(?:run|play)-?books?")
_COURSE = re.compile(r"(?:lesson-?)?\d{1,2}(?:-|$)")


class Purpose(NamedTuple):
    is_template: bool
    gathers: bool  # the file as a whole is a collection of lessons
    is_dated: bool  # by its name, as the report of one day's work is
    among_lessons: bool  # its folder is one
    is_lesson: bool  # the file as a whole is one
    is_guide: bool
    is_changelog: bool
    is_card: bool  # by its type
    is_decision: bool
    is_trouble: bool  # a note on a bug
    is_solution: bool  # it stands among solved problems
    is_plan: bool
    is_runbook: bool
    has_rules: bool  # it is a coding agent's rule file

    def tells_of_trouble(
        self, head: NoteHead, note: Part, front: FrontMatter, summary: str
    ) -> bool:
        """Whether one of the file's notes reports something that went wrong.

        A plan or a decision states a problem too, but only as its motive. So does a pattern,
        unless it opens with bugs. A guide or a long report mentions problems among other things.
        """
        if self.is_template or self.is_plan or self.is_changelog or self.is_decision:
            return False
        if head.role != "entry" and (self.is_guide or head.role == "journal"):
            return False
        if head.type == "debug" or front.key("symptoms") or front.key("root_cause"):
            return True
        if head.type == "pattern" and not note.first("root-cause", "dead-end"):
            return _TROUBLE.search(summary) is not None
        return note.first("root-cause", "dead-end", "problem") is not None


def of(path: str, head: NoteHead, front: FrontMatter, headings: Sequence[str]) -> Purpose:
    stem, folder = fold(stem_of(path)), fold(name_of(folder_of(path)))
    is_page = stem not in ("readme", "index")
    solutions = "/solutions/" if head.date else "/docs/solutions/"  # not an exercise's
    is_solution = bool(front.key("problem_type")) or (is_page and solutions in f"/{path}")
    is_postmortem = bool(head.date) and any(map(TIMELINE.fullmatch, headings))
    title = head.title if head.date or head.type != "note" else ""  # not a manual's title
    said = " ".join((folder, head.type, title, *head.tags, front.text("kind")))
    return Purpose(
        is_template=_is_template(path, head, headings),
        gathers=stem in _LOGS_OF_ERRORS
        or any(map(gathers_lessons, (without_date(stem), head.title))),
        is_dated=without_date(stem) != stem,
        among_lessons=gathers_lessons(folder) and not _COURSE.match(stem) and is_page,
        is_lesson=head.type.lower() in _TYPES_OF_LESSON or (is_page and "/til/" in f"/{path}"),
        is_changelog=bool(_CHANGELOG.fullmatch(stem)) or fold(head.title) == "changelog",
        is_guide=is_guide(path),
        is_card=head.type not in ("note", "journal"),
        is_decision=bool(_DECISIONS.search(f"{path[:-3]} {head.type} {head.title[:4]}")),
        is_trouble=bool(_TROUBLE.search(said)) or is_postmortem or is_solution,
        is_solution=is_solution,
        is_plan=is_plan(path, head.type),
        has_rules=is_rule_file(path),
        is_runbook=not is_postmortem and _is_runbook(f"{path} {head.type} {head.title}", headings),
    )


def _is_runbook(names: str, headings: Sequence[str]) -> bool:
    """It has a Diagnosis and a Mitigation, or one of them and the name of a runbook."""
    kinds = set(filter(None, map(runbook_kind, headings)))
    return len(kinds) > (0 if _RUNBOOK.search(names) else 1)


def _is_template(path: str, head: NoteHead, headings: Sequence[str]) -> bool:
    if "template" not in path.lower():
        return not head.date and PLACEHOLDER_TITLE.search(head.title) is not None
    stem, folders = fold(stem_of(path)), fold(folder_of(path)).replace(".", "").split("/")
    is_named = "template" in stem and _TEMPLATE_NAME.fullmatch(stem) is not None
    is_filed = "templates" in (folders if "template" in head.title.lower() else folders[-1:])
    return is_named or (is_filed and not head.date) or any(map(PLACEHOLDER_TITLE.search, headings))
