"""The site's search index, made from the published pages with the terms of `kb search`.

The browser reads it with the modules in `assets/search/`, and fetches only what a query needs:

- `index.json`: each page's length, the first term of each part, and the weights of the scoring.
- `FOLDER/terms/N.json`: a run of the sorted terms, as `[term, [[page, count, place...]...]]`.
  A filter is a term too, such as `tag:net`.
- `FOLDER/pages/N.json`: the address, title and text of a few pages, for showing them as results.

FOLDER is named after the content, so that a browser never mixes the files of two builds.
"""

import json
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kb.model import Note
from kb.resolve.selection import newest_first
from kb.search import content, scoring
from kb.site import search_text
from kb.site.contents import Site
from kb.site.pages.pages import Page
from kb.site.search_text import PageSection
from kb.store import caches
from kb.system import workers
from kb.text import terms
from kb.text.lines import digest_of

if TYPE_CHECKING:
    from mkdocs.structure.pages import Page as MkDocsPage

_MODULES = Path(__file__).parent / "assets/search"
_CHARACTERS_IN_A_PART = 32_000
_PAGES_IN_A_FILE = 5
_PAGES_IN_A_BATCH = 20 * _PAGES_IN_A_FILE

_encode = json.JSONEncoder(separators=(",", ":")).encode


class Searchable(NamedTuple):
    """`url` starts from kb's part of the site. A page about a cited file has no `html`."""

    url: str
    title: str
    type: str
    html: str | None = None
    note: Note | None = None
    evidence: str = ""


def kb_pages(site: Site, pages: Iterable[Page]) -> list[Searchable]:
    """The notes, newest first, and the pages of cited files. Other pages only repeat them."""
    by_path = {page.path: page for page in pages}
    found = []
    for note in newest_first(site.workspace.store.everything):
        page = by_path[site.page_of(note)]
        url, evidence = site.style.url(page.path), _front_matter_evidence(site, note)
        # The connections are excluded anyway, and would take as long to parse as the note.
        html = page.html.rsplit('<div class="kb-connections"', 1)[0]
        found.append(Searchable(url, page.title, note.type, html, note, evidence))
    addresses = site.addresses["files"]
    return found + [Searchable(site.style.url(addresses[p]), p, "file") for p in site.files]


def own_page(page: "MkDocsPage", prefix: str) -> list[Searchable]:
    """One of the site's own pages, unless its front matter keeps it out of search."""
    options = page.meta.get("search")
    if isinstance(options, dict) and options.get("exclude"):
        return []
    url, title = "../" * prefix.count("/") + page.url, search_text.plain(str(page.title))
    return [Searchable(url, title, "page", page.content or "")]


def _front_matter_evidence(site: Site, note: Note) -> str:
    """The branch, commits and files that the page lists, but that its text does not have."""
    spans = site.workspace.store.detail(note).spans
    names = (
        cited.name
        for cited in site.workspace.evidence.of(note)
        if cited.kind != "note" and not cited.name.startswith("/")
        if not any(first <= cited.citation.line <= last for first, last in spans)
    )
    return ", ".join(filter(None, (note.branch, *names)))


@contextmanager
def writing(site_folder: Path, pages: list[Searchable]) -> Iterator[None]:
    """Other cores start on the index at once, and it is complete when the block ends."""
    out = site_folder / "assets/kb/search"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    for module in _MODULES.iterdir():
        shutil.copyfile(module, out / module.name)
    pages = sorted(pages, key=lambda page: page.html is None)
    code = caches.code_version(Path(__file__), Path(search_text.__file__), Path(terms.__file__))
    digests = [code, *map(_digest, pages)]
    folder = out / digest_of("".join(digests).encode())
    for name in ("pages", "terms"):
        (folder / name).mkdir(parents=True)

    numbered = list(enumerate(pages))
    groups = [
        numbered[at : at + _PAGES_IN_A_BATCH] for at in range(0, len(pages), _PAGES_IN_A_BATCH)
    ]
    with workers.spreading("Indexing the site", partial(_batch, folder), groups, 1) as results:
        yield
        batches = results()
    postings = defaultdict(list)
    for _, listed in batches:
        for term, text in listed.items():
            postings[term].append(text)
    firsts = []
    for number, part in enumerate(_parts(postings)):
        firsts.append(next(iter(part), ""))
        rows = ",".join(f"[{_encode(term)},[{text}]]" for term, text in part.items())
        (folder / f"terms/{number}.json").write_bytes(f"[{rows}]".encode())

    lengths = [length for listed, _ in batches for length in listed]
    tags = {terms.plain(tag): tag for page in pages if page.note for tag in page.note.tags}
    contents = {
        "folder": folder.name,
        "parts": firsts,
        "pagesInAFile": _PAGES_IN_A_FILE,
        "lengths": lengths,  # the pages of files come last, and have none
        "meanLength": max(sum(lengths) / max(len(lengths), 1), 1),
        "weights": {
            "k1": scoring.K1,
            "b": scoring.B,
            "pair": scoring.PAIR_WEIGHT,
            "secondLook": scoring.SECOND_LOOK,
        },
        "stopTerms": sorted(terms.STOP_TERMS),
        "choices": {
            "type": sorted({page.type for page in pages}),
            "tag": [tags[key] for key in sorted(tags)],
        },
    }
    (out / "index.json").write_bytes(_encode(contents).encode())


def _digest(page: Searchable) -> str:
    text = f"{page._replace(html=None)}{page.html}"
    return digest_of(text.encode(errors="surrogatepass"))


def _batch(folder: Path, pages: list[tuple[int, Searchable]]) -> tuple[list[int], dict[str, str]]:
    """Write the files of some pages. Returns their lengths, and each term's postings as JSON."""
    lengths, postings, files = [], defaultdict(list), defaultdict(list)
    for number, page in pages:
        sections = _sections(page)
        files[number // _PAGES_IN_A_FILE].append([page.url, page.title, page.type, sections])
        names = content.names(page.note) if page.note else page.title
        text = "\n".join(line for _, heading, lines in sections for line in (heading, *lines))
        sequence, counted = terms.of_note(names, text)
        # Each posting starts by closing the one before it.
        for term, count in Counter([*counted, *_filter_terms(page)]).items():
            postings[term].append(f"],[{number},{count}")
        for place, term in enumerate(sequence):
            postings[term].append(f",{place}")
        if page.html is not None:
            lengths.append(len(counted))
    for name, shown in files.items():
        (folder / f"pages/{name}.json").write_bytes(_encode(shown).encode())
    return lengths, {term: f"{''.join(pieces)[2:]}]" for term, pieces in postings.items()}


def _sections(page: Searchable) -> list[PageSection]:
    found = search_text.sections(page.html) if page.html else []
    if found and found[0].heading == page.title:  # a result shows the title anyway
        found[0] = PageSection("", "", found[0].lines)
    return [*found, PageSection("", "", [page.evidence])] if page.evidence else found


def _filter_terms(page: Searchable) -> Iterator[str]:
    yield f"type:{terms.plain(page.type)}"
    if page.note:
        if page.note.branch:
            yield f"branch:{terms.plain(page.note.branch)}"
        for tag in page.note.tags:  # a tag also finds the tags nested in it
            steps = terms.plain(tag).split("/")
            yield from (f"tag:{'/'.join(steps[: depth + 1])}" for depth in range(len(steps)))


def _parts(postings: dict[str, list[str]]) -> Iterator[dict[str, str]]:
    """The terms in JavaScript's order of strings. A very common term gets a part to itself."""
    part: dict[str, str] = {}
    size = 0
    for term in sorted(postings, key=lambda term: term.encode("utf-16-be", "surrogatepass")):
        text = ",".join(postings[term])
        if part and size + len(text) > _CHARACTERS_IN_A_PART:
            yield part
            part, size = {}, 0
        part[term] = text
        size += len(term) + len(text)
    yield part
