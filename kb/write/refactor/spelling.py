"""How a link's name or path is spelled, in the style that its author used."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from kb.errors import KbError
from kb.model import Note
from kb.parse.records import Link
from kb.resolve.resolver import DENDRON_VAULT, Target
from kb.resolve.workspace import Workspace
from kb.text.names import fold, is_markdown, name_of, stem_of, without_suffix
from kb.text.secrets import MASK

UNLINKABLE = re.compile(r"[\[\]#|`]|^\s|\s$")
BY_FILE_NAME = ("path", "id", "stem")  # the resolver's steps that a file's name can satisfy
LOGSEQ_SLASH = "___"  # Logseq keeps the page `shop/billing` in `shop___billing.md`


def link_name(workspace: Workspace, note: Note, folder: str) -> str:
    """How a note in `folder` names `note`: by its id, unless that means something else there."""
    path, dialect = without_suffix(note.path), workspace.settings.link_dialect
    names = [note.id, path, "/" + path, note.title, *note.aliases]
    if dialect != "github":  # the other tools follow a file's name, and know nothing of ids
        names = [*_page_names(note.path, dialect), stem_of(note.path), path, *names]
    for name in names:
        if can_name(name, note.path) and workspace.resolver.named(name, folder).note == note:
            return name
    raise KbError(f"no wiki-link can name {note.path}. Give it an id without [ ] # | or `.")


def can_name(name: str, path: str) -> bool:
    """A title or an id with a masked secret in it is not what the note's file says."""
    return not UNLINKABLE.search(name) and (MASK not in name or MASK in path)


def _page_names(path: str, dialect: str) -> list[str]:
    return [stem_of(path).replace(LOGSEQ_SLASH, "/")] if dialect == "logseq" else []


def names_for(typed: str, was: Target, wanted: Target, folder: str, dialect: str) -> Iterator[str]:
    """Names for `wanted` from `folder`, starting with the one most like what the author typed."""
    path = wanted.note.path if wanted.note else wanted.file or ""
    path = path if is_markdown(typed) else without_suffix(path)
    from_folder, segments = relative(path, folder), path.split("/")
    old_path = without_suffix(was.note.path if was.note else was.file or "")
    typed = without_suffix(typed)
    if vault := DENDRON_VAULT.match(typed):
        yield vault[0] + segments[-1]
    elif is_page_name(typed, old_path, dialect):
        yield from _page_names(path, dialect)
    elif typed.startswith("/"):
        yield "/" + path
    elif typed.startswith(("./", "../")):
        yield "./" + from_folder if typed.startswith("./") else _dotted(from_folder)
    elif "/" in typed and fold(typed) == fold(old_path):
        yield path
    elif "/" in typed and was.step == "path" and not from_folder.startswith("../"):
        yield from_folder
    elif was.step in BY_FILE_NAME and (was.step != "id" or fold(typed) == fold(name_of(old_path))):
        yield "/".join(segments[-1 - typed.count("/") :])
    ids = [wanted.note.id] if wanted.note else []
    endings = ["/".join(segments[start:]) for start in reversed(range(len(segments)))]
    yield from ids + endings if dialect == "github" else endings + ids
    yield from ("/" + path, _dotted(from_folder))


def is_page_name(typed: str, path: str, dialect: str) -> bool:
    """Whether `typed` is the name under which Logseq knows the file."""
    return fold(typed) in map(fold, _page_names(path, dialect))


def relative(path: str, folder: str) -> str:
    # The padding lets both climb out of the root without reaching the top of the file system.
    padding = "/_" * 40
    return posixpath.relpath(f"{padding}/{path}", f"{padding}/{folder}")


def _dotted(path: str) -> str:
    return path if path.startswith("../") else "./" + path


def respelled(typed: str, old_folder: str, had: str, new_folder: str, wanted: str) -> str:
    """A relative path that keeps the author's `./` and detours, so that moving back restores it."""

    def climbs(path: str) -> int:
        return path.split("/").count("..")

    shortest = relative(wanted, new_folder)
    detour = max(climbs(typed) - climbs(relative(had, old_folder)), 0)
    folders = new_folder.split("/") if new_folder else []
    up = min(climbs(shortest) + detour, len(folders))
    if up > climbs(shortest):
        shortest = "../" * up + relative(wanted, "/".join(folders[: len(folders) - up]))
    return "./" + shortest if typed.startswith("./") else shortest


def encoded(path: str, text: str, link: Link) -> str:
    """`path` as a destination. Segments that did not change stay as they were typed."""
    typed = text[link.start : link.end]
    known = {unquote(segment): segment for segment in typed.split("/")}
    in_angles = text[link.start - 1] == "<"
    unsafe = r"[%#?<>\\|\"]" if in_angles else r"[%#?<>\\|\"\s()]"
    if re.search(r"%[89A-Fa-f]", typed):
        unsafe += r"|[^\x00-\x7f]"
    return "/".join(
        known.get(segment) or re.sub(unsafe, lambda match: quote(match[0], safe=""), segment)
        for segment in path.split("/")
    )


def unmasked(name: str, typed: str, as_read: str) -> str:
    """`name` with the secrets put back that were masked when `typed` was read as `as_read`."""
    for run in re.finditer(f"{MASK}+", as_read):
        name = name.replace(run[0], typed[run.start() : run.end()], 1)
    return name
