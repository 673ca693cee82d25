"""Installing and uninstalling. Every change is worked out before the first file is written."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kb.agent.adapters import ADAPTERS, claude
from kb.agent.adapters.adapter import Adapter
from kb.agent.project_root import kb_command, root_option
from kb.agent.setup import hook_file, instructions, mcp_entry
from kb.errors import KbError
from kb.settings import Settings
from kb.system import files

_SHARED_INSTRUCTIONS, _CLAUDES_INSTRUCTIONS = "AGENTS.md", "CLAUDE.md"
_IMPORT = f"@{_SHARED_INSTRUCTIONS}\n\n<!-- added by kb agent install -->\n"


def install(settings: Settings, agents: Sequence[Adapter], *, remind: bool) -> list[str]:
    """Returns the files that changed, from the top of the repository."""
    root, command = root_option(settings), kb_command(settings)
    drafts = _Drafts(settings.top)
    for agent in agents:
        for file in [_instruction_file(drafts, agent), *_marked(drafts, [agent])]:
            drafts[file] = instructions.with_block(file, drafts[file], command)
        if agent is claude.ADAPTER:
            _import_shared_instructions(drafts)
        hook, events = _hook_command(agent, command), _events(agent, remind=remind)
        file = settings.top / agent.hook_file
        drafts[file] = hook_file.with_hooks(file, drafts[file], agent, events, hook)
        file = settings.top / agent.mcp_file
        drafts[file] = mcp_entry.with_server(file, drafts[file], agent, [*root, "mcp"])
    return drafts.write()


def uninstall(settings: Settings, agents: Sequence[Adapter]) -> list[str]:
    """Instructions and MCP entries stay if another installed agent shares them."""
    drafts = _Drafts(settings.top)
    staying = [a for a in ADAPTERS.values() if a not in agents and _is_installed(drafts, a)]
    needed = {_real(_instruction_file(drafts, agent)) for agent in staying}
    for file in _marked(drafts, agents):
        if _real(file) not in needed:
            drafts[file] = instructions.without_block(file, drafts[file])
    file = settings.top / _CLAUDES_INSTRUCTIONS
    if claude.ADAPTER in agents and drafts[file].replace("\r\n", "\n") == _IMPORT:
        drafts[file] = ""
    for agent in agents:
        file = settings.top / agent.hook_file
        drafts[file] = hook_file.without_hooks(file, drafts[file], agent)
        if all(other.mcp_file != agent.mcp_file for other in staying):
            file = settings.top / agent.mcp_file
            drafts[file] = mcp_entry.without_server(file, drafts[file], agent)
    return drafts.write()


def install_for_user(top: Path, agents: Sequence[Adapter]) -> list[str]:
    """Hooks in the user's own settings, which stand in for a project's in its subfolders."""
    drafts = _Drafts(top)
    for agent in agents:
        file, hook = _user_hook_file(agent), f"{_hook_command(agent, 'kb')} --user"
        events = _events(agent, remind=True)  # it reminds only where the project's hooks would
        drafts[file] = hook_file.with_hooks(file, drafts[file], agent, events, hook)
    return drafts.write()


def uninstall_for_user(top: Path, agents: Sequence[Adapter]) -> list[str]:
    drafts = _Drafts(top)
    for agent in agents:
        file = _user_hook_file(agent)
        drafts[file] = hook_file.without_hooks(file, drafts[file], agent)
    return drafts.write()


def files_read_by(top: Path, agent: Adapter) -> list[Path]:
    """The agent's file of instructions, and those that it imports."""
    file = _first_choice(top, agent)
    return [file, *instructions.imported(file, _Drafts(top)[file])]


def _first_choice(top: Path, agent: Adapter) -> Path:
    choices = [top / name for name in agent.instruction_files(top)]
    return next(filter(os.path.lexists, choices), choices[-1])


def _user_hook_file(agent: Adapter) -> Path:
    if agent.user_hook_file is None:
        raise KbError(f"--user is only for claude and gemini. {agent.title} does not need it.")
    try:
        return agent.user_hook_file()
    except RuntimeError:
        raise KbError("--user needs a home folder, and there is none.") from None


def _hook_command(agent: Adapter, kb: str) -> str:
    """Claude Code's hook names no agent, because others run that file too."""
    return f"{kb} agent hook" + ("" if agent is claude.ADAPTER else f" --for {agent.name}")


def _events(agent: Adapter, *, remind: bool) -> dict[str, str]:
    return {**agent.matchers, **({agent.stop_event: ""} if remind else {})}


def _import_shared_instructions(drafts: "_Drafts") -> None:
    """Claude Code ignores AGENTS.md if it finds a CLAUDE.local.md, or a CLAUDE.md further up."""
    own = set(claude.ADAPTER.instruction_files(drafts.top)) - {_SHARED_INSTRUCTIONS}
    if not any(os.path.lexists(drafts.top / name) for name in own):
        drafts[drafts.top / _CLAUDES_INSTRUCTIONS] = _IMPORT


def _is_installed(drafts: "_Drafts", agent: Adapter) -> bool:
    file = drafts.top / agent.hook_file
    return hook_file.has_hooks(file, drafts[file])


def _instruction_file(drafts: "_Drafts", agent: Adapter) -> Path:
    """The file that this agent reads, or the one that it is told to import from there."""
    file = _first_choice(drafts.top, agent)
    shared = drafts.top / _SHARED_INSTRUCTIONS
    if instructions.has_block(file, drafts[file]) or not shared.is_file():
        return file
    return shared if shared in instructions.imported(file, drafts[file]) else file


def _marked(drafts: "_Drafts", agents: Sequence[Adapter]) -> list[Path]:
    """The files that an install for these agents may have used, and that hold kb's block."""
    names = [name for agent in agents for name in agent.instruction_files(drafts.top)]
    found = (drafts.top / name for name in [_SHARED_INSTRUCTIONS, *names])
    return [file for file in found if instructions.has_block(file, drafts[file])]


def _real(file: Path) -> Path:
    return Path(os.path.realpath(file))


class _Drafts:
    """The new texts of files. Names that are linked to one file share one text."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self._before: dict[Path, bytes | None] = {}
        self._after: dict[Path, str] = {}
        self._linked: set[Path] = set()

    def __getitem__(self, file: Path) -> str:
        real = _real(file)
        self._linked.update(_real(at) for at in (file, *file.parents) if at.is_symlink())
        if real not in self._before:
            self._before[real] = files.current(real)
        return self._after.get(real, (self._before[real] or b"").decode(errors="replace"))

    def __setitem__(self, file: Path, text: str) -> None:
        if text != self[file]:
            files.as_typed(file, self._before[_real(file)] or b"")  # refuses what is not UTF-8
            self._after[_real(file)] = text

    def write(self) -> list[str]:
        """A file that is left empty is removed, unless a symlink would then dangle."""
        changed = []
        for file, text in self._after.items():
            before = self._before[file]
            if text or file in self._linked:
                files.replace(file, before, (text or "{}\n" * (file.suffix == ".json")).encode())
            else:
                self._remove(file, before or b"")
            is_inside = file.is_relative_to(self.top)
            changed.append((file.relative_to(self.top) if is_inside else file).as_posix())
        return changed

    def _remove(self, file: Path, before: bytes) -> None:
        files.remove(file, before)
        with suppress(OSError):  # a folder that holds anything else stays
            for folder in file.parents:
                if folder in self._linked or self.top not in folder.parents:
                    break
                folder.rmdir()
