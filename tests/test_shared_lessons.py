"""One checkout of lessons, which several repositories name in their sources."""

import json
import os
import shlex

import pytest

from tests.driving import Base
from tests.reading_pages import built, dead_links

SHARED = {
    "cards/retry.md": "# Retries need jitter\n\n## Lesson\n\nAdd jitter in `src/net.py`, as in "
    "commit abc1234 and #12. See [the code](../../service/src/net.py).\n",
    "cards/named.md": "---\nid: pool\n---\n# Their pool\n",
    "guides/links.md": "# Links\n\n[[retry]] [[pool]] [[cards/retry]] [it](/cards/retry.md)\n",
}
OWN = {
    "cards/retry.md": "# Our retries\n\nText.\n",
    "cards/ours.md": "---\nid: pool\n---\n# Our pool\n",
    "journal/day.md": "# Day\n\n[[retry]] [[pool]] [[links]]\n",
    "src/net.py": "def send(): ...\n",
}


def settings(source):
    return {"kb.toml": f'sources = ["cards", "journal", "{source}"]\n'}


@pytest.fixture
def team(repo):
    shared = Base(repo.root.parent / "team")
    shared.git("init", "-q")
    shared.commit("Start", SHARED)
    repo.commit("Start", OWN | settings("../team"))
    return shared


@pytest.fixture(params=["sibling", "glob", "absolute", "home", "symlink", "submodule"])
def project(request, repo, team, monkeypatch):
    monkeypatch.setenv("HOME", str(team.root.parent))
    if request.param == "symlink":
        os.symlink("../team", repo.root / "team")
    elif request.param == "submodule":
        repo.git("clone", "-q", team.root, "team")
        repo.git("submodule", "add", "-q", "./team", "team")
    ways = {
        "sibling": "../team",
        "glob": "../team/**/*.md",
        "absolute": team.root,
        "home": "~/team",
    }
    repo.commit("Share", settings(ways.get(request.param, "team")))
    return repo


def test_own_notes_keep_their_ids_and_links_stay_in_their_checkout(project):
    ids = {note.title: note.id for note in project.open().notes}
    assert (ids["Our retries"], ids["Our pool"], len(set(ids.values()))) == ("retry", "pool", 6)
    assert all(project.json("show", ids[title])["title"] == title for title in ids)
    assert project.targets("day") == ["retry", "pool", "links"]
    retry, pool = ids["Retries need jitter"], ids["Their pool"]
    assert project.targets("links") == [retry, pool, retry, retry]
    assert project.findings() == []


def test_what_a_shared_note_cites_is_not_the_projects(project):
    (lesson,) = project.json("lessons")
    assert project.targets(lesson["sources"][0]["id"], "cites") == []
    assert project.json("recall", "src/net.py")["lessons"] == []
    project.git("rm", "-q", "src/net.py")
    project.commit("Drop")
    (found,) = project.json("recall", "--about", "retries need jitter")["lessons"]
    assert (found["id"], found["stale"]) == (lesson["id"], False)


def test_the_checkout_that_the_project_writes_into_is_its_own(repo, team):
    repo.git("clone", "-q", team.root, "notes")
    repo.write({"kb.toml": 'sources = ["notes"]\ncards_dir = "notes/cards"\n'})
    assert "file:src/net.py" in repo.targets("retry", "cites")


@pytest.mark.parametrize("source", ["../gone", "../gone/**/*.md", "../gone/cards"])
def test_a_missing_checkout_is_named(repo, source):
    repo.commit("Start", OWN | settings(source))
    assert f"{source}: the checkout is missing" in repo.ok("recall", "src/net.py").err
    assert "Clone it" in repo.run("lint").out


def test_a_submodule_that_is_not_checked_out_is_named(repo, team):
    repo.git("clone", "-q", team.root, "team")
    repo.git("submodule", "add", "-q", "./team", "team")
    repo.commit("Share", settings("team/cards"))
    repo.git("clone", "-q", ".", "../fresh")
    assert "git submodule update --init" in Base(repo.root.parent / "fresh").ok("list").err


def test_writers_change_a_shared_note_only_when_it_is_named(repo, team):
    before = team.files()
    repo.ok("mv", "retry", "our-retry")
    repo.ok("lint", "--fix")
    repo.ok("new-card", "Jitter again", "--lesson", "Spread them out.")
    assert team.files() == before
    repo.refused("mv", "links", "cards/links.md")
    assert team.files() == before
    repo.ok("retire", repo.json("lessons", "jitter src")[0]["id"], "--why", "The client does it.")
    assert "The client does it." in team.read("cards/retry.md")


def test_the_site_has_only_the_projects_notes(repo, team):
    site = built(repo)
    assert dead_links(site) == []
    assert not any(
        b"need jitter" in page or b"Add jitter" in page for page in Base(site).files().values()
    )


def test_the_audit_asks_only_about_a_copy_of_a_shared_lesson(repo, team):
    assert repo.json("audit") == []
    repo.write({"cards/copy.md": SHARED["cards/retry.md"]})
    (item,) = repo.json("audit", "--kind", "duplicate")
    assert item["path"] == "cards/copy.md"
    repo.ok(*shlex.split(item["next"])[3:])
    assert (repo.json("audit"), team.git("status", "--short")) == ([], "")


def test_a_shared_trigger_applies_in_recall_and_in_hooks(project, team):
    (lesson,) = project.json("lessons")
    project.ok("trigger", lesson["id"], "--paths", "src/**", "--regex", r"\bretry\(")
    project.write({"src/net.py": "def send(): ...\nretry(send)\n"})
    (found,) = project.json("recall")["lessons"]
    assert (found["id"], found["places"][0]["line"]) == (lesson["id"], 2)
    edit = {"file_path": str(project.root / "src/new.py"), "content": "retry(send)\n"}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": edit}
    event |= {"session_id": "one", "cwd": str(project.root)}
    assert "jitter" in project.ok("agent", "hook", stdin=json.dumps(event)).out
    assert project.findings() == []
