"""What the stack-LSTM's vote adds to the arc scorer, on the panel's dev sets.

python -m benchmarks.stack BASE_FOLDER "what differs in it"
"""

import sys
from collections import defaultdict
from dataclasses import replace
from statistics import mean

from benchmarks.base import dev_scores, trained, training
from benchmarks.evidence import PANEL
from benchmarks.measure import Table, commit
from udparse.corpus.mixture import Mixture
from udparse.nn.backend import TorchBackend

VOTES = 1, 2, 3, 5, 100  # the last leaves every head to the stack

if __name__ == "__main__":
    base, name = sys.argv[1:]
    scores = defaultdict(list)
    for treebank in PANEL.values():
        parser = trained(training(base, ""), Mixture(treebank.train))
        network = parser.backend.network
        changes = {f"vote={vote}": {"vote": vote} for vote in VOTES} | {
            "no stack": {"stack": False}
        }
        for column, change in changes.items():
            backend = TorchBackend(network)
            backend.architecture = replace(network.architecture, **change)
            scores[column].append(dev_scores(replace(parser, backend=backend), treebank)["las"])
    Table("stack").add(commit=commit(), base=name, **{k: mean(v) for k, v in scores.items()})
