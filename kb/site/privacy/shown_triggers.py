"""The triggers that the site may show. They stand in comments, which the published text lacks."""

import re
from collections.abc import Callable, Collection
from typing import Any

from kb.parse.body import Body
from kb.parse.records import StoredLesson, StoredTrigger
from kb.resolve.workspace import Workspace
from kb.site.privacy.redaction import PRIVATE_FILE
from kb.text.names import name_of, slug

Place = tuple[str, int, str]  # a lesson's file, first line and kind, which outlast a redaction


def place_of(lesson: StoredLesson) -> Place:
    return lesson.note.path, lesson.line, "" if lesson.is_overview else lesson.kind


def shown(
    workspace: Workspace, withheld: Collection[str], is_private: Callable[[str], object]
) -> dict[Place, list[StoredTrigger]]:
    """Those that work, with "private file" in place of each value that names one."""
    store, found = workspace.store, {}
    names = [f"-{slug(name_of(path))}-" for path in withheld]

    def public(key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [public(key, item) for item in value]
        fixed = re.split(r"[^/]*[*?]", str(value))[0].removeprefix("./").strip("!/")
        is_path = key in ("paths", "except") and fixed
        hides = is_path and is_private(workspace.repository.to_root(fixed))
        if hides or any(name in f"-{slug(str(value))}-" for name in names):
            return "!" * str(value).startswith("!") + PRIVATE_FILE
        return value

    for note in store.with_trait("triggers"):
        detail, hidden = store.detail(note), _commented_out(workspace, note.path)
        for lesson in (detail.overview, *detail.lessons):
            found[place_of(lesson)] = [
                one._replace(written={key: public(key, v) for key, v in one.fields.items()})
                for one in lesson.triggers
                if not one.fault and not any(one.line in lines for lines in hidden)
            ]
    return found


def _commented_out(workspace: Workspace, path: str) -> list[range]:
    """The lines of the `%%` comments that run over several blocks."""
    lines = workspace.texts.lines(path)
    if not any("%%" in line for line in lines):
        return []
    return [range(c.line, c.last + 1) for c in Body("\n".join(lines)).comments.overrunning()]
