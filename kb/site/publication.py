"""The whole site as data: pages, redirects and attachments."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from kb.model import Note
from kb.resolve import moves
from kb.site.model import Site
from kb.site.pages import note_page, overviews
from kb.site.pages.pages import Page
from kb.system import workers
from kb.text.names import is_markdown, stem_of

_BATCH = 50


class Publication(NamedTuple):
    pages: list[Page]
    redirects: dict[str, Note]  # by the path of the old page
    attachments: dict[str, str]  # by address, the path from the root


def publish(site: Site) -> Publication:
    notes = site.workspace.store.everything
    found = workers.spread(
        "Finding backlinks", partial(note_page.sentences_from, site), notes, 4 * _BATCH
    )
    sentences = {note.id: own for note, own in zip(notes, found, strict=True)}
    jobs: list[overviews.Job] = [
        *overviews.jobs(site),
        *(partial(note_page.note_page, site, sentences, note) for note in notes),
    ]
    pages = workers.spread("Writing pages", lambda job: job(), jobs, _BATCH)
    used = {address: path for page in pages for address, path in page.attachments.items()}
    attachments = {at: path for at, path in used.items() if site.published.shows_file(path)}
    return Publication(pages, _redirects(site), attachments)


def _redirects(site: Site) -> dict[str, Note]:
    """A note also answers at its aliases, its file's name, and the names that it once had."""
    workspace, redirects = site.workspace, {}
    former_ids = defaultdict(list)
    for former, path in moves.former_ids(workspace.settings).items():
        former_ids[path].append(former)
    for note in workspace.store.everything:
        names = list(note.aliases)
        if not workspace.store.part(note) and note.id not in site.published.public_names:
            former = workspace.history.former_names(workspace.repository.from_root(note.path))
            names += former_ids[note.path]
            names += [stem_of(path) for path in (note.path, *former) if is_markdown(path)]
        for name in names:
            if path := site.addresses.claim("notes", name):
                redirects[path] = note
    return redirects
