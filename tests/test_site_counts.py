"""On seeded random bases, every count on the site equals the list that it stands for."""

import random
import re
from urllib.parse import parse_qs, unquote, urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup

from kb.site.pages import listings
from tests.reading_pages import built, dead_links

FILES = [
    "src/a.py",
    "src/db/pool.py",
    "src/db/deep/er/x.py",
    "lib/src/b.py",
    "top.py",
    "old/gone.py",
]
SUBJECTS = [
    "socket leak",
    "cache stampede",
    "clock drift",
    "locale mixup",
    "quota storm",
    "zombie job",
]
COUNT = re.compile(r"(\d+) (journal entr|card|lesson|open task|task|note|problem|path|backlink)")
ITEMS = {
    "lesson": "article.kb-lesson",
    "problem": ".kb-trouble",
    "path": ".kb-tree [data-item]",
    "backlink": "#kb-backlinks ~ :is(ul, details) li:not(#kb-related ~ * li)",
}


def notes_of(seed):
    chance = random.Random(seed)
    pick, files, entries = chance.choice, {}, []
    for n in range(36):
        subject, day = pick(SUBJECTS), f"2026-0{pick('123')}-{chance.randint(10, 28)}"
        trigger = f'<!-- kb-trigger: {{"paths": ["{pick(["src/**", "*.py", "top.py"])}"]}} -->'
        parts = [
            f"**Problem:** A {subject} hit `{pick(FILES)}`.",
            f"**Lesson:** Watch w{n} for a {subject} in {pick(FILES)}.\n{pick(['', trigger])}",
            f"- [ ] Task {chance.randint(0, 9)}\n- [ ] ~~Struck~~",
            f"Release checklist:\n\n- [ ] Step {n}",
            f"See [[c{chance.randint(0, 20)}]] #t{chance.randint(0, 3)}",
        ]
        body = "\n\n".join(part for part in parts if chance.random() < 0.6)
        if chance.random() < 0.4:
            entries.append(f"## {day}: The {subject} {n}\n\n{body}\n\n")
            continue
        fields = [
            f"date: {day}",
            "type: plan",
            pick(["draft: true", "status: done", "status: retired"]),
        ]
        front = "".join(f"{field}\n" for field in fields if chance.random() < 0.4)
        files[f"cards/c{n}.md"] = f"---\nid: c{n}\n{front}---\n# The {subject} {n}\n\n{body}\n"
    return files | {"JOURNAL.md": "".join(entries)} | {path: path for path in FILES}


class Pages:
    def __init__(self, site):
        self.articles = {}
        for file in site.rglob("index.html"):
            html = file.read_text(encoding="utf-8")
            if "<article" in html:
                own = html[html.index("<article") : html.rindex("</article>")]
                url = f"/{file.parent.relative_to(site).as_posix()}/".replace("/./", "/")
                self.articles[url] = BeautifulSoup(own, "html.parser")

    def listed(self, url, noun):
        """The items of a list, on all of its pages."""
        address = urlsplit(url)
        path = re.sub(r"page_\d+/$", "", unquote(address.path))
        pages = [
            page for at, page in self.articles.items() if re.fullmatch(f"{path}(page_.*)?", at)
        ]
        plain = ".kb-listing li" if not path.startswith("/files/") else "#kb-history + ul > li"
        items = [item for page in pages for item in page.select(ITEMS.get(noun, plain))]
        for folder in parse_qs(address.query).get("folder", ()):
            items = [i for i in items if f"|{folder}" in f"|{i['data-folder']}/".replace("|", "/|")]
        return items


def claims(url, page):
    """Each count on a page, with its noun and the address of the list that it stands for."""
    own = ".kb-total, #kb-lessons, #kb-history, .kb-counts a, a.kb-facts"
    own += ", p.kb-facts > a:not(.kb-link)"
    for element in page.select(f"{own}, li > a:first-child ~ .kb-facts"):
        link = element if element.name == "a" else None
        link = element.find_previous_sibling("a") if element.name == "span" else link
        if count := COUNT.match(element.text):
            yield int(count[1]), count[2], urljoin(url, link["href"] if link else "")
    for tag in page.select(".kb-cloud a"):
        yield int(tag.span.text.strip("()")), "note", urljoin(url, tag["href"])


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_count_equals_its_list(repo, seed, monkeypatch):
    monkeypatch.setitem(listings.listing.__kwdefaults__, "per_page", 7)
    repo.commit("Start", notes_of(seed))
    repo.git("rm", "-q", "old/gone.py")
    site = built(repo)
    pages, nouns = Pages(site), set()
    for url, page in pages.articles.items():
        for count, noun, target in claims(url, page):
            assert len(pages.listed(target, noun)) == count, (url, noun, target)
            nouns.add(noun)
        for trouble in page.select(".kb-trouble"):
            assert trouble.summary.text == f"{len(trouble.select('li'))} notes"
        for option in page.select("select[name=type] option[value]:not([value=''])"):
            own = [
                item for item in pages.listed(url, "note") if item["data-type"] == option["value"]
            ]
            assert option.text.endswith(f"({len(own)})")
    assert nouns >= {
        "journal entr",
        "card",
        "lesson",
        "open task",
        "task",
        "note",
        "path",
        "backlink",
    }
    assert "/lessons/page_2/" in pages.articles
    assert dead_links(site) == []

    totals = {noun: count for count, noun, _ in claims("/", pages.articles["/"])}
    public = [note for note in repo.open().notes if not note.draft]
    assert totals["journal entr"] + totals["card"] == len(public)
    boxes = sum(text.count("[ ] Task") + text.count("[ ] Step") for text in published_texts(seed))
    left_out = next(
        n for n, noun, _ in claims("/todo/", pages.articles["/todo/"]) if noun == "task"
    )
    assert totals["open task"] + left_out == boxes


def published_texts(seed):
    return [text for text in notes_of(seed).values() if "draft: true" not in text]
