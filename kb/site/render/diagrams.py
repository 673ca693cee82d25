"""Mermaid diagrams. They are code blocks, which diagrams.js draws if `site.mermaid` is set."""

import re
from collections.abc import Iterable

from kb.errors import KbError
from kb.settings import Settings
from kb.site.render.hrefs import Destinations

_MARK = '<div class="highlight language-mermaid">'
_COPY = "assets/kb/mermaid.js"
_ADDRESS = re.compile(r"(?i)(?:https?:)?//")


def script_for(html: str, destinations: Destinations) -> str:
    """The URL of Mermaid's script if this page needs it. A local file joins the attachments."""
    settings = destinations.site.workspace.settings
    script = settings.site.get("mermaid", "") if _MARK in html else ""
    if not script or _ADDRESS.match(script):
        return script
    if destinations.site.style.ending == ".md":
        return ""  # an export leaves diagrams to its engine
    if not script.endswith(".js") or not (settings.root / script).is_file():
        raise KbError(
            f'site.mermaid is "{script}", which is not a .js file under {settings.root}. '
            "Give the path or the https:// address of mermaid.min.js."
        )
    destinations.attachments[_COPY] = script
    return destinations.view.to_file(_COPY)


def advice(settings: Settings, pages: Iterable[str]) -> str:
    """What to tell someone whose pages, given as HTML, have diagrams that will not be drawn."""
    if settings.site.get("mermaid") or not any(_MARK in html for html in pages):
        return ""
    return (
        "Mermaid diagrams show as code. To draw them, set site.mermaid in kb.toml to the path or "
        "the address of mermaid.min.js."
    )
