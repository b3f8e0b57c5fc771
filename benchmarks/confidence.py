"""Fit the calibration of a parser that has no dev set, on the dev sets of subsampled treebanks.

python -m benchmarks.confidence    # rewrites udparse/training/calibration.json
"""

import json

import numpy as np

import udparse
from benchmarks.loop import calibration_error
from benchmarks.measure import WORK
from udparse.cli.main import main
from udparse.corpus.treebank import find
from udparse.display import print_table
from udparse.pipeline.confidence import EVIDENCE, probability
from udparse.training.calibration import USUAL, circumstances, outcomes, refit

WORDS = 1000  # of each dev set
ALONE = "supplements=none"
CONDITIONS = [
    ("tr_imst", f"target_words=150 {ALONE}"),
    ("lt_hse", f"target_words=250 {ALONE}"),
    ("en_lines", f"target_words=400 {ALONE}"),
    ("ug_udt", f"target_words=500 {ALONE}"),
    ("cs_cltt", f"target_words=600 {ALONE}"),
    ("ta_ttb", f"target_words=400 {ALONE} model=graph"),
    ("it_partut", f"target_words=2000 {ALONE} model=graph recipe=quick"),
    ("lt_hse", "target_words=400 supplements=lv_lvtb cap=8000"),
    ("ug_udt", "target_words=300 supplements=tr_boun cap=8000 recipe=quick"),
    ("cs_cltt", "target_words=500 supplements=pl_lfg cap=20000 recipe=quick"),
    ("lt_hse", ALONE),
    ("ta_ttb", ALONE),
    ("qtd_sagt", ALONE),
    ("fr_partut", ALONE),
    ("tr_imst", ALONE),
]


def held_out(number: int, treebank: str, overrides: str) -> tuple[np.ndarray, np.ndarray]:
    """Each dev word's evidence times each circumstance of the model, and whether it is right."""
    out = WORK / f"confidence-{number}"
    if not (out / "results.json").exists():
        main(
            [
                "train",
                f"target={treebank}",
                *overrides.split(),
                "base=false",
                "threads=1",
                f"out={out}",
            ]
        )
    parser, dev = udparse.load(out), find(treebank).dev
    gold = dev.sentences[:: 1 + dev.words // WORDS]
    found, right = outcomes(zip(gold, parser.analyse(gold), strict=True))
    return np.kron(found, circumstances(parser)), right


def fitted(parts: list[tuple[np.ndarray, np.ndarray]]) -> list[float]:
    found, right = map(np.concatenate, zip(*parts, strict=True))
    return refit([0.0] * found.shape[1], found, right, pull=3)


if __name__ == "__main__":
    parts = [held_out(number, *condition) for number, condition in enumerate(CONDITIONS)]
    table = np.round(fitted(parts), 3).reshape(len(EVIDENCE), -1).tolist()
    weights = dict(zip(EVIDENCE, table, strict=True))
    usual = json.loads(USUAL.read_bytes()) | {"weights": weights}
    USUAL.write_text(json.dumps(usual) + "\n", encoding="utf-8")
    rows = []
    for (treebank, overrides), (found, right) in zip(CONDITIONS, parts, strict=True):
        others = [
            part for (name, _), part in zip(CONDITIONS, parts, strict=True) if name != treebank
        ]
        error = calibration_error(probability(found, fitted(others)), right)
        rows.append({"treebank": treebank, "condition": overrides, "ECE, left out": error})
    print_table(rows, digits=3)
