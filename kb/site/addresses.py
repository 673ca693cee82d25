"""Where each page lives, and how one page refers to another."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from urllib.parse import quote

from kb.text.names import file_stem, unused

HOME = "index"


class Style(NamedTuple):
    """How an engine turns a page's path into a URL: `notes/x/`, `notes/x.html` or `notes/x.md`."""

    ending: str
    team_urls: Mapping[str, str] = {}  # of a team's own pages, by their path from the root

    def url(self, page: str) -> str:
        return "" if page == HOME and self.ending == "/" else quote(page) + self.ending


class Viewpoint:
    """Relative URLs as seen from one page, so that the site works under any sub-path."""

    def __init__(self, style: Style, page: str) -> None:
        self.page = page
        self._style = style
        self._up = "../" * style.url(page).count("/")

    def to(self, page: str, anchor: str = "") -> str:
        fragment = "#" + quote(anchor) if anchor else ""
        if page == self.page and fragment:
            return fragment
        return (self._up + self._style.url(page) or "./") + fragment

    def to_team_page(self, path: str) -> str:
        """Empty if the file at `path` is no page of the team's."""
        url = self._style.team_urls.get(path)
        return "" if url is None else self._up + url

    def to_file(self, path: str) -> str:
        return self._up + quote(path)


class Addresses:
    """Gives each name in a folder a path that is unique and legal on every file system."""

    def __init__(self) -> None:
        self._paths: dict[str, dict[str, str]] = defaultdict(dict)
        # MkDocs would take these two for the folder's own page.
        self._taken: dict[str, set[str]] = defaultdict(lambda: {"index", "readme"})

    def assign(self, folder: str, names: Iterable[str]) -> None:
        """A name that is its own slug keeps it, whatever other names arrive."""
        stems = {name: file_stem(name, "page") for name in names if name not in self._paths[folder]}
        for name in sorted(stems, key=lambda name: (stems[name] != name, name)):
            stem = unused(stems[name], self._taken[folder])
            self._taken[folder].add(stem)
            self._paths[folder][name] = f"{folder}/{stem}"

    def claim(self, folder: str, name: str) -> str | None:
        """The path for `name`, unless a page has it already."""
        stem = file_stem(name, "page")
        if stem in self._taken[folder]:
            return None
        self._taken[folder].add(stem)
        return f"{folder}/{stem}"

    def __getitem__(self, folder: str) -> dict[str, str]:
        return self._paths[folder]
