"""`udparse select` as a whole process, on a pool of a million words from `UD_TREEBANKS`.

python -m benchmarks.selection_speed
"""

from benchmarks.measure import WORK, Table, measure
from udparse.plugin import find, find_pool

TARGET, WORDS, TRIALS = "kk_ktb", 1_000_000, 3
SELECTIONS = (
    "random",
    "perplexity",
    "cross_entropy_difference",
    "coverage",
    "[coverage,reorder]",
    "reorder",
)


def main() -> None:
    table = Table("selection-speed")
    pool, words = [], 0
    for corpus in find_pool(find(TARGET)):
        if words < WORDS:
            pool.append(corpus.name)
            words += sum(map(len, corpus))
    keys = f"target={TARGET}", f"pool=[{','.join(pool)}]", f"output={WORK / 'selected.conllu'}"
    for selection in SELECTIONS:
        if not table.rows(selection=selection):
            costs = [
                measure("udparse", "select", *keys, f"selection={selection}") for _ in range(TRIALS)
            ]
            best = min(costs, key=lambda cost: cost.cpu_seconds)
            table.add(selection=selection, words=words, **vars(best))


if __name__ == "__main__":
    main()
