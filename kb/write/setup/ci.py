"""A CI workflow that lints the notes, checks the code, recalls lessons and can publish the site."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from kb import git
from kb.errors import KbError
from kb.parse.yaml_text import quoted
from kb.settings import Settings
from kb.system import files

_URL = re.compile(r"(?:git\+)?(?:https?|ssh|file)://[\w.~:/?#@%&=+-]+")
_PLACEHOLDER = re.compile(r"( *)@([A-Z_]+)@")
# Git asks this helper only when the host demands a login, so no URL, file or log holds the token.
_WITH_TOKEN = """\
# shellcheck disable=SC2016
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0={key} \\
GIT_CONFIG_VALUE_0='!echo username=x-access-token; echo "password=$KB_INSTALL_TOKEN" #' \\
"""
_KNOWN_BASE = """\
# After a first or a forced push there is no such commit, so the last commit is checked.
git cat-file -e "$KB_BASE^{commit}" 2>/dev/null ||
  KB_BASE=$(git rev-parse -q --verify HEAD^ || true)"""
_PUBLISHING = {
    "github": "GitHub Pages is public even from a private repository, so the site is published "
    "only once you set the repository variable KB_PUBLISH to true, and choose GitHub Actions under "
    "Settings, Pages",
    "gitlab": "GitLab Pages can be public even from a private project, so the site is published "
    "only once you set the CI/CD variable KB_PUBLISH to true",
}


class Workflow(NamedTuple):
    path: str  # from the top of the repository
    text: str
    remarks: list[str]


def plan(settings: Settings, service: str, url: str) -> Workflow:
    install, remarks = _install(url), [_PUBLISHING[service]]
    if "KB_INSTALL_TOKEN" in install:
        kind = "secret" if service == "github" else "masked CI/CD variable"
        remarks.append(f"if that copy of kb is private, put a token in the {kind} KB_INSTALL_TOKEN")
    values = {
        "INSTALL": install,
        "KNOWN_BASE": _KNOWN_BASE,
        "ROOT": quoted(settings.root.relative_to(settings.top).as_posix()),
    }
    if service == "github":
        text = _filled(service, **values, BRANCH=quoted(_default_branch(settings)))
        return Workflow(".github/workflows/kb.yml", text, remarks)
    text = _filled(service, **values, STAGE="test")
    present = files.current(settings.top / ".gitlab-ci.yml")
    if present is None or b"\nkb-lint:" in present:
        return Workflow(".gitlab-ci.yml", text, remarks)
    # Every pipeline has the stage `.post`, whatever others it names. Alone, that stage never runs.
    text = _filled(service, **values, STAGE=".post")
    remarks.insert(0, 'add "include: .gitlab/kb.yml" to your .gitlab-ci.yml')
    return Workflow(".gitlab/kb.yml", text, remarks)


def _default_branch(settings: Settings) -> str:
    top = settings.git_top
    return (top and (git.default_branch(top) or git.branch(top))) or "main"


def _install(url: str) -> str:
    """The shell command that installs kb from `url`."""
    if not _URL.fullmatch(url):
        raise KbError(
            f'"{url}" is not a URL that pip installs from, such as git+https://HOST/TEAM/kb.git.'
        )
    parts = urlsplit(url)
    if parts.password or (parts.username and not parts.scheme.endswith("ssh")):
        raise KbError(
            "that URL holds a credential, and the workflow would be committed. Leave it out: the "
            "workflow takes a token from KB_INSTALL_TOKEN."
        )
    is_git = url.startswith("git+") or not parts.path.endswith((".whl", ".zip", ".tar.gz"))
    source = "git+" + url.removeprefix("git+") if is_git else url
    command = "pip install " + shlex.quote(f"kb-journal[patterns] @ {source}")
    if not source.startswith("git+https:"):
        return command
    return (
        _WITH_TOKEN.format(key=shlex.quote(f"credential.https://{parts.netloc}.helper")) + command
    )


def _filled(service: str, **values: str) -> str:
    """A value of several lines keeps the indent of its placeholder."""
    template = Path(__file__).parents[1] / "templates" / f"{service}.yml"
    return _PLACEHOLDER.sub(
        lambda match: match[1] + values[match[2]].replace("\n", "\n" + match[1]),
        template.read_text(encoding="utf-8"),
    )


def write(workflow: Workflow, settings: Settings) -> bool:
    """False if a file of that name exists, which is then left alone."""
    return files.create(settings.top / workflow.path, workflow.text.encode())
