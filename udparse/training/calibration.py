"""Fit a parser's confidence to held-out sentences, starting from what such parsers usually need.

The usual calibration, in `calibration.json`, depends on the amount of training data. It is all
that a parser with no dev set and no folds has. `benchmarks/confidence.py` fits it for a start
from nothing, and `benchmarks/base_confidence.py` for one from the base model.
"""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from udparse import logistic
from udparse.corpus.labels import BLANK, universal
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.pipeline.confidence import EVIDENCE, Floats
from udparse.pipeline.parser import Analysis, Parser

USUAL = Path(__file__).with_suffix(".json")
PULL = 30.0  # towards the usual weights; a few hundred held-out words outweigh it


def circumstances(parser: Parser) -> list[float]:
    """What the usual weights vary with: the amounts of training data, and whether a stack votes."""
    corpora = parser.provenance["corpora"]
    target = max((each["words"] for each in corpora if each["role"] == "target"), default=0)
    words = np.clip([target, sum(each["words"] for each in corpora)], 100, 100_000)
    own, in_all = np.log10(words / 1000).tolist()
    if parser.architecture.is_from_base:
        return [1.0, own]
    return [1.0, own, in_all, float(not parser.architecture.stack)]


def usual(parser: Parser) -> list[float]:
    table = json.loads(USUAL.read_bytes())[
        "from_base" if parser.architecture.is_from_base else "weights"
    ]
    return [float(np.dot(table[kind], circumstances(parser))) for kind in EVIDENCE]


def outcomes(
    held_out: Iterable[tuple[Sentence, Analysis]], whole_labels: bool = False
) -> tuple[Floats, Floats]:
    """The evidence for each annotated word, and whether its head and label were right."""
    label = str if whole_labels else universal
    rows = [
        (*found, head == wanted_head and label(relation) == label(wanted))
        for truth, (parsed, evidence) in held_out
        for wanted_head, wanted, head, relation, found in zip(
            truth.heads, truth.deprels, parsed.heads, parsed.deprels, evidence, strict=True
        )
        if wanted_head != NO_HEAD and wanted != BLANK
    ]
    table = np.array(rows).reshape(-1, len(EVIDENCE) + 1)
    return table[:, :-1], table[:, -1]


def refit(prior: list[float], found: Floats, right: Floats, pull: float = PULL) -> list[float]:
    correction = logistic.fit(found, right, found @ prior, pull)
    return (prior + correction).tolist()
