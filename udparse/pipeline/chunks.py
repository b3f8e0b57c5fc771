"""Cutting a stream of sentences into work, and doing that work on several threads, in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from udparse.corpus.limits import require_within_limits
from udparse.corpus.sentence import Sentence
from udparse.threads import MOST_WORKERS, cores

CHUNK_WORDS = 8_000  # sorted by length together, and each distinct word encoded once
BATCH_WORDS = 1_000  # padding included
Result = TypeVar("Result")


def default_workers() -> int:
    """For a caller that has no `threads=`. Like torch, this heeds OMP_NUM_THREADS."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores(), MOST_WORKERS, max(1, int(limit)) if limit.isdecimal() else MOST_WORKERS)


def map_chunks(
    work: Callable[[list[Sentence]], list[Result]], sentences: Iterable[Sentence], workers: int
) -> Iterator[Result]:
    chunks = _chunks(sentences)
    opening = list(islice(chunks, 2)) if workers > 1 else []
    if len(opening) < 2:
        for chunk in chain(opening, chunks):
            yield from work(chunk)
        return
    with ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[list[Result]]] = deque()
        for chunk in chain(opening, chunks):
            pending.append(pool.submit(work, chunk))
            if len(pending) > workers + 1:  # so that none waits while this thread reads
                yield from pending.popleft().result()
        for done in pending:
            yield from done.result()


def _chunks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    chunk, words = [], 0
    for sentence in sentences:
        require_within_limits(sentence)
        chunk.append(sentence)
        words += len(sentence)
        if words >= CHUNK_WORDS:
            yield chunk
            chunk, words = [], 0
    if chunk:
        yield chunk


def by_length(sentences: list[Sentence]) -> Iterator[list[int]]:
    """The sentences' places, in batches of like length."""
    lengths = list(map(len, sentences))
    batch: list[int] = []
    for place in np.argsort(lengths, kind="stable").tolist():
        if batch and (len(batch) + 1) * lengths[place] > BATCH_WORDS:
            yield batch
            batch = []
        batch.append(place)
    yield batch
