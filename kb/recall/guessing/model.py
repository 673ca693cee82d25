"""One logistic model over a candidate's features. `python -m benchmarks.fit` writes its weights."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
FLOOR = 0.31  # the least confidence at which a guess is shown


class Model(NamedTuple):
    bias: float
    weights: Mapping[str, float]

    def confidence(self, features: Mapping[str, float]) -> float:
        score = self.bias + sum(weight * features[name] for name, weight in self.weights.items())
        return 1 / (1 + math.exp(-score))


@cache
def fitted() -> Model:
    kept = json.loads(WEIGHTS_FILE.read_bytes())
    return Model(kept["bias"], kept["weights"])
