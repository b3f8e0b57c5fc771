"""Dev LAS of a recipe's variants on a fixed panel. No test set is read.

python -m benchmarks.tune tiny "recipe.dropout=0.3" "recipe.dropout=0.4 recipe.beta2=0.9"
"""

import contextlib
import io
import json
import sys
import tempfile
import time
from statistics import mean

from benchmarks.measure import Table
from udparse.cli.main import main
from udparse.corpus.treebank import find_split

ALONE = "supplements=none"
PANELS = {
    "tiny": [
        f"target=mt_mudt target_words=450 {ALONE}",
        f"target=tr_imst target_words=400 {ALONE}",
        f"target=lt_hse target_words=250 {ALONE}",
    ],
    "small": [f"target=lt_hse {ALONE}", f"target=ta_ttb {ALONE}"],
    "medium": [f"target=mt_mudt {ALONE}"],
    "large": [f"target=tr_imst {ALONE}"],
    "mixture": [
        "target=lt_hse target_words=400 supplements=lv_lvtb cap=12000",
        "target=ug_udt target_words=400 supplements=tr_boun cap=12000",
    ],
}


def dev_scores(condition: str, variant: str) -> dict[str, float]:
    dev = find_split(condition.split()[0].removeprefix("target="), "dev").files[0]
    printed = io.StringIO()
    with (
        tempfile.TemporaryDirectory() as out,
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        scored_once = ["dev=none", f"test={dev}", "threads=1", "format=json", f"out={out}"]
        main(["train", *condition.split(), *variant.split(), *scored_once])
    return json.loads(printed.getvalue())["test"]


if __name__ == "__main__":
    panel, *variants = sys.argv[1:]
    for variant in variants:
        start = time.process_time()
        scores = [dev_scores(condition, variant) for condition in PANELS[panel]]
        row = {key: mean(each[key] for each in scores) for key in ("las", "uas", "upos")}
        row["cpu_seconds"] = time.process_time() - start
        each = " ".join(f"{score['las']:.1f}" for score in scores)
        Table("tuning").add(panel=panel, **row, las_of_each=each, variant=variant)
