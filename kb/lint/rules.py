"""The rules: each one's name, default severity and explanation, and the checks that find them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kb.model import Finding, Note
from kb.parse.records import DEFINITION, HTML, LOOSE, MARKDOWN, RELATION, Link
from kb.resolve.evidence import Stale
from kb.resolve.resolver import Target
from kb.resolve.suggestions import closest_of
from kb.resolve.workspace import Workspace
from kb.text.names import is_markdown
from kb.text.words import STRICT_RELATIONS


class Rule(NamedTuple):
    severity: str
    summary: str
    advice: str


RULES = {
    "broken-link": Rule(
        "error", "A wiki-link names nothing.", "Correct the name, or write the missing card."
    ),
    "broken-path": Rule(
        "error",
        "A relative Markdown link or image names nothing.",
        "Paths start at the note's folder, or after a leading slash at the top of the repository.",
    ),
    "broken-anchor": Rule(
        "error",
        "The note exists, but the heading, block or lesson does not.",
        "Use the heading's text or its GitHub anchor, or the id that `kb lessons` shows.",
    ),
    "ambiguous-link": Rule(
        "error", "A name matches more than one note or file.", "Use an id or more of the path."
    ),
    "duplicate-id": Rule("error", "Two notes declare one id.", "Give one of them another id."),
    "unreadable-note": Rule(
        "error",
        "A file is not UTF-8, is past a limit, or cannot be opened.",
        "Mend the cause that the message names, or exclude the file.",
    ),
    "invalid-front-matter": Rule(
        "warning",
        "Front matter is invalid and was read by recovery.",
        "Most faults are values that need quotes, which `kb lint --fix` adds.",
    ),
    "ambiguous-date": Rule(
        "warning", "Nothing in the file tells day from month.", "Set `date_order`."
    ),
    "unclear-draft": Rule(
        "warning",
        "`draft`, `private` or `publish` is neither true nor false, so the note is not published.",
        "Write `true` or `false`.",
    ),
    "secret": Rule(
        "warning",
        "A note holds what looks like an access token, a private key or a password in a URL.",
        "Revoke it and take it out. kb masks it unless the line says `kb-ignore secret`.",
    ),
    "invalid-check": Rule(
        "warning",
        "An item of a card's `forbid` list cannot be used as a check.",
        "Mend the cause that the message names. Until then `kb check` exits 2.",
    ),
    "invalid-trigger": Rule(
        "warning",
        "A trigger cannot run, no file matches any of its `paths`, or its note is unreviewed.",
        "Mend the cause that the message names. `kb trigger REF` tries the result on the history.",
    ),
    "stale-symbol": Rule(
        "info",
        "A lesson names a function or class that was in the code when it was written, and is gone.",
        "Update the name, or retire the lesson with `kb retire`.",
    ),
    "unresolved-relation": Rule(
        "info",
        "A link in front matter names no note, so it is a topic.",
        "Nothing needs doing if it names a subject.",
    ),
    "stale-path": Rule(
        "info",
        "A note cites a file that git once tracked and that is now moved or gone.",
        "Update the path, or say in the note that the file was moved or deleted.",
    ),
}


def described(finding: Finding) -> str:
    if finding.suggestions and finding.rule.startswith("broken-"):
        return f"{finding.message}. Did you mean {' or '.join(finding.suggestions)}?"
    return finding.message


def _finding(
    rule: str,
    path: str,
    at: tuple[int, int],
    message: str,
    target: str | None = None,
    suggestions: tuple[str, ...] = (),
) -> Finding:
    return Finding(rule, RULES[rule].severity, path, *at, message, target, suggestions)


def reading_problems(workspace: Workspace) -> Iterator[Finding]:
    for path, problems in workspace.store.problems().items():
        for rule, line, column, message in problems:
            yield _finding(rule, path, (line, column), message)


def duplicate_ids(workspace: Workspace) -> Iterator[Finding]:
    store = workspace.store
    declared = defaultdict(list)
    for path, name in store.ids.declared.items():
        declared[name].append(path)
    for name, paths in declared.items():
        for path in paths if len(paths) > 1 else ():
            others = ", ".join([other for other in paths[:6] if other != path])
            message = f'the id "{name}" is also declared by {others}'
            at = store.head(store[store.ids.at(path, 0)]).id_line, 1
            yield _finding("duplicate-id", path, at, message, name)


def links(workspace: Workspace, notes: list[Note] | None = None) -> Iterator[Finding]:
    if notes is None:
        paths = workspace.resolver.doubtful_files()
        notes = [note for path in paths for note in workspace.store.notes_in(path)]
    for note in notes:
        for link, target in workspace.resolver.faults(note):
            if link.form not in (DEFINITION, HTML, LOOSE):
                yield _link_finding(workspace, note, link, target)


def _link_finding(workspace: Workspace, note: Note, link: Link, target: Target) -> Finding:
    near: tuple[str, ...] = ()
    if target.note:
        rule = "broken-anchor"
        what = "block" if link.anchor.startswith("^") else "heading"
        message = f'{target.note.id} has no {what} "{link.anchor}"'
        places = workspace.resolver.anchors(target.note).places[:1000]
        known = [place.text or place.name for place in places]
        if link.form != MARKDOWN and "-" in link.anchor:
            known += [lesson.slug for lesson in workspace.store.detail(target.note).lessons[:1000]]
        names = closest_of(link.anchor, known)
        near = tuple(f"{target.note.id}#{name}" for name in names)
    elif target.candidates:
        rule, near = "ambiguous-link", target.candidates
        message = f"[[{link.name}]] could mean any of: {', '.join(near[:10])}"
    elif link.form == MARKDOWN:
        rule, message = "broken-path", f"nothing is at {link.name}"
        if is_markdown(link.name) or "." not in link.name.rpartition("/")[2]:
            near = workspace.suggestions.notes_like(link.name)
    elif link.form == RELATION and link.key not in STRICT_RELATIONS:
        rule, message = "unresolved-relation", f"{link.key}: [[{link.name}]] is a topic, not a note"
    else:
        rule, message = "broken-link", f"[[{link.name}]] names no note"
        near = workspace.suggestions.notes_like(link.name)
    written = link.written if target.note else link.name
    return _finding(rule, note.path, (link.line, link.column), message, written, near)


def stale_paths(workspace: Workspace, notes: list[Note] | None = None) -> Iterator[Finding]:
    if notes is None:
        # Only a note that names one of the files which went away needs its evidence worked out.
        names = workspace.history.old_names
        workspace = workspace.whole() if names else workspace
        notes = workspace.evidence.that_may_cite(names)
    for note in notes:
        yield from (of_stale(note.path, stale) for stale in workspace.evidence.stale(note))


def of_stale(path: str, stale: Stale) -> Finding:
    rule = "stale-path" if stale.kind == "file" else "stale-symbol"
    near = (stale.now,) if stale.now else ()
    return _finding(rule, path, (stale.line, stale.column), str(stale), stale.name, near)
