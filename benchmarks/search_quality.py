"""How often search finds the right card: `python -m benchmarks.search_quality FOLDER`.

FOLDER holds cards whose front matter lists `symptoms` or `applies_when`. Each item is a query for
its own card, in a copy without those keys and sections. `questions.tsv` adds model-written
questions that avoid the words of cards in udecode/plate's `docs/solutions`. Only its `tuning` half
was used to choose weights.
"""

import csv
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import frontmatter
import yaml

from benchmarks.meaning import SETTINGS
from benchmarks.measure import browsing
from benchmarks.table import KB
from kb import KnowledgeBase

Queries = list[tuple[str, str]]  # each with the file name of its card, less `.md`
_IN_THE_BROWSER = 200
_SYMPTOM_SECTION = re.compile(r"(?im)^## (?:symptoms?|when to apply)\s*$(?:\n(?!## ).*)*")


def without_symptoms(cards: Path, copy: Path) -> Queries:
    queries = []
    copy.mkdir()
    for file in sorted(cards.rglob("*.md")):
        with suppress(yaml.YAMLError):
            card = frontmatter.load(str(file))
            for listed in (card.get("symptoms"), card.get("applies_when")):
                for item in listed if isinstance(listed, list) else [listed]:
                    queries += [(item, file.stem)] if isinstance(item, str) and " " in item else []
            card.metadata = {key: card[key] for key in ("title", "tags") if card.get(key)}
            card.content = _SYMPTOM_SECTION.sub("", card.content)
            (copy / file.name).write_text(frontmatter.dumps(card), encoding="utf-8")
    return queries


def score(label: str, queries: Queries, search: Callable[[str], list[str]]) -> None:
    answers = [(search(query)[:10], card) for query, card in queries]
    ranks = [found.index(card) + 1 for found, card in answers if card in found]
    mean = sum(1 / rank for rank in ranks) / len(queries)
    three = sum(rank <= 3 for rank in ranks)
    print(f"| {label} | {len(queries)} | {ranks.count(1)} | {three} | {mean:.3f} |", flush=True)


def by_command(label: str, notes: Path, queries: Queries) -> None:
    (notes / "kb.toml").write_text(SETTINGS)
    subprocess.run([KB, "index"], cwd=notes, check=True)
    base = KnowledgeBase.open(notes)
    score(f"{label}, words", queries, lambda q: [h.id for h in base.search(q, words=True)])
    score(f"{label}, with meaning", queries, lambda q: [h.id for h in base.search(q)])


def in_the_box(notes: Path, site: Path, queries: Queries) -> None:
    subprocess.run([KB, "build", "--out", site], cwd=notes, check=True)
    with browsing(site) as (page, address):
        page.goto(address)
        answered = page.locator(".kb-search[aria-busy=false]")
        more = page.locator(".kb-search__more")

        def search(query: str) -> list[str]:
            page.locator(".kb-search input").fill(query)
            answered.wait_for()
            if more.is_visible():
                more.click()
                answered.wait_for()
            links = page.locator(".kb-search li a").evaluate_all(
                "all => all.map((a) => a.pathname)"
            )
            return [link.split("/")[-2] for link in links]

        score("Some symptoms, the site's box", queries, search)


def main(cards: Path) -> None:
    with open(Path(__file__).with_name("questions.tsv"), encoding="utf-8") as file:
        questions = list(csv.DictReader(file, delimiter="\t"))
    print(
        "| Queries | Count | First | In the first 3 | MRR in the first 10 |\n|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory(prefix="kb-benchmark-") as folder:
        work = Path(folder)
        os.environ["KB_CACHE_DIR"] = str(work / "cache")
        symptoms = without_symptoms(cards, work / "cut")
        by_command("Symptoms", work / "cut", symptoms)
        some = random.Random(1).sample(symptoms, min(_IN_THE_BROWSER, len(symptoms)))
        base = KnowledgeBase.open(work / "cut")
        score("Some symptoms, words", some, lambda q: [h.id for h in base.search(q, words=True)])
        in_the_box(work / "cut", work / "site", some)
        whole = Path(shutil.copytree(cards, work / "whole"))
        for half in ("tuning", "aside"):
            asked = [(q["question"], Path(q["card"]).stem) for q in questions if q["half"] == half]
            by_command(f"Questions ({half})", whole, asked)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
