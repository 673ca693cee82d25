"""Putting what commit messages say under the headings of an entry."""

import re
from collections.abc import Iterable, Mapping, Sequence

from kb.extract import COPIED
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
    """Fill an entry that is about this commit alone."""
    _, before, _, after = said = explained(commit, vocabulary)
    entry.add("Context", as_markdown(part for part in before if not part.section))
    _add_sections(entry, commit, said, vocabulary, without="next")  # an old commit's plans are over
    entry.add("Details", as_markdown(part for part in after if not part.section))


def add_all(
    entry: Draft, commits: Sequence[Commit], vocabulary: Vocabulary, *, explains: bool
) -> None:
    """List the commits of a piece of work, as a record from which no lesson is read.

    With `explains`, the message that explains most also fills the entry's own sections.
    """
    found = {commit: explained(commit, vocabulary) for commit in commits}
    fullest = by_explanation(found)[:_MOST_BODIES]
    items = []
    for commit, said in found.items():
        parts = _paragraphs(commit, vocabulary) if commit in fullest else []
        if explains and commit is fullest[0]:
            _add_sections(entry, commit, said, vocabulary)
            parts = [part for part in (*said.before, *said.after) if not part.section]
        body = as_markdown(part._replace(section="") for part in parts)
        items.append(f"`{commit.short_id}` {escaped(commit.subject)}\n\n{body}".rstrip())
    if items:
        entry.add("Commits", f"{COPIED}\n\n{listed(items, _MOST_LISTED)}")


def by_explanation(found: Mapping[Commit, Explanation]) -> list[Commit]:
    """The commit that explains most comes first."""
    return sorted(found, key=lambda commit: (not found[commit].lesson, -found[commit].weight))


def _add_sections(
    entry: Draft, commit: Commit, said: Explanation, vocabulary: Vocabulary, without: str = ""
) -> None:
    """The explanation becomes the lesson, and each labelled part goes under its own heading."""
    labelled = [*said.before, *said.after]
    if commit.is_revert:
        entry.add(_dead_end(commit), as_markdown(said.lesson))
    elif any(part.section in LESSON_KINDS for part in said.lesson):
        labelled = [*said.before, *said.lesson, *said.after]
    else:
        entry.add(entry.heading_for("lesson", vocabulary) or "Lesson", as_markdown(said.lesson))
    for kind, heading in HEADINGS.items():
        if kind != without:
            text = as_markdown(part for part in labelled if part.section == kind)
            entry.add(entry.heading_for(kind, vocabulary) or heading, text)


def _dead_end(revert: Commit) -> str:
    """A heading that names what was taken back."""
    undone = _REVERTED.search(revert.subject)
    return f"Dead End: {escaped(undone[1])}" if undone else "Dead End"


def add_issues(entry: Draft, issues: Iterable[str]) -> None:
    names = [name if "#" in name else f"Issue #{name}" for name in dict.fromkeys(issues)]
    entry.add("Issues", listed(names, _MOST_LISTED))
