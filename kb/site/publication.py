"""The whole site as data: pages, redirects and attachments."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from kb.model import Note
from kb.resolve import moves
from kb.site.contents import Site
from kb.site.pages import backlinks, note_page, overviews
from kb.site.pages.pages import Page
from kb.site.privacy import old_names
from kb.system import workers
from kb.text.names import stem_of

_BATCH = 50


class Publication(NamedTuple):
    pages: list[Page]
    redirects: dict[str, Note]  # by the path of the old page
    attachments: dict[str, str]  # by address, the path from the root


def publish(site: Site, renamed: Mapping[str, str] | None = None) -> Publication:
    """`renamed` has the ids that former ids lead to, besides those on record."""
    notes = site.workspace.store.everything
    in_note = partial(backlinks.sentences_from, site)
    with workers.spreading("Finding backlinks", in_note, notes, 2 * _BATCH) as found:
        jobs = list(overviews.jobs(site))
        sentences = {note.id: own for note, own in zip(notes, found(), strict=True)}
    jobs += (partial(note_page.note_page, site, sentences, note) for note in notes)
    pages = workers.spread("Writing pages", lambda job: job(), jobs, _BATCH)
    attachments = {address: path for page in pages for address, path in page.attachments.items()}
    return Publication(pages, _redirects(site, renamed or {}), attachments)


def _redirects(site: Site, renamed: Mapping[str, str]) -> dict[str, Note]:
    """A note also answers at its aliases, its file's name, and the names that it once had."""
    workspace, redirects = site.workspace, {}
    old_files = old_names.of_files(site.published)
    former_ids = defaultdict(list)
    for former, path in moves.former_ids(workspace.settings).items():
        former_ids[workspace.store.ids.of_file.get(path)].append(former)
    for former, note_id in renamed.items():
        former_ids[note_id].append(former)
    for note in workspace.store.everything:
        names = list(note.aliases)
        is_name_public = note.id not in site.published.public_names
        if is_name_public:
            names += former_ids[note.id]
        if is_name_public and not workspace.store.part(note):
            names += [stem_of(note.path), *old_files.get(note.path, ())]
        for name in names:
            if page := site.addresses.claim("notes", name):
                redirects[page] = note
    return redirects
