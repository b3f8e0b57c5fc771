"""Fit the calibration of the base model, and of parsers that start from it, on dev sets.

python -m benchmarks.base_confidence    # rewrites calibration.json and the base's model.json
"""

import json
from dataclasses import replace

import numpy as np

import udparse
from benchmarks.base import FIELD, trained, training
from benchmarks.confidence import fitted
from benchmarks.evidence import PANEL
from benchmarks.loop import calibration_error
from udparse.corpus.corpus import Corpus
from udparse.corpus.mixture import Mixture, subsample
from udparse.corpus.treebank import Treebank
from udparse.display import print_table
from udparse.pipeline.confidence import EVIDENCE, probability
from udparse.pipeline.folder import BASE, DESCRIPTION
from udparse.pipeline.parser import Parser
from udparse.training.calibration import USUAL, circumstances, outcomes

Outcomes = tuple[np.ndarray, np.ndarray]
# Words of training, beside the panel's 300 for each language.
SIZES = {"bm_crb": 60, "kpv_lattice": 80, "quc_iu": 60, "br_keb": 1500, "say_autogramm": 3000}


def on_dev(parser: Parser, treebank: Treebank) -> Outcomes:
    gold = treebank.dev.sentences
    return outcomes(zip(gold, parser.analyse(gold), strict=True))


def fine_tuned(treebank: Treebank, target: Corpus, glosses: bool) -> Outcomes:
    """Each dev word's evidence times each circumstance of the model, and whether it is right."""
    settings = replace(training(str(BASE), ""), glosses=glosses)
    parser = trained(settings, Mixture(target))
    parser.provenance = {"corpora": [{"role": "target", "words": target.words}]}
    found, right = on_dev(parser, treebank)
    return np.kron(found, circumstances(parser)), right


def main() -> None:
    parts = [(name, fine_tuned(t, t.train, glosses=False)) for name, t in PANEL.items()]
    for name, words in SIZES.items():
        rest = Corpus(name, [FIELD / "panel-rest" / f"{name}.conllu"])
        parts.append((name, fine_tuned(PANEL[name], subsample(rest, 0, None, words), True)))
    table = np.round(fitted([part for _, part in parts]), 3).reshape(len(EVIDENCE), -1).tolist()
    usual = json.loads(USUAL.read_bytes()) | {"from_base": dict(zip(EVIDENCE, table, strict=True))}
    USUAL.write_text(json.dumps(usual) + "\n", encoding="utf-8")

    description, base = json.loads((BASE / DESCRIPTION).read_bytes()), udparse.load(BASE)
    description["calibration"] = fitted([on_dev(base, treebank) for treebank in PANEL.values()])
    (BASE / DESCRIPTION).write_text(json.dumps(description, ensure_ascii=False), encoding="utf-8")

    rows = []
    for name, (found, right) in parts:
        others = fitted([part for other, part in parts if other != name])
        error = calibration_error(probability(found, others), right)
        rows.append({"treebank": name, "ECE, left out": error})
    print_table(rows, digits=3)


if __name__ == "__main__":
    main()
