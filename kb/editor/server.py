"""The protocol: which request goes where, and when the disk is read again."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from kb import __version__
from kb import settings as kb_settings
from kb.editor import completion, diagnostics, navigation, renaming
from kb.editor.buffers import Buffer
from kb.editor.project import Project, snapshot
from kb.editor.source_files import SourceFiles
from kb.errors import KbError
from kb.settings import Settings
from kb.store import watching

Answer = TypeVar("Answer")


class Server(LanguageServer):
    """`root` is what the command line gave. Without it, the editor's folder decides."""

    def __init__(self, root: str | None) -> None:
        super().__init__("kb", __version__, types.TextDocumentSyncKind.Full)
        self._root = root
        self._buffers: dict[str, Buffer] = {}
        self._project: Project | None = None
        self._source_files: SourceFiles | None = None
        self._seen: object = None
        self._said = ""
        self._warned_of: set[str] = set()
        self._until_shutdown = ExitStack()

    def _folder(self) -> str | None:
        """Of the editor's folders, the first that has kb's settings, or else the first."""
        listed = (to_fs_path(uri) for uri in self.workspace.folders if uri.startswith("file:"))
        folders = [folder for folder in (self.workspace.root_path, *listed) if folder]
        return next(filter(_has_settings, folders), next(iter(folders), None))

    def _settings(self) -> Settings:
        folder = self._folder()
        return (
            kb_settings.nearest(Path(folder))
            if folder and not self._root
            else kb_settings.load(self._root)
        )

    def _look(self) -> watching.Snapshot:
        start = Path(self._root or self._folder() or ".").resolve()
        return watching.attempt(lambda: snapshot(self._settings()), start)

    def reload(self) -> None:
        self._seen = self._look().state
        try:
            self._project = Project(self._settings(), self._buffers, self.workspace.position_codec)
            self._source_files, self._said = SourceFiles(self._project), ""
        except (KbError, OSError) as error:
            self._say(error)
        for buffer in list(self._buffers.values()):
            self.publish(buffer)

    def reload_if_changed(self, now: watching.Snapshot | None = None) -> None:
        if (now or self._look()).state != self._seen:
            self.reload()

    def follow_disk(self) -> None:
        """Many editors report no changes on disk, so the server watches for itself."""
        tell = partial(asyncio.get_running_loop().call_soon_threadsafe, self.reload_if_changed)
        self._until_shutdown.enter_context(watching.watching(self._look, tell))

    def shutdown(self) -> None:
        self._until_shutdown.close()
        super().shutdown()  # type: ignore[no-untyped-call]

    def _say(self, error: Exception) -> None:
        if str(error) != self._said:
            self._said = str(error)
            self.window_show_message(
                types.ShowMessageParams(types.MessageType.Error, f"kb: {error}")
            )

    def _warn(self, faults: list[str]) -> None:
        """Of the faults that are new, the first three are named."""
        if new := [fault for fault in faults if fault not in self._warned_of]:
            self._warned_of.update(new)
            message = "kb: " + "; ".join(new[:3])
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def take(self, uri: str, text: str | None) -> None:
        """The editor's text for a file, or None once it is closed."""
        file = to_fs_path(uri) if uri.startswith("file:") else None
        if text is None or file is None:
            self._buffers.pop(uri, None)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
            changed = None
        else:
            changed = self._buffers[uri] = Buffer(
                Path(file), text, self.workspace.position_codec, uri
            )
            self.publish(changed)
        # A changed heading or name can break or mend a link in another open note.
        if self._project and (changed is None or self._project.note_path(changed)):
            for other in list(self._buffers.values()):
                if other is not changed and self._project.note_path(other):
                    self.publish(other)

    def publish(self, buffer: Buffer) -> None:
        if self._project and self._source_files:
            try:
                if path := self._project.note_path(buffer):
                    found = diagnostics.of_note(self._project, buffer, path)
                else:
                    found = self._source_files.diagnostics(buffer)
                    self._warn(self._source_files.faults())
                self.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(buffer.uri, found)
                )
            except (KbError, OSError) as error:
                self._say(error)

    def answer(self, work: Callable[..., Answer], asked: Any, *details: object) -> Answer | None:
        """`work` on the project, the buffer that a request names, and the request's details."""
        buffer = self._buffers.get(asked.text_document.uri)
        try:
            return work(self._project, buffer, *details) if self._project and buffer else None
        except KbError as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None

    def hover(
        self, project: Project, buffer: Buffer, position: types.Position
    ) -> types.Hover | None:
        if self._source_files and not project.note_path(buffer):
            return self._source_files.hover(buffer, position)
        return navigation.hover(project, buffer, position)


def _has_settings(folder: str) -> bool:
    try:
        return kb_settings.nearest(Path(folder)).file is not None
    except (KbError, OSError):  # they are broken, which is reported when they are loaded
        return True


def create(root: str | None) -> Server:
    server = Server(root)
    _follow_changes(server)

    def at_position(method: str, work: Callable[..., object], options: object = None) -> None:
        server.feature(method, options)(lambda asked: server.answer(work, asked, asked.position))

    triggers = types.CompletionOptions(trigger_characters=["[", "#"])
    at_position(types.TEXT_DOCUMENT_COMPLETION, completion.complete, triggers)
    at_position(types.TEXT_DOCUMENT_DEFINITION, navigation.definition)
    at_position(types.TEXT_DOCUMENT_HOVER, server.hover)
    at_position(types.TEXT_DOCUMENT_PREPARE_RENAME, renaming.prepare)

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    def references(asked: types.ReferenceParams) -> list[types.Location] | None:
        work = partial(navigation.references, with_declaration=asked.context.include_declaration)
        return server.answer(work, asked, asked.position)

    @server.feature(types.TEXT_DOCUMENT_RENAME)
    def rename(asked: types.RenameParams) -> types.WorkspaceEdit | None:
        server.reload()  # every file is rewritten from its present text
        details = asked.position, asked.new_name, server.client_capabilities
        return server.answer(renaming.rename, asked, *details)

    @server.feature(
        types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix])
    )
    def quick_fixes(asked: types.CodeActionParams) -> list[types.CodeAction] | None:
        return server.answer(diagnostics.quick_fixes, asked, asked.range)

    return server


def _follow_changes(server: Server) -> None:
    @server.feature(types.INITIALIZED)
    def started(_: types.InitializedParams) -> None:
        server.reload()
        server.follow_disk()

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(event: types.DidOpenTextDocumentParams) -> None:
        server.reload_if_changed()
        server.take(event.text_document.uri, event.text_document.text)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(event: types.DidChangeTextDocumentParams) -> None:
        uri = event.text_document.uri
        server.take(uri, server.workspace.get_text_document(uri).source)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(event: types.DidCloseTextDocumentParams) -> None:
        server.take(event.text_document.uri, None)

    for method in (
        types.TEXT_DOCUMENT_DID_SAVE,
        types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
        types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
    ):
        server.feature(method)(lambda _: server.reload())
