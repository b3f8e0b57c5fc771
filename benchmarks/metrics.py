"""The speed of fingerprints, and of scoring a study's conditions.

python -m benchmarks.metrics
"""

import gc
import random
import resource
import time

from benchmarks.measure import Cost, Table
from udparse.corpus.treebank import on_disk
from udparse.plugin import Corpus, find
from udparse.ranking import create_scorer
from udparse_metrics.cache import fingerprint
from udparse_metrics.fingerprint import Fingerprint
from udparse_metrics.results import join

TABLE = Table("metrics")
CONDITIONS = 1000


def record(job: str, words: int, cost: Cost) -> None:
    TABLE.add(
        job=job, words=words, **vars(cost), words_per_cpu_second=int(words / cost.cpu_seconds)
    )


def fingerprints(pool: list[Corpus]) -> None:
    """Reading and counting apart, one treebank in memory at a time."""
    Fingerprint.count(find("sample_target").corpus)  # loads the compiled oracle
    gc.disable()  # as in the workers
    words, reading, counting = 0, [], []
    for corpus in pool:
        start = clocks()
        sentences = list(corpus)
        reading.append(since(start))
        start = clocks()
        words += Fingerprint.count(sentences).sizes["words"]
        counting.append(since(start))
    for job, costs in {"count": counting, "read and count": reading + counting}.items():
        seconds, cpu_seconds = sum(c.seconds for c in costs), sum(c.cpu_seconds for c in costs)
        record(job, words, Cost(seconds, cpu_seconds, costs[-1].megabytes))


def clocks() -> tuple[float, float]:
    return time.perf_counter(), time.process_time()


def since(start: tuple[float, float]) -> Cost:
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return Cost(time.perf_counter() - start[0], time.process_time() - start[1], megabytes)


def study(pool: list[Corpus], job: str) -> None:
    """Each treebank of under 5,000 words as a target, with one to three supplements."""
    scorer, draw = create_scorer({"name": "cosine_ttr"}), random.Random(0)
    targets = [corpus for corpus in pool if fingerprint(corpus).sizes["words"] < 5000]
    start = clocks()
    for _ in range(CONDITIONS):
        scorer.score(draw.choice(targets), join(draw.sample(pool, draw.randint(1, 3))))
    record(job, 0, since(start))


def main() -> None:
    pool = [treebank.corpus for treebank in on_disk().values()]
    if not TABLE.rows(job=(job := f"score {CONDITIONS} conditions")):
        study(pool, job)
    if not TABLE.rows(job="count"):
        fingerprints(pool)


if __name__ == "__main__":
    main()
