"""Real notes from other projects, where they are at hand."""

import re
import subprocess
import sys
from collections import Counter

import pytest

from kb.parse.records import WIKI
from tests.driving import BIN, SHARED, Base, sample
from tests.reading_pages import body_of, dead_links


def rules(base):
    return Counter(finding.rule for finding in base.open().lint())


def test_tunacode():
    base = Base(sample("tunacode"))
    entries = base.json("list", "--type", "journal")
    assert (len(entries), len(base.open().notes)) == (12, 37)
    assert [entries[0][key] for key in ("date", "title", "branch")] == [
        "2026-01-25",
        "Canonical Messaging Adoption",
        "types-architect",
    ]
    found = rules(base)
    assert (found["broken-link"], found["invalid-front-matter"], found["unresolved-relation"]) == (
        12,
        4,
        27,
    )
    near = next(f for f in base.open().lint() if f.target == "dangling-tool-calls-on-abort")
    assert near.suggestions[0] == "dangling-tool-calls-abort"


def test_tunacode_lessons():
    base = Base(sample("tunacode"))
    card, entry = "semantically-dead-code", "2026-01-14-glob-tool-dead-code-cleanup"
    first = base.json("lessons", "dead code")[0]
    assert (first["title"], [source["id"] for source in first["sources"]]) == (
        "Semantically Dead Code",
        [card, entry],
    )
    assert {hit["id"] for hit in base.json("search", "use_gitignore")} == {card, entry}
    assert (base.json("related", card)[0]["id"], base.json("related", entry)[0]["id"]) == (
        entry,
        card,
    )
    citing = [
        edge["source"][:10]
        for edge in base.json("graph")["edges"]
        if edge["target"] == "commit:ad53e0b"
    ]
    assert citing.count("2026-01-21") == 2
    assert (
        base.json("recall", "src/tunacode/tools/glob.py")["lessons"][0]["title"] == first["title"]
    )
    error = "AttributeError: 'RequestUsage' object has no attribute 'cached_tokens'"
    assert (
        "cached-tokens" in base.json("recall", "--error", error)["lessons"][0]["sources"][0]["id"]
    )
    assert base.json("recall", "--error", "nginx: bind() to 0.0.0.0:80 failed")["lessons"] == []


def test_tunacode_fix_and_baseline(base):
    before = base.copy(sample("tunacode")).files()
    base.run("lint", "--fix")
    pairs = [
        pair
        for name, data in before.items()
        for pair in zip(data.split(b"\n"), base.files()[name].split(b"\n"), strict=True)
    ]
    assert [old[:6] for old, new in pairs if old != new] == [b"seams:"] * 4
    base.ok("lint", "--write-baseline")
    assert "invalid-front-matter" not in base.read("kb-baseline.json")
    assert base.write({"new.md": "[[nothing]]"}).findings() == ["new.md:1 broken-link"]


def test_tunacode_keeps_every_list_item(tmp_path):
    base = Base(sample("tunacode"))
    ids = [entry["id"] for entry in base.json("list", "--type", "journal")]
    base.ok("build", "--out", tmp_path / "site")
    assert sum(body_of(tmp_path / "site", name).count("<li") for name in ids) == 175
    base.ok("export", tmp_path / "export")
    subprocess.run(
        [BIN / "zensical", "build"], cwd=tmp_path / "export", check=True, capture_output=True
    )
    pages = [
        (tmp_path / f"export/site/notes/{name}/index.html").read_text().split("<article")[1]
        for name in ids
    ]
    assert sum(re.split(r'<h2 id="kb-|</article', page)[0].count("<li") for page in pages) == 175


@pytest.mark.parametrize("name", ["tunacode", "foam", "plate"])
def test_no_dead_links(tmp_path, name):
    Base(sample(name)).ok("build", "--out", tmp_path / "site")
    assert dead_links(tmp_path / "site") == []


def test_foam():
    base = Base(sample("foam"))
    workspace = base.open().workspace
    assert (
        len(workspace.store.notes),
        sum(
            link.form == WIKI
            for note in workspace.store.notes
            for link in workspace.store.links(note)
        ),
    ) == (86, 199)
    assert [found for found in base.findings() if found.endswith("-link")] == [
        "user/tools/cli/search.md:11 broken-link"
    ]


def test_moving_any_foam_note_keeps_every_link(base):
    before = base.copy(sample("foam")).files()
    meanings, found = base.meanings(), rules(base)
    for number, old in enumerate(meanings):
        new = ("user/elsewhere/moved.md", "moved.md", "dev/a/b/moved.md")[number % 3]
        base.ok("mv", "/" + old, "./" + new)
        moved = {
            new if path == old else path: [(new if to == old else to, line) for to, line in links]
            for path, links in meanings.items()
        }
        assert (base.meanings(), rules(base)) == (moved, found), old
        base.ok("mv", "/" + new, "./" + old)
        differing = {
            name: data for name, data in before.items() if (base.root / name).read_bytes() != data
        }
        stem = old.rpartition("/")[2]
        if sum(("/" + path).endswith("/" + stem) for path in meanings) == 1:
            for name, data in differing.items():
                # A path that leaves its folder only to come back is not the exact one.
                detour = f"../{(base.root / name).parent.name}/"
                assert base.read(name).replace(detour, "") == data.decode().replace(detour, ""), old
        base.write(differing)


def test_plate(base):
    opened = base.copy(sample("plate")).open()
    assert (len(opened.notes), rules(base)["invalid-front-matter"]) == (433, 10)
    assert (
        len(
            {s.id for lesson in opened.lessons() if lesson.kind == "lesson" for s in lesson.sources}
        )
        >= 402
    )
    base.run("lint", "--fix")
    assert rules(base)["invalid-front-matter"] == 0


def test_plate_search_quality():
    done = subprocess.run(
        [sys.executable, SHARED / "tools/search-quality", sample("plate")],
        capture_output=True,
        text=True,
    )
    assert float(re.search(r"(?m)^MRR (\S+),", done.stdout)[1]) >= 0.89


def test_link_cases():
    sample("README.md")
    done = subprocess.run(
        [sys.executable, SHARED / "tools/run-cases", SHARED / "cases/links.toml"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


def test_journals():
    opened = Base(sample("journals")).open()
    assert Counter(note.path for note in opened.notes if note.date) == {
        "nanochat.md": 34,
        "plate-log.md": 47,
        "f1predictor.md": 9,
    }
    lessons = Counter(
        lesson.sources[0].path for lesson in opened.lessons() if lesson.kind == "lesson"
    )
    assert (lessons["f1predictor.md"], lessons["replicant.md"]) == (9, 18)


def test_pasted(base):
    for file in sorted(sample("pasted").iterdir()):
        written = " ".join(base.read(made["path"]) for made in base.json("import", file))
        assert not Counter(re.findall(r"\w+", file.read_text())) - Counter(
            re.findall(r"\w+", written)
        )
    assert Counter(note.type for note in base.open().notes) == {
        "journal": 12,
        "delta": 1,
        "plan": 1,
    }
    assert base.json("lessons", "dead code")[0]["title"] == "Semantically Dead Code"
