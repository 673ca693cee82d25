"""The fitted ranking, on a small history that it was not fitted on."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from kb.recall.guessing import model
from tests.driving import PROJECT, Base

HISTORY = tomllib.loads(Path(__file__).with_name("shop_history.toml").read_text("utf-8"))
CARD = "# {title}\n\n## Problem\n\n{problem}\n\n## Lesson\n\n{lesson}\n"
DUE = [change for change in HISTORY["changes"] if "wanted" in change]
OTHERS = [change for change in HISTORY["changes"] if "wanted" not in change]


@pytest.fixture
def shop(repo):
    repo.commit("Start", {"shop/__init__.py": ""})
    repo.commit("Notes", {f"cards/{n}.md": CARD.format(**c) for n, c in HISTORY["cards"].items()})
    return repo


def recalled(shop, changes, *arguments):
    shop.write({change["path"]: change["code"] for change in changes})
    lessons = shop.json("recall", "--diff", *arguments)["lessons"]
    shop.git("clean", "-qfd", "--", *(change["path"] for change in changes))
    return lessons


def notes(lessons):
    return [lesson["sources"][0]["id"] for lesson in lessons]


def test_a_change_draws_the_card_that_bears_on_it_and_little_else(shop):
    shown = {change["wanted"]: notes(recalled(shop, [change])) for change in DUE}
    assert sum(found[:1] == [wanted] for wanted, found in shown.items()) >= 9, shown
    assert sum(map(len, shown.values())) <= len(DUE) + 2, shown


def test_an_unrelated_change_draws_nothing(shop):
    for change in OTHERS:
        assert recalled(shop, [change], "--about", change["message"]) == [], change


def test_one_match_never_hides_another(shop):
    found = notes(recalled(shop, DUE[:6], "--limit", 0))
    assert len({change["wanted"] for change in DUE[:6]}.intersection(found)) >= 5, found


def test_the_description_of_a_change_counts(shop):
    change = {"path": "shop/admin.py", "code": "for row in rows:\n    writer.add(row)\n"}

    def confidence(*arguments):
        found = recalled(shop, [change], "--candidates", 12, *arguments)
        return dict(zip(notes(found), found, strict=True))["csv"]["confidence"]

    assert confidence("--about", "Add a CSV export of customer names") > 2 * confidence()
    shop.git("checkout", "-qb", "topic")
    shop.commit("Add a CSV export of customer names", {change["path"]: change["code"]})
    told = shop.json("recall", "--base", "main", "--candidates", 1, "--full")["lessons"]
    assert (notes(told), told[0]["features"]["intent"] > 0) == (["csv"], True)


def test_candidates_explain_why_a_lesson_did_not_come_up(shop):
    shop.write({OTHERS[-1]["path"]: OTHERS[-1]["code"]})
    assert shop.ok("recall").out == ""
    plain, full = (shop.json("recall", "--candidates", 2, *f)["lessons"] for f in ([], ["--full"]))
    assert [lesson["features"] for lesson in plain] == [{}, {}]
    assert model.FLOOR > plain[0]["confidence"] >= plain[1]["confidence"] > 0
    # A feature without a weight would change nothing, and the reverse would be an error.
    assert full[0]["features"].keys() == model.fitted().weights.keys()
    worked_out = model.fitted().confidence(full[0]["features"])
    assert worked_out == pytest.approx(full[0]["confidence"], abs=0.005)
    printed = shop.ok("recall", "--candidates", 1, "--full").out
    assert "\nConfidence: 0." in printed
    assert "\nFeatures: " in printed


def test_words_that_every_commit_changes_say_little(shop):
    change = {"path": "shop/pool.py", "code": "connection_pool.size = 9\n"}
    before = recalled(shop, [change], "--candidates", 1)[0]["confidence"]
    for size in range(12):
        shop.commit("Tune", {"shop/settings.py": f"connection_pool.size = {size}\n"})
    assert recalled(shop, [change], "--candidates", 1)[0]["confidence"] < 0.8 * before


def test_past_commits_are_read_once(shop, monkeypatch):
    from kb.recall.guessing import past_changes

    read, real = [], past_changes._read
    monkeypatch.setattr(past_changes, "_read", lambda *a: read.extend(a[1]) or real(*a))
    recalled(shop, DUE[:1])
    shop.commit("More", {"shop/a.py": "a = 1\n"})
    recalled(shop, DUE[:1])
    assert len(read) == len(set(read)) == 2


def test_the_fit_scores_each_history_with_the_others(tmp_path):
    table = ["name\tcommit\tpath"]
    for name, changes in (("even", HISTORY["changes"][::2]), ("odd", HISTORY["changes"][1::2])):
        repo = Base(tmp_path / name)
        repo.git("init", "-q")
        repo.commit(
            "Start", {f"cards/{n}.md": CARD.format(**c) for n, c in HISTORY["cards"].items()}
        )
        grades = []
        for change in changes[2:7]:
            commit = repo.git(
                "rev-parse", repo.commit(change["message"], {change["path"]: change["code"]})
            )
            wanted = [f"cards/{change['wanted']}.md"] if "wanted" in change else []
            grades.append(json.dumps({"commit": commit, "wanted": wanted, "near": []}))
        (tmp_path / f"{name}.jsonl").write_text("\n".join(grades))
        (tmp_path / f"{name}.triggers.json").write_text('{"cards/stock.md": [{"regex": "stock"}]}')
        table.append(f"{name}\tHEAD\tcards")
    (tmp_path / "histories.tsv").write_text("\n".join(table))
    command = [sys.executable, "-m", "benchmarks.fit", tmp_path, tmp_path]
    printed = subprocess.run(
        command, cwd=PROJECT, capture_output=True, text=True, check=True
    ).stdout
    row = next(line for line in printed.splitlines() if line.startswith("| With triggers and"))
    assert row.endswith(" of 6 | 6 |")
    assert all(f"| {name} | " in printed for name in model.fitted().weights)
