"""Files as a tree of the code, and a page for each file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from kb.lessons.tellings import MergedLesson
from kb.site.code_files import CodeFile
from kb.site.contents import Site
from kb.site.pages.listings import PER_PAGE, Job, listing

_DEEPEST = 20  # folders; what lies deeper is listed flat


class Folder(NamedTuple):
    """`name` is the end of `path`, and holds several names where each has only the next in it."""

    path: str
    name: str
    folders: list["Folder"]
    files: list[CodeFile]


def jobs(site: Site, title: str) -> Iterator[Job]:
    files, repository = list(site.files.values()), site.workspace.repository
    # Where the notes are kept apart from the code, no file is here, and none is missing.
    has_code = any(repository.has_file(file.path) for file in files)
    fate = partial(_fate, site, has_code)
    lessons_in: dict[str, set[MergedLesson]] = defaultdict(set)
    for file in files:
        for end in (at for at, mark in enumerate(file.path, 1) if mark == "/"):
            lessons_in[file.path[:end]].update(file.lessons)
    values: dict[str, Any] = {"tree": _tree, "lessons_in": lessons_in, "fate": fate}
    yield from listing(site, "files", "files.html", title, files, per_page=8 * PER_PAGE, **values)
    for file in files:
        page = site.addresses["files"][file.path]
        yield from listing(site, page, "file.html", file.path, file.lessons, file=file, fate=fate)


def _fate(site: Site, has_code: bool, file: CodeFile) -> str:
    """What became of a file that is not there."""
    workspace = site.workspace
    if fate := workspace.history.fate(file.path):
        return f"moved to {fate.new}" if fate.new else "deleted"
    is_there = file.is_pattern or not has_code or workspace.repository.on_disk(file.path)
    return "" if is_there else "not in this repository"


def _tree(files: Sequence[CodeFile], path: str = "", name: str = "") -> Folder:
    """The files are in order, and all lie under `path`."""

    def next_folder(file: CodeFile) -> str:
        head, slash, _ = file.path[len(path) :].partition("/")
        return head + slash if slash and "*" not in head and path.count("/") < _DEEPEST else ""

    folder = Folder(path, name, [], [])
    for inner, members in groupby(files, next_folder):
        if inner:
            folder.folders.append(_tree(list(members), path + inner, inner))
        else:
            folder.files.extend(members)
    if name and not folder.files and len(folder.folders) == 1:
        return folder.folders[0]._replace(name=name + folder.folders[0].name)
    return folder
