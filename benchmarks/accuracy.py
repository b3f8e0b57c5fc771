"""Test scores with `supplements=none`, beside Gokcen's. It resumes, and two can run at once.

python -m benchmarks.accuracy dissertation
python -m benchmarks.accuracy default [TREEBANK ...]
"""

import csv
import json
import shutil
import sys
from pathlib import Path
from statistics import mean

from benchmarks.measure import WORK, Table, measure
from udparse.display import print_table

SMALL = ["hsb_ufal", "kk_ktb", "kmr_mg", "bxr_bdt", "olo_kkpp", "lt_hse", "mr_ufal", "ta_ttb"]
MEDIUM = ["te_mtg", "mt_mudt", "ug_udt"]
LARGE = ["qtd_sagt", "fr_partut", "tr_imst", "en_partut", "it_partut", "fr_sequoia", "ko_gsd"]
TREEBANKS = {"dissertation": SMALL + MEDIUM, "default": [*SMALL, *MEDIUM, *LARGE, "en_lines"]}


def trained(condition: str, treebank: str, *overrides: str) -> dict[str, str]:
    """The table's row for a run, which is trained first if the row is missing."""
    table = Table("accuracy")
    if not table.rows(condition=condition, treebank=treebank):
        out = WORK / f"{condition}-{treebank}"
        shutil.rmtree(out, ignore_errors=True)  # a resumed run's time would be too short
        cost = measure(
            "udparse", "train", f"target={treebank}", "threads=1", f"out={out}", *overrides
        )
        test = json.loads((out / "results.json").read_bytes())["test"]
        scores = {key: test[key] for key in ("las", "uas", "upos")}
        table.add(condition=condition, treebank=treebank, **scores, **vars(cost))
    return table.rows(condition=condition, treebank=treebank)[0]


def main(recipe: str, *treebanks: str) -> None:
    with (Path(__file__).parent / "reference/gokcen-single-source.tsv").open(encoding="utf-8") as f:
        hers = {row["treebank"]: float(row["las"]) for row in csv.DictReader(f, delimiter="\t")}
    rows = []
    for name in treebanks or TREEBANKS[recipe]:
        las = float(trained(recipe, name, f"recipe={recipe}", "supplements=none")["las"])
        rows.append({"treebank": name, "ours": las, "Gokcen": hers[name], "gain": las - hers[name]})
    means = {key: mean(row[key] for row in rows) for key in ("ours", "Gokcen", "gain")}
    print_table([*rows, {"treebank": "mean", **means}])


if __name__ == "__main__":
    main(*sys.argv[1:])
