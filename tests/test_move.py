import itertools
import os
import posixpath
import random

import pytest

from tests.driving import Base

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
    assert base.files() == {
        path: text.encode() for path, text in files("x/y/new.md", "new", "../..").items()
    }
    assert (base.root / "x/y/new.md").stat().st_mode & 0o777 == 0o640
    base.ok("mv", "new", "cards/old.md")
    assert base.files() == before


def test_an_id_of_its_own_stays(base):
    base.write({"old.md": "---\nid: leak\n---\n", "a.md": "[[leak]] [[old]]"}).ok(
        "mv", "leak", "new name"
    )
    assert base.files() == {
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
        ("2026-01-01-x", "y", "kb import"),
    ],
)
def test_refusals(base, reference, new, message):
    base.write(
        {
            "a.md": "---\nid: a\n---\n",
            "b.md": "---\nid: taken\nfixes: [[a]]\n---\n",
            "LOG.md": "## 2026-01-01: X\n",
            "kb.toml": 'exclude = ["skip"]',
        }
    )
    assert message in base.refused("mv", reference, new)


def test_the_baseline_and_the_settings_follow(base):
    base.write({"a.md": "[[gone]] [x](gone.md)", "kb.toml": '# Mine\nsources = ["a.md"]\n'}).ok(
        "lint", "--write-baseline"
    )
    base.ok("mv", "a", "sub/b")
    assert "removable" not in base.ok("lint").err
    assert base.read("kb.toml") == '# Mine\nsources = ["sub/b.md"]\n'


def test_an_interrupted_move_is_completed_by_running_it_again(tmp_path, monkeypatch):
    files = {
        "go/new.md": "x",
        "old.md": "Precious [a](a.md) [[old]]",
        "a.md": "[[old]] [[new]] [o](old.md)",
        "b.md": "[[old]]",
    }
    whole = Base(tmp_path / "whole").write(files)
    whole.ok("mv", "old", "sub/new")
    for stop in itertools.count():
        base, steps = Base(tmp_path / str(stop)).write(files), itertools.count()

        def stopping(act, base=base, steps=steps, stop=stop):
            def step(*paths, **options):
                if (
                    str(paths[-1]).startswith(f"{base.root}/")
                    and ".tmp" not in str(paths[-1])
                    and next(steps) == stop
                ):
                    raise KeyboardInterrupt
                return act(*paths, **options)

            return step

        with monkeypatch.context() as patch:
            for name in ("replace", "link", "unlink"):
                patch.setattr(os, name, stopping(getattr(os, name)))
            if base.run("mv", "old", "sub/new").status == 0:
                break
        assert any(b"Precious" in text for text in base.files().values())
        base.ok("mv", "old", "sub/new")
        assert base.files() == whole.files(), stop
    assert stop >= 5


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
