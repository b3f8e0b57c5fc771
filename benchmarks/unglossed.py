"""What a parser that was trained with glosses loses on dev sets without them.

python -m benchmarks.unglossed BASE_FOLDER "what differs in it" GLOSS_DROPOUT ...
"""

import sys
from statistics import mean

from benchmarks.base import trained, training
from benchmarks.first_week import GLOSSED, las, unglossed
from benchmarks.measure import Table, commit
from udparse.corpus.mixture import Mixture

if __name__ == "__main__":
    base, name, *rates = sys.argv[1:]
    for rate in rates:
        settings, glossed, bare = training(base, f"recipe.gloss_dropout={rate}"), [], []
        for treebank in GLOSSED:
            parser = trained(settings, Mixture(treebank.train))
            glossed.append(las(parser, list(treebank.dev)))
            bare.append(las(parser, unglossed(treebank.dev)))
        scores = {"las": mean(glossed), "unglossed_las": mean(bare)}
        Table("unglossed-trials").add(commit=commit(), base=name, gloss_dropout=rate, **scores)
