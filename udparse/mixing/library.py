"""Corpora and models, found and read once, however many runs are planned on them."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

from udparse.corpus.corpus import Corpus
from udparse.corpus.identity import sentence_key
from udparse.corpus.limits import load
from udparse.corpus.mixture import subsample
from udparse.corpus.seen import Seen
from udparse.corpus.treebank import Treebank, find, find_all, find_pool, find_split
from udparse.errors import UserError
from udparse.mixing.pool import Licences, limited
from udparse.mixing.ranking import Base, Candidate, create_scorer, rank, require_forms
from udparse.mixing.request import Request, Target
from udparse.mixing.schemes import count_relations
from udparse.mixing.selection import create_strategies
from udparse.pipeline.folder import WEIGHTS, describe

KEPT_IN_A_SWEEP = 6  # corpora whose sentences stay in memory

Files = tuple[Path, ...]


@dataclass(frozen=True)
class Facts:
    """What is remembered of a corpus once its sentences are gone."""

    words: int
    all_trees: bool
    all_tagged: bool
    relations: Counter[str]
    texts: frozenset[int]  # a hash of each sentence's

    @classmethod
    def of(cls, corpus: Corpus) -> "Facts":
        sentences = corpus.sentences
        return cls(
            words=corpus.words,
            all_trees=all(sentence.has_tree for sentence in sentences),
            all_tagged=all(sentence.has_tags for sentence in sentences),
            relations=count_relations(sentences),
            texts=frozenset(hash(sentence_key(sentence)) for sentence in sentences),
        )


class Model:
    """A saved model, as far as a plan needs to know it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.description = describe(folder)
        self.provenance = self.description["provenance"]
        self.seen = Seen(self.provenance)

    def treebanks(self, as_base: bool) -> Base:
        """Those of the base model that it descends from, and its own if it serves as one."""
        corpora = self.provenance.get("base", {}).get("corpora", [])
        if as_base:
            corpora = corpora + self.provenance["corpora"]
        return frozenset(each["name"] for each in corpora) or None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256((self.folder / WEIGHTS).read_bytes()).hexdigest()


class Library:
    """A sweep's library keeps few sentences, so take its jobs target by target."""

    def __init__(self, sweep: bool = False) -> None:
        self._sweep = sweep
        self.read = lru_cache(KEPT_IN_A_SWEEP if sweep else None)(self._read)
        self.sample = lru_cache(1)(self._sample)
        self.treebank, self.pool = cache(self._treebank), cache(self._pool)
        self.find, self.find_all = cache(find), cache(find_all)
        self.model, self.was_trained_on = cache(Model), cache(self._was_trained_on)
        self._find_split = cache(find_split)
        self._facts: dict[Files, Facts] = {}
        self._digests: dict[Files, str] = {}
        self._faults: dict[Files, str | None] = {}
        self._rankings: dict[Hashable, list[Candidate]] = {}
        self._sound_plugins: set[str] = set()

    def require_plugins(self, request: Request) -> None:
        """A mistake in a plugin's keys should not wait for the data."""
        key = repr((request.scorer, request.selection))
        if key not in self._sound_plugins:
            create_scorer(request.scorer)
            create_strategies(request.selection, request.seed)
            self._sound_plugins.add(key)

    def require_training_files(self, target: Target) -> None:
        """Some must be left when those that are scored on are set aside."""
        treebank = self.treebank(target)
        if treebank.train and not target.zero_shot and not _unscored(treebank):
            raise UserError(
                f"{treebank.name} is named both to train on and to score on, which would flatter "
                "the score. Score on another file, or cross-validate with folds=5."
            )

    def facts(self, corpus: Corpus) -> Facts:
        if corpus.files not in self._facts:
            self._facts[corpus.files] = Facts.of(self.read(corpus))
        return self._facts[corpus.files]

    def digest(self, corpus: Corpus) -> str:
        if corpus.files not in self._digests:
            self._digests[corpus.files] = self.read(corpus).tidy_digest
        return self._digests[corpus.files]

    def fault(self, corpus: Corpus) -> str | None:
        """Why a corpus of a pool cannot be trained on."""
        if corpus.files not in self._faults:
            try:
                require_forms(self.read(corpus))
                self._faults[corpus.files] = None
            except UserError as error:
                self._faults[corpus.files] = " ".join(str(error).split("\n")[:2])
        return self._faults[corpus.files]

    def ranking(self, request: Request, pool: Sequence[Corpus], base: Base) -> list[Candidate]:
        key = request.target, repr(request.scorer), tuple(corpus.files for corpus in pool), base
        if key not in self._rankings:
            target = self.sample(request.target)
            self._rankings[key] = rank(target, pool, request.scorer, request.threads, base)
        return self._rankings[key]

    def _read(self, corpus: Corpus) -> Corpus:
        """A copy with its sentences, checked, which are freed with it."""
        if self._sweep and not all(file.is_file() for file in corpus.files):
            raise UserError(
                f"{corpus.name} is a pipe, which only one job could read. Save it first."
            )
        load(loaded := copy(corpus))
        return loaded

    def _was_trained_on(self, model: Model, corpus: Corpus) -> bool:
        return model.seen.substantially(self.read(corpus).sentences)

    def _sample(self, target: Target) -> Corpus:
        """The target's sentences that a run trains on, or is guided by."""
        treebank = self.treebank(target)
        if not treebank.train:
            return Corpus.of(treebank.name, ())
        return subsample(self.read(treebank.train), target.seed, target.sentences, target.words)

    def _treebank(self, target: Target) -> Treebank:
        """With the splits that `dev=` and `test=` name. Their files are never trained on."""
        found = self.find(target.name)
        for split, name in ("dev", target.dev), ("test", target.test):
            if name is not None:
                corpus = None if name == "none" else self._find_split(name, split)
                found = replace(found, **{split: corpus})  # type: ignore[arg-type]
        if not found.train or target.zero_shot:
            return found
        files = _unscored(found)
        if not files or files == found.train.files:  # see `require_training_files`
            return found
        return replace(found, train=Corpus(found.name, files))

    def _pool(
        self,
        treebank: Treebank,
        names: tuple[str, ...] | None,
        licences: Licences,
        exclude: tuple[str, ...],
    ) -> list[Corpus]:
        return limited(find_pool(treebank, names), licences, exclude)


def _unscored(treebank: Treebank) -> Files:
    """The training files that are not those of the dev or test set too."""
    train, dev, test = (split.files if split else () for split in splits(treebank))
    scored = {file.resolve() for file in dev + test}
    return tuple(file for file in train if file.resolve() not in scored)


def splits(treebank: Treebank) -> tuple[Corpus | None, ...]:
    return treebank.train, treebank.dev, treebank.test
