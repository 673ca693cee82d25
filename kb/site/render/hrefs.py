"""Where a link leads on the site, as seen from one page."""

from typing import NamedTuple
from urllib.parse import quote

from kb.model import Note
from kb.parse.records import PATH_FORMS, Link
from kb.resolve.evidence import Cited
from kb.resolve.resolver import Target
from kb.site import attachments
from kb.site.addresses import Viewpoint
from kb.site.contents import Site
from kb.text.names import github_slug


class Destination(NamedTuple):
    """`state` is `note`, `team-page`, `attachment`, `source` or `broken`. Some have no `url`."""

    state: str
    url: str
    target: Target


def _anchor_in_mkdocs(link: Link) -> str:
    """A wiki-link names a heading by its words."""
    anchor = link.anchor if link.form in PATH_FORMS else github_slug(link.anchor)
    return "#" + quote(anchor) if anchor else ""


class Destinations:
    def __init__(self, site: Site, page: str) -> None:
        self.site = site
        self.view = Viewpoint(site.style, page)
        self.attachments: dict[str, str] = {}  # the address of each one used, and its path

    def note(self, note: Note, anchor: str = "") -> str:
        return self.view.to(self.site.page_of(note), anchor)

    def group(self, folder: str, key: str) -> str:
        page = self.site.addresses[folder].get(key)
        return self.view.to(page) if page else ""

    def of_link(self, source: Note, link: Link) -> Destination:
        workspace = self.site.workspace
        target = workspace.resolver.resolve(source, link)
        if target.note and workspace.store.shows(target.note):
            place = target.place
            anchor = self.site.anchors(target.note).get(place, "") if place else ""
            if place and place.last:
                anchor = self.site.lesson_anchors(target.note)[place.line]
            return Destination("note", self.note(target.note, anchor), target)
        if url := self.view.to_team_page(target.note.path if target.note else target.file or ""):
            return Destination("team-page", url + _anchor_in_mkdocs(link), target)
        if not target.file:
            return Destination("broken", "", target)
        address = attachments.address(workspace.settings.root, target.file)
        if address and self.site.published.shows_file(target.file):
            self.attachments[address] = target.file
            where = "#" + quote(link.anchor, safe="=&,:") if link.anchor else ""  # as `#page=3`
            return Destination("attachment", self.view.to_file(address) + where, target)
        path = workspace.repository.from_root(target.file)
        lines = link.anchor.replace("L", "") if link.anchor[1:2].isdigit() else ""
        return Destination("source", self.on_host(path, lines) or self.group("files", path), target)

    def on_host(self, path: str, lines: str = "") -> str:
        host, workspace = self.site.host, self.site.workspace
        if host is None or path.startswith(("/", "../")):
            return ""
        if fate := workspace.history.fate(path):
            return host.file(fate.new) if fate.new else ""
        is_known = "/" in path or workspace.repository.on_disk(path)
        return (
            host.file(path, lines if lines.replace("-", "").isdigit() else "") if is_known else ""
        )

    def of_evidence(self, cited: Cited) -> str:
        host = self.site.host
        if cited.kind == "note":
            return self.note(self.site.workspace.store[cited.name])
        if cited.kind == "file":
            return (
                self.view.to_team_page(self.site.workspace.repository.to_root(cited.name))
                or self.on_host(cited.name, cited.citation.lines)
                or self.group("files", cited.name)
            )
        if host is None:
            return ""
        return host.commit(cited.name) if cited.kind == "commit" else host.issue(cited.name)
