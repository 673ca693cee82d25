"""The Whoosh index follows the notes, and each part of the ranking has an effect."""

import os
from pathlib import Path
from unittest import mock

import pytest
from filelock import FileLock

from kb import settings
from kb.errors import NotReadyError
from kb.resolve.workspace import Workspace
from kb.search import index
from kb.search.index import Index


def found(base, query):
    return [hit.id for hit in base.open().search(query)]


def test_a_rare_word_counts_more_than_a_common_one(base):
    base.write({f"a{n}.md": "kettle kettle spout" for n in range(5)} | {"z.md": "zebra lid spout"})
    assert found(base, "kettle zebra")[0] == "z"


def test_a_word_in_the_title_counts_more_than_one_in_the_body(base):
    base.write(
        {"a.md": "---\ntitle: Spout\n---\nkettle lid", "z.md": "---\ntitle: Kettle\n---\nspout lid"}
    )
    assert found(base, "kettle") == ["z", "a"]


def test_a_short_note_goes_before_a_long_one(base):
    base.write({"a.md": "kettle" + " lid" * 50, "z.md": "kettle lid"})
    assert found(base, "kettle") == ["z", "a"]


def test_words_in_the_order_asked_count_more(base):
    base.write({"a.md": "lid kettle", "z.md": "kettle lid"})
    assert found(base, "kettle lid") == ["z", "a"]


def test_many_edits_leave_the_scores_of_a_new_index_and_few_files(base, tmp_path):
    base.write({f"n{n}.md": f"kettle {'lid ' * n}" for n in range(30)})
    for step in range(45):
        warm = base.write({f"n{step % 7}.md": f"kettle spout{step}"}).open().search("kettle lid")
    with mock.patch.dict(os.environ, KB_CACHE_DIR=str(tmp_path / "new")):
        assert base.open().search("kettle lid") == warm
    assert len(list(Path(os.environ["KB_CACHE_DIR"]).rglob("*.trm"))) < 8


def test_a_note_that_keeps_its_id_is_found_by_its_new_file_name(base):
    assert found(base.write({"kettle.md": "---\nid: k\n---\nText."}), "kettle") == ["k"]
    (base.root / "kettle.md").rename(base.root / "teapot.md")
    assert (found(base, "kettle"), found(base, "teapot")) == ([], ["k"])


def test_an_interrupted_run_is_carried_on(base, monkeypatch):
    base.write({f"n{n}.md": "kettle" for n in range(5)})
    monkeypatch.setattr(index, "_NOTES_IN_A_COMMIT", 2)
    workspace, steps = base.open().workspace, [None, None, None, KeyboardInterrupt]
    with (
        mock.patch("kb.system.workers.report", side_effect=steps),
        pytest.raises(KeyboardInterrupt),
    ):
        Index(workspace)
    with mock.patch.object(index.content, "text", wraps=index.content.text) as reading:
        assert Index(base.open().workspace).size == 5
    assert reading.call_count == 3


def test_a_hook_waits_neither_for_many_notes_nor_for_another_process(base):
    def without_waiting():
        base.open()
        return Index(Workspace.open(settings.load(base.root), wait=False))

    base.write({f"n{n}.md": "kettle" for n in range(101)})
    with pytest.raises(NotReadyError, match="not built"):
        without_waiting()
    base.ok("index")
    (folder,) = Path(os.environ["KB_CACHE_DIR"]).glob("*/search")
    with FileLock(folder / "lock"):
        assert without_waiting().size == 101
        base.write({"new.md": "zebra"})
        with pytest.raises(NotReadyError, match="being built"):
            without_waiting()
    assert without_waiting().holders("zebra") == {"new": 1}
