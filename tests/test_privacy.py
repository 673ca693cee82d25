"""Nothing private reaches any byte of the site or the export."""

import gzip
import os
import random
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.site.privacy.comments import without_comments
from kb.site.privacy.published import published
from tests.driving import BIN, Base
from tests.reading_pages import Html, body_of, dead_links

PNG = b"\x89PNG\r\n\x1a\n"
TOKEN = "ghp_" + "hush" + "A1b2C3d4" * 4
DRAFT = (
    "---\nDraft: Yes\ntitle: hush title\naliases: [hush alias, hush计划]\n"
    "tags: [hush]\ntriggers: [{paths: [src/a.py, hush/*]}]\n"
    "supersedes: n0\n---\n"
    "[[n0]] [[hush-wanted]] src/hush.py src/a.py ![](hush-own.png)\n\n"
    "## Hush part\n\n## Lesson\n\nhush\n\n- [ ] hush"
)
# Each can stand wherever a few words can.
PRIVATE_WORDS = [
    "[[hush-draft]]",
    "[[hush title]]",
    "[[Hush Alias|hush alias]]",
    "[[hush-draft#Hush part]]",
    "![[hush-draft]]",
    "[hush-draft](hush-draft.md)",
    '[the plan](./hush-draft.md#hush-part "hush")',
    "[the plan][hush-draft]",
    '<a href="hush-draft.md#hush">the plan</a>',
    '<a href="hush-draft.md">Hush <b>title</b></a>',
    "<A title='hush > title' HREF = hush-draft.md>the plan</A>",
    '<img alt="hush" src="hush-picture.png">',
    "[Hu*sh* title](hush-draft.md)",
    "[See the hush alias](hush-draft.md)",
    "[hush](hush-draft.md)",
    "[On hush part](hush-draft.md#hush-part)",
    "[a `]` hush title](hush-draft.md)",
    "[About hush contents](hush-ignored.md)",
    "[见hush计划书](hush-draft.md)",
    "hush-draft.md",
    "[[hush-ignored]]",
    "[the plan](hush-ignored.md)",
    "`hush-ignored.md`",
    "[[hush-in-module]]",
    "![hush-picture](hush-picture.png)",
    "![[hush-picture.png]]",
    "![](module/hush-picture2.png)",
    "<!-- hush, see n1.md, src/hush.py and #987654 [[hush-gone]] -->",
    "%%hush #hush n1.md src/hush.py%%",
    "word%%hush%%",
    "部署%%hush%%完成",
    "v2%% hush %%",
    "v2%% hush 5%%",
    "100%% sure %%hush 12%%",
    "in 2024%% hush %% it was 50%% more",
    "50%% more in v2%%(hush)%% and 60%% less",
    "50%% more %% hush %% and 60%% less",
    "%% hush 50%% hush %% words",
    "v2%% hush 50%% hush %% words v3%% hush %%",
    TOKEN,
    TOKEN.replace("_", "_<!-- -->"),
    "https://me:hush4Xq9z@example.com/",
]
PRIVATE_BLOCKS = [
    "<!--\n\nhush n1.md\n\n## Lesson\n\nhush\n\n- [ ] hush\n-->",
    "%%\n\nhush [[n1]]\n\n%%",
    "Words %% hush\n\nhush src/hush.py %% words",
    "Words <!-- hush\n\nhush n1.md --> words",
    "> <!-- hush\n> hush -->\n> Quoted.",
    "%%\nhush\n%% words",
    "甲%%hush\n\nhush%%乙",
    "Words %% hush\n\n%% hush %% hush\n\nhush %% words",
    "- <!-- hush\n\nhush --> words",
    "**Lesson:** Mind it.\n<!-- kb-trigger: {paths: [hush-draft.md, src/*, 'hush-dir/**']} -->",
    "**Lesson:** Go.\n<!-- kb-trigger: {regex: 'hush-draft\\.md', except: [hush-ignored.md]} -->",
    f"**Lesson:** Mind it.\n<!-- kb-trigger: {{error: {TOKEN}}} --> <!-- kb-trigger: hush -->",
    "Words %% a\n\n<!-- kb-trigger: {paths: [src/hush.py]} -->\n\nb %% words",
    "| a | b |\n|-|-|\n| ` | <!-- hush --> ` |",
]
PLACES = [
    "Words {} and [[n1]] words.",
    "## On {}\n\nWords.",
    "## Lesson: about {}\n\nAlways {} in src/a.py.",
    "**Dead end:** {} fails.",
    "**Problem:** The {} failed.\n\n**Lesson:** Mind it. (Retired: see {})",
    "- [ ] Do {}",
    "> [!note] Mind {}\n> It {}.",
    "| a |\n|-|\n| b |\n\n1. {}",
    "Words.[^1]\n\n[^1]: {}",
]
FRONT = [
    "title: After [[hush-draft]]",
    "summary: See [[hush title]] and [that](hush-draft.md) <!-- hush -->",
    "related: [[hush-draft]]",
    "related: [n1, hush-draft]",
    "component: [[n1, hush-draft]]",
    "superseded_by: hush-draft",
    "summary: a%%hush%% <a href='hush-draft.md'>hush title</a>",
    "description: >\n  A `tick\nsummary: >\n  [[hush\n  title]] `x`",
    "supersedes: hush-draft#Hush part",
    "related: [hush alias]",
    "triggers: [{paths: [hush-draft.md, '!hush-picture.png']}] # hush",
    "status: superseded by [[hush-draft]] because of [[hush title]]",
    "owner: hush",
    "# hush: see src/hush.py",
    "severity: high # hush, src/hush.py",
    f"symptoms: [{TOKEN}]",
]


def publish(base, command):
    out = base.root.parent / "out"
    said = base.ok(command, *["--out"][: command == "build"], out).err
    return out, said


def holding(out, word=b"hush"):
    def unpacked(data):
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data

    files = Base(out).files()
    return [name for name in files if word in (name.encode() + unpacked(files[name])).lower()]


def plant(repo, seed):
    pick = random.Random(seed).choice
    pairs = [(words, pick(PLACES)) for words in PRIVATE_WORDS for _ in range(2)]
    files = {}
    for n, (words, place) in enumerate(pairs):
        blocks = [
            place.format(words, words),
            PRIVATE_BLOCKS[(n + seed) % len(PRIVATE_BLOCKS)],
            "Public.",
            "[hush-draft]: hush-draft.md",
        ]
        title = f"# Note {n} {pick(PRIVATE_WORDS)}"
        files[f"n{n}.md"] = f"---\ntags: [t]\n{FRONT[n % len(FRONT)]}\n---\n" + "\n\n".join(
            [title, *blocks]
        )
    entries = (f"## 2026-01-01: On {words}\n\n**Lesson:** {words}\n\n" for words in PRIVATE_WORDS)
    files["JOURNAL.md"] = "".join(entries) + "[hush-draft]: hush-draft.md\n"
    files["2026-01-02-talk-on-hush-draft.md"] = "# Talk on [[hush-draft]]\n\n## On [[hush-draft]]"
    files["links.md"] = (
        "[[Talk on hush-draft#On hush-draft]] [[2026-01-01-on-hush-draft]] "
        "[x](JOURNAL.md#2026-01-01-on-hush-draft)"
    )
    module = Base(repo.root / "module").write({".gitignore": "hush*", "shown.md": "Shown."})
    module.git("init", "-q")
    module.commit("Start")
    repo.commit("Start", files | {"hush-draft.md": DRAFT, "src/a.py": "", "hush-own.png": PNG})
    repo.write(
        {
            ".gitignore": "hush-ignored.md\nhush-picture.png\nhush-dir/",
            "hush-ignored.md": "# Hush contents",
        }
    )
    repo.write({"hush-picture.png": "hush", "hush-dir/a.py": ""})
    module.write({"hush-in-module.md": "hush", "hush-picture2.png": "hush"})


@pytest.mark.parametrize(("command", "seed"), [("build", 1), ("export", 2), ("export", 3)])
def test_no_planted_word_is_published(repo, command, seed):
    plant(repo, seed)
    out, said = publish(repo, command)
    assert holding(out) == []
    assert holding(out, b"987654") == []
    assert holding(out, b"applies when") and holding(out, b"recurring trouble")
    assert len(holding(out, b"public.")) >= 2 * len(PRIVATE_WORDS)
    assert "withheld 1 file: hush-draft.md (private)" in said
    if command == "build":
        assert dead_links(out) == []
        assert body_of(out, "links").count('<a class="kb-link"') == 3


@given(st.lists(st.tuples(st.sampled_from(PLACES), st.sampled_from(PRIVATE_BLOCKS)), max_size=5))
def test_taking_comments_out_keeps_every_other_line_in_its_place(parts):
    blocks = [
        f"{place.format(*['a <!-- hush --> %%hush%% b'] * 2)}\n\n{block}" for place, block in parts
    ]
    text = "\n\nKept.\n\n".join(blocks)
    after = without_comments(text)[0]
    assert "hush" not in after
    kept = [[line == "Kept." for line in version.split("\n")] for version in (text, after)]
    assert kept[0] == kept[1]


@pytest.mark.parametrize(
    "text",
    [
        "`<!-- a -->` and ``%% ` %%``",
        "```\n<!-- a -->\n%% a %%\n```",
        "    <!-- a -->",
        "\\<!-- a --> and 100%% of 50%%",
        'printf("%d%% of %.1f%%, {n}%%")',
        "- a\n\n  ```\n  <!-- a -->\n  ```\n> ~~~\n> %% a %%",
        "| a |\n|-|\n| `<!-- a -->` |",
        "<https://example.com/%%b%%>",
        "[a](https://example.com/%%b%%)",
        "%%time\n\nWords <!-- never closed",
        "---\ntitle: Fix #12\nsummary: 'a # b'\ntags: [#a, #b]\nnote: |\n  # Heading\n---\n",
    ],
)
def test_what_only_looks_like_a_comment_stays(text):
    assert without_comments(text) == (text, 0)


def test_a_comment_leaves_its_surroundings_as_they_were(base):
    text = "One\n%%c%%\ntwo.\n\n- a\n  <!-- c -->\n- b\n\n<!--\n    c\n> c\n-->\n\nEnd.\n\n%%\nhush"
    out, said = publish(base.write({"a.md": text}), "build")
    body = "".join(body_of(out, "a").split())
    assert "<p>Onetwo.</p><ul><li>a</li><li>b</li></ul><p>End.</p></div>" in body
    assert "a.md:16: a comment is never closed" in said


@pytest.mark.parametrize(
    "text",
    [
        "{} <!-- kb-ignore secret: quiet -->",
        "<!-- quiet kb-ignore secret -->\n{}",
        "%% kb-ignore secret quiet %%\n{}",
        "<!-- kb-ignore-file secret, quiet -->\n\nWords.\n\n{}",
        "---\nsummary: {} # kb-ignore secret\n---\n%%quiet%%",
    ],
)
def test_a_secret_that_was_let_through_stays(base, text):
    public = published(base.write({"a.md": text.format(TOKEN)}).open().workspace).workspace
    shown = "\n".join(public.masked_texts.lines("a.md"))
    assert TOKEN in shown
    assert "quiet" not in shown


def test_a_label_stays_unless_it_is_the_name(base):
    text = "[[hush-draft|*the* plan]], [[hush-draft|Hush title]], [![p](p.png)](hush-draft.md)"
    out, _ = publish(base.write({"hush-draft.md": DRAFT, "a.md": text, "p.png": PNG}), "build")
    assert "<p><em>the</em> plan, private note, <img" in body_of(out, "a")


@pytest.mark.parametrize("link", ["[[plan|{}]]", "[{}](plan.md)", '<a href="plan.md">{}</a>'])
@pytest.mark.parametrize("label", ["Zebra takeover", "The zebra takeover now", "Quux", "capture"])
def test_no_name_of_a_private_note_stays_as_a_label(base, link, label):
    draft = "---\ndraft: true\nid: capture\naliases: [Quux]\n---\n# Zebra takeover of 2026"
    base.write({"plan.md": draft.removesuffix(" of 2026" * ("now" in label))})
    public = published(base.write({"a.md": f"See {link.format(label)}."}).open().workspace)
    assert public.workspace.texts.lines("a.md") == ["See private note."]


def test_the_old_path_of_a_draft_does_not_lead_to_its_new_name(repo):
    repo.commit("Start", {"cards/old.md": DRAFT, "a.md": "See cards/old.md."})
    repo.git("mv", "cards/old.md", "cards/hush.md")
    assert holding(publish(repo, "export")[0]) == []


@pytest.mark.parametrize("is_committed", [True, False])
def test_only_a_name_that_was_public_becomes_an_old_address(repo, is_committed):
    def text(n):
        return "".join(f"Line {line} of note {n * 111}, {'abcde'[n] * 20}.\n" for line in range(9))

    old = ["hush a.md", "unread/hush-b.md", "on-hush-draft.md", "known.md"]
    files = {name: text(n) for n, name in enumerate(old)}
    files["hush a.md"] = "\ufeff---\r\ndraft: true\r\n---\r\n" + text(0)
    repo.commit("Start", files | {"kb.toml": 'exclude = ["unread/"]', "hush-draft.md": DRAFT})
    for n, name in enumerate(old):
        repo.git("mv", name, f"n{n}.md")
    repo.write({"n0.md": text(0)})
    if is_committed:
        repo.commit("Publish")
    assert set(repo.open().workspace.history.changes) == set(old)
    out, _ = publish(repo, "build")
    assert holding(out) == []
    assert (out / "notes/known/index.html").exists()


def test_a_root_that_git_ignores_as_a_whole_is_published(repo):
    repo.commit("Start", {".gitignore": "mine/"})
    for root in ("mine", "mine/deeper"):
        out, _ = publish(Base(repo.root / root).write({"a.md": "Shown."}), "export")
        assert holding(out, b"shown.")


def test_a_note_that_changes_while_kb_works_is_read_again(base):
    workspace = base.write({"a.md": "Shown."}).open().workspace
    base.write({"a.md": "---\ndraft: true\n---\nhush"})
    assert published(workspace).workspace.store.notes == []


def test_in_dendron_the_label_comes_first(base):
    notes = {
        "hush-draft.md": DRAFT,
        "a.md": "---\ntitle: On [[it|hush-draft]]\n---\n[[a plan|hush-draft]]",
    }
    public = published(base.write(notes | {"dendron.yml": ""}).open().workspace).workspace
    assert public.texts.lines("a.md")[1::2] == ["title: On it", "a plan"]


def test_a_doubtful_draft_is_withheld_with_a_warning(base):
    out, said = publish(base.write({"a.md": "---\ndraft: maybe\n---\nhush", "b.md": "x"}), "export")
    assert holding(out) == []
    assert "warning: a.md:2:" in said


@pytest.mark.parametrize("command", ["build", "export"])
def test_nothing_from_outside_the_root_and_no_source_file(base, command):
    outside = Base(base.root.parent).write({"outside.png": "hush", "outside.md": "hush"})
    text = (
        "![](used.png) ![](../outside.png) ![](link.png) ![](fake.png) [s](src/a.py) "
        "![[a.py]] ![[link]] <img src='../outside.png'>"
    )
    base.write({"a.md": text, "used.png": PNG, "unused.png": "hush", "src/a.py": "hush"})
    os.symlink(outside.root / "outside.png", base.root / "link.png")
    os.symlink(outside.root / "outside.md", base.root / "link.md")
    os.symlink("src/a.py", base.root / "fake.png")
    out, _ = publish(base, command)
    assert holding(out) == []
    assert [data for name, data in Base(out).files().items() if "attachments/" in name] == [PNG]


def test_an_ignored_source_folder_is_read_but_withheld(repo):
    repo.commit("Start", {"kb.toml": 'sources = ["cards", "mine"]', ".gitignore": "mine/"})
    repo.write({"cards/a.md": "![](link.png)", "mine/b.md": "hush", "mine/p.png": "hush"})
    os.symlink("../mine/p.png", repo.root / "cards/link.png")
    out, said = publish(repo, "export")
    assert len(repo.open().notes) == 2
    assert holding(out) == []
    assert "mine/b.md (ignored by git)" in said


@pytest.mark.parametrize("command", [["build"], ["export", "out"]])
def test_nothing_is_published_when_git_cannot_say_what_it_ignores(repo, command, monkeypatch):
    repo.commit("Start", {"a.md": "x"})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    message = repo.refused(*command)
    assert "cannot tell which notes git ignores" in message
    assert "dubious ownership" in message


def test_the_plugin_withholds_what_mkdocs_hides(base):
    settings = "exclude_docs: |\n  inner/\ndraft_docs: |\n  hush-*.md\n"
    base.write(
        {
            "mkdocs.yml": f"site_name: Mine\ntheme: material\nplugins: [search, kb]\n{settings}",
            "docs/index.md": "# Welcome",
            "docs/inner/hush.md": "hush",
            "docs/inner/p.png": "hush",
            "docs/hush-soon.md": "hush",
            "docs/setup.md": "Open `postgres://app:hush4Me@db/shop`.",
            "cards/a.md": "Shown. [[hush-soon]] ![](../docs/inner/p.png)",
        }
    )
    subprocess.run([BIN / "mkdocs", "build", "-q", "--strict"], cwd=base.root, check=True)
    assert holding(base.root / "site") == []
    assert "Shown. private note" in Html(base.root / "site/kb/notes/a/index.html").text
