"""The words by which kb recognises the parts of a note. The `words` setting extends them."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple


def _listed(text: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in text.split(","))


# Plurals and hyphens make no difference. A final `*` lets more words follow.
MARKERS: dict[str, tuple[str, ...]] = {
    "lesson": _listed("""
        prevention*, future prevention, preventing recurrence, how to prevent*, how to avoid*, rule,
        rule of thumb, rule going forward, guidance, gotcha, pitfall, insight, learning, learned,
        takeaway, take away, lesson, lesson learned*, lesson learnt*, lesson for*, lesson from*,
        the discovery, key discovery, what we learned*, what i learned*, what we learnt*,
        what i learnt*, til, today i learned, note to self, reusable pattern, next time,
        thing learned, thing i learned, thing we learned, insight gained, takeaway for*,
        learning for*, learning from*, preventive rule, preventative rule, preventive measure,
        教训, 教訓, 经验教训, 规则, 교훈, lección, lição, leçon, regla, regra, regel"""),
    "dead-end": _listed("""
        what didn't work*, what did not work*, what doesn't work*, red herring, what we tried*,
        what i tried*, dead end, failed attempt, attempted solution, attempted approach,
        failed approach, what was tried, what failed, what still failed, false lead,
        thing that didn't work"""),
    "root-cause": _listed("""
        root cause*, cause, why it happened, why it happens, why this happened, possible cause,
        likely cause, diagnosis, 原因, 根因, 원인, causa, ursache"""),
    "next": _listed("""
        next, next step*, next action, next up, up next, next session, what's next, follow-up,
        followup, follow-up issue, follow-up work, follow-up task, follow-up item, what's left*,
        what is left*, remaining work, still to do, todo, to do, open item, open work,
        action item, future work"""),
    "fix": _listed("""
        solution, fix, what fixed it, resolution, workaround, final solution, working solution,
        proposed fix, answer, solution implemented, fix applied, suggested fix, suggested action,
        how to fix*, remedy, correction, correct approach, what to do, what to do instead,
        possible solution, quick fix, correct, 解决, 解决方案, 修复, 対策, 해결, solución,
        solução, lösung"""),
    "problem": _listed("""
        problem, symptom, what happened, bug, issue, error, question, current symptom,
        problem statement, problem description, error message, mistake, what went wrong,
        what broke, what goes wrong, failure, failure mode, trap, wrong, problema, vulnerability,
        问题, 現象, 现象, 問題, 문제, 증상"""),
    "decision": _listed("decision, decision outcome, chosen option, design decision"),
    "summary": _listed("summary, tl dr, tldr, executive summary, description, abstract"),
    # One value each, as in `Status: done`.
    "fact": _listed("""
        status, date, logged, added, created, updated, last updated, tag, priority, severity, area,
        category, author, owner, metadata, branch, commit, source, id, headline, location"""),
    # What stands around a note's substance, and so holds no lesson.
    "aside": _listed("""
        reference, cross-reference, related*, see also, further reading, link, resource, content,
        table of content, toc, index, index by*, template, entry template, lesson template,
        template for*, format, entry format, how to use this*, how to use, how to add*,
        adding new*, about this*, purpose, legend, status definition, getting help, get help,
        need help, need more help, still stuck, reporting issue, reporting bug, still need help,
        getting more help, still having*, additional resource, support, contributing, license,
        changelog"""),
    "generic": _listed("""
        overview, context, background, introduction, task, mission, goal, change, changes made,
        completed, done, note, detail, result, finding, observation, analysis, conclusion,
        discussion, verification, validation, test, testing, command, file, files modified,
        files changed, file modified, files to modify, files involved, evidence, investigation*,
        impact, behavioral impact, why, why it matters, why this matters, why this works,
        why it works, architecture, architecture decision, implementation, rationale, example,
        execution order, acceptance criteria, scope, step, update, pattern, when to apply,
        what we should have done, what we thought, experiment, motivation, approach, progress,
        action, corollary, how to apply, consequence, timeline, appendix, problem frame,
        requirement, risk, research, general, misc, miscellaneous, other, trigger, warning,
        important, tip, caution"""),
}

# In a runbook these headings mean something else: a diagnosis is what to look at, not a cause.
_RUNBOOK_KINDS = {
    **dict.fromkeys(_listed("meaning, diagnosis, diagnose, diagnostic, diagnostics"), "problem"),
    **dict.fromkeys(_listed("mitigation, mitigations, mitigate, remediation, remediate"), "fix"),
}
# A sentence or a clause that opens with one of these tells the reader what to do.
IMPERATIVES = _listed("""
    always, never, don['’]t, do not, add, apply, ask, assert, audit, avoid, call, catch, change,
    check, choose, clear, close, commit, configure, confirm, consider, convert, create, declare,
    define, delete, disable, document, drop, enable, enforce, ensure, escape, export, extend,
    extract, favor, follow, give, handle, implement, import, include, increase, inject, install,
    keep, leave, let, limit, log, maintain, make, mock, move, normalize, pass, patch, pick, pin,
    place, prefer, preserve, prevent, provide, put, raise, read, rebuild, reduce, reject, remove,
    replace, require, rerun, reset, restart, restore, retry, return, reuse, revert, review, run,
    sanitize, save, send, separate, set, skip, specify, split, start, stop, store, test, throw,
    treat, try, update, use, validate, verify, wait, wrap, write""")

LESSON_KINDS = ("lesson", "dead-end", "root-cause")
TELLING_KINDS = (*LESSON_KINDS, "problem", "fix")

# A title, heading or file name that ends in one of these gathers lessons: `Mock Gotchas`.
_GATHERS = re.compile(
    r"(?:^| )(?:lessons|learnings|learning log|(?:lesson|pattern|thing|rule)s? learn(?:ed|t)"
    r"|gotchas|pitfalls|traps|footguns|mistakes|takeaways|caveats|quirks|anti ?patterns"
    r"|critical patterns|sharp edges|dead ends"
    r"|faqs?|frequently asked questions|troubleshooting|(?:known|common) (?:issues|problems|errors)"
    r"|lecciones|lições|leçons)(?: (?:learn\w+|aprendidas|apprises|log|guide|notes|tips|file))*"
    r"(?:$| (?:and|from|for|in|on|of|with|when|while|to|we|i|that|so far) )"
    r"|^troubleshoot(?:ing)? |教训|教訓|踩坑|常见问题|교훈|트러블슈팅"
)
_LONGEST_GATHERING_TITLE = 9  # words
# Among lessons, a section with such a title says what was done or where things are, or it
# comments on the lessons around it, as `Where else this applies` does.
_RECORDS_WORK = re.compile(
    r"(?i)[\W\d]*(?:(?:overview|introduction|background|context|completed|done|timeline|progress"
    r"|changes(?: made)?|what (?:we|i) (?:did|built)|what (?:was done|changed)|results?|metrics"
    r"|conclusions?|verification(?: results)?|validation|(?:useful |diagnostic )?commands"
    r"|(?:key )?files(?: \w+)?|quick reference|(?:session )?scope(?: of .*)?"
    r"|examples?(?::.*)?|recently \w+|future (?:enhancements|features|ideas|improvements)"
    r"|(?:key )?(?:deliverables|achievements|accomplishments)(?: \w+)?"
    r"|what went well|where we got lucky"
    r"|when (?:not )?to (?:apply|use|run)(?: this| it)?"
    r"|(?:where|when|how)(?: \w+){0,3} (?:this|these)(?: \w+){0,3})[^\w?]*)"
)
_PRIORITY = re.compile(
    r"(?i)(?:\W*\b(?:p\d|critical|important|high|medium|low|major|minor|nice.to.have"
    r"|priority|severity|issues|findings)\b){1,5}\W*"
)

FOLDER_TYPES = {
    "journal": "journal",
    "cards": "qa",
    "qa": "qa",
    "delta": "delta",
    "debug_history": "debug",
    "patterns": "pattern",
    "plans": "plan",
}
_PLAN = re.compile(
    r"(?i)(?:^|[/._-])(?:plans?|planning|brainstorms|ideation|specs|proposals|prds?|rfcs?)/"
    r"|(?:^|[/_-])(?:plan|roadmap|proposal|prd)\.\w+$|(?:^|/)plan[_-][^/]*$"
    r"|(?:^|[/_-])prd[_-][^/]*$"
)
# What lies in these is a test's data, an example or someone else's work.
FIXTURE_FOLDERS = frozenset(
    _listed("""
        fixture, fixtures, test-fixtures, testdata, test-data, mocks, snapshots, golden, example,
        examples, sample, samples, vendor, third-party, node-modules""")
)
CARD_TYPES = ("qa", "delta", "debug", "pattern", "plan")
JOURNAL_NAMES = frozenset(_listed("journal, log, devlog, dev-log, worklog, work-log, diary"))
OPEN_STATUSES = frozenset(
    _listed("""
        accepted, active, adopted, approved, current, decided, draft, final, in progress, new, open,
        pending, proposed, stable, todo, valid, wip""")
)
UNSOLVED_STATUSES = frozenset(_listed("new, open, pending, ready, todo, wip, in progress"))
DONE_STATUSES = frozenset(
    _listed("""
        done, complete, completed, closed, resolved, solved, fixed, shipped, merged, archived,
        cancelled, canceled, abandoned, superseded, obsolete, wontfix, implemented, finished""")
)
RETIRED_STATUSES = frozenset(
    _listed("""
        superseded, superceded, deprecated, obsolete, obsoleted, rejected, retired, outdated,
        withdrawn, replaced, retracted""")
)
# Files that cover many subjects, so that one section says nothing of another.
GUIDE_NAMES = frozenset(
    _listed("readme, contributing, claude, agents, gemini, copilot-instructions, memory, skill")
)
# Under these keys a name that matches no note is a broken link instead of a topic.
STRICT_RELATIONS = frozenset(("related", "see_also", "supersedes", "superseded_by"))

# A bare name with one of these endings is a file wherever it stands.
SURE_EXTENSIONS = frozenset(
    _listed("""
        py, pyi, pyx, ipynb, ts, tsx, mts, cts, jsx, mjs, cjs, rs, toml, yaml, yml, cpp, hpp, cxx,
        java, kt, kts, scala, rb, php, swift, vue, svelte, astro, scss, md, mdx, rst, jsonc, gradle,
        tf, exs, erl, lua, dart, zig, cs""")
)
PROSE_ENDINGS = (".md", ".markdown", ".mdx", ".rst")
# These are attributes as often as endings (`response.json`, `self.c`), so a bare name counts only
# when a file of that name is known.
OTHER_EXTENSIONS = _listed("""
    js, json, jsonl, c, cc, cu, h, hh, m, mm, go, sh, bash, zsh, ps1, bat, css, less, html, htm,
    xml, sql, proto, graphql, txt, cfg, conf, ini, env, lock, mod, csv, ex, hs, ml, pl, r, jl,
    clj, nix, cmake, mk, j2, example, in""")
IMAGE_EXTENSIONS = frozenset(_listed("png, jpg, jpeg, gif, svg, webp, avif, bmp, ico"))
AUDIO_EXTENSIONS = frozenset(_listed("mp3, wav, m4a, ogg, flac"))
VIDEO_EXTENSIONS = frozenset(_listed("mp4, webm, ogv, mov, mkv"))
# What notes attach. Any other file is a source file, which a site links to but never copies.
ATTACHMENT_EXTENSIONS = (
    IMAGE_EXTENSIONS
    | AUDIO_EXTENSIONS
    | VIDEO_EXTENSIONS
    | {"pdf", "canvas", "docx", "xlsx", "pptx"}
)

_QUALIFIERS = frozenset(
    _listed("""
        the, a, key, main, actual, real, true, reusable, important, general, practical, core,
        critical, common, durable, technical, golden, new, big, biggest""")
)
_DIVIDER = re.compile(r"[:：]| [-–—]+ |[–—]")
_ASIDE = re.compile(r"\([^()]{0,200}\)")
_WORD = re.compile(r"[^\W\d_]+")
_CONJUNCTION = re.compile(r" (?:and|&|/) |/")
_LONGEST_PHRASE = 80


class Marker(NamedTuple):
    """What a heading or label announces, and its own words: `kind: subtitle`."""

    kind: str
    subtitle: str


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("xes", "ches")) else word.removesuffix("s")


def _plain(phrase: str) -> str:
    words = _WORD.findall(phrase.lower().replace("’", "").replace("'", ""))
    return " ".join(map(_singular, words))


@lru_cache(maxsize=4096)
def gathers_lessons(title: str) -> bool:
    """Whether a title such as `Known issues` or `Gotchas in CI` stands over many lessons."""
    for clause in _DIVIDER.split(_ASIDE.sub("", title[:300]).lower())[:2]:
        words = _WORD.findall(clause.replace("&", " and ").replace("/", " and "))
        if len(words) <= _LONGEST_GATHERING_TITLE and _GATHERS.search(" ".join(words)):
            return True
    return False


def is_plan(path: str, kind: str) -> bool:
    """Whether a note of this type says what is intended, and not what happened."""
    return kind == "plan" or (kind not in (*CARD_TYPES, "journal") and bool(_PLAN.search(path)))


@lru_cache(maxsize=4096)
def runbook_kind(heading: str) -> str | None:
    """What a heading such as `2. Mitigation steps` announces in a runbook, if that differs."""
    words = " ".join(_WORD.findall(heading[:100].lower()))
    return _RUNBOOK_KINDS.get(words.removesuffix(" steps").removesuffix(" actions"))


def records_work(title: str) -> bool:
    return _RECORDS_WORK.fullmatch(_ASIDE.sub("", title[:100])) is not None


def names_a_priority(title: str) -> bool:
    """Whether a title only grades what is below it, as `P2 — Important (Should Fix)` does."""
    return _PRIORITY.fullmatch(_ASIDE.sub("", title[:100])) is not None


class Vocabulary:
    """Tells which kind of section a heading or a label opens."""

    def __init__(self, extra: Mapping[str, Sequence[str]]) -> None:
        self._whole: dict[str, str] = {}
        self._openings: list[tuple[str, str]] = []
        for table in (MARKERS, extra):
            for kind, phrases in table.items():
                for phrase in phrases:
                    self._whole[_plain(phrase)] = kind
                    if phrase.endswith("*"):
                        self._openings.append((_plain(phrase) + " ", kind))
        self._any_opening = tuple(opening for opening, _ in self._openings)
        self.marker = lru_cache(maxsize=4096)(self._marker)

    def is_generic(self, heading: str) -> bool:
        """Whether `heading` could stand in any note, and so says nothing about this one."""
        marker = self.marker(heading)
        return not _WORD.search(heading) or (marker is not None and not marker.subtitle)

    def _marker(self, heading: str) -> Marker | None:
        lead, *rest = _DIVIDER.split(heading, maxsplit=1)
        if len(lead) > _LONGEST_PHRASE:
            return None
        lead = _ASIDE.sub("", lead)
        kind = self._kind(lead)
        if kind is None:
            kinds = [self._kind(part) for part in _CONJUNCTION.split(lead)]
            if None in kinds:
                return None
            kind = next(known for known in MARKERS if known in kinds)
        subtitle = rest[0].strip(" :") if rest else ""
        return Marker(kind, "" if self._kind(subtitle) or not _plain(subtitle) else subtitle)

    def _kind(self, phrase: str) -> str | None:
        words = _plain(phrase).split()
        while words:
            text = " ".join(words)
            if kind := self._whole.get(text):
                return kind
            if text.startswith(self._any_opening):
                return next(kind for opening, kind in self._openings if text.startswith(opening))
            if words.pop(0) not in _QUALIFIERS:
                break
        return None
