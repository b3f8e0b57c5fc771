"""From raw text to every column, by the official scorer, beside UDPipe 1.4 and Stanza.

python -m benchmarks.pipeline udpipe    # both trained here; about two CPU hours
python -m benchmarks.pipeline stanza    # beside its published LAS
"""

import csv
import json
import sys
from pathlib import Path
from statistics import mean

from udtools import udeval

from benchmarks.accuracy import run_folder, trained, usual
from benchmarks.measure import WORK, Table, measure
from udparse.corpus.treebank import find
from udparse.display import print_table

TABLE = Table("pipeline")
BESIDE_UDPIPE = "lt_hse", "ta_ttb", "ug_udt", "mt_mudt", "fr_partut", "tr_imst"
MEASURES = "Sentences", "Words", "UPOS", "XPOS", "UFeats", "Lemmas", "LAS"
OPTIONAL = {"XPOS": "xpos", "UFeats": "feats", "Lemmas": "lemmas"}


def udpipe_model(name: str) -> tuple[Path, float]:
    """The model, and the CPU seconds that it took to train."""
    treebank, model = find(name), WORK / f"udpipe_full-{name}"
    if not (note := model.with_suffix(".cost")).exists():
        splits = treebank.train.files[0], treebank.dev.files[0]
        cost = measure("benchmarks.peers", "udpipe_full", "train", model, *splits)
        note.write_text(json.dumps(vars(cost)), encoding="utf-8")
    return model, json.loads(note.read_bytes())["cpu_seconds"]


def scored(system: str, name: str) -> dict[str, str]:
    """`system` is udpipe, or a condition of `accuracy`. A column that the gold lacks is blank."""
    if not TABLE.rows(system=system, treebank=name):
        test = find(name).test
        text, parsed = (WORK / f"raw-{system}-{name}{end}" for end in (".txt", ".conllu"))
        text.write_text(" ".join(s.metadata["text"] for s in test), encoding="utf-8")
        if system == "udpipe":
            model, seconds = udpipe_model(name)
            measure("benchmarks.peers", "udpipe_full", "predict", model, text, parsed)
        else:
            files = f"model={run_folder(system, name)}", f"input={text}", f"output={parsed}"
            measure("udparse", "predict", *files, "threads=1")
            seconds = trained(system, name)["cpu_seconds"]
        found = udeval.evaluate(*(udeval.load_conllu_file(str(f)) for f in (*test.files, parsed)))
        scores = {key: 100 * found[key].f1 for key in MEASURES}
        for key, field in OPTIONAL.items():
            if all(cell == "_" for sentence in test for cell in getattr(sentence, field)):
                scores[key] = ""
        TABLE.add(system=system, treebank=name, **scores, cpu_seconds=seconds)
    return TABLE.rows(system=system, treebank=name)[0]


def _mean(rows: list[dict], keys: tuple[str, ...]) -> dict[str, float]:
    return {key: mean(float(row[key]) for row in rows if row[key]) for key in keys}


def udpipe() -> None:
    for system in "alone", "udpipe":
        rows = [scored(system, name) for name in BESIDE_UDPIPE]
        print_table([*rows, {"treebank": "mean"} | _mean(rows, (*MEASURES, "cpu_seconds"))])


def stanza() -> None:
    with (Path(__file__).parent / "reference/published.tsv").open(encoding="utf-8") as stream:
        published = [r for r in csv.DictReader(stream, delimiter="\t") if "Stanza" in r["system"]]
    rows = [
        {"treebank": row["target"], "Stanza": row["test_las"]}
        | {"alone": scored("alone", row["target"])["LAS"]}
        | {"default": scored(usual(row["target"]), row["target"])["LAS"]}
        for row in published
    ]
    print_table([*rows, {"treebank": "mean"} | _mean(rows, ("Stanza", "alone", "default"))])


if __name__ == "__main__":
    {"udpipe": udpipe, "stanza": stanza}[sys.argv[1]]()
