import json
import re
import sys

import pytest

from kb.checks import cards, expressions, patterns
from kb.checks.checker import Checker
from tests.driving import PROJECT, Base

NAP = "- regex: 'nap\\('"
HEADLINE = "Never nap in a request handler"


def card(forbid, more=""):
    front_matter = f"---\n{more}forbid:\n{forbid}\n---\n"
    return front_matter + f"# Naps\n\n## Lesson\n\n{HEADLINE}, or the event loop stalls.\n"


def found(base, *arguments):
    result = base.run("check", "--json", *arguments)
    places = [f"{f['path']}:{f['line']}" for f in json.loads(result.out)]
    assert result.status == bool(places), result
    return places


def test_a_match_fails_with_the_headline_and_the_card(base):
    base.write(
        {"cards/naps.md": card(NAP) + "## Code\nnap(1)", "a.py": "\ufeffok()\r\né = nap(1)\r\n"}
    )
    status, out, _ = base.run("check")
    assert status == 1
    assert re.fullmatch(f"a.py:2:5: error forbidden: {HEADLINE}.*\\. See cards/naps.md\n", out)
    base.write({"a.py": "ok()", "picture.png": b"\0nap(1)"})
    said = base.ok("check").err
    assert said == "kb: skipped picture.png: binary\nkb: 0 errors from 1 check in 1 file\n"


def test_the_headline_is_that_of_the_lesson_about_the_check(base):
    lessons = "## Lessons\n\n- Give every socket a timeout, or a dead peer hangs the worker.\n- "
    base.write({"naps.md": card(NAP).replace("## Lesson\n\n", lessons), "a.py": "nap()"})
    assert base.json("check")[0]["message"].startswith(HEADLINE)


def test_without_checks_or_notes(base):
    assert "no notes found" in base.refused("check")
    assert "no card has a check" in base.write({"a.md": "x"}).ok("check").err


def test_which_files_are_read(repo):
    forbid = NAP + "\n  paths: ['src/**/*.py', '!old']"
    names = ["src/a.py", "src/b/c.py", "src/old/d.py", "src/e.js", "f.py", "src/ignored.py"]
    repo.write(dict.fromkeys([*names, "src/site/g.py", "src/site/.kb-output"], b"nap(\xe9)"))
    repo.write({"naps.md": card(forbid), ".gitignore": "ignored.py"})
    assert found(repo) == ["src/a.py:1", "src/b/c.py:1"]
    assert found(repo, "src/b", "f.py", "src/ignored.py") == ["src/b/c.py:1", "src/ignored.py:1"]
    assert "does not exist" in repo.refused("check", "srcs")
    assert "is outside" in repo.refused("check", "..")


def test_paths_start_at_the_top_wherever_the_root_is(repo):
    repo.write({"docs/naps.md": card(NAP + "\n  paths: src") + "## A\nnap(", "src/a.py": "nap("})
    out = Base(repo.root / "docs").run("check", "--format", "github").out
    assert re.fullmatch(
        "::error file=src/a.py,line=1,col=1,title=forbidden::.* docs/naps.md\n", out
    )
    for form in ("sarif", "gitlab"):
        assert '"src/a.py"' in Base(repo.root / "docs").run("check", "--format", form).out


@pytest.mark.parametrize(
    ("regex", "text", "lines"),
    [
        (r"^\s*print", "\n\n  print\n", [3]),
        (r"a[^x]*b", "a\nb\nab", [3]),
        (r"a(?!\s)$", "a\nb", [1]),
        (r"except:\n\s*pass", "x\r\nexcept:\r\n  pass", [2]),
        (r'[^"]*b"', "a\n" * 60_000 + 'b"', [60_001]),
    ],
    ids=range(5),
)
def test_a_regex_reads_lines_unless_it_names_a_line_end(base, regex, text, lines):
    base.write({"naps.md": card(f"- regex: '{regex}'"), "a": text})
    assert found(base) == [f"a:{line}" for line in lines]


def test_kb_allow_names_the_card(base):
    lines = [
        "nap()  # kb-allow: other, naps because of the hardware",
        "nap()",
        "/* kb-allow: Naps*/",
        "nap()",
        "nap() <!-- kb-allow: naps-->",
        "nap()  # kb-allow: naps-2",
        "nap()  # kb-allow",
    ]
    base.write({"naps.md": card(NAP), "a": "\n".join(lines)})
    assert found(base) == ["a:2", "a:6", "a:7"]


def test_retired_cards_do_not_check(base):
    base.write({"a.md": card("- regex: '('", "status: Deprecated\n"), "b.md": card(NAP)})
    base.write({"c.md": "---\nsupersedes: b\n---\n", "a.py": "nap()"})
    assert found(base) == []


def test_base_looks_only_at_added_lines(repo):
    old = "nap(1)\n" + "".join(f"line {n}\n" for n in range(9))
    repo.commit("Start", {"naps.md": card(NAP), "a.py": old, "b.py": old + "b", 'q"é x.py': ""})
    repo.git("switch", "-qc", "work")
    repo.git("mv", "b.py", "moved.py")
    repo.commit("Work", {"a.py": old + "++ b/x\nnap(2)\n", ".gitattributes": "a.py -diff"})
    repo.git("switch", "-q", "main")
    repo.commit("Clean up", {"a.py": ""})
    repo.git("switch", "-q", "work")
    repo.write({'q"é x.py': "nap(3)", "new.py": "nap(4)"})
    assert found(repo, "--base", "main") == ["a.py:12", "new.py:1", 'q"é x.py:1']
    assert "git knows no" in repo.refused("check", "--base", "--output=x")


@pytest.mark.parametrize(
    ("language", "pattern", "name", "code"),
    [
        ("Python", "time.sleep($N)", "a.py", "'time.sleep(1)'\ntime.sleep(\n  1)"),
        ("golang", "fmt.Println($A)", "a.go", "func f() {\nfmt.Println(1) }"),
        ("c", "gets($A)", "a.c", "void f() {\nif (gets(a)) {} }"),
        ("css", "color: red", "a.css", "a { color: blue;\ncolor:red; }"),
        ("js", "console.log($$$)", "a.mjs", "// console.log(1)\nconsole.log(1, 2)"),
        ("java", "new Date()", "A.java", "class A {\nDate d = new Date(); }"),
    ],
)
def test_patterns_match_syntax(base, language, pattern, name, code):
    forbid = f"- pattern: '{pattern}'\n  language: {language}"
    base.write({"naps.md": card(forbid), name: code, "other.txt": code})
    assert found(base) == [f"{name}:2"]


def test_a_pattern_with_a_context_in_a_script_without_an_ending(base):
    forbid = "- pattern: {context: 'f(shell=True)', selector: keyword_argument}\n  language: py"
    code = "shell=True\nrun(a, shell=True)"
    base.write({"naps.md": card(forbid + "\n  paths: [bin]"), "bin/go": code, "bin/a.rb": code})
    assert found(base) == ["bin/go:2"]


def test_ast_grep_knows_every_language():
    for language in patterns.LANGUAGES:
        assert patterns._parsed("a", language).text() == "a"


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("- regex: 'a('", "not a regular expression"),
        ("- regex: 'a|'", "matches every line"),
        ("- regex: '((a{999}){999}){999}'", "too large"),
        ('- regex: "\\bnap"', "single quotes"),
        ("- regex: [abc]", "single quotes"),
        ("- nap", "write it as"),
        ("- regexp: a", 'Did you mean "regex"'),
        ("- paths: [a]", "either a regex or a pattern"),
        ("- {regex: a, paths: ['[z-a]']}", "not a valid path pattern"),
        ("- {regex: a, language: c}", "goes with a pattern"),
        ("- regex: ghp_" + "a1B2" * 9, "holds a secret"),
        ("- {regex: a, paths: '*.{js,ts}'}", "no braces"),
        ("- pattern: a", "needs a language"),
        ("- {pattern: a, language: pyton}", 'Did you mean "python"'),
        ("- {pattern: 'f($A', language: python}", "not one whole"),
        ("- {pattern: '$$$', language: python}", "ast-grep cannot use it"),
        ("- {pattern: {context: a, selector: b}, language: python}", "ast-grep cannot use it"),
    ],
)
def test_a_bad_check_names_its_card_and_the_others_still_run(base, item, cause):
    base.write({"naps.md": card(f"{NAP}\n{item}"), "a.py": "nap()"})
    result = base.run("check")
    assert (result.status, result.out[:8]) == (2, "a.py:1:1")
    assert "naps.md:4: check 2 of naps cannot run" in result.err
    [finding] = cards.invalid_checks(base.open().workspace)
    assert (finding.rule, finding.line) == ("invalid-check", 4)
    assert cause in finding.message


def test_a_runaway_expression_is_stopped_once(base, monkeypatch):
    monkeypatch.setattr(expressions, "_SECONDS", 0.05)
    base.write({"naps.md": card("- regex: '(a|aa)+$'")} | dict.fromkeys("xy", "a" * 80 + "!"))
    assert base.refused("check").count("check 1 of naps cannot run: on x, it was stopped") == 1


def test_a_pattern_that_matches_all_over_a_minified_file_is_stopped(base, monkeypatch):
    monkeypatch.setattr(expressions, "_SECONDS", 0.001)
    base.write({"naps.md": card("- {pattern: f($A), language: js}"), "a.js": "f(a);" * 9000})
    assert "check 1 of naps cannot run: on a.js, it was stopped" in base.refused("check")


def test_a_check_that_cannot_run_is_never_a_pass(base, monkeypatch):
    base.write({"naps.md": card(NAP).encode("utf-16")})
    assert "naps.md has checks: not UTF-8" in base.refused("check")
    base.write({"naps.md": card("- {pattern: a, language: c}")})
    monkeypatch.setitem(sys.modules, "ast_grep_py", None)
    assert ".[patterns]" in base.refused("check")
    assert cards.invalid_checks(base.open().workspace) == []


def test_some_lines_of_an_unsaved_text(base):
    checker = Checker(base.write({"naps.md": card(NAP)}).open().workspace)
    [breach] = checker.breaches("new.py", "nap(1)\n  nap(2)", {2})
    assert (breach.span, breach.check.note.id) == ((2, 3, 2, 7), "naps")


def test_the_example_cards_catch_their_mistakes(base):
    code = "def add(item, cart=[]):\n    at = datetime.%s()\ndef fine(cart=None): ...\n"
    assert found(base.copy(PROJECT / "cards").write({"a.py": code % "utcnow"})) == [
        "a.py:1",
        "a.py:2",
    ]
