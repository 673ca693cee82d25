"""Which lessons are marked stale."""

import pytest

CODE = {f"src/{name}.py": f"def {name}_all(): ...\n" for name in ("load", "save", "send")}


def card(lesson, around=""):
    return f"# Limits\n\n## Problem\n\nThe limit broke. {around}\n\n## Lesson\n\n{lesson}\n"


def is_stale(repo, *arguments):
    (found,) = repo.json("recall", *arguments, "--about", "keep every limit")["lessons"]
    return found["stale"]


@pytest.fixture
def code(repo):
    repo.commit("Start", CODE)
    return repo


def delete(repo, path="src/load.py", **more):
    (repo.root / path).unlink()
    repo.commit("Drop", **more)


@pytest.mark.parametrize("place", ["`src/load.py`", "`load_all()`"])
def test_the_change_that_takes_the_code_away_does_not_make_it_stale(code, place):
    start = code.commit("Note", {"a.md": card(f"Keep every limit in {place}.")})
    (code.root / "src/load.py").unlink()
    assert not is_stale(code)
    code.commit("Drop")
    assert not is_stale(code, "--base", start)
    assert is_stale(code)


def test_a_note_written_after_a_deletion_tells_of_the_past(code):
    delete(code, when="2026-03-01T12:00:00Z")
    text = card("Keep every limit out of scripts such as `src/load.py`.")
    code.commit("Note", {"a.md": text})
    assert not is_stale(code)
    code.commit("It is older", {"a.md": f"---\ndate: 2026-01-01\n---\n{text}"})
    assert is_stale(code)


def test_a_note_that_was_renamed_since_is_still_stale(code):
    code.commit("Note", {"a.md": card("Keep every limit in `src/load.py`.")})
    delete(code)
    code.git("mv", "a.md", "b.md")
    code.commit("Rename")
    assert is_stale(code)


def test_one_of_many_files_around_a_lesson_does_not_make_it_stale(code):
    code.commit("Note", {"a.md": card("Keep every limit low.", " ".join(CODE))})
    delete(code)
    assert not is_stale(code)
    delete(code, "src/save.py")
    assert is_stale(code)
