"""Jaja's delexicalised experiments, on the Universal Dependency Treebank in `UDT_TREEBANKS`.

python -m benchmarks.transfer whole       # one whole source: her Tables 4.1 and 4.2
python -m benchmarks.transfer selected    # 1,000 sentences from the other languages
python -m benchmarks.transfer reordered   # Swedish, in place of her English, reordered
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks.measure import Table, measure
from udparse.display import print_table

UDT = Path(os.environ["UDT_TREEBANKS"])
TRIALS = int(os.environ.get("TRIALS", 1))
STRATEGIES = ("random", "perplexity", "cross_entropy_difference", "coverage")
REORDERINGS = {
    "as it is": [],
    "her rule": ["selection=reorder", "selection.rules=[ADJ:amod:NOUN:after]"],
    "from tags": ["selection=reorder", "selection.evidence=tags"],
}


def file(language: str, split: str) -> Path:
    """Where a language has no training file, its dev file stands in."""
    path = UDT / language / f"{language}-universal-{split}.conll"
    return path if path.exists() else file(language, "dev")


def scores(condition: str, target: str, *overrides: str) -> dict[str, object]:
    table = Table("transfer")
    for seed in range(TRIALS):
        if table.rows(condition=condition, target=target, seed=seed):
            continue
        data = [f"target={file(target, 'train')}", f"test={file(target, 'test')}"]
        data.append(f"dev={file(target, 'dev')}")
        with tempfile.TemporaryDirectory() as out:
            kind = "model=graph", "delexicalize=true", "recipe=quick", f"seed={seed}", "threads=1"
            cost = measure("udparse", "train", *data, *kind, *overrides, f"out={out}")
            found = json.loads(Path(out, "results.json").read_bytes())
        figures = {"dev_uas": found["dev"]["uas"], **{k: found["test"][k] for k in ("uas", "las")}}
        table.add(
            condition=condition, target=target, seed=seed, **figures, cpu_seconds=cost.cpu_seconds
        )
    rows = table.rows(condition=condition, target=target)
    means = {key: mean(float(row[key]) for row in rows) for key in ("dev_uas", "uas", "las")}
    return {"target": target, "condition": condition, "trials": len(rows), **means}


def transferred(sources: list[str]) -> list[str]:
    """The target's trees are never trained on."""
    return [f"supplements=[{','.join(str(file(s, 'train')) for s in sources)}]", "zero_shot=true"]


def whole() -> list[dict[str, object]]:
    rows = [scores("itself", name, "supplements=none") for name in ("sv", "id", "ja", "ko")]
    return rows + [
        scores(f"from {s}", t, *transferred([s])) for s, t in (("ko", "ja"), ("ja", "ko"))
    ]


def selected() -> list[dict[str, object]]:
    languages = sorted(folder.name for folder in UDT.iterdir() if folder.is_dir())
    return [
        scores(
            strategy, target, *transferred(pool), f"selection={strategy}", "selection.count=1000"
        )
        for target in ("ja", "ko")
        for pool in [[language for language in languages if language != target]]
        for strategy in STRATEGIES
    ]


def reordered() -> list[dict[str, object]]:
    return [
        scores(f"sv, {name}", target, *transferred(["sv"]), "cap=20000", *overrides)
        for target in ("id", "es", "fr")
        for name, overrides in REORDERINGS.items()
    ]


if __name__ == "__main__":
    print_table({"whole": whole, "selected": selected, "reordered": reordered}[sys.argv[1]]())
