"""A failure of git is never "nothing found", and users' git settings change no answer."""

import shutil

import pytest

from kb import KnowledgeBase, git
from tests.driving import Base

CODE = "".join(f"line {n}\n" for n in range(50))


def stale(base):
    return [f["message"] for f in base.json("lint") if f["rule"] == "stale-path"]


@pytest.fixture
def moved(repo):
    repo.commit("one", {"a.md": "src/old.py src/gone.py", "src/old.py": CODE, "src/gone.py": "x"})
    shutil.rmtree(repo.root / "src")
    repo.commit("two", {"src/new.py": CODE + "more\n"})
    return repo


WHOLE = ["src/old.py is now src/new.py", "src/gone.py no longer exists"]


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1", "dubious ownership"),
        ("GIT_CONFIG_COUNT", "x", "GIT_CONFIG_COUNT"),
        ("PATH", "", "git is not installed"),
    ],
)
def test_reading_goes_on_and_says_what_git_said(moved, monkeypatch, name, value, said):
    with monkeypatch.context() as patch:
        patch.setenv(name, value or str(moved.root))
        result = moved.ok("lint")
        assert said in result.err
        assert "Moved and deleted files are not known" in result.err
        with pytest.warns(UserWarning, match=said):
            KnowledgeBase.open(moved.root)
        moved.write({"kb.toml": 'lint.stale-path = "error"'})
        assert said in moved.refused("lint")
    assert stale(moved) == WHOLE


def test_a_partial_clone_still_knows_deletions_and_caches_no_failure(moved, tmp_path):
    moved.git("config", "uploadpack.allowFilter", "true")
    moved.git("clone", "-q", "--filter=blob:none", moved.root.as_uri(), tmp_path / "clone")
    clone = Base(tmp_path / "clone")
    assert "counts as deleted" in clone.ok("lint").err
    assert stale(clone) == ["src/old.py no longer exists", WHOLE[1]]
    clone.git("log", "-p")  # fetches the missing contents
    assert stale(clone) == WHOLE


@pytest.mark.parametrize(
    "setting",
    ["i18n.logOutputEncoding=UTF-16", "diff.renames=false", "color.ui=always", "format.pretty=%s"],
)
def test_git_settings_change_no_answer(moved, setting):
    moved.git("config", *setting.split("="))
    assert stale(moved) == WHOLE


def test_a_rename_that_a_rebase_dropped_is_forgotten(repo):
    repo.commit("one", {"a.md": "src/old.py"})
    repo.commit("two", {"src/old.py": CODE})
    repo.git("mv", "src/old.py", "src/new.py")
    repo.commit("three")
    assert stale(repo) == WHOLE[:1]
    repo.git("reset", "-q", "--hard", "HEAD~2")
    repo.commit("other two", {"src/new.py": CODE})
    assert stale(repo) == []


@pytest.mark.parametrize("sources", ["", 'sources = ["inner/notes"]'])
def test_what_a_nested_repository_ignores_is_no_note(repo, sources):
    inner = Base(repo.root / "inner")
    inner.git("init", "-q")
    inner.commit("one", {".gitignore": "own.md", "notes/a.md": "", "notes/own.md": ""})
    repo.commit("add it", {"kb.toml": sources})
    assert [note.path for note in repo.open().notes] == ["inner/notes/a.md"]


def test_a_root_deep_inside_an_ignored_folder_is_read_without_a_warning(repo):
    repo.commit("one", {".gitignore": "mine/", "mine/deeper/a.md": "# A"})
    result = Base(repo.root / "mine/deeper").ok("list")
    assert ("[[a]]" in result.out, result.err) == (True, "")


def test_an_empty_git_folder_is_no_repository(base):
    base.write({"a.md": "[[b]]", "inner/b.md": "# B"})
    for folder in (base.root.parent, base.root / "inner"):
        (folder / ".git").mkdir()
    assert "warning" not in base.ok("mv", "b", "c").err
    assert base.read("a.md") == "[[c]]"


@pytest.mark.parametrize(
    "start", ["1a", "1234567a", "123456789012", "1234e5678901", "abcdefabcdef"]
)
def test_a_short_id_is_read_back_as_a_commit(repo, start):
    repo.commit("Start")
    commit = git.log(repo.root)[0]._replace(id=start.ljust(39, "7") + "a")
    workspace = repo.write({"a.md": f"- `{commit.short_id}` Start"}).open().workspace
    (cited,) = workspace.store.citations(workspace.store["a"])
    assert (cited.kind, commit.id.startswith(cited.text)) == ("commit", True)
