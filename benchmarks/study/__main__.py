"""Rebuild the gain scorer, its comparison and its picture, training only rows that are missing.

python -m benchmarks.study
"""

from benchmarks.study import fit, judge, train
from benchmarks.study.grid import SMALL, TARGETS
from udparse.display import print_table

small = [target for target in TARGETS if target.words == SMALL]
for target in TARGETS:
    train.single_sources(target)
    (train.best_single if target in small else train.favourites)(target)
conditions = fit.conditions()
fit.save(conditions)
print_table(judge.scorers(conditions))
judge.picture(conditions)
for target in small:
    train.auto(target)
print_table(judge.mixtures())
