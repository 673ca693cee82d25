"""The code in a note: its example blocks, and the names that its prose gives."""

import re
from collections.abc import Iterator

from kb.text.names import extension_of
from kb.text.words import SURE_EXTENSIONS

_FENCED = re.compile(r"(?ms)^[ \t>]*(```|~~~).*?(?:^[ \t>]*\1|\Z)")
_CODE = re.compile(r"`([^`\n]{1,200})`|(?<![\w.])([\w.]{1,200}\(\))")
_NAME = re.compile(r"(?<![\w/-])([A-Za-z_]\w{2,99})(?![\w/-])(\(?)", re.ASCII)
_JOINT = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")


def is_identifier(word: str) -> bool:
    """Whether a word is made of several, as no word of English is."""
    return bool(_JOINT.search(word))


def prose_and_examples(markdown: str) -> tuple[str, str]:
    """The text outside code blocks, and that inside."""
    return _FENCED.sub("", markdown), "\n".join(block[0] for block in _FENCED.finditer(markdown))


def symbols_in(markdown: str) -> Iterator[str]:
    """The functions, classes and variables that prose names. A code block is only an example."""
    for span, call in _CODE.findall(_FENCED.sub("", markdown)):
        if extension_of(span.partition(":")[0]) not in SURE_EXTENSIONS:
            for name, is_called in _NAME.findall(span or call):
                if is_called or is_identifier(name) or (name == span and name.istitle()):
                    yield name
