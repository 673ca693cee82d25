"""The rules: each one's name, default severity and explanation, and the checks that find them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kb.model import Finding, Note
from kb.names import is_markdown
from kb.read.records import DEFINITION, HTML, LOOSE, MARKDOWN, RELATION, Link
from kb.resolve.catalog import Catalog
from kb.resolve.resolver import Target
from kb.resolve.suggestions import closest_of
from kb.words import STRICT_RELATIONS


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
        "The note exists, but the heading or block does not.",
        "Use the heading's text or its GitHub anchor.",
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


def reading_problems(catalog: Catalog) -> Iterator[Finding]:
    for document in catalog.documents.values():
        for rule, line, column, message in document.problems:
            yield _finding(rule, document.path, (line, column), message)


def duplicate_ids(catalog: Catalog) -> Iterator[Finding]:
    declared = defaultdict(list)
    for document in catalog.documents.values():
        if document.heads and document.heads[0].id:
            declared[document.heads[0].id].append(document)
    for name, documents in declared.items():
        for document in documents if len(documents) > 1 else ():
            others = ", ".join([other.path for other in documents[:6] if other is not document])
            message = f'the id "{name}" is also declared by {others}'
            at = document.heads[0].id_line, 1
            yield _finding("duplicate-id", document.path, at, message, name)


def links(catalog: Catalog, notes: list[Note] | None = None) -> Iterator[Finding]:
    for note in catalog.everything if notes is None else notes:
        for link, target in catalog.resolver.faults(note):
            if link.form not in (DEFINITION, HTML, LOOSE):
                yield _link_finding(catalog, note, link, target)


def _link_finding(catalog: Catalog, note: Note, link: Link, target: Target) -> Finding:
    near: tuple[str, ...] = ()
    if target.note:
        rule = "broken-anchor"
        what = "block" if link.anchor.startswith("^") else "heading"
        message = f'{target.note.id} has no {what} "{link.anchor}"'
        places = catalog.resolver.anchors(target.note).places[:1000]
        names = closest_of(link.anchor, (place.text or place.name for place in places))
        near = tuple(f"{target.note.id}#{name}" for name in names)
    elif target.candidates:
        rule, near = "ambiguous-link", target.candidates
        message = f"[[{link.name}]] could mean any of: {', '.join(near[:10])}"
    elif link.form == MARKDOWN:
        rule, message = "broken-path", f"nothing is at {link.name}"
        if is_markdown(link.name) or "." not in link.name.rpartition("/")[2]:
            near = catalog.suggestions.notes_like(link.name)
    elif link.form == RELATION and link.key not in STRICT_RELATIONS:
        rule, message = "unresolved-relation", f"{link.key}: [[{link.name}]] is a topic, not a note"
    else:
        rule, message = "broken-link", f"[[{link.name}]] names no note"
        near = catalog.suggestions.notes_like(link.name)
    written = link.written if target.note else link.name
    return _finding(rule, note.path, (link.line, link.column), message, written, near)


def stale_paths(catalog: Catalog) -> Iterator[Finding]:
    # Only a note that names one of the files which went away needs its evidence worked out.
    names = {path.rpartition("/")[2] for path in catalog.history.changes}
    catalog = catalog.whole() if names else catalog
    for note in catalog.evidence.that_may_cite(names):
        for stale in catalog.evidence.stale(note):
            at = stale.cited.citation.line, stale.cited.citation.column
            near = (stale.now,) if stale.now else ()
            yield _finding("stale-path", note.path, at, str(stale), stale.cited.name, near)
