"""kb's server in an agent's list of MCP servers. An entry that a user wrote or changed stays."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from kb.agent.adapters.adapter import Adapter
from kb.agent.setup.json_file import JsonFile
from kb.errors import KbError, warn
from kb.system import files

_USERS_ROOT = re.compile(r"^(?:\.{0,2}(?:/|$)|~)|[$:\\]")
_TOML_START = '[mcp_servers.kb]  # added by kb agent install\ncommand = "kb"\nargs = '
_TOML_TABLE = re.compile(
    r"(?:\A|\r?\n)"
    + re.escape(_TOML_START).replace("\\\n", r"\r?\n")
    + r'\[(?:"(?:\\.|[^"\\])*"(?:, )?)+\]\r?\n'
)


def with_server(file: Path, text: str, adapter: Adapter, arguments: list[str]) -> str:
    if file.suffix == ".toml":
        return _with_table(file, text, arguments)
    document, entry = JsonFile(file, text), _entry(adapter, arguments)
    present = document.table("mcpServers").get("kb")
    if present != entry and _is_own(adapter, present):
        document.remove(["mcpServers", "kb"])
    if "kb" not in document.table("mcpServers"):
        document.add(["mcpServers", "kb"], entry)
    return document.text


def without_server(file: Path, text: str, adapter: Adapter) -> str:
    """`text` without kb's entry. It is empty if nothing else was in it."""
    if '"kb"' not in text:  # such a file need not be valid
        return text
    if file.suffix == ".toml":
        if table := _own_table(file, text):
            return text[: table.start()] + _joint(text, table) + text[table.end() :]
        stays = "kb" in _servers(file, text)
    else:
        document = JsonFile(file, text)
        if _is_own(adapter, document.table("mcpServers").get("kb")):
            document.remove(["mcpServers", "kb"])
            return document.remainder
        stays = "kb" in document.table("mcpServers")
    if stays:
        warn(f"{file}: the MCP server kb stays, because it has settings that kb did not write.")
    return text


def _entry(adapter: Adapter, arguments: list[str]) -> dict[str, Any]:
    environment = {"env": dict(adapter.mcp_environment)} if adapter.mcp_environment else {}
    return {"type": "stdio", "command": "kb", "args": arguments, **environment}


def _is_own(adapter: Adapter, entry: Any) -> bool:
    return _has_kbs_arguments(entry) and bool(entry == _entry(adapter, entry["args"]))


def _has_kbs_arguments(entry: Any) -> bool:
    """kb writes no root, or the plain path of a folder inside the repository."""
    match entry:
        case {"args": ["--root", str(root), "mcp"]}:
            return not _USERS_ROOT.search(root)
        case {"args": ["mcp"]}:
            return True
    return False


def _own_table(file: Path, text: str) -> re.Match[str] | None:
    """The table as kb wrote it. A key or a subtable that the user added makes it the user's."""
    if table := _TOML_TABLE.search(text):
        entry = _servers(file, text).get("kb")
        if _has_kbs_arguments(entry) and entry.keys() == {"command", "args"}:
            return table
    return None


def _with_table(file: Path, text: str, arguments: list[str]) -> str:
    line_end = files.line_end_of(text)
    table = f"{_TOML_START}{json.dumps(arguments, ensure_ascii=False)}\n".replace("\n", line_end)
    if own := _own_table(file, text):
        return text[: text.index("[", own.start())] + table + text[own.end() :]
    if "kb" in _servers(file, text):
        return text
    text += (line_end if text else "") + table
    _servers(file, text)  # a table cannot be added where the servers are written inline
    return text


def _joint(text: str, table: re.Match[str]) -> str:
    """The line end that keeps the lines before and after a removed table apart."""
    head, tail = text[: table.start()], text[table.end() :]
    return files.line_end_of(text) if head and tail and not head.endswith("\n") else ""


def _servers(file: Path, text: str) -> Any:
    try:
        servers = tomllib.loads(text.removeprefix("\ufeff")).get("mcp_servers")
    except tomllib.TOMLDecodeError as error:
        raise KbError(
            f"cannot add [mcp_servers.kb] to {file}, or remove it: {error}. Nothing was changed."
        ) from None
    return servers if isinstance(servers, dict) else {}
