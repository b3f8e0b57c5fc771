"""What a parser that was trained with glosses loses on dev sets without them.

python -m benchmarks.unglossed BASE_FOLDER "what differs in it" GLOSS_DROPOUT ...
"""

import sys
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks.base import training
from benchmarks.first_week import GLOSSED, las, unglossed
from benchmarks.measure import Table, commit
from udparse.corpus.mixture import Mixture
from udparse.training.fit import fit

if __name__ == "__main__":
    base, name, *rates = sys.argv[1:]
    for rate in rates:
        settings, glossed, bare = training(base, f"recipe.gloss_dropout={rate}"), [], []
        for treebank in GLOSSED:
            with tempfile.TemporaryDirectory() as folder:
                parser, _ = fit(settings, Mixture(treebank.train), (), Path(folder, "last.ckpt"))
            glossed.append(las(parser, list(treebank.dev)))
            bare.append(las(parser, unglossed(treebank.dev)))
        scores = {"las": mean(glossed), "unglossed_las": mean(bare)}
        Table("unglossed-trials").add(commit=commit(), base=name, gloss_dropout=rate, **scores)
