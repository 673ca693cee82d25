"""Putting what commit messages say under the headings of an entry."""

import re
from collections.abc import Iterable, Sequence

from kb.git import Commit
from kb.text.names import clipped
from kb.text.words import LESSON_KINDS, Vocabulary
from kb.write.drafts.compose import Draft
from kb.write.history.explanation import Explanation, explanation
from kb.write.history.message import HEADINGS, Paragraph, as_markdown, paragraphs
from kb.write.markup import escaped, listed

_MOST_LISTED = 50
_MOST_BODIES = 15
_LONGEST_BODY = 20_000  # characters; what is longer is a pasted log or a list of changes
_REVERTED = re.compile(r'Revert "(.+)"')


def explained(commit: Commit, vocabulary: Vocabulary) -> Explanation:
    return explanation(commit.subject, _paragraphs(commit, vocabulary), is_revert=commit.is_revert)


def _paragraphs(commit: Commit, vocabulary: Vocabulary) -> list[Paragraph]:
    parts = paragraphs(clipped(commit.body, _LONGEST_BODY), vocabulary)
    return [part for part in parts if part.text != commit.subject]


def add_one(entry: Draft, commit: Commit, vocabulary: Vocabulary) -> None:
    """Fill an entry that is about this commit alone, with the explanation as its lesson."""
    _, before, lesson, after = explained(commit, vocabulary)
    if _has_own_lesson(lesson) and not commit.is_revert:
        before, lesson, after = [], [], [*before, *lesson, *after]
    entry.add("Context", as_markdown(part for part in before if not part.section))
    entry.add(_dead_end(commit) if commit.is_revert else "Lesson", as_markdown(lesson))
    for kind, heading in HEADINGS.items():
        if kind != "next":  # what was next back then is no open work today
            entry.add(heading, as_markdown(p for p in [*before, *after] if p.section == kind))
    entry.add("Details", as_markdown(part for part in after if not part.section))


def add_all(
    entry: Draft, commits: Sequence[Commit], vocabulary: Vocabulary, lessons: Sequence[str]
) -> list[str]:
    """Add the commits of a piece of work, and return the entry's lessons.

    Those are the author's `lessons`, or where there are none, what the commits explain.
    """
    found = {commit: explained(commit, vocabulary) for commit in commits}
    fullest = set(sorted(commits, key=lambda commit: -found[commit].weight)[:_MOST_BODIES])
    learned, items = list(lessons), []
    for commit, (_, before, lesson, after) in found.items():
        source = f" (`{commit.short_id}`)" if commits[1:] else ""
        parts = [*before, *after]
        if commit not in fullest:
            parts = []
        elif lesson and commit.is_revert:
            entry.add(_dead_end(commit), _with_source(lesson, source))
        elif lesson and not (lessons or _has_own_lesson([*lesson, *parts])):
            learned.append(_with_source(lesson, source))
        else:
            parts = _paragraphs(commit, vocabulary)
        for kind, heading in HEADINGS.items():
            text = _with_source([part for part in parts if part.section == kind], source)
            if text and kind == "lesson":
                learned.append(text)
            elif text:
                entry.add(entry.heading_for(kind, vocabulary) or heading, text)
        body = as_markdown(part for part in parts if not part.section)
        items.append(f"`{commit.short_id}` {escaped(commit.subject)}\n\n{body}".rstrip())
    entry.add("Commits", listed(items, _MOST_LISTED))
    return learned


def _has_own_lesson(parts: Sequence[Paragraph]) -> bool:
    return any(part.section in LESSON_KINDS for part in parts)


def _with_source(parts: Sequence[Paragraph], source: str) -> str:
    """The paragraphs as Markdown, with the commit named after the first that is not code."""
    first = next((part for part in parts if part.form != "code"), None)
    return as_markdown(p._replace(text=p.text + source) if p is first else p for p in parts)


def _dead_end(revert: Commit) -> str:
    """A heading that names what was taken back."""
    undone = _REVERTED.search(revert.subject)
    return f"Dead End: {escaped(undone[1])}" if undone else "Dead End"


def add_issues(entry: Draft, issues: Iterable[str]) -> None:
    names = [name if "#" in name else f"Issue #{name}" for name in dict.fromkeys(issues)]
    entry.add("Issues", listed(names, _MOST_LISTED))
