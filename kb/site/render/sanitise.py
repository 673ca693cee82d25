"""Letting harmless HTML through, and nothing that runs."""

import re

import nh3

from kb.parse.syntax.html import TAGS

# The web's schemes, and those of apps that only open a document. Others may start any program.
LINK_SCHEMES = frozenset(
    """
    http https ftp mailto tel sms bear cursor dendron evernote figma idea jetbrains joplin linear
    logseq message msteams notion obsidian onenote slack things vscode vscode-insiders vscodium
    x-devonthink-item zed zoommtg zotero""".split()
)
_OWN_CLASS = re.compile(
    r"kb-(?:anchor|box|broken|embed|lesson(?:(?:--|__)[a-z-]+)?|link|maths|notice|player|private|prose)"
    r"|kb-(?:table|tag|task)|admonition(?:-title)?|footnote[\w-]*"
    r"|highlight|filename|language-[\w+#-]+|[a-z][a-z0-9]{0,2}"  # the last are Pygments' classes
    r"|note|abstract|info|tip|success|question|warning|failure|danger|bug|example|quote"
)
_ALIGNMENT = re.compile(r"text-align: ?(?:left|right|center);?")
_SAFE_IMAGE = re.compile(r"data:image/(?:png|gif|jpeg|webp);")
_SIZES = {"width", "height"}
_MEDIA = {"src", "controls", "loop", "muted", "preload"}
_ATTRIBUTES = {
    "*": {"id", "class", "title", "lang", "dir", "align", "aria-label", "data-search-exclude"},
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
    "span": {"role"},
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
    url_schemes={*LINK_SCHEMES, "data"},
    link_rel=None,
)


def clean(html: str) -> str:
    return _cleaner.clean(html)
