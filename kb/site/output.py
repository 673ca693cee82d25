"""The folder that a build or an export fills, and the MkDocs settings that both start from."""

from html import escape
from pathlib import Path
from typing import Any

from kb.errors import KbError
from kb.resolve.workspace import Workspace
from kb.store.discovery import OUTPUT_MARKER


def claim(workspace: Workspace, folder: Path) -> Path:
    """`folder`, marked as kb's. One that holds anything kb did not put there is refused."""
    workspace.require_notes()
    real, root = folder.resolve(), workspace.settings.root
    is_ours = (real / OUTPUT_MARKER).is_file()
    holds_notes = root.is_relative_to(real) or (
        real.is_relative_to(root)
        and any(
            p.startswith(real.relative_to(root).as_posix() + "/") for p in workspace.store.files
        )
    )
    if holds_notes or (real.exists() and not is_ours and any(real.iterdir())):
        raise KbError(f"{folder} holds files that kb did not make. Choose a new or empty folder.")
    real.mkdir(parents=True, exist_ok=True)
    (real / OUTPUT_MARKER).touch()
    return real


def mkdocs_settings(workspace: Workspace) -> dict[str, Any]:
    def palette(scheme: str, preference: str, icon: str, other: str) -> dict[str, Any]:
        toggle = {"icon": f"material/weather-{icon}", "name": f"Switch to {other} mode"}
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
            palette("default", "light", "night", "dark"),
            palette("slate", "dark", "sunny", "light"),
        ],
    }
    url = workspace.settings.site.get("url")
    return {
        "site_name": escape(site_name(workspace)),
        **({"site_url": url} if url else {}),
        "theme": theme,
    }


def site_name(workspace: Workspace) -> str:
    return workspace.settings.site.get("name") or workspace.settings.top.name or "kb"
