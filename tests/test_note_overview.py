"""The lesson that stands for a note as a whole."""

import pytest

from tests.reading_pages import built, dead_links

_FILLER = "".join(
    f"## Part {n}\n\nParagraph {n} explains the design of `src/pool.py`.\n\n" for n in range(40)
)
_ASIDES = "".join(f"- Never share socket {n} between workers.\n" for n in range(5))
ESSAY = (
    "---\ndate: 2026-01-05\n---\n# A pool owns its sockets\n\n"
    f"{_FILLER}## Live runs\n\n### Gotchas\n\n{_ASIDES}"
)
ESSAY_ID = "essay#a-pool-owns-its-sockets"


def overview(base, reference):
    workspace = base.open().workspace
    return workspace.store.detail(workspace.references.note(reference)).overview


@pytest.fixture
def essay(repo):
    repo.write({"cards/essay.md": ESSAY, "src/pool.py": "pool = []\n"})
    repo.git("add", ".")
    repo.git("commit", "-qm", "Add a pool")
    return repo


def test_what_recall_hands_out_for_an_essay_can_be_shown_and_published(essay):
    assert ESSAY_ID in [x["id"] for x in essay.json("recall", "src/pool.py")["lessons"]]
    assert ESSAY_ID in [x["id"] for x in essay.json("lessons")]
    assert "Paragraph 39" in essay.ok("show", ESSAY_ID).out
    site = built(essay)
    pages = [page.read_text() for page in site.rglob("index.html")]
    assert any('id="kb-lesson-a-pool-owns-its-sockets"' in page for page in pages)
    assert any('#kb-lesson-a-pool-owns-its-sockets"' in page for page in pages)
    assert not dead_links(site)
    essay.ok("export", "out")


def test_retiring_the_overview_retires_the_note(essay):
    essay.ok("retire", ESSAY_ID)
    assert essay.read("cards/essay.md") == ESSAY.replace("05\n", "05\nstatus: retired\n", 1)
    assert overview(essay, "essay").retired
    assert essay.json("recall", "src/pool.py")["lessons"] == []


@pytest.mark.parametrize(
    ("text", "slug", "stretches"),
    [
        ("", "a", [[1, 1]]),
        ("---\ntitle: Pools\n---", "pools", [[1, 3]]),
        ("---\ntitle: Pools\n---\n# On pools\n\nText.", "on-pools", [[1, 6]]),
        ("# ???\n\nText.", "overview", [[1, 3]]),
        ("---\ntype: lesson\n---\n# Close it\n\nAlways do.", "close-it--overview", [[1, 6]]),
    ],
)
def test_every_note_has_an_overview_with_an_id_of_its_own(base, text, slug, stretches):
    base.write({"a.md": text})
    found = overview(base, "a")
    assert (found.slug, found.stretches) == (slug, stretches)
    assert base.open().workspace.references.lesson(found.id)[1] == found
    base.ok("show", found.id)


def test_the_overview_of_an_entry_covers_that_entry_alone(base):
    text = "# Log\n\n## 2026-01-01 One\n\nFirst.\n\n## 2026-01-02 Two\n\nStatus: obsolete"
    base.write({"journal.md": text})
    one, two = overview(base, "One"), overview(base, "Two")
    assert (one.headline, one.text, one.stretches, one.retired) == (
        "One",
        "First.",
        [[3, 6]],
        False,
    )
    assert two.retired


def test_a_check_with_no_lesson_is_recalled_under_an_id_that_exists(repo):
    repo.write({"cards/c.md": "---\nforbid:\n  - regex: 'eval\\('\n---\n# No eval\n", "a.py": ""})
    repo.git("add", ".")
    repo.git("commit", "-qm", "Start")
    repo.write({"a.py": "eval(text)\n"})
    (lesson,) = repo.json("recall", "--diff")["lessons"]
    assert (lesson["id"], lesson["headline"]) == ("c#no-eval", "No eval")
    assert "No eval" in repo.ok("show", lesson["id"]).out
