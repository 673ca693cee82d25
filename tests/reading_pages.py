"""Looking at a built site: its pages' text, ids and links."""

from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

PNG = b"\x89PNG\r\n\x1a\n"


def built(base):
    base.ok("build", "--out", base.root.parent / "out")
    return base.root.parent / "out"


class Html(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self._text = [], []
        self.source = Path(file).read_text(encoding="utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self._text.append(data)

    @property
    def text(self):
        return " ".join("".join(self._text).split())

    def values(self, *names):
        return [fields[name] for _, fields in self.tags for name in names if fields.get(name)]


def body_of(site, note_id):
    """The HTML that came from the note's own text."""
    source = (site / "notes" / note_id / "index.html").read_text(encoding="utf-8")
    return source.split('<div class="kb-body">')[1].split('<div class="kb-connections"')[0]


def dead_links(site):
    pages = {file.resolve(): Html(file) for file in site.rglob("*.html") if file.name != "404.html"}
    ids = {file: set(page.values("id", "name")) for file, page in pages.items()}
    dead = []
    for file, page in pages.items():
        for url in page.values("href", "src"):
            parts = urlsplit(url)
            if parts.scheme or parts.netloc:
                continue
            target = (file.parent / unquote(parts.path)).resolve() if parts.path else file
            target = target / "index.html" if target.is_dir() else target
            lacks_anchor = (
                parts.fragment and target in ids and unquote(parts.fragment) not in ids[target]
            )
            if not target.is_file() or not target.is_relative_to(site.resolve()) or lacks_anchor:
                dead.append((file.relative_to(site.resolve()).as_posix(), url))
    assert len(pages) > 5
    return dead
