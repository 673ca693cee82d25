"""`build` and `export` replace and remove only what they wrote."""

import os

import pytest
from filelock import FileLock

from kb.site import output_folder

BUILD, EXPORT = ("build", "--out"), ("export",)
PAGE = {BUILD: "out/notes/{}/index.html", EXPORT: "out/docs/notes/{}.md"}
both = pytest.mark.parametrize("command", [BUILD, EXPORT])


@pytest.fixture
def notes(base):
    return base.write({f"cards/{name}.md": f"Old {name}." for name in "abc"})


@both
def test_a_folder_that_kb_did_not_make_is_refused(notes, command):
    notes.write({"theirs/keep.txt": "x"})
    for folder in ("theirs", "cards", ".", ".."):
        assert "kb did not make" in notes.refused(*command, folder)


@both
def test_what_the_user_added_or_changed_stays(notes, command):
    page = PAGE[command].format
    notes.ok(*command, "out")
    mine = {"out/CNAME": "example.com", page("mine"): "Mine.", page("c"): "Edited."}
    notes.write(
        mine | {"cards/a.md": "New a.", "cards/c.md": "New c.", "out/.kb-staging/new/x": ""}
    )
    (notes.root / "cards/b.md").unlink()
    for _ in range(2):
        said = notes.ok(*command, "out").err
        assert {path: notes.read(path) for path in mine} == mine
        assert f"kept {page('c')}, which you wrote or changed" in said
    assert "New a." in notes.read(page("a"))
    assert not list(notes.root.glob("out/**/notes/b*"))
    assert not (notes.root / "out/.kb-staging").exists()
    (notes.root / page("c")).unlink()
    assert notes.json(*command, "out") == {"out": "out", "notes": 2}
    assert "New c." in notes.read(page("c"))


def test_a_build_does_not_go_into_an_export(notes):
    notes.ok(*EXPORT, "out")
    assert "was made by kb export" in notes.refused(*BUILD, "out")
    notes.write({"out/.kb-output": ""})
    assert "was made by kb export" in notes.refused(*BUILD, "out")


@both
def test_a_folder_without_a_record_is_told_apart_by_form(notes, command):
    page = PAGE[command].format
    notes.ok(*command, "out")
    mine = {"out/CNAME": "example.com", page("mine"): "---\ntitle: Mine\n---\n\n# Mine"}
    notes.write(mine | {"out/.kb-output": "", "cards/a.md": "New a.", "out/pagefind/x.js": ""})
    (notes.root / "cards/b.md").unlink()
    assert "kept" not in notes.ok(*command, "out").err
    assert {path: notes.read(path) for path in mine} == mine
    assert "New a." in notes.read(page("a"))
    assert not list(notes.root.glob("out/**/notes/b*"))
    assert not (notes.root / "out/pagefind/x.js").exists()


def test_an_edited_mkdocs_yml_stays_without_a_record_too(notes):
    notes.ok(*EXPORT, "out")
    edited = notes.read("out/mkdocs.yml") + "copyright: Us\n"
    notes.write({"out/mkdocs.yml": edited, "out/.kb-output": ""})
    assert "kept out/mkdocs.yml" in notes.ok(*EXPORT, "out").err
    assert notes.read("out/mkdocs.yml") == edited


def test_a_run_that_stops_halfway_can_be_repeated(notes, monkeypatch):
    notes.ok(*EXPORT, "out")
    notes.write({"cards/a.md": "Second a.", "cards/b.md": "Second b."})
    replace, moved = os.replace, []

    def fill_the_disk(source, target):
        if target.name in ("a.md", "b.md"):
            moved.append(target)
            if moved[1:]:
                raise OSError(28, "No space left on device")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(output_folder.os, "replace", fill_the_disk)
        assert notes.run(*EXPORT, "out").status == 2
    notes.write({"cards/a.md": "Third a.", "cards/b.md": "Third b."})
    assert "kept" not in notes.ok(*EXPORT, "out").err
    assert all(f"Third {name}." in notes.read(PAGE[EXPORT].format(name)) for name in "ab")


def test_two_runs_do_not_share_a_folder(notes):
    notes.ok(*EXPORT, "out")
    with FileLock(notes.root / "out/.kb-staging/lock"):
        assert "another kb is writing" in notes.refused(*EXPORT, "out")
