"""Suggesting a trigger from what a lesson names, and a lesson from what a note says."""

import re
from collections import Counter
from typing import NamedTuple

from kb import checks
from kb.audit.churn import Activity, members_in
from kb.parse import outline, sentences
from kb.parse.records import Detail, StoredLesson, StoredTrigger
from kb.text.names import extension_of, is_identifier

_TEST = re.compile(r"[Tt]est[_A-Z]")  # a test's name marks no place where a mistake is made
_TEST_FILE = re.compile(r"(?i)(?:^|[/._-])(?:tests?|spec)[/._-]")
_QUOTE = re.compile(r'["“](\w[^"“”]{0,40} [^"“”]{1,60})["”]')
_FAILS = re.compile(r"(?i)\b(?:errors?|exceptions?|fail\w*|[45]\d\d)\b")
_DATA = ("json", "jsonl", "csv", "txt", "html", "xml")  # these mention any name in passing
_SHARE = 1 / 12  # of the commits that a suggestion may fire on, well under the noisy share
_FEWEST_WORDS = 5  # of a sentence that may serve as a lesson
_MOST_SYMBOLS = 3
_MOST_FILES = 3
_MOST_EXTENSIONS = 2


class Suggestion(NamedTuple):
    paths: list[str]
    symbols: list[str]
    commits: int  # about how many of the latest it would have fired on
    worth: float  # up to 1: how likely it is to mark the place where the lesson applies
    error: str = ""

    @property
    def regex(self) -> list[str]:
        return [checks.any_of(self.symbols)] if self.symbols else []

    @property
    def options(self) -> list[str]:
        """The suggestion as options of `kb trigger`."""
        if self.error:
            return ["--error", re.escape(self.error).replace("\\ ", " ")]
        paths = [word for path in self.paths for word in ("--paths", path)]
        return [*paths, "--regex", *self.regex] if self.symbols else paths

    def is_written_as(self, trigger: StoredTrigger) -> bool:
        return (trigger.listed("paths"), trigger.listed("regex")) == (self.paths, self.regex)


def suggest(activity: Activity, lesson: StoredLesson) -> Suggestion | None:
    """A trigger, or None if the lesson names nothing, or only what many commits touch."""
    # A title that quotes an error names the moment at which its reader needs the lesson.
    if _FAILS.search(lesson.title) and (quote := _QUOTE.search(lesson.title)):
        return Suggestion([], [], 0, 0.8, quote[1])
    symbols, own_files, files = activity.subject(lesson)
    symbols = [name for name in symbols if not activity.is_plain_word(name)]
    members = members_in(lesson.headline)
    names = [n for n in symbols if (is_identifier(n) or n in members) and not _TEST.match(n)]
    # A name that no commit has may be made up for an example.
    real = [name for name in names if activity.places(name)]
    leading = [name for name in names if name in lesson.headline]
    choices = (
        (leading, 1.0 if set(leading) & set(real) else 0.4),
        ([name for name in real if name in lesson.advice], 0.6),
        (real, 0.6 / (1 + len(symbols) / 4)),
        # A name such as `Pool` may be an ordinary word after all, and match much else.
        ([name for name in symbols if name not in names and name in lesson.headline][:1], 0.6),
        ([name for name in names if name in lesson.advice], 0.3),
    )
    for candidates, worth in choices:
        chosen: list[str] = []
        fired: set[int] = set()
        for name in candidates:
            both = fired | activity.of_symbol(name)
            if len(chosen) < _MOST_SYMBOLS and not activity.is_often(len(both), _SHARE):
                chosen, fired = [*chosen, name], both
        if chosen:
            return Suggestion(_kinds_of_file(activity, lesson, chosen), chosen, len(fired), worth)
    paths = own_files or _less_tests(files) or _less_tests(activity.changed_with(lesson.note))
    fired = activity.of_files(paths)
    if 0 < len(paths) <= _MOST_FILES and not activity.is_often(len(fired), _SHARE):
        return Suggestion(paths, [], len(fired), 0.7 if own_files else 0.45)
    return None


def _less_tests(paths: list[str]) -> list[str]:
    """A test that the note cites, or that came with its fix, is not where the trouble was."""
    return [path for path in paths if not _TEST_FILE.search(path)]


def _kinds_of_file(activity: Activity, lesson: StoredLesson, symbols: list[str]) -> list[str]:
    """A mistake comes back in new files, so a trigger with symbols covers a whole language."""
    places = (item for name in symbols for item in activity.places(name).items())
    changes = {(extension_of(path), commit) for path, commits in places for commit in commits}
    kinds = [
        name for name, _ in sorted(changes) if name not in _DATA or name in lesson.text.lower()
    ]
    named = activity.subject(lesson)
    # The files that the lesson cites need not be those in which its symbols stand.
    kinds += map(extension_of, named.own_files or named.files) if kinds else ()
    extensions = Counter(kinds).most_common(_MOST_EXTENSIONS)
    common = [name for name, count in extensions if 3 * count >= extensions[0][1]]
    return [f"**/*.{name}" for name in common] if all(common) else []


def starting_lesson(detail: Detail) -> str:
    """Something to start a lesson from: how the problem was fixed, or else the note's title."""
    title, blocks = detail.overview.headline, outline.read(detail.main.fix, {})
    opening = blocks[0].content if blocks and blocks[0].kind == "paragraph" else ""
    start = sentences.first(" ".join(opening.split()).replace("**", ""))
    if len(start.split()) < _FEWEST_WORDS or start.endswith(":"):
        return title
    is_new = all(start.split() != one.text.split() for one in detail.lessons)
    return start if is_new else f"{title}: {start}"
