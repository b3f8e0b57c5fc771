"""Fingerprints, counted once and kept under a hash of the corpus's content."""

import gc
import hashlib
import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np

from udparse.plugin import Corpus, UserError, cache_folder, cycles
from udparse_metrics.fingerprint import FORMAT_VERSION, SENTENCES, Fingerprint

log = logging.getLogger("udparse.metrics")

BYTES_A_WORKER = 10_000_000  # less is counted before another process would have started
SETTLED_SECONDS = 2  # a younger file could change again within the same timestamp
RECENT = 8
_recent: dict[Path, Fingerprint] = {}


def fingerprint(corpus: Corpus) -> Fingerprint:
    """The corpus's fingerprint, from the cache if it is there."""
    path = _folder() / _file_name(corpus)
    found = _recent.pop(path, None) or _load(path) or _count(corpus, path)
    if found is None:
        raise UserError(f"{corpus.name} changed while it was being read. Try again.")
    _recent[path] = found
    if len(_recent) > RECENT:
        del _recent[next(iter(_recent))]
    return found


def pieces(corpus: Corpus) -> list[Fingerprint]:
    """Fingerprints whose counts add up to the corpus's, so that joining treebanks counts nothing
    anew. Treebanks that share a sentence do not add up, and are counted as one."""
    folders = [list(files) for _, files in groupby(corpus.files, lambda file: file.parent)]
    if len(folders) > 1 and _on_disk(corpus):
        found = [fingerprint(Corpus(corpus.name, files)) for files in folders]
        sentences = np.sort(np.concatenate([piece.counts[SENTENCES].keys for piece in found]))
        if np.diff(sentences).all():
            return found
    return [fingerprint(corpus)]


def prefetch(corpora: Iterable[Corpus], threads: int | None = None) -> None:
    """Count in parallel those that the cache lacks. A broken one raises when it is asked for."""
    if threads is not None and threads < 1:
        raise UserError(f"threads must be 1 or more, not {threads}.")
    missing: dict[Path, Corpus] = {}
    for corpus in corpora if threads != 1 else ():
        with suppress(OSError):
            if _on_disk(corpus) and not (path := _folder() / _file_name(corpus)).exists():
                missing[path] = Corpus(corpus.name, corpus.files)
    sizes = {path: sum(f.stat().st_size for f in c.files) for path, c in missing.items()}
    worthwhile = min(len(missing), sum(sizes.values()) // BYTES_A_WORKER)
    if worthwhile < 2:
        return
    import joblib

    log.info("Counting the n-grams of %d corpora. The counts are kept for next time.", len(missing))
    largest_first = sorted(missing, key=sizes.__getitem__, reverse=True)
    # Counting makes no cycles to collect, and idle workers would hold memory through training.
    with joblib.parallel_config("loky", initializer=gc.disable, idle_worker_timeout=1):
        parallel = joblib.Parallel(min(worthwhile, threads or joblib.cpu_count()), batch_size=1)
        parallel(joblib.delayed(_fill)(missing[path], path) for path in largest_first)


def _folder() -> Path:
    return cache_folder("fingerprints") / f"v{FORMAT_VERSION}"


def _on_disk(corpus: Corpus) -> bool:
    """Whether it can be read again, as a corpus in memory or from a pipe cannot."""
    return bool(corpus.files) and all(file.is_file() for file in corpus.files)


def _file_name(corpus: Corpus) -> str:
    # A file's suffixes say how it is read.
    files = corpus.files if _on_disk(corpus) else ()
    digests = [_file_digest(file) + "".join(file.suffixes) for file in files]
    return hashlib.sha256(repr(digests or corpus.digest).encode()).hexdigest() + ".npy"


def _file_digest(file: Path) -> str:
    stat = file.stat()
    settled = time.time() - max(stat.st_mtime, stat.st_ctime) > SETTLED_SECONDS
    state = stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
    return _sha256(file, state if settled else object())


@lru_cache(maxsize=4096)
def _sha256(file: Path, _state: object) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _load(path: Path) -> Fingerprint | None:
    try:
        return Fingerprint.load(path)
    except Exception:  # absent or damaged, in whatever way: it is counted again
        return None


def _count(corpus: Corpus, path: Path) -> Fingerprint | None:
    """Count and save, unless the content is no longer what `path` is named for."""
    if _on_disk(corpus):
        corpus = Corpus(corpus.name, corpus.files)  # without sentences read before a change
    elif broken := next((s for s in corpus if any(cycles(s.heads))), None):
        raise UserError(f"{broken.place()}: the heads form a cycle.")
    counted = Fingerprint.count(corpus)
    if _file_name(corpus) != path.name:
        return None
    try:
        counted.save(path)
    except OSError as error:
        _warn_once(f"Cannot cache counts in {path.parent}: {error.strerror}. Set UDPARSE_CACHE.")
    return counted


def _fill(corpus: Corpus, path: Path) -> None:
    with suppress(UserError, OSError):
        _count(corpus, path)


_warn_once = lru_cache(maxsize=1)(log.warning)
