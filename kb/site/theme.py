"""The MkDocs settings that a build and an export both start from."""

from html import escape
from typing import Any

from kb.settings import Settings
from kb.text.names import printable


def mkdocs_settings(settings: Settings) -> dict[str, Any]:
    def palette(scheme: str, preference: str, icon: str, other: str) -> dict[str, Any]:
        toggle = {"icon": f"material/{icon}", "name": f"Switch to {other} mode"}
        return {
            "media": f"(prefers-color-scheme: {preference})",
            "scheme": scheme,
            "toggle": toggle,
        }

    theme = {
        "name": "material",
        "font": False,  # web fonts would tell another host about every reader
        "icon": {"logo": "material/notebook-outline"},
        "features": ["content.code.copy", "toc.follow"],
        "palette": [
            palette("default", "light", "moon-waning-crescent", "dark"),
            palette("slate", "dark", "brightness-5", "light"),
        ],
    }
    url = settings.site.get("url")
    return {
        "site_name": escape(site_name(settings)),
        **({"site_url": url} if url else {}),
        "theme": theme,
    }


def site_name(settings: Settings) -> str:
    return settings.site.get("name") or printable(settings.top.name) or "kb"
