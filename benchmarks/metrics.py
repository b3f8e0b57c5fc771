"""The speed of fingerprints, of `udparse rank`, and of scoring a study's conditions.

python -m benchmarks.metrics
"""

import gc
import os
import random
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import WORK, Cost, Table, measure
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


def rank(job: str, words: int, cache: Path, *arguments: str) -> None:
    os.environ["UDPARSE_CACHE"] = str(cache)
    if not TABLE.rows(job=f"{job}, full cache"):
        for state in ("empty", "full"):
            cost = measure("udparse", "rank", "target=hsb_ufal", *arguments)
            record(f"{job}, {state} cache", words, cost)


def copies(pool: list[Corpus], folder: Path, times: int) -> None:
    """Each copy starts with a comment of its own, so that the cache tells them apart."""
    for copy in range(times):
        for corpus in pool:
            (treebank := folder / f"{corpus.name}{copy}").mkdir(parents=True)
            parts = [f"# copy {copy}\n".encode(), *(file.read_bytes() for file in corpus.files)]
            (treebank / "train.conllu").write_bytes(b"".join(parts))


def study(pool: list[Corpus], job: str) -> None:
    """Each treebank of under 5,000 words as a target, with one to three supplements."""
    scorer, draw = create_scorer(), random.Random(0)
    targets = [corpus for corpus in pool if fingerprint(corpus).sizes["words"] < 5000]
    start = clocks()
    for _ in range(CONDITIONS):
        scorer.score(draw.choice(targets), join(draw.sample(pool, draw.randint(1, 3))))
    record(job, 0, since(start))


def main() -> None:
    pool = [treebank.corpus for treebank in on_disk().values()]
    words = sum(len(sentence) for corpus in pool for sentence in corpus)
    WORK.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=WORK) as name:
        scratch = Path(name)
        # Processes come first: their peak memory would include what this one had grown to.
        rank("rank", words, scratch / "all")
        rank("rank threads=1", words, scratch / "one", "threads=1")
        if not TABLE.rows(job="rank 10 times the pool, full cache"):
            copies(pool, scratch / "pool", 10)
            rank("rank 10 times the pool", 10 * words, scratch / "ten", f"pool={scratch / 'pool'}")
        if not TABLE.rows(job=(job := f"score {CONDITIONS} conditions")):
            os.environ["UDPARSE_CACHE"] = str(scratch / "all")
            study(pool, job)
    if not TABLE.rows(job="count"):
        fingerprints(pool)


if __name__ == "__main__":
    main()
