"""From reasons to lessons: which lesson a reason means, and in what order the lessons come."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field

from kb.lessons.standing import in_force
from kb.parse.records import StoredLesson
from kb.recall.reasons import EXACT, Reason
from kb.resolve.workspace import Workspace
from kb.text import terms

_KIND_SHARE = {"lesson": 1.0, "root-cause": 0.8, "dead-end": 0.6}
_MAIN = 1.25  # for a card's first lesson, since authors put their main one first
_TYPICAL_TERMS = 30  # added to a lesson's number of terms, so that short ones are not favoured
_MOST_OF_AN_ASIDE = 0.6  # the share of its terms that an essay's lesson needs to beat the overview


@dataclass(eq=False)
class Match:
    """A lesson in force, with its reasons, the strongest first."""

    lesson: StoredLesson
    reasons: list[Reason] = field(default_factory=list)
    replaces: StoredLesson | None = None  # an outdated lesson that the reasons are about

    def has(self, *kinds: str) -> bool:
        return any(reason.kind in kinds for reason in self.reasons)

    @property
    def confidence(self) -> float:
        return 1 if self.has(*EXACT) else max(reason.strength for reason in self.reasons)


def matched(
    workspace: Workspace, reasons: Iterable[Reason], asked: str, *, whole: bool = False
) -> list[Match]:
    """A reason gives the one of its lessons closest to the text `asked`, or with `whole` all."""
    words = frozenset(terms.telling_terms(asked))
    found: dict[StoredLesson, Match] = {}
    for reason in sorted(reasons, key=_rank):
        # What kb copied from a commit comes back only on exact evidence.
        lessons = [x for x in reason.lessons if x.reviewed or reason.kind in EXACT]
        if not whole:
            lessons = [x for x in lessons if x in found][:1] or _closest_first(lessons, words)[:1]
        for lesson in _closest_first(lessons, words):
            standing = sorted(in_force(workspace, lesson), key=lambda x: x.kind != "lesson")
            for current in standing[: None if whole else 1]:
                old = None if current is lesson else lesson
                found.setdefault(current, Match(current, replaces=old)).reasons.append(reason)
    return list(found.values())


def ordered(matches: Sequence[Match]) -> list[Match]:
    """Reviewed lessons first, then exact evidence. Each note's best precedes any note's second."""

    def tier(match: Match) -> tuple[bool, int]:
        return not match.lesson.reviewed, _rank(match.reasons[0])[0]

    def key(match: Match) -> tuple[object, ...]:
        lesson, first = match.lesson, match.reasons[0]
        strength = first.strength if first.kind in EXACT else match.confidence
        return lesson.note.type == "plan", -round(strength, 6)

    heard: Counter[str] = Counter()
    places = {}
    for match in sorted(matches, key=lambda match: (tier(match), key(match))):
        lesson = match.lesson
        age = -lesson.day.toordinal() if lesson.day else 0
        later = heard[lesson.note.id] > 0
        places[match] = (
            tier(match),
            later,
            key(match),
            -_KIND_SHARE[lesson.kind],
            age,
            lesson.note.id,
        )
        heard[lesson.note.id] += 1
    return sorted(places, key=places.__getitem__)


def _rank(reason: Reason) -> tuple[int, bool, float]:
    tier = EXACT.index(reason.kind) if reason.kind in EXACT else len(EXACT)
    return tier, reason.kind != "trigger", -reason.strength


def _closest_first(lessons: Sequence[StoredLesson], asked: Set[str]) -> list[StoredLesson]:
    """A plain count of terms will do, as the lessons of one story share their subject."""
    if len(lessons) < 2:
        return list(lessons)
    main = next((lesson for lesson in lessons if lesson.kind == "lesson"), None)

    def closeness(lesson: StoredLesson) -> float:
        own = terms.subject(f"{lesson.headline}\n{lesson.text}")
        if lessons[0].is_overview and len(asked) > _TYPICAL_TERMS:
            # A long change shares some terms with any lesson of an essay, so most must match.
            return _MOST_OF_AN_ASIDE if lesson.is_overview else len(own & asked) / (len(own) + 3)
        overlap: float = (len(own & asked) + 1) / (len(own) + _TYPICAL_TERMS) ** 0.75
        return overlap * _KIND_SHARE[lesson.kind] * (_MAIN if lesson is main else 1)

    return sorted(lessons, key=lambda lesson: (lesson.retired, -closeness(lesson)))
