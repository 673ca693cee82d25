"""The user's own words in a prompt, and the files that it names with `@`."""

import os
import re
from pathlib import Path

_LONGEST = 100_000  # characters that are read
# Agents wrap their notices, and what hooks told them, in tags such as <task-notification>.
_NOTICE = re.compile(r"(?ms)^[ \t]*<((?!user[-_])[a-z]+(?:[-_][a-z]+)+)\b[^<>]*>.*?(?:</\1>|\Z)")
_ATTACHED_FILES = "\n--- Content from referenced files ---"  # Gemini CLI appends them
_MENTION = re.compile(r"""(?<![\w@])@(?:"([^"\n]+)"|((?:\\ |[^\s"'`])+))""")
_AFTER_THE_PATH = re.compile(r"(?:#L?\d+(?:-L?\d+)?|:\d+(?:-\d+)?)?[.,;:!?)\]]{0,5}$")


def users_words(prompt: str) -> str:
    return _NOTICE.sub("", prompt[:_LONGEST]).partition(_ATTACHED_FILES)[0].strip()


def mentioned_files(words: str, cwd: Path) -> list[Path]:
    names = (quoted or bare.replace("\\ ", " ") for quoted, bare in _MENTION.findall(words))
    files = (cwd / _AFTER_THE_PATH.sub("", name[:1000]) for name in names)
    return list(filter(os.path.isfile, files))
