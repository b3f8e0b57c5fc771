"""What the stack-LSTM's vote adds to the arc scorer of a trained parser, on dev sets.

python -m benchmarks.stack RUN_FOLDER TREEBANK_FOLDER [VOTE ...]
"""

import sys
from dataclasses import replace

from benchmarks.base import dev_scores
from benchmarks.measure import Table, commit
from udparse.corpus.treebank import find
from udparse.nn.store import load

if __name__ == "__main__":
    run, folder, *votes = sys.argv[1:]
    parser, treebank = load(run, "cpu"), find(folder)
    network, scores = parser.backend.network, {}
    for vote in votes or ["1", "2", "4"]:
        parser.backend.architecture = replace(network.architecture, vote=float(vote))
        scores[f"vote={vote}"] = dev_scores(parser, treebank)["las"]
    network.stack = None
    scores["no stack"] = dev_scores(parser, treebank)["las"]
    Table("stack").add(commit=commit(), treebank=treebank.name, **scores)
