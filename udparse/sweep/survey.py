"""What each job would read, and whether it could train. Jobs share most of it, so it is found
and checked once."""

import hashlib
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from udparse.corpus.corpus import Corpus
from udparse.corpus.limits import load
from udparse.corpus.mixture import subsample
from udparse.corpus.treebank import Treebank, find_pool
from udparse.errors import UserError
from udparse.mixing import sources
from udparse.mixing.selection import create_strategies
from udparse.pipeline.folder import WEIGHTS, find_model
from udparse.ranking import create_scorer
from udparse.runs import folder
from udparse.runs.settings import Settings, Supplement
from udparse.sweep.job import Job, condition, is_baseline
from udparse.training import run

T = TypeVar("T")


@dataclass(frozen=True)
class Facts:
    words: int
    trees: int
    tagged: bool


def sample_key(settings: Settings) -> tuple[Any, ...]:
    """Equal for jobs that use the same sentences of their target."""
    limits = settings.target_sentences, settings.target_words
    return settings.target, limits, settings.seed if any(limits) else None


@contextmanager
def blaming(job: Job) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{error}\nThat is in the condition {job.name}. Nothing was run.") from None


class Survey:
    """It keeps one target's sentences at a time, so take the jobs target by target."""

    def __init__(self) -> None:
        self._known: dict[str, Any] = {}
        self._target = Corpus("")

    def check(self, job: Job) -> None:
        """Raise what training would, and fill in the job's names and size."""
        settings = job.settings
        settings.check()
        wired = run.wired(settings)
        self._once(create_scorer, settings.scorer)
        self._once(create_strategies, settings.selection, settings.seed)
        treebank = self.treebank(settings)
        own = self._kept(("sample", sample_key(settings)), lambda: _facts(self.sample(settings)))
        unguided = bool(settings.selection) and not own.tagged
        own = Facts(0, 0, True) if settings.zero_shot else own
        held_out = [self._checked(split) for split in (treebank.dev, treebank.test) if split]
        named = self.supplements(settings)
        others = [self._checked(corpus) for corpus in named]
        job.target, job.supplements = treebank.name, [corpus.name for corpus in named]
        job.words = own.words + sum(self.words(c, settings, each) for c, each in named.items())

        # Gathering the data takes too long to do for every job, so it settles only the doubts.
        untagged = not all(each.tagged for each in (own, *held_out, *others))
        treeless = not any(each.trees for each in (own, *others))
        if treeless or unguided or (untagged and wired.recipe.network.delexicalized):
            sources.gather(wired)
        if settings.folds and (settings.folds > own.trees or settings.init):
            from udparse.training.stages import deal_folds

            deal_folds(settings, sources.gather(wired))

    def require_own_folder(self, job: Job) -> None:
        """Refuse a job whose folder holds another run, as it does once the data is edited."""
        if not (job.folder / folder.IDENTITY).exists():
            return
        results = folder.read_json(job.folder / folder.RESULTS) if job.finished else {}
        if results.get("sweep", {}).get("inputs") != self.inputs(job.settings):
            settings = run.wired(job.settings)
            folder.require_same(job.folder, run.identity(settings, sources.gather(settings)))

    def inputs(self, settings: Settings) -> str:
        """A hash of a job's settings, files and strategies. Unlike a run's, it parses nothing."""
        treebank = self.treebank(settings)
        corpora = treebank.train, treebank.dev, treebank.test, *self.candidates(settings)
        digests = [self._once(_digest, corpus.files) if corpus else None for corpus in corpora]
        digest = hashlib.sha256(repr((condition(settings), digests)).encode(errors="replace"))
        digest.update(self._once(_code, settings.selection))
        if settings.init:
            digest.update((find_model(settings.init) / WEIGHTS).read_bytes())
        return digest.hexdigest()

    def treebank(self, settings: Settings) -> Treebank:
        key = "treebank", settings.target, settings.dev, settings.test
        return self._kept(key, lambda: sources.find_target(settings))

    def sample(self, settings: Settings) -> Corpus:
        """The target's sentences that a job trains on, or is screened by."""
        treebank = self.treebank(settings)
        if not treebank.train:
            return Corpus.of(treebank.name, ())
        if self._target.files != treebank.train.files:
            self._target = _loaded(treebank.train)
        limits = settings.target_sentences, settings.target_words
        return subsample(self._target, settings.seed, *limits)

    def candidates(self, settings: Settings) -> dict[Corpus, Supplement]:
        """A job's supplements, or the pool that it will choose them from."""
        if is_baseline(settings) or (settings.supplements == "auto" and not settings.reads_pool):
            return {}
        if settings.supplements == "auto":
            treebank, names = self.treebank(settings), sources.listed(settings.pool)
            pool = self._kept(("pool", treebank.files, names), lambda: find_pool(treebank, names))
            return {corpus: Supplement(corpus.name) for corpus in pool}
        found: dict[Corpus, Supplement] = {}
        for entry in sources.listed(settings.supplements) or ():
            found |= self._supplement(replace(settings, supplements=[entry]))
        return found

    def supplements(self, settings: Settings) -> dict[Corpus, Supplement]:
        """What a job trains on or selects from. Nothing, where a ranking is yet to choose."""
        candidates = self.candidates(settings)
        if settings.supplements != "auto":
            return candidates
        return {c: each for c, each in candidates.items() if settings.selection and self.sound(c)}

    def words(self, corpus: Corpus, settings: Settings, options: Supplement) -> int:
        """Of a supplement, after its cap and before any selection."""
        words = self._checked(corpus).words
        return min(words, options.cap or settings.cap or words)

    def sound(self, corpus: Corpus) -> bool:
        """A broken corpus of a pool is passed over, not a mistake."""

        def loads() -> bool:
            with suppress(UserError):
                return bool(self._checked(corpus))
            return False

        return self._kept(("sound", corpus.files), loads)

    def _supplement(self, settings: Settings) -> dict[Corpus, Supplement]:
        key = "supplement", settings.supplements
        return self._kept(key, lambda: sources.find_supplements(settings, Treebank("", None))) or {}

    def _checked(self, corpus: Corpus) -> Facts:
        return self._kept(("facts", corpus.files), lambda: _facts(_loaded(corpus)))

    def _once(self, function: Callable[..., T], *arguments: Any) -> T:
        return self._kept((function, arguments), lambda: function(*arguments))

    def _kept(self, key: Any, find: Callable[[], T]) -> T:
        if (text := repr(key)) not in self._known:
            self._known[text] = find()
        return self._known[text]


def _loaded(corpus: Corpus) -> Corpus:
    """A copy with its sentences, which are freed with it."""
    if not all(file.is_file() for file in corpus.files):
        raise UserError(f"{corpus.name} is a pipe, which only one job could read. Save it first.")
    loaded = Corpus(corpus.name, corpus.files)
    load(loaded)
    return loaded


def _facts(corpus: Corpus) -> Facts:
    trees = sum(sentence.has_tree for sentence in corpus.sentences)
    return Facts(corpus.words, trees, all(sentence.has_tags for sentence in corpus.sentences))


def _code(selection: Mapping[str, Any]) -> bytes:
    """The files that define the strategies: after an edit, they may choose other sentences."""
    code = b""
    for step in create_strategies(selection, 0):
        with suppress(TypeError, OSError):  # a class that has no file
            code += Path(inspect.getfile(type(step.strategy))).read_bytes()
    return code


def _digest(files: tuple[Path, ...]) -> str:
    return Corpus("", files).digest
