"""Letting harmless HTML through, and nothing that runs."""

import re

import nh3

from kb.parse.syntax.html import TAGS

_OWN_CLASS = re.compile(
    r"kb-(?:lesson|embed|broken|private|tag|task|table|notice|link|anchor|lesson--[a-z-]+)"
    r"|admonition(?:-title)?|highlight|headerlink|footnote[\w-]*|language-[\w+#-]+|[a-z][a-z0-9]{0,2}"
    r"|note|abstract|info|tip|success|question|warning|failure|danger|bug|example|quote"
)
_ALIGNMENT = re.compile(r"text-align: ?(?:left|right|center);?")
_SAFE_IMAGE = re.compile(r"data:image/(?:png|gif|jpeg|webp);")
_SIZES = {"width", "height"}
_MEDIA = {"src", "controls", "loop", "muted"}
_ATTRIBUTES = {
    "*": {"id", "class", "title", "lang", "dir", "align", "aria-label", "data-pagefind-ignore"},
    "a": {"href", "name"},
    "img": {"src", "alt", "loading", "referrerpolicy", *_SIZES},
    "video": _MEDIA | _SIZES,
    "audio": _MEDIA,
    "source": {"src", "type"},
    "details": {"open"},
    "ol": {"start"},
    "td": {"colspan", "rowspan", "style", "width"},
    "th": {"colspan", "rowspan", "style", "width"},
    "input": {"type", "checked", "disabled"},
    "code": {"tabindex"},
    "div": {"tabindex"},
}


def _checked(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "class":
        return " ".join(filter(_OWN_CLASS.fullmatch, value.split())) or None
    if attribute in ("id", "name") and value.startswith("__"):
        return None  # Material finds its own elements and its configuration by such ids
    if attribute == "style" and not _ALIGNMENT.fullmatch(value):
        return None
    if attribute in ("href", "src") and re.sub(r"[\x00-\x20]", "", value).lower().startswith(
        "data:"
    ):
        return value if tag == "img" and _SAFE_IMAGE.match(value) else None
    return value


_cleaner = nh3.Cleaner(
    tags={*TAGS, "input", "section"},
    attributes=_ATTRIBUTES,
    attribute_filter=_checked,
    url_schemes={"http", "https", "mailto", "tel", "ftp", "data"},
    link_rel=None,
)


def clean(html: str) -> str:
    return _cleaner.clean(html)
