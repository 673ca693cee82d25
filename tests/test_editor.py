"""`kb lsp`, through the protocol with pytest-lsp, and once in Neovim."""

import asyncio
import json
import subprocess
from contextlib import asynccontextmanager

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.driving import BIN, tool

CODE = "import time\n\n\ndef retry_request(delay):\n    return delay * jitter_factor()\n"
CARD = """---
forbid:
  - regex: 'time\\.sleep\\('
---
# Retry storms

## Lesson

Multiply the delay in `retry_request` by jitter. See src/client.py:5.

## Cause: why

Clients woke together.
"""


class Editor:
    def __init__(self, client, base):
        self.client, self.base = client, base

    def uri(self, path):
        return (self.base.root / path).as_uri()

    async def type(self, path, text, is_new=False):
        """The diagnostics for this text."""
        if is_new:
            item = types.TextDocumentItem(self.uri(path), "markdown", 1, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(2, self.uri(path))
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(
                types.DidChangeTextDocumentParams(document, [change])
            )
        await self.ask("hover", types.HoverParams, path, 0, 0)  # answered after the diagnostics
        return self.diagnostics(path)

    async def open(self, path, text=None):
        return await self.type(path, self.base.read(path) if text is None else text, is_new=True)

    def diagnostics(self, path):
        return [(d.code, span(d.range)) for d in self.client.diagnostics.get(self.uri(path), [])]

    async def ask(self, name, kind, path, line, character, **more):
        document, at = types.TextDocumentIdentifier(self.uri(path)), types.Position(line, character)
        request = getattr(self.client, f"text_document_{name}_async")
        return await request(kind(text_document=document, position=at, **more))

    async def fixes(self, path, line):
        at = types.Range(types.Position(line, 0), types.Position(line, 0))
        document = types.TextDocumentIdentifier(self.uri(path))
        actions = await self.client.text_document_code_action_async(
            types.CodeActionParams(document, at, types.CodeActionContext([]))
        )
        return [action.edit.changes[self.uri(path)] for action in actions]


def span(found):
    return found.start.line, found.start.character, found.end.character


def applied(text, edits):
    lines = [line.encode("utf-16-le") for line in text.splitlines(keepends=True)] + [b""]
    for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
        start, end = edit.range.start, edit.range.end
        new = edit.new_text.encode("utf-16-le")
        joined = (
            lines[start.line][: 2 * start.character] + new + lines[end.line][2 * end.character :]
        )
        lines[start.line : end.line + 1] = [joined]
    return b"".join(lines).decode("utf-16-le")


@pytest.fixture
async def editor(repo):
    repo.commit("Add jitter", {"cards/retry-storm.md": CARD, "src/client.py": CODE})
    repo.write({"a.md": "😀 [[retry-storm]]\r\n[x](cards/retry-storm.md)\r\n"})
    operations = list(types.ResourceOperationKind)
    can = types.WorkspaceEditClientCapabilities(True, operations)
    capabilities = types.ClientCapabilities(types.WorkspaceClientCapabilities(workspace_edit=can))
    async with started(repo, capabilities, root_uri=repo.root.as_uri()) as editor:
        yield editor


@asynccontextmanager
async def started(base, capabilities, cwd=None, **folders):
    client = pytest_lsp.make_test_lsp_client()
    await client.start_io(str(BIN / "kb"), "lsp", cwd=cwd)
    await client.initialize_session(types.InitializeParams(capabilities, **folders))
    try:
        yield Editor(client, base)
    finally:
        await client.shutdown_session()
        await client.stop()


async def test_unsaved_text_gets_the_findings_of_lint_in_the_editors_units(editor):
    assert await editor.open("a.md") == []
    text = "x\x0cy\u2028\r\n😀 [[retry-strom|it]] [[retry-storm#Leson]]\r\n"
    assert await editor.type("a.md", text) == [
        ("broken-link", (1, 3, 21)),
        ("broken-anchor", (1, 22, 43)),
    ]
    assert editor.base.write({"a.md": text}).findings() == [
        "a.md:2 broken-link",
        "a.md:2 broken-anchor",
    ]


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        ("😀 [[retry-strom|it]]\r\n", "😀 [[retry-storm|it]]\r\n"),
        ("[[retry-storm#Leson]]", "[[retry-storm#Lesson]]"),
        ("[x](retry-storm.md)", "[x](cards/retry-storm.md)"),
        ("---\r\ntitle: a: b\r\n---\r\n", '---\r\ntitle: "a: b"\r\n---\r\n'),
    ],
)
async def test_quick_fixes(editor, typed, mended):
    ((_, (line, _, _)),) = await editor.open("a.md", typed)
    assert applied(typed, (await editor.fixes("a.md", line))[0]) == mended


async def test_completion_of_names_and_headings(editor):
    await editor.open("new.md", "😀 [[storms\n[[retry-storm#ca\n[[retry-storm|re")
    offered = []
    for line, character in ((0, 11), (1, 16), (2, 16)):
        found = await editor.ask("completion", types.CompletionParams, "new.md", line, character)
        offered.append(
            [(item.text_edit.new_text, span(item.text_edit.range)) for item in found.items]
        )
    assert offered == [[("retry-storm", (0, 5, 11))], [("Cause: why", (1, 14, 16))], []]


async def test_a_lessons_id_is_completed_and_followed(editor):
    await editor.open("new.md", "[[retry-storm#multi")
    (item,) = (await editor.ask("completion", types.CompletionParams, "new.md", 0, 19)).items
    await editor.open("b.md", f"[[retry-storm#{item.text_edit.new_text}]]")
    (place,) = await editor.ask("definition", types.DefinitionParams, "b.md", 0, 4)
    assert (place.uri, place.range.start.line) == (editor.uri("cards/retry-storm.md"), 6)
    shown = (await editor.ask("hover", types.HoverParams, "b.md", 0, 4)).contents.value
    assert "Multiply the delay" in shown and "Clients woke" not in shown


async def test_definition_hover_and_references(editor):
    await editor.open("b.md", "[[retry-storm#Lesson]] plain")
    (place,) = await editor.ask("definition", types.DefinitionParams, "b.md", 0, 4)
    assert (place.uri, place.range.start.line) == (editor.uri("cards/retry-storm.md"), 6)
    shown = (await editor.ask("hover", types.HoverParams, "b.md", 0, 4)).contents.value
    assert "Multiply the delay" in shown
    assert "Clients woke" not in shown
    assert await editor.ask("hover", types.HoverParams, "b.md", 0, 24) is None
    context = types.ReferenceContext(False)
    found = await editor.ask("references", types.ReferenceParams, "b.md", 0, 4, context=context)
    assert [(place.uri, span(place.range)) for place in found] == [
        (editor.uri("a.md"), (0, 3, 18)),
        (editor.uri("a.md"), (1, 0, 25)),
        (editor.uri("b.md"), (0, 0, 22)),
    ]


async def test_rename_edits_saved_and_unsaved_links_and_moves_the_file(editor):
    texts = {"a.md": editor.base.read("a.md"), "b.md": "Unsaved [[retry-storm]]"}
    await editor.open("b.md", texts["b.md"])
    before = editor.base.files()
    edit = await editor.ask("rename", types.RenameParams, "b.md", 0, 12, new_name="herd")
    *changes, moved = edit.document_changes
    edits = {c.text_document.uri: c.edits for c in changes if isinstance(c, types.TextDocumentEdit)}
    assert {path: applied(text, edits[editor.uri(path)]) for path, text in texts.items()} == {
        "a.md": "😀 [[herd]]\r\n[x](cards/herd.md)\r\n",
        "b.md": "Unsaved [[herd]]",
    }
    assert (moved.old_uri, moved.new_uri) == tuple(
        map(editor.uri, ("cards/retry-storm.md", "cards/herd.md"))
    )
    assert editor.base.files() == before
    with pytest.raises(JsonRpcException, match="already exists"):
        await editor.ask("rename", types.RenameParams, "b.md", 0, 12, new_name="./a.md")


async def renamed(editor, path, line, character, name):
    """The new text of each file that changes."""
    await editor.open(path)
    edit = await editor.ask("rename", types.RenameParams, path, line, character, new_name=name)
    assert edit.document_changes is None
    return {
        name: applied(editor.base.read(name), edit.changes[editor.uri(name)])
        for name in editor.base.files()
        if editor.uri(name) in edit.changes
    }


async def test_renaming_a_heading_renames_it_and_the_links_to_it(editor):
    note = "# T\r\n\r\n## {0} ##\r\n[[#{0}]] [x](#{1})\r\n\r\n## Fix\r\n\r\n## End\r\n"
    links = "😀 [[n#{0}|it]] [a](n.md#{1}) [b][d] [c](n.md#{2}) [[n#End]] [[n]]\n\n[d]: n.md#{1}\n"
    editor.base.write(
        {"n.md": note.format("Fix", "fix"), "b.md": links.format("Fix", "fix", "fix-1")}
    )
    expected = {
        "n.md": note.format("The cure", "the-cure"),
        "b.md": links.format("The cure", "the-cure", "fix"),
    }
    assert await renamed(editor, "n.md", 2, 4, "The cure") == expected
    assert await renamed(editor, "b.md", 0, 8, "The cure") == expected
    offered = await editor.ask("prepare_rename", types.PrepareRenameParams, "n.md", 2, 0)
    assert (offered.placeholder, span(offered.range)) == ("Fix", (2, 3, 6))
    with pytest.raises(JsonRpcException, match="one line"):
        await renamed(editor, "n.md", 2, 4, " ")


async def test_renaming_a_title_or_an_entry_keeps_the_links_that_use_it(editor):
    log = "## 2026-01-02: {0}\n\nx\n\n## 2026-01-03: Other\n\ny\n"
    editor.base.write({"n.md": "# Old name\n", "LOG.md": log.format("Old day")})
    (entry,) = (note.id for note in editor.base.open().notes if "Old day" in note.title)
    editor.base.write({"b.md": f"[[Old name]] [[n]] [[{entry}]]"})
    assert await renamed(editor, "n.md", 0, 3, "New name") == {
        "n.md": "# New name\n",
        "b.md": f"[[New name]] [[n]] [[{entry}]]",
    }
    editor.base.write(await renamed(editor, "LOG.md", 0, 3, "2026-01-02: New day"))
    assert editor.base.read("LOG.md") == log.format("New day")
    assert editor.base.meanings()["b.md"][-1][0] == "LOG.md"
    assert editor.base.findings() == []


async def test_an_editor_that_gives_only_its_folders_and_cannot_move_files(repo, tmp_path):
    repo.write({"kb.toml": "", "a.md": "# A\n\n[[b]] [[gone]]", "b.md": ""})
    (tmp_path / "other").mkdir()
    folders = [
        types.WorkspaceFolder(at.as_uri(), at.name) for at in (tmp_path / "other", repo.root)
    ]
    bare = types.ClientCapabilities()
    async with started(repo, bare, tmp_path / "other", workspace_folders=folders) as editor:
        assert await editor.open("a.md") == [("broken-link", (2, 6, 14))]
        assert await renamed(editor, "a.md", 0, 2, "Z") == {"a.md": "# Z\n\n[[b]] [[gone]]"}
        with pytest.raises(JsonRpcException, match="kb mv b c"):
            await editor.ask("rename", types.RenameParams, "a.md", 2, 2, new_name="c")


async def test_a_link_is_mended_by_another_buffer_or_by_the_disk(editor):
    assert len(await editor.open("a.md", "[[b]] [[c]]")) == 2
    await editor.open("b.md", "")
    assert editor.diagnostics("a.md") == [("broken-link", (0, 6, 11))]
    editor.base.write({"c.md": ""})
    async with asyncio.timeout(60):
        while editor.diagnostics("a.md"):
            await asyncio.sleep(0.05)


async def test_bad_settings_are_shown_and_survived(editor):
    editor.base.write({"kb.toml": "sorces = []"})
    await editor.open("a.md")
    assert 'unknown setting "sorces"' in editor.client.messages[0].message
    editor.base.write({"kb.toml": 'lint.broken-link = "off"'})
    assert await editor.open("b.md", "[[gone]]") == []


async def test_a_source_file_shows_lessons_and_checks(editor):
    assert await editor.open("src/client.py") == [("lesson", (4, 4, 34))]
    typed = "'😀'; time.sleep(1)\n" + CODE
    assert await editor.type("src/client.py", typed) == [
        ("forbidden", (0, 6, 17)),
        ("lesson", (5, 4, 34)),
    ]
    shown = (await editor.ask("hover", types.HoverParams, "src/client.py", 5, 6)).contents.value
    assert "Multiply the delay" in shown
    assert editor.uri("cards/retry-storm.md") in shown


async def test_a_trigger_marks_its_lines_as_they_are_typed_and_a_faulty_one_is_named(editor):
    card = "---\ntriggers:\n  - regex: '{}'\n---\n# Naive\n\n## Lesson\n\nGive each time a zone."
    editor.base.write({"cards/naive.md": card.format("utcnow"), "cards/bad.md": card.format("(")})
    assert await editor.open("src/new.py", "x = 1\na = utcnow()\n") == [("lesson", (1, 0, 12))]
    assert sorted(await editor.type("src/new.py", "b = utcnow(1)\nx = 1\na = utcnow()\n")) == [
        ("lesson", (0, 0, 13)),
        ("lesson", (2, 0, 12)),
    ]
    for hint in editor.client.diagnostics[editor.uri("src/new.py")]:
        assert hint.message.startswith("Give each time a zone.")
        assert "\nWhy: its trigger `utcnow` matches" in hint.message
        assert "[[naive#" in hint.message
    assert await editor.type("src/new.py", "x = 1\n") == []
    (warning,) = editor.client.messages
    assert "cards/bad.md:3: a trigger of bad cannot run" in warning.message


def test_in_neovim_with_the_manuals_lines(repo, tmp_path):
    from tests.test_docs import PROJECT, examples

    repo.write({"cards/retry-storm.md": CARD, "a.md": "😀 [[retry-storm]] [[gone]]\r\n"})
    script = tmp_path / "drive.lua"
    script.write_text(
        examples(PROJECT / "docs/editors.md", "lua")[0]
        + """
        vim.cmd('filetype on | edit a.md')
        assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end))
        local found = vim.diagnostic.get(0)[1]
        io.stdout:write(vim.json.encode({found.code, found.col, found.end_col}))
        vim.api.nvim_win_set_cursor(0, {1, 9})
        vim.lsp.buf.rename('herd')
        assert(vim.wait(60000, function() return vim.fn.filereadable('cards/herd.md') == 1 end))
        vim.cmd('silent wall')
        """
    )
    command = [tool("nvim", ".tools/nvim/bin/nvim"), "--clean", "--headless", "-l", script]
    home = [f"XDG_{kind}_HOME={tmp_path}" for kind in ("STATE", "DATA")]
    done = subprocess.run(["env", *home, *command], capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == ["broken-link", 21, 29]  # Neovim counts bytes
    assert repo.read("a.md") == "😀 [[herd]] [[gone]]\r\n"
