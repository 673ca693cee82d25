"""Each guard of the code that writes files, on its own."""

import os
import sys

import pytest

from kb.errors import KbError
from kb.settings import Settings
from kb.system import files
from kb.write import destinations, transaction
from kb.write.edits import Edit, Rewrite
from kb.write.transaction import Rename

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs permissions")


def test_undoing_leaves_alone_a_file_that_was_edited_since(base):
    settings = Settings(base.write({"a.md": "after", "b.md": "theirs"}).root)
    transaction.undo(settings, [Rewrite(name, b"before", b"after") for name in ("a.md", "b.md")])
    transaction.undo(settings, [Rewrite("b.md", None, b"after")])
    assert base.files() == {"a.md": b"before", "b.md": b"theirs"}


def test_a_finished_rename_is_taken_back_when_a_later_step_fails(base):
    before = base.write({"a.md": "1", "b.md": "2"}).files()
    with pytest.raises(KbError, match=r"b\.md changed"):
        steps = [Rename("a.md", "new/a.md"), Rewrite("b.md", b"stale", b"3")]
        transaction.carry_out(Settings(base.root), steps)
    assert (base.files(), (base.root / "new").exists()) == (before, False)


def test_ctrl_c_just_after_a_write_takes_it_back(base, monkeypatch):
    replace = files.replace

    def interrupted(file, before, after):
        replace(file, before, after)
        if after == b"2":
            raise KeyboardInterrupt

    monkeypatch.setattr(files, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        transaction.carry_out(Settings(base.write({"a": "1"}).root), [Rewrite("a", b"1", b"2")])
    assert base.files() == {"a": b"1"}


def test_what_cannot_be_restored_is_named_and_the_rest_is_restored(base, monkeypatch):
    replace = files.replace

    def refusing(file, before, after):
        if file.name != "a":
            raise KbError("full")
        replace(file, before, after)

    monkeypatch.setattr(files, "replace", refusing)
    settings = Settings(base.write(dict.fromkeys("abc", "2")).root)
    with pytest.raises(transaction.NotRestoredError, match=r"restore c \(full\), b \(full\)\."):
        transaction.undo(settings, [Rewrite(name, b"1", b"2") for name in "abc"])
    assert base.read("a") == "1"


def test_edits_count_in_an_unsaved_text(base):
    workspace = base.write({"a.md": "Saved"}).open().workspace.changed({"a.md": "Typed"})
    assert Rewrite.of(workspace, "a.md", [Edit(0, 1, "H")]).after == b"Hyped"


def test_a_rewrite_that_kb_could_not_read_is_refused(base):
    workspace = base.write({"a.md": "x"}).open().workspace
    with pytest.raises(KbError, match="the text is not UTF-8"):
        Rewrite.of(workspace, "a.md", [Edit(0, 0, "\udcff")])
    with pytest.raises(KbError, match=r"^a\.md was not written.*NUL"):
        Rewrite.of(workspace, "a.md", [Edit(0, 0, "\0")])
    deep = Rewrite.of(workspace, "a.md", [Edit(0, 0, f"---\nid: {'[' * 40}{']' * 40}\n---\n")])
    with pytest.raises(KbError, match=r"^a\.md was not written.*nested past the limit"):
        deep.read_back(workspace)


def test_a_record_keeps_its_line_ends(base):
    settings = Settings(base.write({"a": b"\xff\r\n"}).root)
    assert Rewrite.to(settings, "a", "1\n2\n").after == b"1\r\n2\r\n"


def test_a_diff_is_a_unified_one():
    assert Rewrite("n.md", None, b"x\n").diff() == "--- a/n.md\n+++ b/n.md\n@@ -1 +1,2 @@\n+x\n "


@posix_only
def test_only_a_private_file_is_kept_from_others(base):
    earlier = os.umask(0o022)
    files.create(base.root / "open", b"")
    files.create(base.root / "own", b"", private=True)
    os.umask(earlier)
    modes = [(base.root / name).stat().st_mode & 0o777 for name in ("open", "own")]
    assert modes == [0o644, 0o600]


@posix_only
def test_a_file_is_replaced_where_its_owner_and_permissions_cannot_be_set(base, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    monkeypatch.setattr(os, "chmod", refuse)
    files.replace(base.write({"a": "1"}).root / "a", b"1", b"2")
    assert base.files() == {"a": b"2"}


def test_a_failure_names_the_file(base):
    base.write({"a": "1", "b": "2"})
    with pytest.raises(KbError, match=r"cannot move .*a to .*c: "):
        files.rename(base.root / "a", base.root / "b/c")
    with pytest.raises(KbError, match="a is not UTF-8"):
        files.as_typed(base.root / "a", b"\xff")


def test_a_path_is_relative_to_the_folder_given(base):
    assert files.relative(base.root / "a/b.md", base.root / "c") == "../a/b.md"


@pytest.mark.parametrize(
    ("sources", "path", "is_read"),
    [
        (["docs/*/*.md"], "docs/api/a.md", True),
        (["docs/*/*.md"], "docs/node_modules/a.md", False),
        (["node_modules/x/*.md"], "node_modules/x/a.md", True),
        ([".", "node_modules/x/*.txt"], "node_modules/x/a.md", False),
    ],
)
def test_a_glob_among_the_sources_is_searched_from_its_folder(base, sources, path, is_read):
    settings = Settings(base.root, sources=tuple(sources))
    assert (destinations.unread(settings, [path]) == {}) == is_read


@pytest.mark.parametrize("settings", ["", 'journal_file = "LOG.md"'])
@pytest.mark.parametrize("link", ["[[gone]]", "[[a#gone]]", "[x](gone.md)"])
def test_a_broken_link_in_a_new_note_is_pointed_out(base, settings, link):
    base.write({"kb.toml": settings, "a.md": "[[unrelated]]"})
    said = base.ok("new-entry", "E", "-m", link).err
    assert ("gone" in said, "unrelated" in said) == (True, False)
    assert base.json("new-card", "C")["path"] == "cards/c.md"
