"""Fit recall's model, and score it on histories that it was not fitted on.

python -m benchmarks.fit JUDGED CLONES. `benchmarks/judged.py` describes both folders.
"""

import json
import math
import pickle
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click
import numpy
from sklearn.linear_model import LogisticRegression

from benchmarks import judged
from benchmarks.judged import (
    BOTH,
    DIFF,
    MESSAGE,
    NEAR,
    NOISE,
    QUESTION,
    TRIGGERS,
    WANTED,
    Candidate,
    Case,
)
from kb.recall import FLOOR, LIMIT, WEIGHTS_FILE, Match, Model, chosen, ordered

_FIRST = 8  # candidates, among which a wanted note should be
_PULL_TO_ZERO = 3.0  # of each weight, with the features scaled alike
# What a lesson that is only near is worth. Whoever asks a question is glad of it. Where writers
# have said what the change is for, or when their lessons apply, it is worth nothing.
_WORTH_OF_NEAR = {DIFF: 0.3, MESSAGE: 0, TRIGGERS: 0, BOTH: 0, QUESTION: 1}
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

Models = Mapping[str, Model]  # for each history, the one that was fitted on the others


@click.command()
@click.argument("folder", metavar="JUDGED", type=_FOLDER)
@click.argument("clones", type=_FOLDER)
@click.option("--write", is_flag=True, help="Fit on all histories, and replace kb's weights.")
@click.option("--keep", type=Path, help="Keep the candidates in this file, or read them from it.")
def main(folder: Path, clones: Path, write: bool, keep: Path | None) -> None:
    """Print the figures with each history left out in turn, and what each feature adds."""
    if keep and keep.exists():
        cases: list[Case] = pickle.loads(keep.read_bytes())
    else:
        cases = list(judged.cases(folder, clones))
        if keep:
            keep.write_bytes(pickle.dumps(cases))
    names = list(next(row for case in cases for row, _ in _rows(case)))
    models = left_out(cases, names)
    _table("Setting", {s: [c for c in cases if c.setting == s] for s in _WORTH_OF_NEAR}, models)
    for setting in (DIFF, BOTH):
        own = [case for case in cases if case.setting == setting]
        _table(setting, {h: [case for case in own if case.history == h] for h in models}, models)
    whole, model = loss(cases, models), fit(cases, names)
    click.echo("| Feature | Weight | Log loss without it |\n|---|---|---|")
    for name in names:
        without = loss(cases, left_out(cases, [other for other in names if other != name]))
        click.echo(f"| {name} | {model.weights[name]:.2f} | {without / whole - 1:+.2%} |")
    if write:
        source = f"model-labelled commits of these public histories: {', '.join(models)}"
        kept = {"fitted_on": source, "bias": model.bias, "weights": model.weights}
        WEIGHTS_FILE.write_text(json.dumps(kept, indent=2) + "\n", encoding="utf-8")


def _rows(case: Case) -> Iterator[tuple[Mapping[str, float], float]]:
    """Each guess, with what it is worth to the reader."""
    worth = {WANTED: 1, NEAR: _WORTH_OF_NEAR[case.setting], NOISE: 0}
    for match, grade, _ in case.candidates:
        yield from ((r.features, worth[grade]) for r in match.reasons if r.features)


def fit(cases: Sequence[Case], names: Sequence[str]) -> Model:
    rows = [row for case in cases for row in _rows(case)]
    values = numpy.array([[features[name] for name in names] for features, _ in rows])
    worth = numpy.array([worth for _, worth in rows])
    mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    # Each row counts as wanted by its worth, and as unwanted by the rest.
    fitted = LogisticRegression(C=1 / _PULL_TO_ZERO, solver="newton-cholesky").fit(
        numpy.tile((values - mean) / spread, (2, 1)),
        numpy.repeat([1, 0], len(rows)),
        numpy.concatenate([worth, 1 - worth]),
    )
    weights = fitted.coef_[0] / spread
    bias = round(float(fitted.intercept_[0] - weights @ mean), 3)
    return Model(bias, {name: round(float(w), 3) for name, w in zip(names, weights, strict=True)})


def left_out(cases: Sequence[Case], names: Sequence[str]) -> Models:
    histories = dict.fromkeys(case.history for case in cases)
    if len(histories) < 2:
        raise click.UsageError("it takes two histories at least to leave one out.")
    return {h: fit([case for case in cases if case.history != h], names) for h in histories}


def loss(cases: Sequence[Case], models: Models) -> float:
    guesses = (
        (models[case.history].confidence(features), worth)
        for case in cases
        for features, worth in _rows(case)
    )
    return -sum(worth * math.log(p) + (1 - worth) * math.log(1 - p) for p, worth in guesses)


def answer(case: Case, model: Model, floor: float, limit: int) -> list[Candidate]:
    """What recall would show with this model."""
    scored: dict[Match, Candidate] = {}
    for candidate in case.candidates:
        reasons = [
            r._replace(strength=model.confidence(r.features)) if r.features else r
            for r in candidate.match.reasons
        ]
        scored[Match(candidate.match.lesson, reasons)] = candidate
    tellings: dict[str, Candidate] = {}
    for match in chosen(ordered(list(scored)), floor, case.size).shown:
        tellings.setdefault(scored[match].telling, scored[match])
    return list(tellings.values())[:limit]


def _by_note(shown: Sequence[Candidate]) -> list[str]:
    """The grades, with each note's first lesson standing for the note."""
    return list({one.match.lesson.note.id: one.grade for one in reversed(shown)}.values())


def figures(cases: Sequence[Case], models: Models, floor: float = FLOOR) -> str:
    answers = [_by_note(answer(case, models[case.history], floor, LIMIT)) for case in cases]
    grades = Counter(grade for own in answers for grade in own)
    shown, due = grades.total(), sum(case.is_due for case in cases)
    caught = sum(WANTED in own for own in answers)
    firsts = (answer(case, models[case.history], 0, _FIRST) for case in cases)
    early = sum(any(one.grade == WANTED for one in first) for first in firsts)
    shares = " | ".join(f"{grades[grade] / (shown or 1):.0%}" for grade in (WANTED, NOISE))
    return f"{shown} | {shares} | {caught} of {due} | {early}"


def _table(title: str, groups: Mapping[str, Sequence[Case]], models: Models) -> None:
    click.echo(f"| {title} | Shown | Wanted | Noise | Caught | In the first {_FIRST} candidates |")
    click.echo("|---|---|---|---|---|---|")
    for name, cases in groups.items():
        click.echo(f"| {name} | {figures(cases, models)} |")
    click.echo()


if __name__ == "__main__":
    main()
