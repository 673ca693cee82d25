"""Whether front matter keeps a note off the site. When in doubt, it does."""

import re

from kb.parse.front_matter import FrontMatter, as_text, canonical_key
from kb.parse.records import Problem

_YES = ("true", "yes", "on", "y", "1")
_NO = ("false", "no", "off", "n", "0")
_HIDING = ("draft", "drafts", "is_draft", "isdraft", "private", "is_private", "isprivate")
_SHOWING = ("publish", "published", "public")
# The lines are read as well as the values, because a repeated key has only one value.
_LINE = re.compile(r"""["']?([\w-]{1,12})["']?[ \t]*[:=](.*)""")


def read(front: FrontMatter) -> tuple[bool, Problem | None]:
    """Whether the note is withheld, and a warning if a value is neither yes nor no."""
    said = [
        (key, as_text(value), front.first + 1 + front.key_lines.get(key, 0))
        for key, value in front.values.items()
        if canonical_key(key) in (*_HIDING, *_SHOWING)
    ]
    for number, line in enumerate(front.lines, front.first + 1):
        if found := _LINE.match(line):
            said.append((found[1], found[2], number))
    withheld, doubt = False, None
    for written, value, number in said:
        key = canonical_key(written)
        if key not in (*_HIDING, *_SHOWING):
            continue
        word = value.partition("#")[0].strip().strip("\"'").lower()
        hides, shows = (_YES, _NO) if key in _HIDING else (_NO, _YES)
        is_date = key in _SHOWING and word[:1].isdigit() and word not in hides
        if word in hides:
            withheld = True
        elif not (word in shows or is_date or value.strip() in ("", "~", "null")):
            message = (
                f"{written} is neither true nor false, so the note is not published. "
                f"Write {written}: true or {written}: false"
            )
            doubt = doubt or Problem("unclear-draft", number, 1, message)
    return withheld or doubt is not None, doubt
