"""Test scores of a condition with `base=false`, beside Gokcen's for the target alone.

python -m benchmarks.accuracy dissertation
python -m benchmarks.accuracy trees [TREEBANK ...]
"""

import csv
import json
import shutil
import sys
from pathlib import Path
from statistics import mean

from benchmarks.measure import WORK, Cost, Table, measure
from udparse.display import print_table
from udparse.runs.plan import make_plan
from udparse.runs.settings import compose_settings

SMALL = ["hsb_ufal", "kk_ktb", "kmr_mg", "bxr_bdt", "olo_kkpp", "lt_hse", "mr_ufal", "ta_ttb"]
MEDIUM = ["te_mtg", "mt_mudt", "ug_udt"]
LARGE = ["qtd_sagt", "fr_partut", "tr_imst", "en_partut", "it_partut", "fr_sequoia", "ko_gsd"]
TREEBANKS = {"dissertation": SMALL + MEDIUM, "trees": [*SMALL, *MEDIUM, *LARGE, "en_lines"]}
TABLE = Table("accuracy")
ALONE = "supplements=none"
CONDITIONS = {
    "dissertation": ["recipe=dissertation", ALONE],
    "quick": ["recipe=quick", ALONE],
    "trees": ["columns=[upos,tree]", ALONE],
    "alone": [ALONE],
    "trees+xlmr": ["columns=[upos,tree]", ALONE, "pretrained=xlm-roberta-base"],
    "default": [],
    "seed=1": ["seed=1"],
    "seed=2": ["seed=2"],
    "xlmr": ["pretrained=xlm-roberta-base"],
}


def trained(condition: str, treebank: str) -> dict[str, str]:
    """The table's row for a run, which is trained first if the row is missing."""
    if not TABLE.rows(condition=condition, treebank=treebank):
        out, cost = _train(condition, treebank)
        test = json.loads((out / "results.json").read_bytes())["test"]
        scores = {key: test[key] for key in ("las", "uas", "upos")}
        TABLE.add(condition=condition, treebank=treebank, **scores, **vars(cost))
    return TABLE.rows(condition=condition, treebank=treebank)[0]


def run_folder(condition: str, treebank: str) -> Path:
    """A finished run, for benchmarks that need the model and not only its row."""
    trained(condition, treebank)
    out = WORK / f"{condition}-{treebank}"
    return out if (out / "results.json").exists() else _train(condition, treebank)[0]


def usual(treebank: str) -> str:
    """The condition of the default run, which is the run alone where auto takes no supplement."""
    plan = make_plan(compose_settings(f"target={treebank}", "base=false"))
    return "default" if plan.choice.supplements else "alone"


def _train(condition: str, treebank: str) -> tuple[Path, Cost]:
    out = WORK / f"{condition}-{treebank}"
    shutil.rmtree(out, ignore_errors=True)  # a resumed run's time would be too short
    keys = f"target={treebank}", "base=false", "threads=1", f"out={out}", *CONDITIONS[condition]
    return out, measure("udparse", "train", *keys)


def main(condition: str, *treebanks: str) -> None:
    with (Path(__file__).parent / "reference/gokcen-single-source.tsv").open(encoding="utf-8") as f:
        hers = {row["treebank"]: float(row["las"]) for row in csv.DictReader(f, delimiter="\t")}
    rows = []
    for name in treebanks or TREEBANKS[condition]:
        las = float(trained(condition, name)["las"])
        rows.append({"treebank": name, "ours": las, "Gokcen": hers[name], "gain": las - hers[name]})
    means = {key: mean(row[key] for row in rows) for key in ("ours", "Gokcen", "gain")}
    print_table([*rows, {"treebank": "mean", **means}])


if __name__ == "__main__":
    main(*sys.argv[1:])
