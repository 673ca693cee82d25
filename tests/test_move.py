import posixpath
import random

import pytest

from kb.resolve import moves
from kb.write.refactor import move

LINKING = """\
\ufeff---\r
related: ["[[OLD]]"]\r
fixes: [[x, OLD]]\r
---\r
[[OLD]] [[OLD|label]] [[OLD#Why]] ![[OLD.md]] `[[old]]` cards/old.md [[The Title]]\r
\r
| a \\| b | [[OLD\\|label]] |\r
|---|---|\r
[text](PATH#why "Title") [ref] <a href="PATH">x</a>\n\
\r
[ref]: <PATH>\r
[OLD]: PATH 'The Title'"""


def without_records(base):
    return {name: data for name, data in base.files().items() if not name.startswith(".kb/")}


def test_every_kind_of_link_follows_and_no_other_byte_changes(base):
    own = (
        "---\nid: 'OLD'\ntitle: The Title\n---\n## Why\n"
        "[[OLD#Why]] [[#Why]] [a](UP/a.md) ![i](UP/i.png) [no](UP/gone.md)"
    )

    def files(path, name, up):
        linking = LINKING.replace("OLD", name).replace("PATH", path)
        return {"a.md": linking, "i.png": "", path: own.replace("OLD", name).replace("UP", up)}

    base.write(files("cards/old.md", "old", ".."))
    (base.root / "cards/old.md").chmod(0o640)
    before = base.files()
    assert base.json("mv", "old", "x/y/new", "--dry-run") == {
        "path": "x/y/new.md",
        "changed": ["a.md", "x/y/new.md"],
    }
    assert base.files() == before
    base.ok("mv", "old", "x/y/new")
    assert without_records(base) == {
        path: text.encode() for path, text in files("x/y/new.md", "new", "../..").items()
    }
    assert (base.root / "x/y/new.md").stat().st_mode & 0o777 == 0o640
    base.ok("mv", "new", "cards/old.md")
    assert base.files() == before


def test_an_id_of_its_own_stays(base):
    base.write({"old.md": "---\nid: leak\n---\n", "a.md": "[[leak]] [[old]]"}).ok(
        "mv", "leak", "new name"
    )
    assert without_records(base) == {
        "new name.md": b"---\nid: leak\n---\n",
        "a.md": b"[[leak]] [[new name]]",
    }


def test_other_links_keep_their_meaning(base):
    base.write(
        {
            "go/setup.md": "x",
            "ruby/old.md": "x",
            "ruby/a.md": "[[setup]] [[old]]",
            "b.md": "[[setup]] [[old]]",
        }
    )
    assert "Pinned as [[go/setup]]" in base.ok("mv", "old", "setup").err
    assert base.targets("a") == base.targets("b") == ["go/setup", "ruby/setup"]


@pytest.mark.parametrize(
    ("reference", "new", "message"),
    [
        ("a", "b", "already exists"),
        ("a", "taken", 'has the id "taken"'),
        ("a", "../out", "outside"),
        ("a", "what?", "not a name"),
        ("a", "x#y", "not a name"),
        ("a", "aux", "not a name"),
        ("a", "one, two", "without commas"),
        ("a", "skip/a", "not among the sources"),
        ("a", "B", "on Windows and macOS"),
        ("a", "Notes/a", "on Windows and macOS"),
        ("a", "kb.toml/a", "is a file"),
        ("a", "x" * 300, "255 bytes"),
        ("a", "", "empty"),
        ("a", "private/", "ignored by git"),
        ("a", "site/deep/", "in site, a folder that kb does not read"),
        ("a", "node_modules/a", "not among the sources"),
        ("notes", "notes/inner", "into itself"),
        ("notes", "private/notes", "ignored by git"),
        ("notes", "shown", "would read and publish it"),
        (".git/", "x", "belongs to git"),
        ("site", "x", "no note is named"),
        ("../", "x", "not a folder inside"),
        ("2026-01-01-x", "y", "kb import"),
    ],
)
def test_refusals(repo, reference, new, message):
    repo.write(
        {
            "a.md": "---\nid: a\n---\n",
            "b.md": "---\nid: taken\nfixes: [[a]]\n---\n",
            "LOG.md": "## 2026-01-01: X\n",
            "kb.toml": 'exclude = ["skip"]',
            ".gitignore": "private/\nnotes/mine.md",
            "notes/n.md": "",
            "notes/mine.md": "",
            "site/.kb-output": "",
        }
    )
    assert message in repo.refused("mv", reference, new)


def test_the_baseline_and_the_settings_follow(base):
    base.write({"a.md": "[[gone]] [x](gone.md)", "kb.toml": '# Mine\nsources = ["a.md"]\n'}).ok(
        "lint", "--write-baseline"
    )
    base.ok("mv", "a", "sub/b")
    assert "removable" not in base.ok("lint").err
    assert base.read("kb.toml") == '# Mine\nsources = ["sub/b.md"]\n'


def test_a_source_that_git_ignores_can_be_moved_in(repo):
    repo.write({"mine/a.md": "", ".gitignore": "mine/", "kb.toml": 'sources = ["mine"]'})
    repo.ok("mv", "a", "mine/sub/b")


def test_a_folder_moves_with_all_that_is_in_it(base):
    def files(at, up):
        return {
            f"{at}/a.md": f"[b](sub/b.md) ![](./i.png) [[b]] [top]({up}/top.md) [here](.) [[gone]]",
            f"{at}/sub/b.md": f"[a](../a.md) [[../a]] [src]({up}/../src.py)",
            f"{at}/i.png": "",
            f"{at}/old.md": "Excluded",
            "src.py": "",
            "top.md": f"[[{at}/a]] [[b]] ![[{at}/i.png]] [f]({at}/) [s]({at}/sub) ![](/{at}/i.png)",
            "kb.toml": f'exclude = [\n  "{at}/old.md", # Mine\n]\nCards-Dir = "{at}/sub"\n',
        }

    base.write(files("x/one", "../..")).ok("lint", "--write-baseline")
    before = base.files()
    assert base.json("mv", "x/one", "y/z/two")["path"] == "y/z/two"
    expected = {path: text.encode() for path, text in files("y/z/two", "../../..").items()}
    assert base.files() == expected | {"kb-baseline.json": base.files()["kb-baseline.json"]}
    assert not (base.root / "x").exists()
    assert "removable" not in base.ok("lint").err
    base.ok("mv", "y/z/two/", "x/one")
    assert base.files() == before


def test_a_note_comes_before_a_folder_of_its_name(base):
    base.write({"go.md": "", "go/a.md": "", "kb.toml": 'sources = ["go", "go.md"]'})
    assert base.json("mv", "go", "golang")["path"] == "golang.md"
    assert base.json("mv", "go/", "lang")["path"] == "lang"
    assert base.read("kb.toml") == 'sources = ["lang", "golang.md"]'


def test_emptied_folders_go_unless_the_settings_list_them(base):
    base.write({"a/b/c/n.md": "", "z/m.md": "", "kb.toml": 'sources = ["a", "z"]'})
    base.ok("mv", "n", "z")
    assert list((base.root / "a").iterdir()) == []


def test_dangling_symlinks_are_mentioned(repo):
    repo.write({"d/a.md": "", "x.txt": "", "kb.toml": 'sources = ["d"]'})
    links = {"README.md": "d/a.md", "d/out": "../x.txt", "d/in": "a.md", "other": "x.txt"}
    for link, target in links.items():
        (repo.root / link).symlink_to(target)
    assert [line for line in repo.ok("mv", "d", "e/f").err.split("\n") if "dangling" in line] == [
        "kb: the symlink README.md is left dangling. It should lead to e/f/a.md",
        "kb: the symlink e/f/out is left dangling. It should lead to x.txt",
    ]


def test_a_change_of_letter_case_reaches_the_links_and_git(repo):
    repo.write({"d/pool.md": "", "a.md": "[[pool]] [p](d/pool.md)"})
    repo.git("config", "core.ignoreCase", "true")
    assert "git rm -r --cached" in repo.ok("mv", "pool", "Pool").err
    repo.ok("mv", "d", "D")
    assert without_records(repo) == {"D/Pool.md": b"", "a.md": b"[[Pool]] [p](D/Pool.md)"}


def test_comments_that_allow_a_check_are_mentioned(base):
    base.write({"a.md": "---\nforbid:\n- regex: x\n---\n"})
    assert '"kb-allow: a" in the code to b' in base.ok("mv", "a", "b").err


def test_former_ids_are_recorded(base):
    def former():
        return moves.former_ids(base.open().workspace.settings)

    base.write({"a.md": "", "x/n.md": "", "plan.md": "---\ndraft: true\n---\n"})
    for old, new in (("a", "b"), ("b", "c"), ("c", "y/"), ("plan", "public")):
        base.ok("mv", old, new)
    assert former() == {"a": "y/c.md", "b": "y/c.md"}
    base.ok("mv", "c", "b")
    assert former() == {"a": "y/b.md"}
    base.ok("mv", "b", "n")
    assert former() == {"a": "y/n.md", "b": "y/n.md", "n": "x/n.md"}
    base.write({moves.FILE: '{"version": 2}'})
    assert "newer kb" in base.refused("mv", "y/n", "m")


def test_the_records_of_two_branches_merge(repo):
    repo.commit("Start", {"a.md": "a", "b.md": "b"})
    for branch, old in (("one", "a"), ("two", "b")):
        repo.git("switch", "-qc", branch, "main")
        repo.ok("mv", old, branch)
        repo.commit(branch)
    repo.git("merge", "one")
    assert moves.former_ids(repo.open().workspace.settings) == {"a": "one.md", "b": "two.md"}


def test_planning_uses_unsaved_texts_and_writes_nothing(base):
    before = base.write({"a.md": "", "b.md": "saved"}).files()
    planned = move.plan(base.open().workspace.changed({"b.md": "é [[a]]"}), "a", "c")
    assert planned.rename == ("a.md", "c.md")
    assert planned.rewrites[0] == ("b.md", "é [[a]]".encode(), "é [[c]]".encode())
    assert base.files() == before


def test_secrets_stay_in_the_file_and_out_of_the_diff(base):
    token = "ghp_" + "a1B2" * 9
    text = f"---\ntitle: a: {token}\n---\n{token} [[a]] [log](UPlogs/{token}.txt)"
    base.write({"a.md": text.replace("UP", "")})
    for command in (("mv", "a", "x/"), ("lint", "--fix")):
        assert token not in base.run(*command, "--dry-run").out
        base.run(*command)
    assert base.read("x/a.md") == text.replace("UP", "../").replace(f"a: {token}", f'"a: {token}"')


@pytest.mark.parametrize(
    ("sign", "old", "given", "new", "was", "now"),
    [
        (
            ".obsidian/app.json",
            "cards/Pool leak.md",
            "deep/er/Pool drain",
            "deep/er/Pool drain.md",
            "[a](Pool%20leak) [b](<Pool leak.md#h>) [c](cards/Pool%20leak.md) "
            "[d](../cards/Pool%20leak.md)",
            "[a](Pool%20drain) [b](<Pool drain.md#h>) [c](deep/er/Pool%20drain.md) "
            "[d](../deep/er/Pool%20drain.md)",
        ),
        (
            ".obsidian/app.json",
            "x/a.md",
            "work/other",
            "work/other.md",
            "[o](other.md) [[other]]",
            "[o](y/other.md) [[y/other]]",
        ),
        (
            "dendron.yml",
            "work/shop.db.md",
            "shop.sql",
            "work/shop.sql.md",
            "[[shop.db|shop.db]] [[the db|shop.db#h]] ![[dendron://main/shop.db]]",
            "[[shop.db|shop.sql]] [[the db|shop.sql#h]] ![[dendron://main/shop.sql]]",
        ),
        (
            "logseq/config.edn",
            "pages/shop___billing.md",
            "shop/invoices",
            "pages/shop___invoices.md",
            "[[shop/billing]] [[Shop/Billing]]",
            "[[shop/invoices]] [[shop/invoices]]",
        ),
    ],
    ids=["obsidian", "obsidian-pin", "dendron", "logseq"],
)
def test_each_dialect_keeps_its_own_spelling(base, sign, old, given, new, was, now):
    base.write({sign: "", old: "## h", "work/n.md": was, "y/other.md": "---\nid: x1\n---\n"})
    assert base.json("mv", old, given)["path"] == new
    assert base.read("work/n.md") == now


FOLDERS = ["", "a", "a/b", "c d"]


def generated(chance, names):
    paths = list(
        dict.fromkeys(posixpath.join(chance.choice(FOLDERS), name) + ".md" for name in names)
    )

    def link(source):
        target = chance.choice(paths)
        relative = posixpath.relpath("/" + target, "/" + posixpath.dirname(source))
        stem = posixpath.basename(target)[:-3]
        forms = [
            f"[[{stem}]]",
            f"![[{stem}#H]]",
            f"[[{stem}|é]]",
            f"[[/{target[:-3]}]]",
            f"[[./{relative}]]",
        ]
        forms += [
            f"[t]({relative.replace(' ', '%20')}#h)",
            f"[t](<./{relative}>)",
            f"[t](/{target.replace(' ', '%20')})",
            "[[missing]]",
        ]
        return chance.choice(forms)

    files = {}
    for path in paths:
        front = (
            f"---\nid: {posixpath.basename(path)[:-3]}\n---\n"
            if chance.random() < 0.3 and len(set(names)) == len(names)
            else ""
        )
        text = (
            f"{front}## H\n\n> - {link(path)} and\n>   {link(path)}\n\n"
            f"| {link(path).replace('|', chr(92) + '|')} |\n|-|\n"
        )
        files[path] = text.replace("\n", chance.choice(["\n", "\r\n"]))
    return files


@pytest.mark.parametrize("seed", range(60))
def test_any_move_keeps_every_link(base, seed):
    chance, collide = random.Random(seed), seed % 2
    names = (
        chance.choices(["x", "y", "z"], k=6) if collide else ["x", "y", "z", "café", "two words"]
    )
    before = base.write(generated(chance, names)).files()
    old = chance.choice(sorted(before))
    free = [
        posixpath.join(f, n) + ".md"
        for f in FOLDERS
        for n in (["x", "y"] if collide else ["fresh", "né w"])
    ]
    new = chance.choice([path for path in free if path not in before])
    was = base.meanings()
    base.ok("mv", "/" + old, "./" + new)
    now = base.meanings()
    for path, targets in was.items():
        for (target, line), found in zip(targets, now[new if path == old else path], strict=True):
            assert target is None or found == (new if target == old else target, line)
    if not collide:
        base.ok("mv", "/" + new, "./" + old)
        assert base.files() == before


@pytest.mark.parametrize("seed", range(20))
def test_any_move_of_a_folder_keeps_every_link(base, seed):
    chance = random.Random(seed)
    base.write(generated(chance, chance.choices("xyzw", k=7)) | {"a/b/keep.md": ""})
    old, new = chance.choice(["a", "a/b"]), chance.choice(["e", "e/f g/h", "c d/i"])
    was = base.meanings()
    base.ok("mv", old + "/", "./" + new)
    now = base.meanings()

    def moved(path):
        return new + path[len(old) :] if path.startswith(old + "/") else path

    for path, targets in was.items():
        for (target, line), found in zip(targets, now[moved(path)], strict=True):
            assert target is None or found == (moved(target), line)


def test_a_move_and_back_restores_sibling_paths_and_names_that_are_also_a_title(base):
    files = {
        "a/x/lint.md": "[s](s.md) [[./s]]",
        "a/x/s.md": "",
        "t.md": "# Lint",
        "u.md": "[[lint]]",
    }
    before = base.write(files).files()
    base.ok("mv", "a/x/lint.md", "a/y/other.md")
    base.ok("mv", "other", "a/x/lint.md")
    assert base.files() == before
