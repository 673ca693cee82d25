"""How names are compared, and how titles become file names and anchors."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdc")

# After a path: `a.py:12`, `a.py:12-20`, a compiler's `a.py:12:5:`, and GitHub's `a.py#L12-L20`.
LINE_NUMBERS = re.compile(r"(?::|#L)(\d{1,9})(?:-L?(\d{1,9})|:\d+)?:?$")
_SEPARATORS = re.compile(r"[\s_-]+")
_PLAIN = re.compile(r"[a-z0-9./]+(?:-[a-z0-9./]+)*")
_LEADING_DASH = re.compile(r"^(?:[\s:：–—·•|,_-]*(?:\s|$))?[：–—·•|,]*")
_JOINT = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_NOT_ASCII_WORD = re.compile(r"[^a-z0-9]+")
_LEADING_DATE = re.compile(r"\d{4}[-_.]?\d\d[-_.]?\d\d[-_ .]+(?=.)")
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³])(\..*)?")
_WINDOWS_ILLEGAL = re.compile(r'[<>:"\\|?*\x00-\x1f]|[. ]$')
_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~!$]")
_NAME_BYTES = 200  # leaves room for a counter and a suffix under the usual limit of 255


def nfc(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def fold(name: str) -> str:
    """The form in which Unicode spelling, letter case, and space, `_` and `-` are alike."""
    if _PLAIN.fullmatch(name):
        return name
    return _SEPARATORS.sub("-", nfc(name.strip().casefold()))


def fold_all(names: Iterable[str]) -> list[str]:
    """`fold` for many names, several times faster than one by one."""
    joined = nfc("\0".join(map(str.strip, names)).casefold())
    joined = joined.replace(" ", "-").replace("_", "-")
    if "--" in joined or not joined.replace("\0", "").isprintable():
        joined = _SEPARATORS.sub("-", joined)
    return joined.split("\0")


def _is_letter_or_digit(character: str) -> bool:
    # Combining marks are the vowels of Hindi and Thai, so they count as letters.
    return unicodedata.category(character)[0] in "LNM" and character != "\ufe0f"


def without_leading_dash(text: str) -> str:
    """`text` less the dash or colon that joined it to a label. `--force` and `::1` stay whole."""
    return _LEADING_DASH.sub("", text, count=1)


def is_identifier(word: str) -> bool:
    """Whether a word joins several, as `max_rows` and `maxRows` do and no word of English does."""
    return bool(_JOINT.search(word))


def slug(text: str) -> str:
    text = nfc(text.lower())
    if text.isascii():
        return _NOT_ASCII_WORD.sub("-", text).strip("-")
    return "-".join("".join(c if _is_letter_or_digit(c) else " " for c in text).split())


def shortened(name: str) -> str:
    """`name`, cut so that every file system takes it."""
    return name.encode()[:_NAME_BYTES].decode(errors="ignore").rstrip("-")


def file_stem(text: str, fallback: str = "note") -> str:
    """A slug that is a legal file name everywhere."""
    stem = shortened(slug(text)) or fallback
    return f"{stem}-{fallback}" if _WINDOWS_DEVICE.fullmatch(stem) else stem


def is_legal_on_windows(name: str) -> bool:
    return not (_WINDOWS_DEVICE.fullmatch(name) or _WINDOWS_ILLEGAL.search(name))


def github_slug(heading: str) -> str:
    kept = (c for c in nfc(heading.lower()) if c in " -_" or _is_letter_or_digit(c))
    return "".join(kept).replace(" ", "-")


def unused(name: str, taken: Container[str]) -> str:
    """`name`, or else the first of `name-2`, `name-3`… that is free."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}-{number}"
    return candidate


def is_markdown(path: str) -> bool:
    return path[-3:] == ".md" or path.lower().endswith(MARKDOWN_SUFFIXES)


def without_suffix(path: str) -> str:
    """Cursor's `testing.mdc` keeps its ending, so that it takes no name from `testing.md`."""
    return path[: path.rindex(".")] if is_markdown(path) and path[-1] not in "cC" else path


def stem_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name[:-3] if name.endswith(".md") else without_suffix(name)


def name_of(path: str) -> str:
    return path[path.rfind("/") + 1 :]


def extension_of(path: str) -> str:
    _, dot, extension = name_of(path).rpartition(".")
    return extension.lower() if dot else ""


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies under it. The root is `.` or empty."""
    return folder in ("", ".") or (path + "/").startswith(folder + "/")


def endings_of(path: str) -> list[str]:
    """The shorter paths that `path` ends in: `b/c` and `c` for `a/b/c`."""
    return [path[at + 1 :] for at, mark in enumerate(path) if mark == "/"]


def as_words(text: str) -> str:
    """Markdown that shows `text` as it is."""
    return _MARKUP.sub(r"\\\g<0>", text)


def without_date(name: str) -> str:
    match = _LEADING_DATE.match(name)
    return name[match.end() :] if match else name


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def first_few(names: Sequence[str], most: int) -> str:
    """As in "a, b and 3 more"."""
    more = f" and {len(names) - most} more" if names[most:] else ""
    return ", ".join(names[:most]) + more


def issue_label(name: str) -> str:
    """`#12` for `12`. Another project's `owner/name#12` stays as it is."""
    return name if "#" in name else f"#{name}"


def clipped(text: str, length: int) -> str:
    """`text` in at most `length` characters, cut between words where that loses little."""
    if len(text) <= length:
        return text
    cut = text[: max(length - 1, 0)]
    space = max(cut.rfind(" "), cut.rfind("\n"))
    return (cut[:space] if space > length * 0.6 else cut).rstrip() + "…"


def printable(name: str) -> str:
    """A name from the file system, with each byte that is not UTF-8 written as in `\\xe9`."""
    if name.isascii():
        return name
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
