"""The ids that notes had before `kb mv`, so that their old addresses keep working without git.

The file has a version line and then one JSON object to a line, so that git can merge it by lines.
"""

import json
from collections.abc import Mapping
from contextlib import suppress

from kb.errors import KbError
from kb.settings import Settings
from kb.text.lines import read_text

FILE = ".kb/moves.jsonl"
ATTRIBUTES = ".kb/.gitattributes"  # tells git to keep the lines of both sides in a merge
VERSION = 1


def former_ids(settings: Settings) -> dict[str, str]:
    """For each former id, the path of its note from the root. That note may be gone by now."""
    file = settings.root / FILE
    return parse(read_text(file)) if file.exists() else {}


def parse(text: str) -> dict[str, str]:
    """Lines that hold no record, such as the markers of a merge conflict, are passed over."""
    paths = {}
    for line in text.split("\n"):
        with suppress(ValueError, AttributeError, TypeError, KeyError):
            row = json.loads(line)
            if row.get("version", VERSION) > VERSION:
                raise KbError(f"{FILE} was written by a newer kb. Upgrade kb to read it.")
            paths[str(row["was"])] = str(row["path"])
    return paths


def as_text(paths: Mapping[str, str]) -> str:
    rows = [{"version": VERSION}, *({"was": was, "path": paths[was]} for was in sorted(paths))]
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
