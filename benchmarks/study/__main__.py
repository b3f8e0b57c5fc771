"""Rebuild the gain scorer, its comparison and its picture, training only rows that are missing.

python -m benchmarks.study
"""

from benchmarks.study import fit, judge, train
from benchmarks.study.grid import SMALL, TARGETS
from udparse.display import print_table

for target in TARGETS:
    train.single_sources(target)
conditions = fit.conditions()
fit.save(conditions)
print_table(judge.scorers(conditions))
judge.picture(conditions)
for target in TARGETS:
    if target.words == SMALL:
        train.auto(target)
print_table(judge.mixtures())
print_table(judge.whole_targets())
