"""The corpora that runs read, found again on disk."""

from functools import cache, lru_cache
from pathlib import Path

from udparse.plugin import Corpus, Run, Source, UserError, find, subsample
from udparse_metrics.cache import fingerprint
from udparse_metrics.results import LeftOut, join

TARGETS_KEPT = 16


class Sources:
    """A corpus that is not as the run read it comes back as `None`, and is noted in `missing`."""

    def __init__(self, missing: LeftOut) -> None:
        self.missing = missing
        self._whole, self._part = cache(_whole), lru_cache(TARGETS_KEPT)(_part)

    def whole(self, source: Source) -> Corpus | None:
        corpus = self._whole(source.name, source.files, source.digest)
        if not corpus:
            self.missing["Changed or no longer on disk, so not measured"].append(source.name)
        return corpus

    def target(self, run: Run) -> Corpus | None:
        """The part of the target that was trained on, or all of it after zero-shot training."""
        whole = self.whole(run.target) if run.target else None
        if not run.target or not whole or not run.target.words:
            return whole
        part = self._part(whole, run.seed, run.target.sentences, run.target.words)
        if not part:
            self.missing["Trained on in an unknown part, so not measured"].append(run.target.name)
        return part

    def supplements(self, run: Run) -> Corpus | None:
        """Joined, and whole whatever their caps."""
        found = list(map(self.whole, run.supplements))
        return join(filter(None, found)) if found and all(found) else None


def _whole(name: str, files: tuple[str, ...], digest: str) -> Corpus | None:
    """Where it was then, or else wherever its name leads now."""
    if _unchanged(corpus := Corpus(name, map(Path, files)), digest):
        return corpus
    try:
        treebank = find(name)
    except UserError:
        return None
    splits = filter(None, [treebank.train, treebank.dev, treebank.test])
    return next((split for split in splits if _unchanged(split, digest)), None)


def _unchanged(corpus: Corpus, digest: str) -> bool:
    """A run records the digest of the tidied sentences, which only a tidy file shares."""
    try:
        return all(file.is_file() for file in corpus.files) and (
            corpus.digest == digest or Corpus.of(corpus.name, corpus).digest == digest
        )
    except (UserError, OSError):
        return False


def _part(whole: Corpus, seed: int, sentences: int, words: int) -> Corpus | None:
    """All of it, the seed's sample, or the sentences with trees: whichever has that many words."""
    if fingerprint(whole).sizes["words"] == words:
        return whole
    trees = Corpus.of(whole.name, (sentence for sentence in whole if sentence.has_tree))
    parts = subsample(whole, seed, sentences, None), trees
    return next((part for part in parts if part.words == words), None)
