"""Files as a tree of the code, and a page for each file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from kb.lessons.tellings import MergedLesson
from kb.site.code_files import ELSEWHERE, CodeFile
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
    """Paths that the repository never had, such as those of examples, are listed apart."""
    files = sorted(site.files.values(), key=lambda file: file.fate == ELSEWHERE)
    lessons_in: dict[str, set[MergedLesson]] = defaultdict(set)
    for file in files:
        for end in (at for at, mark in enumerate(tree_folder(file), 1) if mark == "/"):
            lessons_in[file.path[:end]].update(file.lessons)
    yield from listing(
        site,
        "files",
        "files.html",
        title,
        files,
        lambda file: ELSEWHERE.capitalize() if file.fate == ELSEWHERE else "",
        per_page=8 * PER_PAGE,
        tree=_tree,
        lessons_in=lessons_in,
    )
    for file in files:
        page = site.addresses["files"][file.path]
        yield from listing(site, page, "file.html", file.path, file.lessons, file=file)


def tree_folder(file: CodeFile) -> str:
    """Where it stands in the tree, with a closing slash. A pattern stands above its wildcards."""
    folders = [] if file.fate == ELSEWHERE else file.path.partition("*")[0].split("/")[:-1]
    return "".join(f"{name}/" for name in folders[:_DEEPEST])


def _tree(files: Sequence[CodeFile], path: str = "", name: str = "") -> Folder:
    """The files all lie under `path`."""

    def next_folder(file: CodeFile) -> str:
        head, slash, _ = tree_folder(file)[len(path) :].partition("/")
        return head + slash

    folder = Folder(path, name, [], [])
    for inner, members in groupby(sorted(files, key=next_folder), next_folder):
        if inner:
            folder.folders.append(_tree(list(members), path + inner, inner))
        else:
            folder.files.extend(members)
    if name and not folder.files and len(folder.folders) == 1:
        return folder.folders[0]._replace(name=name + folder.folders[0].name)
    return folder
