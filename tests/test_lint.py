import json

from tests.driving import Base
from tests.terminal import on_terminal

INVALID = "---\ntitle: a: b\n---\n"


def test_exit_statuses(base):
    assert "no notes found" in base.refused("lint")
    base.write({"a.md": INVALID})
    assert (base.run("lint").status, base.run("lint", "--strict").status) == (0, 1)
    base.write({"b.md": "[[gone]]"})
    assert base.run("lint").status == 1
    base.write({"kb.toml": '[lint]\nbroken-link = "warning"\ninvalid-front-matter = "off"'})
    assert [(f["rule"], f["severity"]) for f in base.json("lint")] == [("broken-link", "warning")]
    assert base.run("lint").status == 0


def test_text_output(base):
    base.write({"retry-storm.md": "---\naffects: [[ui, db]]\n---\nSee [[retry-strom]]."})
    assert base.run("lint").out == (
        "retry-storm.md:4:5: error broken-link: [[retry-strom]] names no note. Did you mean "
        "retry-storm?\n"
        "info unresolved-relation: 2 relations name a topic, not a note\n"
    )


def test_suggestions_among_many_names(base):
    base.write(
        {"JOURNAL.md": "".join(f"## 2026-01-01: entry {n} of many\n\nx\n\n" for n in range(1800))}
    )
    base.write({"retry-storm.md": "[[retry-strom]] [[rtery-storm]]"})
    assert [finding.suggestions[0] for finding in base.open().lint()] == ["retry-storm"] * 2


def test_ignore_comments(base):
    base.write(
        {
            "a.md": "[[a1]] <!-- kb-ignore broken-link -->\n\n<!-- kb-ignore -->\n\n[[a2]]\n"
            "[[a3]] <!-- kb-ignore broken-path -->\n"
            "[[a4]] `<!-- kb-ignore -->`",
            "b.md": "[[b1]] [x](y)\n\n<!-- kb-ignore-file broken-link -->",
            "c.md": (
                "---\n# kb-ignore invalid-front-matter\ntitle: a: b\n"
                "related: [[c1]] # kb-ignore\n---\n"
            ),
        }
    )
    assert base.findings() == ["a.md:6 broken-link", "a.md:7 broken-link", "b.md:1 broken-path"]


def test_baseline(base):
    base.write({"a.md": "[[old]] [[older]]", "b.md": INVALID}).ok(
        "lint", "--write-baseline", "--strict"
    )
    assert json.loads(base.read("kb-baseline.json"))["findings"][0] == {
        "path": "a.md",
        "rule": "broken-link",
        "target": "old",
        "count": 1,
    }
    base.write({"a.md": "Shifted.\n\n[[old]] [[older]]"}).ok("lint", "--strict")
    assert (
        "removable from the baseline: a.md broken-link older"
        in base.write({"a.md": "[[old]]"}).ok("lint").err
    )
    assert base.write({"a.md": "[[old]]\n[[old]]"}).findings() == ["a.md:2 broken-link"]
    assert "not a lint baseline" in base.write({"kb-baseline.json": "<<<<<<<"}).refused("lint")
    assert "newer kb" in base.write({"kb-baseline.json": '{"version": 99}'}).refused("lint")


def test_fix_is_certain_and_converges(base):
    before = base.write(
        {"a.md": INVALID + "[[targt]]", "target.md": "---\nrelated: [[a, target]] x\n---\n"}
    ).files()
    assert '+title: "a: b"' in base.run("lint", "--fix", "--dry-run").out
    assert base.files() == before
    base.run("lint", "--fix")
    after = before | {"a.md": b'---\ntitle: "a: b"\n---\n[[targt]]'}
    assert base.files() == after
    assert "fixed 0 files" in base.run("lint", "--fix").err


def test_near_names_are_confirmed_one_by_one(base):
    base.write({"a.md": "[[targt|one]] [[taret#H]]", "target.md": "# H"})
    assert "change [[targt]] to [[target]]?" in on_terminal(base, "lint", "--fix", typed="n\ny\n")
    assert base.read("a.md") == "[[targt|one]] [[target#H]]"


def test_ci_formats_use_paths_from_the_top_and_escape_text(repo):
    inner = Base(repo.root / "docs").write({"a, b%.md": "[[x::50%]] [[x::50%]]"})
    assert inner.run("lint", "--format", "github").out.splitlines()[0] == (
        "::error file=docs/a%2C b%25.md,line=1,col=1,title=broken-link::[[x::50%25]] names no note"
    )
    issues = json.loads(inner.run("lint", "--format", "gitlab").out)
    assert issues[0]["location"] == {"path": "docs/a, b%.md", "lines": {"begin": 1}}
    assert len({issue["fingerprint"] for issue in issues}) == 2
    (run,) = json.loads(inner.run("lint", "--format", "sarif").out)["runs"]
    result = run["results"][1]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "docs/a%2C%20b%25.md"},
        "region": {"startLine": 1, "startColumn": 12},
    }
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == "broken-link"
    assert len({r["partialFingerprints"]["primaryLocationLineHash"] for r in run["results"]}) == 2
    (run,) = json.loads(inner.write({"a, b%.md": "[[{0}]]"}).run("lint", "--format", "sarif").out)[
        "runs"
    ]
    assert run["results"][0]["message"]["text"] == "[[{{0}}]] names no note"


def test_stale_paths(repo):
    repo.commit("Add", {f"src/{name}.py": f"{name} = 1\n" * 20 for name in ("old", "gone", "kept")})
    repo.write(
        {
            "a.md": "`src/old.py`, `src/gone.py`, `src/kept.py` and `src/never.py`",
            "b.md": "Deleted `src/gone.py`, and `src/old.py` was renamed.",
            "c.md": "Files removed:\n\n- src/gone.py",
            "d.md": "Removed the cache from `src/gone.py`.",
        }
    )
    assert repo.json("lint") == []
    repo.git("mv", "src/old.py", "src/middle.py")
    repo.git("rm", "-q", "src/gone.py")
    repo.commit("Move")
    repo.json("lint")
    repo.git("mv", "src/middle.py", "src/new.py")
    repo.commit("Move again")
    assert [(f["path"], f["rule"], f["message"]) for f in repo.json("lint")] == [
        ("a.md", "stale-path", "src/old.py is now src/new.py"),
        ("a.md", "stale-path", "src/gone.py no longer exists"),
        ("d.md", "stale-path", "src/gone.py no longer exists"),
    ]


def test_cursors_globs_are_no_fault_and_get_no_quotes(base):
    rule = "---\ndescription: Prices: how\nglobs: **/*.ts,**/*.tsx\n---\n- Never round twice.\n"
    base.write({"web.mdc": rule, "web.md": rule, "kb.toml": 'sources = ["web.mdc", "web.md"]'})
    base.ok("lint", "--fix")
    assert base.read("web.mdc") == base.read("web.md") == rule
    assert not [finding for finding in base.findings() if "front-matter" in finding]
