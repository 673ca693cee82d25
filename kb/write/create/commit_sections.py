"""Putting what commit messages say under the headings of an entry."""

from collections.abc import Iterable, Sequence

from kb.text.names import clipped
from kb.text.words import LESSON_KINDS, Vocabulary
from kb.write.create.commits import Commit
from kb.write.create.compose import Draft
from kb.write.create.explanation import ENOUGH, Explanation, explanation, is_routine
from kb.write.create.markup import escaped, listed
from kb.write.create.message import HEADINGS, Paragraph, as_markdown, paragraphs

_MOST_LISTED = 50
_MOST_BODIES = 15
_LONGEST_BODY = 20_000  # characters; what is longer is a pasted log or a list of changes


def paragraphs_of(commit: Commit, vocabulary: Vocabulary) -> list[Paragraph]:
    parts = paragraphs(clipped(commit.body, _LONGEST_BODY), vocabulary)
    return [part for part in parts if part.text != commit.subject]


def explained(commit: Commit, vocabulary: Vocabulary) -> Explanation:
    """What the commit explains. Its `lesson` is empty if that is too little to keep as one."""
    parts = paragraphs_of(commit, vocabulary)
    if is_routine(commit.subject) and not commit.is_revert:
        return Explanation(0, [], parts)
    found = explanation(commit.subject, parts, is_revert=commit.is_revert)
    return found if found.weight >= ENOUGH else Explanation(found.weight, [], parts)


def add(
    entry: Draft, commits: Sequence[Commit], vocabulary: Vocabulary, lessons: Sequence[str]
) -> list[str]:
    """Add the commits of a piece of work, and return its lessons.

    Those are the author's `lessons`. Where there are none, they are what the commits explain.
    """
    found = {commit: explained(commit, vocabulary) for commit in commits}
    fullest = set(sorted(commits, key=lambda commit: -found[commit].weight)[:_MOST_BODIES])
    learned, items = list(lessons), []
    for commit, (_, lesson, rest) in found.items():
        source = f" (`{commit.short_id}`)" if commits[1:] else ""
        parts = rest if commit in fullest else []
        if lesson and commit in fullest:
            if lessons or any(part.section in LESSON_KINDS for part in [*lesson, *rest]):
                parts = paragraphs_of(commit, vocabulary)
            elif commit.is_revert:
                _add_section(entry, "dead-end", dead_end(commit, lesson), vocabulary)
            else:
                learned.append(_with_source(lesson, source))
        for kind in HEADINGS:
            if text := _with_source([part for part in parts if part.section == kind], source):
                if kind == "lesson":
                    learned.append(text)
                else:
                    _add_section(entry, kind, text, vocabulary)
        body = as_markdown(part for part in parts if not part.section)
        items.append(f"`{commit.short_id}` {escaped(commit.subject)}\n\n{body}".rstrip())
    entry.add("Commits", listed(items, _MOST_LISTED))
    return learned


def _add_section(entry: Draft, kind: str, text: str, vocabulary: Vocabulary) -> None:
    entry.add(entry.heading_for(kind, vocabulary) or HEADINGS[kind], text)


def _with_source(parts: Sequence[Paragraph], source: str) -> str:
    """The paragraphs as Markdown, with the commit named after the first that is not code."""
    first = next((part for part in parts if part.form != "code"), None)
    return as_markdown(p._replace(text=p.text + source) if p is first else p for p in parts)


def dead_end(revert: Commit, reason: Sequence[Paragraph]) -> str:
    """What was taken back, which a revert's subject names, and why."""
    return f"{escaped(revert.subject).rstrip('.')}: {as_markdown(reason)}"


def add_issues(entry: Draft, issues: Iterable[str]) -> None:
    names = [name if "#" in name else f"Issue #{name}" for name in dict.fromkeys(issues)]
    entry.add("Issues", listed(names, _MOST_LISTED))
