"""A CI workflow that lints the notes and publishes them to Pages."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from kb.errors import KbError
from kb.parse.yaml_text import quoted
from kb.settings import Settings
from kb.system import files, git

_URL = re.compile(r"(?:git\+)?(?:https?|ssh|file)://[\w.~:/?#@%&=+-]+")


class Workflow(NamedTuple):
    path: str  # from the top of the repository
    text: str
    remark: str


def plan(settings: Settings, service: str, url: str) -> Workflow:
    if not _URL.fullmatch(url):
        raise KbError(
            f'"{url}" is not a URL that pip installs from, such as git+https://HOST/TEAM/kb.git.'
        )
    parts = urlsplit(url)
    if parts.password or (parts.username and not parts.scheme.endswith("ssh")):
        raise KbError(
            "that URL holds a credential, and the workflow would be committed. Leave it out."
        )
    is_archive = re.search(r"\.(?:whl|zip|tar\.gz)$", parts.path)
    requirement = url if is_archive or url.startswith("git+") else "git+" + url
    root = settings.root.relative_to(settings.top).as_posix()
    values = {
        "INSTALL": quoted(f"pip install {shlex.quote(requirement)}"),
        "ROOT": quoted(root),
        "BRANCH": quoted(git.default_branch(settings.top) or git.branch(settings.top) or "main"),
    }
    template = (Path(__file__).parents[1] / "templates" / f"{service}.yml").read_text(
        encoding="utf-8"
    )
    text = re.sub(r"@([A-Z]+)@", lambda match: values[match[1]], template)
    if service == "github":
        remark = 'under Settings, Pages on GitHub, choose "GitHub Actions" as the source'
        return Workflow(".github/workflows/kb.yml", text, remark)
    if files.current(settings.top / ".gitlab-ci.yml") in (None, text.encode()):
        return Workflow(".gitlab-ci.yml", text, "")
    return Workflow(".gitlab/kb.yml", text, 'add "include: .gitlab/kb.yml" to your .gitlab-ci.yml')


def write(workflow: Workflow, settings: Settings) -> bool:
    """False if a file of that name exists, which is then left alone."""
    return files.create(settings.top / workflow.path, workflow.text.encode())
