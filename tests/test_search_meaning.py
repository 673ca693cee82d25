"""Search by meaning, with the real model."""

import os
import shutil
import socket
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest

from kb import settings
from kb.resolve.workspace import Workspace
from kb.search import meaning
from kb.search.meaning import Meaning, embedder, vectors
from kb.search.meaning.embedder import Embedder
from tests.driving import EVERYTHING, Base

MODEL = "Xenova/all-MiniLM-L6-v2"
SETTINGS = f'[meaning]\nmodel = "{MODEL}"\n'
NOTES = {
    "stale.md": (
        "---\ntags: [web]\n---\n# Invalidate the cache\n\n## Setting\n\nWe run on two servers.\n\n"
        "## Cause\n\nRemoved records keep appearing, because cached results are never cleared.\n"
    ),
    "zones.md": "# Naive datetimes\n\nTimestamps without a time zone shift by several hours.",
    "floats.md": "# Money as floats\n\nRounding errors make invoice totals differ by a cent.",
    "retry.md": "# Retry storms\n\nClients reconnect together. See `use_jitter` in 3f2a1c9.",
    "lunch.md": "# Team lunch\n\nThe shopping list: bread, cheese, olives and tomatoes.",
}
QUESTION = "the page still shows an item that I just deleted"


@pytest.fixture(scope="module", autouse=True)
def _downloaded(tmp_path_factory):
    said = Base(tmp_path_factory.mktemp("model")).write(NOTES | {"kb.toml": SETTINGS}).ok("index")
    if "could not be downloaded" in said.err:
        (pytest.fail if EVERYTHING else pytest.skip)(said.err)


@pytest.fixture
def notes(base):
    return base.write(NOTES | {"kb.toml": SETTINGS})


@pytest.fixture
def embedded():
    """The texts of notes that the model has been given."""
    texts, real = [], Embedder.vectors
    with mock.patch.object(Embedder, "vectors", lambda m, new: texts.extend(new) or real(m, new)):
        yield texts


def ids(base, *arguments):
    return [hit["id"] for hit in base.json("search", *arguments)]


def test_a_symptom_finds_the_cause_that_shares_no_word_with_it(notes):
    assert "embedded" in notes.ok("index").err
    (hit,) = notes.json("search", QUESTION)
    assert (hit["id"], hit["section"], hit["line"]) == ("stale", "Cause", 12)
    assert notes.ok("search", QUESTION).err == ""
    assert ids(notes, "--words", QUESTION) == []
    assert ids(notes, f"{QUESTION} tag:web") == ["stale"]
    assert ids(notes, f"{QUESTION} tag:other") == []


def test_one_lesson_is_found_among_many_in_a_file(notes):
    (notes.root / "stale.md").unlink()
    lessons = [
        "Always pin the Docker base image, because tags move.",
        "Never store money as floats.",
        "Clear cached results after a removal, or removed records keep appearing on screen.",
        "Add jitter to retries so that clients do not reconnect together.",
        "Keep timestamps in UTC.",
    ]
    notes.write({"lessons.md": "# Lessons\n\n" + "".join(f"- {text}\n" for text in lessons)})
    assert [(hit["id"], hit["line"]) for hit in notes.json("search", QUESTION)] == [("lessons", 5)]


def test_meaning_outweighs_a_chance_word_but_not_a_sure_match(notes):
    chance = "the list still shows an item that I just deleted"
    assert ids(notes, "--words", chance) == ["lunch"]
    assert ids(notes, chance) == ["stale", "lunch"]
    notes.write({"quote.md": f"# Offsite\n\n{'We hiked and swam. ' * 9}A poster read: {QUESTION}"})
    assert ids(notes, QUESTION)[:2] == ["quote", "stale"]


@pytest.mark.parametrize(
    "typed", ["use_jitter", "clearCache", "3f2a1c9", '"cached results"', "cache", "src/cache.py"]
)
def test_names_hashes_and_phrases_rank_by_words_alone(notes, typed):
    assert notes.json("search", typed) == notes.json("search", "--words", typed)


@pytest.mark.parametrize("typed", ["qwzx vbnm", "giraffe trombone volcano", "asdfghjkl", "?!"])
def test_nonsense_finds_nothing(notes, typed):
    assert ids(notes.write({"keys.md": "# Qwzy vbnx\n\nAsdfghjkm."}), typed) == []


def test_only_changed_text_is_embedded_again(notes, embedded):
    notes.ok("index")
    embedded.clear()
    (notes.root / "zones.md").rename(notes.root / "dates.md")
    notes.write({"stale.md": NOTES["stale.md"].replace("two servers", "three servers")})
    assert ids(notes, QUESTION) == ["stale"]
    assert embedded == ["Setting We run on three servers."]


def test_an_entry_keeps_its_place_when_another_is_put_above_it(notes):
    old = "## 2026-01-02 Deleted items\n\nRemoved records keep appearing on screen.\n"
    notes.write({"log.md": f"{old}\n## 2026-01-01 Start\n\nHello.\n"}).ok("index")
    notes.write({"log.md": f"## 2026-01-03 Lunch\n\nSoup.\n\n{notes.read('log.md')}"})
    opened = notes.open()
    near = opened.searcher.meaning.near("removed records keep appearing on screen", 1)
    assert [(opened.get(found.id).path, found.line) for found in near] == [("log.md", 5)]


def test_an_interrupted_run_is_carried_on(notes, embedded, monkeypatch):
    monkeypatch.setattr(vectors, "_NOTES_IN_A_STEP", 2)
    workspace, steps = notes.open().workspace, [None, KeyboardInterrupt, None]
    with (
        mock.patch("kb.system.workers.report", side_effect=steps),
        pytest.raises(KeyboardInterrupt),
    ):
        Meaning(workspace).index()
    first = len(embedded)
    notes.ok("index")
    assert 0 < first < len(embedded) == len(set(embedded))


def test_damaged_vectors_are_made_again(notes):
    expected = notes.json("search", QUESTION)
    (file,) = Path(os.environ["KB_CACHE_DIR"]).glob("*/catalogue.sqlite")
    with closing(sqlite3.connect(file)) as connection, connection:
        assert connection.execute("UPDATE memos_vectors SET value = 'x'").rowcount
    assert notes.json("search", QUESTION) == expected


def test_a_model_in_a_folder(notes):
    shutil.copytree(embedder.from_hub(MODEL, download=False), notes.root / "own")
    assert ids(notes.write({"kb.toml": 'meaning.model = "own"'}), QUESTION) == ["stale"]
    (notes.root / "own/onnx/model_quantized.onnx").write_bytes(b"cut short")
    falls_back(notes.run("search", "retry storms"), "cannot be loaded")


def falls_back(result, cause):
    assert (result.status, result.out.split("  ")[0]) == (0, "Retry storms")
    (line,) = result.err.splitlines()
    assert "using words alone" in line
    assert cause in line


def test_much_new_text_is_left_to_the_index_command(notes, monkeypatch):
    monkeypatch.setattr(meaning, "_CHUNKS_WITHOUT_INDEX", 3)
    falls_back(notes.run("search", "retry storms"), "kb index")
    notes.ok("index")
    assert ids(notes, QUESTION) == ["stale"]


def test_without_the_extra(notes):
    with mock.patch.dict(sys.modules, {"kb.search.meaning.embedder": None}):
        falls_back(notes.run("search", "retry storms"), ".[meaning]")


def test_without_the_model_or_the_network(notes, tmp_path):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        env = os.environ | {
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}",
            "NO_PROXY": "127.0.0.1",
        }
        falls_back(notes.process("search", "retry storms", env=env), "has not been downloaded")
        result = notes.process("index", env=env)
    assert result.status == 0
    assert sum("could not be downloaded" in line for line in result.err.splitlines()) == 1
    assert "Retrying" not in result.err


def test_a_hook_does_not_load_the_model(notes):
    notes.ok("index")
    hurried = Workspace.open(settings.load(notes.root), wait=False)
    with mock.patch.object(Embedder, "__init__", side_effect=AssertionError):
        assert Meaning(hurried).near(QUESTION, 3) == []
