import contextvars
import gc
import os
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest

from kb import KbError, extract, settings
from kb.resolve.workspace import Workspace
from kb.store import caches, loading
from kb.system import workers
from tests.driving import Base

WORDS = ["alpha", "bravo", "cedar", "delta", "eagle", "flint", "grape", "hotel"]


def answers(base):
    lint = base.json("lint")  # first, while the cache may hold links alone
    opened = base.open()
    return (
        lint,
        opened.notes,
        opened.lessons(),
        opened.search("alpha bravo cedar"),
        opened.recall("src/alpha.py"),
    )


def text(chance):
    a, b, c, d = chance.choices(WORDS, k=4)
    if chance.random() < 0.25:
        return f"## 01/02/2026 {a}\n\n{b} [[{c}]]\n\n## 03/04/2026 {d}\n\n**Merke:** {a} {c}\n"
    return f"---\ntitle: {a}\n---\n[[{b}#{c}]] src/{d}.py\n\n## {c}\n\n## Lesson\n\n{a} {b} {d}\n"


@pytest.mark.parametrize("seed", range(6))
def test_the_cache_gives_the_answers_of_no_cache(base, tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    if seed % 2:
        monkeypatch.setattr(loading, "SETTLING_NANOSECONDS", 0)  # as if every file were old
    base.write({f"{word}.md": text(chance) for word in WORDS[:5]})
    for step in range(14):
        notes = sorted(base.root.glob("*.md"))
        file, other = chance.choice(notes), base.root / f"{chance.choice(WORDS)}.md"
        action = chance.choice(
            ["edit", "add", "rename", "delete", "same size", "same size", "settings"]
        )
        if action in ("edit", "add"):
            (file if action == "edit" else other).write_text(text(chance))
        elif action == "rename":
            file.rename(other)
        elif action == "delete" and len(notes) > 2:
            file.unlink()
        elif action == "same size":
            before = file.stat()
            file.write_text(file.read_text().translate(str.maketrans("ao", "oa")))
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        else:
            options = [
                "",
                'date_order = "day-first"',
                'date_order = "month-first"',
                'words.lesson = ["Merke"]',
            ]
            base.write({"kb.toml": chance.choice(options)})
        cached = answers(base)
        with mock.patch.dict(os.environ, KB_CACHE_DIR=str(tmp_path / f"fresh-{step}")):
            assert cached == answers(base), (step, action)


def test_an_edit_within_one_tick_of_a_coarse_clock_is_seen(base, monkeypatch):
    monkeypatch.setattr(caches, "stamp", lambda status: str(status.st_size))
    assert base.note("# One").title == "One"
    assert base.note("# Two").title == "Two"


@pytest.mark.parametrize("damage", ["empty", "cut", "flip early", "flip late", "remove"])
def test_a_damaged_cache_is_rebuilt(base, damage):
    chance = random.Random(1)
    expected = answers(base.write({f"{word}.md": text(chance) for word in WORDS}))
    folder = Path(os.environ["KB_CACHE_DIR"])
    for position in range(len([file for file in folder.rglob("*") if file.is_file()])):
        gc.collect()  # closes the catalogue, as the end of a command does
        files = sorted(file for file in folder.rglob("*") if file.is_file())
        file = files[position % len(files)]
        data = bytearray(file.read_bytes() or b"x")
        data[len(data) // 10 if damage == "flip early" else len(data) * 9 // 10] ^= 1
        file.write_bytes({"empty": b"", "cut": data[: len(data) // 2]}.get(damage, data))
        if damage == "remove":
            file.unlink()
        assert answers(base) == expected, file


def test_a_cache_that_cannot_be_written_is_bypassed(base, tmp_path, monkeypatch):
    expected = answers(base.write({"alpha.md": text(random.Random(2))}))
    (tmp_path / "file").touch()
    monkeypatch.setenv("KB_CACHE_DIR", str(tmp_path / "file/cache"))
    assert answers(base) == expected


def test_a_fresh_checkout_reuses_a_restored_cache(base, tmp_path):
    notes = base.write({"a.md": "# A", "b.md": "# B"}).open().notes
    other = Base(shutil.copytree(base.root, tmp_path / "checkout")).write({"c.md": "# C"})
    with mock.patch.object(extract, "parse", wraps=extract.parse) as parsing:
        assert other.open().notes[:2] == notes
    assert [call.args[0] for call in parsing.call_args_list] == ["c.md"]


def test_no_pickle_is_kept_in_the_repository(repo, monkeypatch):
    monkeypatch.setenv("KB_CACHE_DIR", str(repo.root / ".cache"))
    assert repo.write({"a.md": "alpha"}).open().search("alpha")
    gc.collect()  # closes the catalogue, as the end of a command does
    assert {Path(name).stem for name in repo.files()} == {"a", ".gitignore", "catalogue"}
    assert repo.git("status", "--porcelain") == "?? a.md"


def test_many_notes_on_several_cores_read_as_on_one(base, tmp_path):
    chance = random.Random(3)
    base.write({f"{word}-{n}.md": text(chance) for n in range(45) for word in WORDS})
    spread = base.process("search", "alpha bravo", "--json")
    with (
        mock.patch.dict(os.environ, KB_CACHE_DIR=str(tmp_path / "one")),
        mock.patch("kb.system.workers.cores", lambda: 1),
    ):
        assert base.ok("search", "alpha bravo", "--json") == spread


def test_an_overlay_gives_the_answers_of_files_on_disk(base):
    def view(workspace):
        return [
            (note, workspace.texts.body(note), workspace.resolver.targets(note))
            for note in workspace.store.notes
        ]

    chance = random.Random(4)
    workspace = base.write({f"{word}.md": text(chance) for word in WORDS[:5]}).open().workspace
    for word in chance.choices(WORDS, k=12):
        new = text(chance) if chance.random() < 0.7 else None
        workspace = workspace.changed({f"{word}.md": new})
        ahead = view(workspace)
        (base.root / f"{word}.md").unlink(missing_ok=True)
        assert view(base.write({f"{word}.md": new} if new else {}).open().workspace) == ahead


def catalogue_file():
    return next(Path(os.environ["KB_CACHE_DIR"]).glob("*/catalogue.sqlite"))


def test_one_changed_letter_in_the_catalogue_is_noticed(base):
    base.write({"a.md": "# Sesquipedalian"}).process("list")
    file = catalogue_file()
    file.write_bytes(file.read_bytes().replace(b"Sesquipedalian", b"Sesquipedalien"))
    assert base.open().notes[0].title == "Sesquipedalian"


def test_a_caller_that_must_not_wait_passes_a_locked_catalogue(base):
    base.write({"a.md": "# Old"}).process("list")
    with closing(sqlite3.connect(catalogue_file())) as other:
        other.execute("BEGIN IMMEDIATE")
        base.write({"a.md": "# New"})
        assert Workspace.open(settings.load(base.root), wait=False).store["a"].title == "New"


def test_an_open_base_keeps_its_rows_while_another_process_writes(base):
    opened = base.write({"a.md": "# Old", "b.md": "# B"}).open()
    (base.root / "b.md").unlink()
    assert "New" in base.write({"a.md": "# New"}).process("list").out
    assert [note.title for note in opened.notes] == ["Old", "B"]


def test_workers_are_spawned_where_they_cannot_be_forked(base, monkeypatch):
    monkeypatch.setattr(workers, "sys", mock.Mock(platform="darwin"))
    monkeypatch.setattr(workers, "cores", lambda: 2)
    context = contextvars.Context()

    def processes():
        return set(context.run(workers.spread, "", os.readlink, ["/proc/self"] * 3, 1))

    assert processes() == {str(os.getpid())}  # a program's main script must not run again
    context.run(workers.may_spawn.set, True)
    assert str(os.getpid()) not in processes()


def test_a_killed_worker_is_an_error(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 2)
    context = contextvars.Context()
    context.run(workers.may_spawn.set, True)
    with pytest.raises(KbError, match="a worker process was killed"):
        context.run(workers.spread, "", os._exit, [1, 1, 1], 1)


def test_remembered_suggestions_follow_the_names(base, monkeypatch):
    monkeypatch.setattr("kb.resolve.suggestions._FEW", 0)
    base.write({"a.md": "[[pool-leak]]", "b.md": "# Pool leek", "c.md": "# Other"})
    assert base.json("lint")[0]["suggestions"] == ["b"]
    with mock.patch("kb.resolve.suggestions.closest", side_effect=AssertionError):
        assert base.write({"c.md": "# Other\n\nMore."}).json("lint")[0]["suggestions"] == ["b"]
    base.write({"b.md": "# Other", "c.md": "# Pool leek"})
    assert base.json("lint")[0]["suggestions"] == ["c"]


@pytest.mark.parametrize("edit", [{}, {"b.md": "# Quay\n\n## Lesson\n\nMoor the dinghy twice."}])
def test_damaged_terms_of_lessons_are_indexed_again(base, edit):
    base.write({"a.md": "# Dinghy mooring\n\n## Lesson\n\nMoor the dinghy with a bowline."})
    question = ("recall", "--about", "mooring a dinghy with a bowline")
    assert "bowline" in base.process(*question).out
    with closing(sqlite3.connect(catalogue_file())) as other, other:
        other.execute("UPDATE story_terms_data SET block = zeroblob(length(block)) WHERE id > 10")
    assert "bowline" in base.write(edit).process(*question).out
