"""Pictures and players."""

import re
from html import escape
from urllib.parse import unquote

from kb.text.names import extension_of, name_of
from kb.text.words import AUDIO_EXTENSIONS, IMAGE_EXTENSIONS, VIDEO_EXTENSIONS

_SIZE = re.compile(r"(\d{1,4}%?)(?:x(\d{1,4}))?")


def without_size(label: str) -> str:
    """A label may hold Obsidian's sizes: `words|300` or `300x200`."""
    return " ".join(part.strip() for part in label.split("|") if not _SIZE.fullmatch(part.strip()))


def _size(label: str) -> str:
    size = next(filter(None, (_SIZE.fullmatch(part.strip()) for part in label.split("|"))), None)
    return f' width="{size[1]}"' + (f' height="{size[2]}"' if size[2] else "") if size else ""


def _picture(url: str, label: str, name: str, title: str) -> str:
    words = escape(without_size(label) or name)
    attributes = f'{_size(label)}{title} loading="lazy" referrerpolicy="no-referrer"'
    return f'<img src="{escape(url)}" alt="{words}"{attributes}>'


def shown(url: str, name: str, label: str, title: str = "") -> str:
    """A picture or a player for the file called `name`, or nothing if it is neither."""
    extension = extension_of(name)
    if extension in IMAGE_EXTENSIONS:
        return _picture(url, label, name, title)
    if extension not in VIDEO_EXTENSIONS and extension not in AUDIO_EXTENSIONS:
        return ""
    tag = "video" if extension in VIDEO_EXTENSIONS else "audio"
    player = f'<{tag} controls preload="none" src="{escape(url)}"{_size(label)}></{tag}>'
    # The link serves where the browser cannot play the format.
    link = f'<a href="{escape(url)}">{escape(without_size(label) or name)}</a>'
    return f'<span class="kb-player">{player} {link}</span>'


def from_the_web(url: str, label: str, title: str, *, is_in_link: bool) -> str:
    """An address with no known extension may be a picture or a web page, so it is also a link."""
    if url.startswith("data:"):
        return _picture(url, label, "image", title)
    if known := shown(url, unquote(name_of(re.split("[?#]", url)[0])), label, title):
        return known
    picture = _picture(url, label, url, title)
    return picture if is_in_link else f'<a href="{escape(url)}">{picture}</a>'
