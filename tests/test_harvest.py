import os
import re

import pytest

from tests.driving import Base

CAUSE = "Clients retried in step because the delay was fixed."
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def code(name):
    return f"def {name}():\n    delay = random_delay('{name}')\n    return delay + base_delay\n"


def fix(repo, name, body=None, subject=None, when=None):
    body = body or f"The {name} crashed because its delay was fixed."
    return repo.commit(
        f"{subject or f'Fix the {name}'}\n\n{body}", {f"{name}.py": code(name)}, when
    )


def harvested(repo, *arguments):
    return [repo.read(entry["path"]) for entry in repo.json("harvest", *arguments)]


def titles(repo, *arguments):
    made = repo.json("harvest", *arguments)
    return [repo.open().get(entry["id"]).title for entry in made]


def test_an_explained_fix_becomes_a_lesson_that_comes_back_when_it_is_undone(repo):
    repo.commit("Start", {"client.py": "def retry():\n    return 1\n"})
    message = f"Spread out retries (#12)\n\nAdd jitter. {CAUSE}\n\nCloses #40\nChange-Id: I1234"
    repo.commit(message, {"client.py": code("retry")}, "2021-03-04T23:30:00-08:00")
    (made,) = repo.json("harvest")
    assert made == {
        "id": "2021-03-04-spread-out-retries-12",
        "path": "journal/2021-03-04-spread-out-retries-12.md",
        "commit": repo.git("rev-parse", "HEAD"),
    }
    short = made["commit"][:12]  # quoted where it looks like a number
    text = repo.read(made["path"]).replace(f'commit: "{short}"\n', f"commit: {short}\n")
    assert text.endswith(
        f"commit: {short}\nreviewed: false\ntags: [harvested]\n---\n\n"
        "## Context\n\nAdd jitter.\n\n"
        f"## Lesson\n\n{CAUSE}\n\n## Files Changed\n\n- `client.py`: `retry`\n\n"
        "## Issues\n\n- Issue #12\n- Issue #40\n"
    )
    repo.ok("lint", "--strict")
    assert "#12" not in repo.json("lessons")[0]["headline"]
    repo.write({"client.py": "def retry():\n    return 1\n"})
    assert repo.json("recall", "--diff")["lessons"][0]["text"] == CAUSE


@pytest.mark.parametrize(
    "message",
    [
        "Fix typo",
        "Fix typo\n\nThe word was spelled wrong in two places.",
        "Fix the client\n\nFixes #12\n\nSigned-off-by: A B <a@example.com>",
        f"Bump requests from 2.1 to 2.2\n\n{CAUSE}",
        f"chore(deps): update dependency requests to v3\n\n{CAUSE}",
        f"Release 1.2.0\n\n{CAUSE}",
        f"v1.2.0\n\n{CAUSE}",
        "Fix several things\n\n- Fix the failing import in the parser\n- Add the missing tests for"
        " it\n- Remove the stale option from the settings\n- Update the broken links as well",
        "Add a cache\n\nThis commit adds a cache to the client. It holds 100 answers.",
        f"Fix the client\n\nTest plan: {CAUSE}",
        'Revert "Add a cache"\n\nThis reverts commit 0123456789abcdef0123456789abcdef01234567.',
    ],
)
def test_what_explains_nothing_is_left(repo, message):
    repo.commit(message, {"a.py": code("a")})
    assert "nothing to harvest" in repo.ok("harvest").err
    assert list(repo.files()) == ["a.py"]


@pytest.mark.parametrize(
    "message",
    [
        "Pin the driver\n\nUse 2.1 because 2.2 drops idle connections.",
        "Fix the export\n\nThe writer closed the file before the last row.",
        "Lock the counter\n\nWithout the lock, two workers silently lose updates.",
        "Add jitter\n\nClients retried together, which overloaded the server.",
        "Sort keys\n\n**Root cause:** unordered maps.",
        "Sort keys\r\n\r\nCAUSE:\r\nunordered maps.",
    ],
)
def test_causes_traps_and_reasons_are_taken(repo, message):
    repo.commit(message, {"a.py": code("a")})
    assert len(repo.json("harvest")) == len(repo.open().lessons()) == 1


def test_the_best_come_first_and_a_second_run_adds_nothing_twice(repo):
    fix(repo, "best", "It silently crashed because the delay was fixed, but only when idle.")
    first = fix(repo, "weak", "The client closed the socket before the reply.")
    fix(repo, "good")
    before = repo.files()
    planned = repo.ok("harvest", "--dry-run", "--limit", 1)
    assert "would write 1 entry. There are 2 more" in planned.err
    assert repo.files() == before
    assert titles(repo, "--since-rev", first) == ["Fix the good"]
    assert repo.ok("harvest", "--limit", 1).out == planned.out
    repo.commit("Add the journal")
    assert titles(repo, "--limit", 0) == ["Fix the weak"]
    assert titles(repo) == []
    assert "not a commit" in repo.refused("harvest", "--since-rev", "--all")


def test_only_lines_that_still_live(repo):
    for name in ("deleted", "rewritten", "moved"):
        fix(repo, name)
    repo.git("rm", "-q", "deleted.py")
    repo.git("mv", "moved.py", "new name.py")
    repo.commit("Later", {"rewritten.py": "def other():\n    return None\n"})
    (text,) = harvested(repo)
    assert "- `new name.py`: `moved`" in text


def test_commits_that_a_note_covers_are_skipped(repo):
    cited = fix(repo, "cited")
    repo.write({"cards/own.md": "## Lesson\n\nSpread the retries out."})
    fix(repo, "own")
    fix(repo, "bulk")
    repo.write({f"many/{n}.py": "" for n in range(40)}).git("add", "-A")
    repo.git("commit", "-q", "--amend", "--no-edit")
    fix(repo, "free")
    fix(repo, "picked", "The free crashed because its delay was fixed.")
    repo.write({"cards/a.md": f"See commit {cited}."})
    assert len(titles(repo)) == 1
    repo.git("commit", "-q", "--amend", "--no-edit", when="2030-01-01T00:00:00")
    assert titles(repo) == []


def test_a_revert_is_a_dead_end(repo):
    repo.commit("Start", {"a.py": "import os\n"})
    reason = "Users saw old prices all day."
    tried = repo.commit(f"Cache the prices\n\n{CAUSE}", {"a.py": "import os\n" + code("cache")})
    message = f'Revert "Cache the prices"\n\nThis reverts commit {tried}.\n\n{reason}'
    repo.commit(message, {"a.py": "import os\n"})
    assert len(repo.json("harvest")) == 1
    (lesson,) = repo.open().lessons()
    assert (lesson.kind, lesson.headline) == (
        "dead-end",
        f"Did not work: Cache the prices: {reason}",
    )


def test_no_names_addresses_or_secrets(repo, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Zoë Quill")
    monkeypatch.setenv("GIT_AUTHOR_EMAIL", "zquill@example.com")
    body = (
        f"As Zoë\nQuill and Omar Reed saw, `@cache` failed because {TOKEN} expired. Ask @zquill or"
        " ops@example.org. Clone git@example.com:a/b.\n\nThanks to @someone!\n\n"
        "🤖 Generated with [A Tool](https://example.com)\n\n"
        "Co-authored-by: Omar Reed <o@example.com>"
    )
    fix(repo, "login", body, f"Drop {TOKEN}")
    (text,) = harvested(repo)
    everything = text + "".join(repo.files())
    assert not re.search(r"(?i)quill|zoë|omar|ops@|someone|generated|a1B2c3", everything)
    assert "`@cache` failed" in text
    assert "git@example.com:a/b" in text


def test_markup_stays_text(repo):
    said = "[[a]], [b](b.md), <pre> <!-- #tag %% __init__ &amp; $x$ broke because of `[[c]]` ^id"
    fix(
        repo,
        "a",
        f"{said}\n\n---\n# x\n1. [ ] y\n\n    [[code]]\n\n```\nopen [[fence]]",
        "[[t]]: <b>",
    )
    (made,) = repo.json("harvest")
    repo.ok("lint", "--strict")
    note = repo.open().get(made["id"])
    assert (note.tags, repo.targets(note.id), repo.json("todo")) == (("harvested",), [], [])
    assert said.replace("`", "") in repo.open().lessons()[0].headline
    assert "## Files Changed" in repo.read(made["path"]).split("```")[-1]


def test_git_settings_do_not_change_the_harvest(repo):
    fix(repo, "café", "The café crashed because its delay was fixed.")
    expected = repo.json("harvest", "--dry-run")
    for setting in (
        "i18n.logOutputEncoding=UTF-16 log.date=relative color.ui=always diff.noprefix=true "
        "format.pretty=oneline log.showRoot=false diff.external=false log.abbrevCommit=true"
    ).split():
        repo.git("config", *setting.split("="))
    assert repo.json("harvest") == expected != []


def test_without_a_history(base):
    assert "not in a git repository" in base.refused("harvest")
    base.git("init", "-q")
    assert base.json("harvest") == []


def test_a_failure_of_git_is_not_an_empty_harvest(repo):
    fix(repo, "a")
    blob = repo.git("rev-parse", "HEAD:a.py")
    os.remove(repo.root / ".git/objects" / blob[:2] / blob[2:])
    assert "git log failed" in repo.refused("harvest")


def test_a_shallow_clone_says_so(repo):
    for name in ("old", "cut", "new"):
        fix(repo, name)
    clone = Base(repo.root.parent / "clone")
    repo.git("clone", "-q", "--depth=2", repo.root.as_uri(), clone.root)
    result = clone.ok("harvest")
    assert (len(result.out.split()), "--unshallow" in result.err) == (1, True)


def test_a_harvest_is_not_the_last_entry(repo):
    fix(repo, "old", when="2020-01-01T12:00:00")
    repo.commit("Years ago", {"a": ""}, "2021-01-01T12:00:00")
    fix(repo, "new")
    repo.ok("harvest")
    repo.commit("Today", {"b": ""})
    text = repo.read(repo.json("new-entry", "Mine")["path"])
    assert ("Today" in text, "Years ago" in text) == (True, False)


def test_a_commit_that_a_harvested_entry_mentions_is_still_taken(repo):
    first = fix(repo, "first", "The client closed the socket before the reply.")
    fix(repo, "second", f"It silently crashed because commit {first} left the delay fixed.")
    assert titles(repo, "--limit", 1) + titles(repo) == ["Fix the second", "Fix the first"]


@pytest.mark.parametrize(
    ("said", "trailer"),
    [
        ("Jim Quuxley", "Reviewed-by: Jim Quuxley"),
        ("jim quuxley", "Cc: Ann Lee <a@example.com>, Jim Quuxley <j@example.com> "),
        ("Quuxley's patch", "Reported-by: Jim Quuxley (Ops)"),
        ("Quuxley", "Thanks-to: Quuxley"),
        ("Quuxley Smith", "  Acked-by: Ann Lee and Quuxley Smith q@example.com"),
        ("因为王小明的", "Tested-by: 王小明"),
        ("(contact:quuxley@corp.example)", ""),
        ("mailto:o'quuxley@163.com", ""),
        ("ops/quuxley@bücher.services", ""),
    ],
)
def test_people_are_left_out_however_they_are_written(repo, said, trailer):
    fix(repo, "pool", f"The pool hung because {said} took the lock twice.\n\n{trailer}")
    (text,) = harvested(repo)
    assert not re.search("(?i)quuxley|王小明", text)
    assert "took the lock twice" in text


def test_what_only_looks_like_a_person_stays(repo):
    said = (
        "It hung because Page faults on ssh://deploy@a.example/x hit a page of icon@2x.png in "
        "app@1.2.beta under Coding Tool. Mark the row."
    )
    fix(repo, "pool", f"{said}\n\nReviewed-by: Mark Page\nGenerated-by: Coding Tool")
    assert said in " ".join(harvested(repo)[0].split())


def test_harvests_at_once_write_each_entry_once(repo, tmp_path):
    for name in "abc":
        fix(repo, name)
    caches = [os.environ | {"KB_CACHE_DIR": str(tmp_path / name)} for name in "xyz"]
    children = [repo.spawn("harvest", env=environment) for environment in caches]
    assert sum(len(child.communicate()[0].split()) for child in children) == 3
    assert len(list(repo.root.glob("journal/*"))) == 3
