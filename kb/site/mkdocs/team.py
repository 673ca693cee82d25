"""Which of the files in a team's `docs_dir` MkDocs publishes, and which are left to kb."""

import os
from pathlib import Path

from mkdocs.structure.files import File, Files, InclusionLevel

from kb.model import Note
from kb.site.privacy.published import Published
from kb.text.words import CARD_TYPES


class TeamPages:
    """Paths are from kb's root. `listed` has the pages that the `nav` setting names.

    Without the `sources` setting every Markdown file is a note, the team's pages too. So that
    none is published twice, entries and cards go to kb, and the rest stay with MkDocs.
    """

    def __init__(self, public: Published, files: Files, listed: set[str]) -> None:
        workspace = public.workspace
        root = workspace.settings.root
        withheld = {(root / path).resolve() for path in public.withheld}
        self.files: dict[str, File] = {}
        self.handed_over: dict[str, Note] = {}  # by `src_uri`, for those that become redirects
        hidden: list[str] = []
        for file in files.documentation_pages():
            if not file.abs_src_path:
                continue
            real = Path(file.abs_src_path).resolve()
            path = Path(os.path.relpath(real, root)).as_posix()
            is_shared = not workspace.settings.sources and path in workspace.store.ids.of_file
            notes = workspace.store.notes_in(path) if is_shared else []
            if real in withheld:
                files.remove(file)  # MkDocs would publish a draft that lies under docs_dir
            elif notes and _is_for_kb(notes[0], file, listed):
                file.inclusion = InclusionLevel.NOT_IN_NAV
                self.handed_over[file.src_uri] = notes[0]
            else:
                self.files[path] = file
                hidden += [note.id for note in notes]
        self.published = public._replace(workspace=workspace.without(hidden)) if hidden else public

    def urls(self, prefix: str) -> dict[str, str]:
        """The address of each of the team's pages, as seen from kb's folder."""
        return {path: "../" * prefix.count("/") + file.url for path, file in self.files.items()}


def _is_for_kb(note: Note, file: File, listed: set[str]) -> bool:
    is_teams = file.src_uri in listed or file.name == "index"
    return note.type in ("journal", *CARD_TYPES) and not is_teams
