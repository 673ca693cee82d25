"""Recall for a change, in real git repositories."""

import json
import subprocess
import sys

import pytest

from kb.git import Enclosers
from tests.driving import PROJECT, Base

FILLER = "".join(f"step_{n} = stage({n})\n" for n in range(60))
BUGGY = f"{FILLER}\ndef send(job):\n    post(job)\n    return job\n\n{FILLER.replace('st', 'pl')}"
FIXED = BUGGY.replace("    post(job)\n", "    pause(jitter())\n    post(job, retries=2)\n")
ADVICE = "Spread requests out, or all clients hit the server together"
CARD = f"# Thundering herd\n\n## Lesson\n\n{ADVICE}.\n"


def recalled(base, *arguments):
    return base.json("recall", *arguments)["lessons"]


def titles(base, *arguments):
    return [lesson["title"] for lesson in recalled(base, *arguments)]


def card(title, lesson, front=""):
    return f"---\n{front}\n---\n" * bool(front) + f"# {title}\n\n## Lesson\n\n{lesson}\n"


@pytest.fixture
def code(repo):
    repo.commit("Start", {"src/mail.py": BUGGY})
    return repo


@pytest.fixture
def fixed(code):
    code.fix = code.commit("Fix", {"src/mail.py": FIXED, "cards/herd.md": CARD})
    return code


def undo(base):
    return base.write({"src/mail.py": BUGGY})


def test_undoing_a_fix_brings_its_lesson_back(fixed):
    (lesson,) = recalled(undo(fixed))
    assert lesson["reasons"] == [
        f"removes lines from {fixed.fix}, the fix that this note describes"
    ]
    assert lesson["places"] == [{"path": "src/mail.py", "line": 63, "end_line": 63}]
    assert (lesson["undone"], lesson["id"].split("#")[0]) == (True, "herd")
    assert fixed.ok("recall").out.splitlines() == [
        f"## {ADVICE}. (Thundering herd)",
        f"Why: {lesson['reasons'][0]}",
        f"Source: cards/herd.md:{lesson['sources'][0]['line']}",
        f"Id: {lesson['id']}",
    ]


@pytest.mark.parametrize(
    "text",
    [
        FIXED.replace("stage(7)", "stage(70)"),
        FIXED.replace("    p", "\tp"),
        FIXED.replace("\n", "\r\n"),
    ],
    ids=["other lines", "indentation", "line ends"],
)
def test_a_change_that_leaves_the_fix_alone_is_silent(fixed, text):
    assert fixed.write({"src/mail.py": text}).ok("recall") == (0, "", "")


def test_an_undone_fix_is_found_inside_a_larger_change(code):
    fix = "".join(f"    guard_{n}(job)\n" for n in range(8))
    code.commit("Fix", {"src/mail.py": BUGGY + fix, "cards/herd.md": CARD})
    code.write({"src/mail.py": BUGGY.replace("stage", "phase")})
    assert titles(code) == ["Thundering herd"]


def test_a_fix_that_only_removed_lines(code):
    code.commit("Fix", {"src/mail.py": BUGGY.replace("    post(job)\n", ""), "cards/h.md": CARD})
    assert recalled(undo(code))[0]["reasons"][0].startswith("puts back lines removed by")


def test_the_tie_survives_moving_and_rewording_the_card_and_moving_the_code(fixed):
    fixed.git("mv", "cards/herd.md", "cards/stampede.md")
    fixed.git("mv", "src/mail.py", "src/post.py")
    fixed.commit("Move")
    fixed.commit("Reword", {"cards/stampede.md": card("Stampede", "Never go in step.")})
    assert titles(fixed.write({"src/post.py": BUGGY})) == ["Stampede"]


def test_in_a_file_of_lessons_only_the_one_that_the_commit_added(code):
    listed = "# Lessons\n\n- Round money once, at the very end.\n- Freeze the clock in tests.\n"
    code.commit("Notes", {"LESSONS.md": listed})
    code.commit("Fix", {"src/mail.py": FIXED, "LESSONS.md": f"{listed}- {ADVICE}\n"})
    assert [lesson["headline"] for lesson in recalled(undo(code))] == [ADVICE]


def test_the_tie_survives_import(code):
    entry = "## 2026-01-0{} - {}\n\n**Lesson:** {}\n\n".format
    log = "# Log\n\n" + entry(1, "Money", "Round money once.") + entry(2, "Time", "Freeze clocks.")
    code.commit("Notes", {"LOG.md": log})
    code.commit("Fix", {"src/mail.py": FIXED, "LOG.md": log + entry(3, "Herd", ADVICE)})
    code.ok("import", "LOG.md")
    code.commit("Import")
    (lesson,) = recalled(undo(code))
    assert lesson["sources"][0]["path"] == "journal/2026-01-03-herd.md"


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_declared_commit_ties_even_in_a_bulk_of_entries(code, is_committed):
    fix = code.commit("Fix", {"src/mail.py": FIXED})
    code.write({f"cards/{n}.md": card(f"Other {n}", f"Mind rule {n} of all.") for n in range(70)})
    code.write({"cards/herd.md": card("Herd", ADVICE, f"commit: {fix}")})
    if is_committed:
        code.commit("Harvest")
    (lesson,) = recalled(undo(code))
    assert lesson["reasons"] == [f"removes lines from {fix}, the fix that this note describes"]


@pytest.mark.parametrize(
    ("message", "cited"),
    [("Fix (#41)", "PR #41"), ("Fix\n\n* 1a2b3c4d Pause first", "commit 1a2b3c4")],
)
def test_a_citation_from_before_a_squash(code, message, cited):
    code.commit(message, {"src/mail.py": FIXED})
    code.commit("Note", {"cards/herd.md": f"{CARD}\nMended in {cited}.\n"})
    assert recalled(undo(code))[0]["reasons"][0].endswith("which this note cites")


@pytest.mark.parametrize(
    "others",
    [
        {f"cards/{n}.md": card(f"Other {n}", f"Mind rule {n} of all.") for n in range(12)},
        {f"src/{n}.py": "" for n in range(80)},
    ],
    ids=["notes", "files"],
)
def test_a_bulk_commit_says_little(code, others):
    code.commit("All", {"src/mail.py": FIXED, "cards/herd.md": CARD, **others})
    assert titles(code.write({"src/mail.py": FIXED.replace("jitter()", "1")})) == []


def test_the_first_commit_ties_nothing(repo):
    repo.commit("Start", {"src/mail.py": FIXED, "cards/herd.md": CARD})
    assert titles(undo(repo)) == []


def test_a_listed_reformatting_is_seen_through(fixed):
    style = fixed.commit(
        "Style", {"src/mail.py": FIXED.replace("())", "(),)").replace("2)", "2,)")}
    )
    removed = fixed.read("src/mail.py").replace("    pause(jitter(),)\n", "")
    fixed.write({"src/mail.py": removed})
    assert titles(fixed) == []
    listed = f"# Style\r\nnonsense\r\n{'0' * 40}\r\n{fixed.git('rev-parse', style)}\r\n"
    assert titles(fixed.write({".git-blame-ignore-revs": listed})) == ["Thundering herd"]


def test_git_settings_change_nothing(fixed):
    expected = recalled(undo(fixed))
    for setting in """blame.ignoreRevsFile=missing diff.noprefix=true diff.external=false
        color.ui=always diff.context=9 format.pretty=oneline grep.lineNumber=true""".split():
        fixed.git("config", *setting.split("="))
    assert fixed.ok("recall").err == ""
    assert recalled(fixed) == expected


def test_a_shallow_clone_says_so_once_and_uses_the_other_signals(fixed, tmp_path):
    fixed.commit("More", {"cards/lines.md": card("Cited", "Keep `src/mail.py:63-64` as it is.")})
    fixed.git("clone", "-q", "--depth", "1", fixed.root.as_uri(), tmp_path / "shallow")
    shallow = undo(Base(tmp_path / "shallow"))
    assert shallow.ok("recall").err.count("shallow, so the history") == 1
    assert titles(shallow) == ["Cited"]
    shallow.git("fetch", "-q", "--unshallow")
    assert "Thundering herd" in titles(shallow)


def test_a_failure_of_git_is_not_silence(fixed):
    blob = fixed.git("rev-parse", "HEAD:src/mail.py")
    undo(fixed).write({"cards/file.md": card("File", "Mind `src/mail.py` at all times.")})
    fixed.git("add", "src")
    (fixed.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    result = fixed.ok("recall")
    assert "git diff failed" in result.err
    assert "Mind src/mail.py" in result.out
    fixed.write({".git/config": "[broken"})
    assert "bad config" in fixed.refused("recall")


def test_distinctive_words(code):
    story = "The webhook signature must be verified before the payload is parsed."
    code.commit("Notes", {"cards/hook.md": card("Hooks", story), "cards/herd.md": CARD})
    code.write({"src/hook.py": "payload = parse(webhook)\nverify(webhook.signature)\n"})
    (lesson,) = recalled(code)
    assert lesson["reasons"][0].startswith("mentions webhook")
    assert titles(code.write({"src/hook.py": "log(payload, server)\n"})) == []


def test_shared_words_come_after_exact_evidence(fixed):
    fixed.write(
        {"cards/post.md": card("Posting", "Pause with jitter, and post the job with retries.")}
    )
    assert titles(fixed.write({"src/new.py": "pause(jitter())\npost(job, retries=2)\n"})) == [
        "Posting"
    ]
    (fixed.root / "src/new.py").unlink()
    assert titles(undo(fixed)) == ["Thundering herd", "Posting"]


def test_an_essay_with_many_asides_answers_with_its_title(code):
    filler = "".join(f"## Part {n}\n\nSome more prose about `src/mail.py`.\n\n" for n in range(20))
    asides = "".join(f"- Never trust the tool number {n} with any input.\n" for n in range(5))
    head = "---\ntype: qa\ndate: 2026-01-01\n---\n# Send mail through a queue\n\n"
    code.write({"cards/essay.md": f"{head}{filler}## Live runs\n\n### Gotchas\n\n{asides}"})
    (lesson,) = recalled(code, "src/mail.py")
    assert lesson["headline"] == "Send mail through a queue"
    assert "Send mail" in code.ok("show", lesson["id"]).out


def test_words_of_a_lock_file_or_generated_file_say_nothing(code):
    code.commit("Notes", {"cards/pin.md": card("Pin", "Pin the webhook signature parser library.")})
    words = "webhook signature parser library\n"
    code.write({"yarn.lock": words, "src/made.go": f"// Code generated. DO NOT EDIT.\n{words}"})
    assert titles(code) == []
    assert titles(code.write({"src/own.go": words})) == ["Pin"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("class A:\n    async def b(\n        x,\n    ):\n\n        HERE", ("b", "A")),
        ("def a():\n    pass\nHERE", ()),
        ("func (s *Store) Load(id int) error {\n\tif x {\n\t\tHERE", ("Load",)),
        ("impl Pool {\n    pub(crate) async fn take(&self) {\n        HERE", ("take", "Pool")),
        ("export const useCart = (id) => {\n  if (id) {\n    HERE", ("useCart",)),
        ("class A {\n  public static int size(List<T> x) {\n    HERE", ("size", "A")),
        ("deploy() {\n  HERE", ("deploy",)),
    ],
)
def test_what_encloses_a_line(text, names):
    lines = text.split("\n")
    assert tuple(Enclosers(lines).names(len(lines))) == names


def test_cited_lines_come_first_and_a_cited_file_alone_says_little(code):
    code.commit(
        "Notes",
        {
            "cards/a.md": card("File", "Mind `src/mail.py` at all times."),
            "cards/b.md": card("Top", "Keep `src/mail.py:1-5` in order."),
            "cards/c.md": card("Send", "Keep `src/mail.py:62-64` and `src/b.py` brief."),
        },
    )
    assert titles(code, "src/mail.py:63")[0] == "Send"
    assert titles(code, "src/mail.py:2-3")[0] == "Top"
    assert titles(code.write({"src/mail.py": FIXED})) == ["Send"]


def test_a_file_and_its_lines_recall_the_fix_that_wrote_them(fixed):
    assert titles(fixed, "src/mail.py") == titles(fixed, "src/mail.py:63") == ["Thundering herd"]
    assert titles(fixed, "src/mail.py:10-20") == []
    (lesson,) = fixed.open().recaller.on_lines("src/mail.py", "unsaved\n" + FIXED)
    assert [(place.line, place.end_line) for place in lesson.places] == [(64, 65)]


def test_an_edit_that_is_not_on_disk(fixed):
    recaller = fixed.open().recaller
    for before in (None, "earlier = 1\n" + FIXED):
        situation = recaller.situations.of_texts("src/mail.py", before, BUGGY)
        assert [lesson.undone for lesson in recaller.recall(situation).lessons] == [True]


def test_a_change_that_adds_what_a_card_forbids(code):
    code.commit(
        "Rule", {"cards/t.md": "---\nforbid:\n  - regex: 'utcnow'\n---\n# No naive times\n"}
    )
    (lesson,) = recalled(code.write({"src/mail.py": BUGGY + "x = utcnow()\n"}))
    assert lesson["headline"] == "No naive times"
    assert lesson["reasons"] == ["src/mail.py:126 adds what this note forbids"]


def test_base_and_the_formats_for_a_pull_request(fixed):
    fixed.commit("Odd", {"cards/herd.md": CARD.replace("together", "at 100% <b>@all</b>")})
    fixed.git("checkout", "-qb", "topic")
    fixed.commit("Simplify", {"src/mail.py": BUGGY})
    assert "give --base" in fixed.ok("recall").err
    assert "use --base main" in fixed.ok("recall", "--diff", "main").err
    assert "git knows no 'mian'" in fixed.refused("recall", "--base", "mian")
    assert "git knows no" in fixed.refused("recall", "--base=--output=x")

    def printed(style):
        return fixed.ok("recall", "--base", "main", "--format", style).out

    (notice,) = printed("github").splitlines()
    assert notice.startswith("::notice file=src/mail.py,line=63,endLine=63,title=Lesson%3A Thun")
    assert "100%25" in notice
    assert "  - Where: `src/mail.py:63`\n" in printed("markdown")
    assert "<b>" not in printed("markdown")
    assert "@all" not in printed("markdown")
    assert json.loads(printed("json")) == fixed.json("recall", "--base", "main")


def test_three_lessons_at_most_unless_more_are_asked_for(code):
    rules = ("Round money once", "Freeze all clocks", "Close each file", "Pin every image")
    code.write({f"cards/{n}.md": card(r, f"{r} in `src/mail.py:63`.") for n, r in enumerate(rules)})
    found = code.write({"src/mail.py": FIXED}).json("recall")
    assert (len(found["lessons"]), found["omitted"]) == (3, 1)
    assert [len(recalled(code, "--limit", limit)) for limit in (0, 1)] == [4, 1]


def test_a_huge_change_is_bounded_and_says_what_was_skipped(fixed):
    undo(fixed).write({f"new/{n}.py": "x = 1\n" for n in range(300)})
    result = fixed.write({"a.bin": b"\0\1", "b.sql": "row\n" * 300_000}).ok("recall")
    assert ADVICE in result.out
    for said in ("a.bin: binary", "b.sql: larger than 1 MB", "199 more files: the change is too"):
        assert said in result.err


@pytest.mark.parametrize("name", ["my mail.py", "почта.py", "[id].py", "-x.py"])
def test_odd_file_names(repo, name):
    repo.commit("Start", {name: BUGGY})
    repo.commit("Fix", {name: FIXED, "cards/herd.md": CARD})
    assert recalled(repo.write({name: BUGGY}))[0]["places"][0]["path"] == name


def test_before_the_first_commit(repo):
    repo.write({"cards/a.md": card("File", "Mind `src/a.py` at all times."), "src/a.py": "x = 1\n"})
    assert recalled(repo)[0]["reasons"] == ["cites src/a.py"]


def test_a_secret_in_a_change_or_an_error_is_never_echoed(code):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    line = f"deploy token {token} rejected by upload gateway"
    code.commit("Note", {"cards/t.md": card("Tokens", f"We saw: {line}. Rotate it.")})
    code.write({"src/up.py": f"# {line}\n"})
    for arguments in ([], ["--error", line], ["--about", line], [line]):
        result = code.ok("recall", "--json", *arguments)
        assert "Rotate" in result.out or arguments == [line]
        assert token[4:20] not in result.out + result.err


def test_advice_about_a_function_that_is_gone(code):
    code.commit("Add", {"src/a.py": "def load_all(): ...\ndef save_all(): ...\n"})
    gone = card("Gone", "In `src/a.py`, call `load_all()` before `other_library_call()`.")
    code.commit(
        "Notes",
        {
            "cards/a.md": gone,
            "cards/b.md": card("Kept", "`save_all()`, src/a.py and src/b.py go together."),
        },
    )
    assert titles(code, "src/a.py") == ["Gone", "Kept"]
    code.write({"src/a.py": "def save_all(): ...\n", "CHANGELOG.md": "Dropped load_all.\n"})
    assert not any(lesson["stale"] for lesson in recalled(code, "src/a.py"))
    code.commit("Drop")
    kept, stale = recalled(code, "src/a.py")
    assert (kept["stale"], stale["stale"]) == (False, True)
    assert stale["reasons"][-1] == "stale: load_all is no longer in the code"

    def reported():
        return [(f.path, f.line, f.target) for f in code.open().lint() if f.rule == "stale-symbol"]

    assert reported() == reported() == [("cards/a.md", 5, "load_all")]
    code.write({"cards/a.md": gone.replace("load_all", "save_all")})
    assert reported() == []


def test_a_function_that_is_gone_is_reported_among_many_notes(code):
    code.commit("Add", {"src/a.py": "def load_all(): ...\n"})
    others = {f"cards/{n}.md": card("Other", f"Call `other_{n}()` first.") for n in range(301)}
    code.commit("Notes", {**others, "cards/a.md": card("Gone", "Call `load_all()` first.")})
    code.commit("Drop", {"src/a.py": ""})
    assert [f.target for f in code.open().lint() if f.rule == "stale-symbol"] == ["load_all"]


def test_a_note_about_removing_a_function_is_not_stale(code):
    code.commit("Add", {"src/a.py": "def load_all(): ...\n"})
    lesson = card("Dead", "Nothing in `src/a.py` read what `load_all()` gave.")
    code.commit("Drop", {"src/a.py": "", "cards/a.md": lesson})
    assert [lesson["stale"] for lesson in recalled(code, "src/a.py")] == [False]


def test_of_two_notes_on_a_commit_the_one_with_advice_is_first(code):
    fix = code.commit("Fix", {"src/mail.py": FIXED})
    cause = (
        f"# Cause\n\nMended in commit {fix}.\n\n## Root cause\n\nAll clients woke at one moment."
    )
    code.commit("Notes", {"cards/a.md": cause, "cards/b.md": f"{CARD}\nMended in commit {fix}.\n"})
    assert [lesson["kind"] for lesson in recalled(undo(code))] == ["lesson", "root-cause"]


def test_the_replay_scores_a_history(fixed):
    fixed.commit("Tune", {"src/mail.py": FIXED.replace("stage(7)", "stage(70)")})
    command = [sys.executable, "-m", "benchmarks.replay", fixed.root, "cards"]
    table = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, check=True).stdout
    assert "| undo | 1 | 1 | 1 | 1.00 |" in table
    assert "| ordinary | 1 |  |  | 0.00 |" in table


@pytest.mark.parametrize(
    ("text", "is_undone"),
    [
        (FIXED.replace("retries=2", "retries=3"), False),
        (FIXED.replace("jitter()", "jitter(wide=True)").replace("=2", "=2, log=True"), False),
        (FIXED.replace("    pause(jitter())\n", ""), True),
        (BUGGY.replace("post(job)", "deliver(job)"), True),
    ],
    ids=["tuned", "extended", "deleted", "replaced"],
)
def test_editing_a_fix_is_no_undo_but_dropping_it_is(fixed, text, is_undone):
    found = recalled(fixed.write({"src/mail.py": text}))
    assert [lesson["undone"] for lesson in found] == [True] * is_undone


def test_an_undone_fix_brings_a_note_that_marks_no_lesson(code):
    code.commit("Fix", {"src/mail.py": FIXED, "cards/a.md": "# The night of the herd\n\nLong ago."})
    assert titles(code, "src/mail.py") == []
    assert [lesson["headline"] for lesson in recalled(undo(code))] == ["The night of the herd"]


def test_bringing_back_a_file_that_a_fix_deleted(code):
    code.git("rm", "-q", "src/mail.py")
    code.commit("Fix", {"cards/herd.md": CARD})
    assert recalled(undo(code))[0]["reasons"][0].startswith("puts back lines removed by")


def test_unreviewed_text_needs_exact_evidence_and_comes_last(code):
    fix = code.commit("Fix", {"src/mail.py": FIXED})
    said = "Pause with jitter, and post the job with retries in `src/mail.py`."
    code.commit("Harvest", {"cards/a.md": card("Copied", said, f"commit: {fix}\nreviewed: false")})
    assert titles(code, "src/mail.py") == titles(code, "--about", said) == []
    code.write({"cards/b.md": card("Written", ADVICE, "triggers: [{regex: 'post'}]")})
    assert titles(undo(code)) == ["Written", "Copied"]
    assert "(unreviewed)" in code.ok("recall").out


RULES = ("Round money once", "Freeze all clocks", "Close each file", "Pin every image")


def test_a_small_change_shows_every_trigger_and_a_large_one_counts_the_doubtful(code):
    for n, rule in enumerate(RULES[:3]):
        code.write({f"cards/{n}.md": card(rule, f"{rule}.", f"triggers: [{{regex: 'zq{n}'}}]")})
    calls = "zq0()\nzq1()\nzq2()\n"
    found = recalled(code.write({"src/new.py": calls}))
    assert sorted(lesson["places"][0]["line"] for lesson in found) == [1, 2, 3]
    assert all(lesson["reasons"][0].startswith("its trigger `zq") for lesson in found)
    large = code.write({"src/new.py": calls + FILLER}).json("recall")
    assert (len(large["lessons"]), large["omitted"]) == (1, 2)
    assert len(recalled(code, "--limit", 0)) == 3


def test_a_trigger_that_does_not_fire_counts_against_a_guess_but_not_an_undo(fixed):
    fixed.write({"src/new.py": "# spread requests out over all clients\n"})
    (without,) = recalled(fixed, "--candidates", 1)
    fixed.ok("trigger", "herd", "--regex", "never_written")
    assert recalled(fixed, "--candidates", 1)[0]["confidence"] < without["confidence"]
    assert recalled(undo(fixed))[0]["undone"]


def test_a_dismissal_holds_for_a_guess_and_for_an_undo(fixed):
    words = "# spread requests out, or all clients hit the server together\n"
    fixed.ok("dismiss", "herd", "src/old.py", "src/mail.py")
    assert titles(undo(fixed).write({"src/old.py": words, "src/other.py": "x = 1\n"})) == []
    (lesson,) = recalled(fixed.write({"src/other.py": words}))
    assert lesson["places"][0]["path"] == "src/other.py"


def test_a_rule_applies_only_inside_its_fence(code):
    rule = "---\nglobs: web/**\n---\n- Never format a price in the browser.\n"
    code.commit("Rules", {".cursor/rules/web.mdc": rule, "kb.toml": 'sources = [".cursor/rules"]'})
    line = "function formatPrice(price) { return browser.formatPrice(price) }\n"
    assert titles(code.write({"api/price.js": line})) == titles(code, "api/price.js") == []
    code.write({"web/price.js": line})
    assert len(titles(code)) == len(titles(code, "web/price.js")) == len(titles(code, "web")) == 1


def test_a_faulty_trigger_is_named_and_costs_no_other_lesson_its_answer(fixed):
    result = (
        undo(fixed)
        .write({"cards/a.md": card("Bad", "Mind it.", "triggers: [{regex: '('}]")})
        .ok("recall")
    )
    assert ADVICE in result.out
    assert "cards/a.md:2: a trigger of a cannot run" in result.err
