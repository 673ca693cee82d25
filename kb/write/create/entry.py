"""A journal entry, with what git and the cards can add to it."""

import datetime
from collections.abc import Iterator, Sequence

from kb.resolve.workspace import Workspace
from kb.text.names import counted
from kb.write.create import new_note, work
from kb.write.create.compose import Draft, code, escaped
from kb.write.create.new_note import Content
from kb.write.create.work import Work

_MOST_LISTED = 50
_MOST_CARDS = 8


def draft(
    workspace: Workspace, content: Content, since: str | None = None
) -> tuple[Draft, set[str]]:
    """The draft with the template's form still in it, and the headings of that form."""
    done = work.since_last_entry(workspace, since)
    now = datetime.datetime.now().astimezone().isoformat(timespec="milliseconds")
    fields = {"created_at": now, "branch": done.branch, "rev": done.head[:12]}
    entry, text = new_note.begin(workspace, "journal", content, **fields)
    links = new_note.asked_links(workspace, entry, content.links)
    said = new_note.first_words("\n\n".join([text, *content.lessons]))
    entry.title = entry.title or (done.title() if done.commits else said or done.title())
    form = {block.text for block, _ in entry.sections()}
    entry.body = f"{text}\n\n{entry.body}".strip("\n")
    new_note.add_lessons(workspace, entry, content.lessons)
    entry.add("Commits", _listed([f"`{_short(c.id)}` {escaped(c.subject)}" for c in done.commits]))
    has_file = workspace.repository.has_file
    entry.add(
        "Files Changed",
        _listed([code(p) + ("" if has_file(p) else " (deleted)") for p in done.files]),
    )
    entry.add(
        "Issues", _listed([name if "#" in name else f"Issue #{name}" for name in done.issues])
    )
    asked = {workspace.references.note(reference).id for reference in content.links}
    proposed = _proposed(workspace, entry, done, asked)
    new_note.add_related(entry, [*links, *(f"{link} - {why}" for link, why in proposed)])
    return entry, form


def _short(commit: str) -> str:
    """Long enough to read as a commit, which all digits or all letters would not."""
    short = commit[:7]
    return commit[:12] if short.isalpha() or short.replace("e", "", 1).isdigit() else short


def _listed(items: Sequence[str]) -> str:
    lines = [f"- {item}" for item in items[:_MOST_LISTED]]
    left = len(items) - len(lines)
    return "\n".join(lines + [f"- and {counted(left, 'more', 'more')}"] * bool(left))


def _proposed(
    workspace: Workspace, entry: Draft, done: Work, seen: set[str]
) -> Iterator[tuple[str, str]]:
    """Links to the cards that cite the same files, commits or issues, each with the reason."""
    files = {old for path in done.files for old in (path, *workspace.history.former_names(path))}
    things = [f"file:{path}" for path in sorted(files)] + [f"issue:{name}" for name in done.issues]
    things += [f"commit:{commit.id}" for commit in done.commits]
    if not things:
        return
    from kb.graph.related import cards_citing

    for related in cards_citing(workspace, things, _MOST_CARDS):
        card = workspace.successors.get(related.id) or workspace.store[related.id]
        if card.id not in seen and not card.draft:
            seen.add(card.id)
            why = related.reasons[0].replace("both cite", "also cites")
            yield new_note.wiki_link(workspace, entry, card), escaped(why)
