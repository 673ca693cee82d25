"""Links to commits, issues and files on GitHub or GitLab."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from kb import git
from kb.settings import HOSTS, Settings

# Whatever stands before the last `@` is a credential or a login, and is dropped.
_REMOTE = re.compile(
    r"(?:(?P<scheme>[a-z+]+)://)?(?:.*@)?(?P<host>[\w.-]+)(?::(?P<port>\d+)(?=/))?[:/]+"
    r"(?P<project>[\w./~-]+?)(?:\.git)?/?(?:[?#].*)?"
)


@dataclass(frozen=True)
class Host:
    origin: str
    project: str
    is_gitlab: bool
    branch: str

    def _page(self, project: str, rest: str) -> str:
        return f"{self.origin}/{project}/{'-/' if self.is_gitlab else ''}{rest}"

    def commit(self, name: str) -> str:
        return self._page(self.project, f"commit/{name}")

    def issue(self, name: str) -> str:
        project, _, number = name.rpartition("#")
        return self._page(project or self.project, f"issues/{number}")

    def file(self, path: str, lines: str = "") -> str:
        span = "#L" + lines.replace("-", "-" if self.is_gitlab else "-L") if lines else ""
        return self._page(self.project, f"blob/{quote(self.branch)}/{quote(path)}{span}")


def find(settings: Settings) -> Host | None:
    top, site = settings.git_top, settings.site
    url = site.get("repo_url") or (top and git.remote_url(top))
    remote = _REMOTE.fullmatch(url or "")
    if not remote:
        return None
    kind = site.get("repo_host") or next((h for h in HOSTS if h in remote["host"].lower()), None)
    if kind is None and "repo_url" not in site:
        return None  # some other service, whose URLs kb would only guess at
    is_web = remote["scheme"] in ("http", "https")
    port = f":{remote['port']}" if is_web and remote["port"] else ""
    origin = f"{remote['scheme'] if is_web else 'https'}://{remote['host']}{port}"
    branch = site.get("repo_branch") or (top and git.default_branch(top)) or "HEAD"
    return Host(origin, remote["project"], kind == "gitlab", branch)
