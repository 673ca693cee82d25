"""Which files beside the notes may be published, and in what form."""

import base64
import os
import re
from pathlib import Path

from kb.text.lines import digest_of
from kb.text.names import extension_of, file_stem, name_of
from kb.text.words import ATTACHMENT_EXTENSIONS

# Anything by which an SVG could run code or hide that it does. A false alarm is harmless.
_ACTIVE_SVG = re.compile(
    rb"(?i)script|\son\w+\s*=|foreignObject|href|&#|<!ENTITY|<\?xml-|xhtml|\0|encoding=.(?!utf-8)"
)
_SVG_SIZE = re.compile(rb"""\s(?:width|height|viewBox)=(?:"[\w .,%-]*"|'[\w .,%-]*')""")


def address(root: Path, path: str) -> str | None:
    """Where the file at `path` goes on the site, or None if it must stay private."""
    real = Path(os.path.realpath(root / path))
    if path.startswith("../") or not real.is_relative_to(root) or not real.is_file():
        return None
    # A symlink must not pass a source file off as a picture.
    if not {extension_of(path), extension_of(real.name)} <= ATTACHMENT_EXTENSIONS:
        return None
    name = f"{file_stem(name_of(path).rpartition('.')[0], 'file')}.{extension_of(path)}"
    return f"attachments/{digest_of(path.encode())[:8]}/{name}"


def content(root: Path, path: str) -> bytes:
    """An SVG that could run code is wrapped as an image inside an image, where none runs."""
    data = (root / path).read_bytes()
    if extension_of(path) != "svg" or not _ACTIVE_SVG.search(data):
        return data
    opening = re.search(rb"<svg\b[^>]*", data)
    size = {
        item.split(b"=")[0].strip(): item
        for item in _SVG_SIZE.findall(opening[0] if opening else b"")
    }
    if box := size.get(b"viewBox"):
        size[b"viewBox"] = b' viewBox="0 0 %s"' % b" ".join(re.findall(rb"[\d.]+", box)[2:])
    return (
        b'<svg xmlns="http://www.w3.org/2000/svg"%s><image width="100%%" height="100%%" '
        b'href="data:image/svg+xml;base64,%s"/></svg>'
    ) % (b"".join(size.values()), base64.b64encode(data))
