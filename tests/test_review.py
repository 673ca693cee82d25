"""Text that kb copies from commits: a record until someone accepts it."""

import pytest

import kb
from tests.driving import Base

CAUSE = "The pool hung because the lock was taken twice."
LABELLED = (
    "Problem: the pool hung.\n\nRoot cause: the lock was taken twice.\n\nLesson: never nest locks."
)
MINE = "Take the pool's lock in one place."
LAYOUTS = {
    "files": {},
    "headings": {"kb.toml": 'journal_file = "LOG.md"', "LOG.md": "## 2019-01-01 Old\n\nText.\n"},
    "list": {"kb.toml": 'journal_file = "LOG.md"', "LOG.md": "- 2019-01-02: B\n- 2019-01-01: A\n"},
}


def fix(repo, body=CAUSE, name="pool", *author):
    repo.write({f"{name}.py": f"def {name}():\n    return take_once('{name}')\n"}).git("add", "-A")
    repo.git("commit", "-qm", f"Fix the {name}", "-m", body, *author)
    return repo.git("rev-parse", "HEAD")[:12]


@pytest.fixture
def started(repo):
    repo.commit("Start", {"pool.py": "def pool():\n    pass\n"}, "2020-01-01T12:00:00")
    return repo


@pytest.fixture(params=LAYOUTS)
def journal(started, request):
    started.commit("Journal", LAYOUTS[request.param], "2020-01-02T12:00:00")
    return started


def lessons(base):
    return [(one["text"], one["reviewed"]) for one in base.json("lessons")]


def copied(base, command):
    made = base.json(*command)
    return (made[0] if isinstance(made, list) else made)["id"]


COPYING = pytest.mark.parametrize("command", [["harvest"], ["new-entry"]])


@COPYING
def test_copied_text_is_marked_until_it_is_accepted(journal, command):
    fix(journal)
    note = copied(journal, command)
    ((text, reviewed),) = lessons(journal)
    assert (CAUSE in text, reviewed, journal.json("show", note)["reviewed"]) == (True, False, False)
    assert all("unreviewed" in journal.ok(*shown).out for shown in (["lessons"], ["show", note]))
    before = journal.files()
    assert "reviewed: false" in journal.ok("accept", note, "--dry-run").out
    assert journal.files() == before
    assert journal.json("accept", journal.json("lessons")[0]["id"])["id"] == note
    assert lessons(journal) == [(text, True)]
    assert "unreviewed" not in journal.ok("lessons").out + journal.ok("show", note).out
    assert "already" in journal.ok("accept", note).err


@COPYING
@pytest.mark.parametrize("body", [CAUSE, LABELLED])
def test_accepting_with_a_lesson_keeps_the_copy_as_a_record(journal, command, body):
    fix(journal, body)
    note = copied(journal, command)
    lines = set(journal.json("show", note)["body"].split("\n"))
    assert kb.accept(journal.open(), note, MINE).id == note
    assert lessons(journal) == [(MINE, True)]
    lost = lines - set(journal.json("show", note)["body"].split("\n"))
    assert {line.strip("# ") for line in lost} <= {"<!-- kb-reviewed: false -->", "Key Insight"}
    assert journal.json("show", note)["body"].count("# Lesson") <= 1
    assert "already" in journal.ok("accept", note, "--lesson", MINE).err


@pytest.mark.parametrize("typed", [["--lesson", MINE], ["-m", f"## Key Insight\n\n{MINE}"]])
@pytest.mark.parametrize("body", [CAUSE, LABELLED])
def test_a_typed_lesson_is_the_entrys_only_one(journal, typed, body):
    fix(journal, body)
    note = journal.json("new-entry", *typed)["id"]
    assert lessons(journal) == [(MINE, True)]
    assert "lock was taken twice" in journal.json("show", note)["body"]


def test_the_record_is_published(started):
    fix(started)
    started.ok("new-entry", "--lesson", MINE)
    started.ok("export", "../out")
    assert any(
        CAUSE.encode() in text for text in Base(started.root.parent / "out").files().values()
    )


def test_written_lessons_come_first_and_speak_for_their_copies(started):
    fix(started, "Lesson: the pool hangs if its lock is taken twice.")
    fix(started, "Lesson: the queue drops a row when it is full.", "queue")
    started.ok("harvest")
    old = "---\ntype: journal\ndate: 2001-01-01\n---\n## {}\n\n{}\n"
    started.write({"a.md": old.format("Dead End", "A second pool did not help.")})
    started.write({"b.md": old.format("Lesson", "the queue drops a row when it is full.")})
    assert [reviewed for _, reviewed in lessons(started)] == [True, True, False]
    assert not started.json("lessons", "pool")[-1]["reviewed"]


def test_notes_of_earlier_releases_count_as_reviewed(base):
    harvested = "commit: 0123456789ab\ntype: journal\ntags: [harvested]"
    for name, front in {"a": harvested, "b": "type: qa\nreviewed: false"}.items():
        base.write({f"{name}.md": f"---\n{front}\n---\n## Lesson\n\nMind {name}.\n"})
    assert [reviewed for _, reviewed in lessons(base)] == [True, True]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# A\n\nIt hung.", "# A\n\nIt hung.\n\n## Lesson\n\n@"),
        (
            "# A\n\n### Problem\n\nIt hung.\n\n---\n",
            "# A\n\n### Problem\n\nIt hung.\n\n### Lesson\n\n@\n\n---\n",
        ),
        ("---\ntype: qa\n---\n", "---\ntype: qa\n---\n\n## Lesson\n\n@\n"),
        (
            "## Problem\n\nIt hung.\n\n## Prevention\n\n<!-- The rule. -->\n\n## Related\n",
            "## Problem\n\nIt hung.\n\n## Prevention\n\n<!-- The rule. -->\n\n@\n\n## Related\n",
        ),
    ],
)
def test_any_note_can_be_given_a_lesson(base, before, after, end):
    base.write({"a.md": "\ufeff" + before.replace("\n", end)}).ok("accept", "a", "--lesson", MINE)
    assert base.read("a.md") == "\ufeff" + after.replace("@", MINE).replace("\n", end)
    assert lessons(base) == [(MINE, True)]


def test_what_accept_refuses(base):
    base.write({"LOG.md": "## 2026-01-01 A\n\nx\n\n## 2026-01-02 B\n\ny\n"})
    assert "many entries" in base.refused("accept", "LOG")
    assert "empty" in base.refused("accept", "2026-01-01-a", "--lesson", " ")
    assert "would not read" in base.refused(
        "accept", "2026-01-01-a", "--lesson", "x\n## 2026-01-05 C"
    )


@pytest.mark.parametrize(
    "author",
    [
        "dependabot[bot] <1+dependabot[bot]@users.noreply.github.com>",
        "Renovate Bot <renovate@example.com>",
        "github-actions <1+github-actions@users.noreply.github.com>",
        "releaser <bot@example.com>",
    ],
)
def test_a_bots_commit_gives_nothing(started, author):
    fix(started, CAUSE, "pool", "--author", author)
    assert started.json("harvest") == []
    assert "pool" not in started.read(started.json("new-entry", "Mine")["path"])
    assert "commit:" not in started.read(started.json("new-card", "Card")["path"])


@pytest.mark.parametrize(
    "body",
    [
        "Lesson: (#12)",
        "Root cause:\n(#12), acme/app#13",
        f"Tidy it.\n\n## Summary by CodeRabbit\n\n{CAUSE}",
        f"Tidy it.\n\n<!-- review -->\n\n{CAUSE}\n\n<!-- /review -->",
        f"Bumps [pool](https://example.com) from 1 to 2.\n\n{CAUSE}",
    ],
)
def test_a_reference_or_a_bots_text_is_no_lesson(started, body):
    fix(started, body)
    assert started.json("harvest") == []
    started.ok("new-entry")
    assert lessons(started) == []


@pytest.mark.parametrize(
    ("body", "whole"),
    [
        (
            "It hung because we **never** freed `a*b` or **kwargs.",
            r"we **never** freed `a*b` or \*\*kwargs.",
        ),
        ("**Lesson: never nest locks** in the pool.", "**never nest locks** in the pool."),
        ("Lesson:\n\n**Never nest two locks**", "Never nest two locks"),
        (
            "It hung because the\n**outer lock**\nwas taken twice.",
            "the **outer lock** was taken twice.",
        ),
        (
            "It hung because of the\nfix: a lock was taken twice.",
            "of the fix: a lock was taken twice.",
        ),
        (
            "It hung because the lock was taken twice, as in\n#12\nand before.",
            "as in #12 and before.",
        ),
        (
            "The pool hung because it waited for as many threads as size\n- 1, which never came.",
            "as size - 1, which never came.",
        ),
        (
            "Thanks to the cache, it hung because\nthe lock was stale.",
            "Thanks to the cache, it hung",
        ),
    ],
)
def test_bold_and_wrapped_text_stays_whole(started, body, whole):
    fix(started, body)
    started.ok("harvest")
    assert whole in lessons(started)[0][0]


def test_a_deleted_entry_does_not_return(started):
    fix(started)
    started.ok("harvest", "--dry-run")
    (started.root / started.json("harvest")[0]["path"]).unlink()
    assert started.json("harvest") == []
    started.commit("Record the harvest")
    started.git("rebase", "-q", "--force-rebase", "--no-keep-empty", "--signoff", "HEAD~2")
    clone = Base(started.root.parent / "clone")
    started.git("clone", "-q", started.root, clone.root)
    assert clone.json("harvest") == []
    assert len(clone.write({".kb/harvested.txt": ""}).json("harvest")) == 1


def test_a_harvest_records_the_entries_of_an_earlier_release(started):
    fix(started)
    path = started.json("harvest")[0]["path"]
    (started.root / ".kb/harvested.txt").unlink()
    assert started.json("harvest") == []
    (started.root / path).unlink()
    assert started.json("harvest") == []


def test_the_records_of_harvests_and_moves_share_their_merge_rules(started):
    fix(started)
    note = started.json("harvest")[0]["id"]
    started.ok("mv", note, "other")
    assert started.read(".kb/.gitattributes").count("merge=union") == 2
    started.ok("mv", "other", note)
    assert started.read(".kb/.gitattributes") == "harvested.txt merge=union\n"


def tied(base, *arguments):
    card = base.json("new-card", "Card", "--lesson", MINE, *arguments)["id"]
    return base.json("show", card)["front_matter"].get("commit")


def test_a_card_is_tied_to_the_fix_just_made_and_comes_back_when_that_is_undone(started):
    commit = fix(started, "Once.")
    started.ok("new-entry", "-m", "Done.")
    started.commit("Add the entry")
    assert tied(started) == commit
    assert tied(started) is None  # that fix has its card
    started.commit("Add the cards")
    started.write({"pool.py": "def pool():\n    pass\n"})
    assert MINE in [one["text"] for one in started.json("recall")["lessons"] if one["undone"]]


def test_a_card_is_not_tied_to_other_work(started):
    assert tied(started) is None
    old = started.commit("Long ago", {"a.py": "x"}, "2021-01-01T12:00:00")
    assert tied(started) is None
    fix(started, CAUSE, "theirs", "--author", "Other <other@example.com>")
    assert tied(started) is None
    fix(started)
    assert (tied(started, "--no-fix"), tied(started, "--type", "plan")) == (None, None)
    assert tied(started.write({"a.py": "uncommitted"})) is None
    assert tied(started, "--fix", old).startswith(old)
    assert "not a commit" in started.refused("new-card", "C", "--fix", "nowhere")


def test_a_card_from_an_entry_has_that_entrys_fix(journal):
    commit = fix(journal)
    note = journal.json("harvest")[0]["id"]
    assert tied(journal, "--from", note) == commit
    assert journal.json("show", "card")["reviewed"]


@COPYING
def test_people_are_left_out_of_copied_text(journal, command):
    journal.git(
        "commit", "-q", "--allow-empty", "-m", "Tidy", "--author", "Cy Young <cy@example.com>"
    )
    said = f"{CAUSE} Bo Chen <bo@example.com> and Cy Young saw it.\n\nReported-by: Bo Chen"
    fix(journal, said)
    body = journal.json("show", copied(journal, command))["body"]
    assert "taken twice" in body
    assert not any(word in body for word in ("Chen", "Young", "example.com"))
