"""Telling kb's files from the user's in an output folder whose `.kb-output` lists no files.

kb 0.1 and `mkdocs build` leave such folders. kb's files are known by their place and their form.
"""

import re
from html import escape
from pathlib import Path

import yaml

from kb.settings import Settings
from kb.site.theme import site_name
from kb.text.lines import digest_of

_FOLDERS = "journal|lessons|cards|tags|topics|trouble|files|todo|wanted|graph|notes"
_PAGE = rf"(?:index|404|(?:{_FOLDERS})(?:/.+)?)"
_GENERATED = re.compile(
    r"(?:docs/)?attachments/[0-9a-f]{8}/[^/]+|sitemap\.xml(?:\.gz)?|(?:pagefind|assets/kb)/.+"
    r"|assets/(?:images/favicon\.png|javascripts/(?:lunr|workers)/.+"
    r"|(?:javascripts|stylesheets)/\w+\.[0-9a-f]{8}\.min\.[a-z.]+)"
)
_BUILT_PAGE = re.compile(
    r'assets/kb/(?:common|kb)\.js|<meta name="robots" content="noindex"><meta http'
)
_EXPORTED_PAGE = re.compile(r'---\ntitle: ".*"\n---\n\n# ')
# The digest of the mkdocs.yml that kb 0.1 exported, from `theme:` on.
_EXPORTED_THEME = "6634bb04548c2df9dd3f109c"


def command_of(folder: Path) -> str | None:
    if (folder / "assets/kb").is_dir():
        return "build"
    return "export" if (folder / "docs/index.md").is_file() else None


def is_kbs(settings: Settings, folder: Path, path: str) -> bool:
    def text() -> str:
        return (folder / path).read_text(encoding="utf-8", errors="replace")

    if (folder / path).is_symlink():
        return False
    if path == "mkdocs.yml":
        name = yaml.safe_dump({"site_name": escape(site_name(settings))}, allow_unicode=True)
        parts = re.fullmatch(rf"(?s){re.escape(name)}(?:site_url: \S+\n)?(theme:.*)", text())
        return parts is not None and digest_of(parts[1].encode()) == _EXPORTED_THEME
    if re.fullmatch(rf"{_PAGE}\.html", path):
        return bool(_BUILT_PAGE.search(text()))
    if re.fullmatch(rf"docs/{_PAGE}\.md", path):
        return bool(_EXPORTED_PAGE.match(text()))
    return bool(_GENERATED.fullmatch(path))
