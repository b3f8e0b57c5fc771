"""From a run's settings to its data: find, check, rank, select and mix. No torch."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from udparse.corpus.columns import FIELDS, TREE
from udparse.corpus.corpus import Corpus
from udparse.corpus.identity import fingerprint, sentence_key
from udparse.corpus.labels import BLANK
from udparse.corpus.limits import load, require_tags
from udparse.corpus.mixture import Mixture, has_arcs, subsample
from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import Treebank, find, find_all, find_pool, find_split
from udparse.errors import UserError
from udparse.mixing.auto import choose
from udparse.mixing.pool import limited
from udparse.mixing.selection import create_strategies, run_strategies
from udparse.options import build
from udparse.pipeline.folder import describe, find_model
from udparse.ranking import create_scorer
from udparse.runs.settings import Settings, Supplement

log = logging.getLogger(__name__)

SEEN = ("target_sentences", "supplement_sentences")  # in a model's provenance


@dataclass(frozen=True)
class Data:
    treebank: Treebank  # the target's splits, as they are on disk
    supplements: list[Corpus]  # as they are on disk
    mixture: Mixture
    text: Corpus  # the target's sentences, with those that have no annotation
    earlier: dict[str, Any]  # the provenance of the model of `init=`
    score: float | None  # of the best supplement that `auto` chose

    @cached_property
    def seen(self) -> dict[str, list[str]]:
        """The fingerprints of the sentences that the model will have been trained on."""
        own, others = [self.mixture.target], self.mixture.supplements
        return {
            key: sorted({*self.earlier.get(key, ()), *(fingerprint(s) for c in used for s in c)})
            for key, used in zip(SEEN, (own, others), strict=True)
        }

    @property
    def seen_earlier(self) -> set[str]:
        return {each for key in SEEN for each in self.earlier.get(key, ())}

    def describe(self) -> dict[str, Any]:
        target = self.treebank
        return {
            "target": _facts(target.train, self.mixture.target),
            "supplements": list(map(_facts, self.supplements, self.mixture.supplements)),
            "dev": _facts(target.dev, target.dev),
            "test": _facts(target.test, target.test),
        }


def gather(settings: Settings) -> Data:
    treebank = find_target(settings)
    strategies = create_strategies(settings.selection, settings.seed)
    named = find_supplements(settings, treebank)
    for split in filter(None, [treebank.train, treebank.dev, treebank.test]):
        load(split)
    target = treebank.train or Corpus.of(treebank.name, ())
    target = subsample(target, settings.seed, settings.target_sentences, settings.target_words)
    score = None
    if named is None:
        named, score = choose(settings, target, pool_of(settings, treebank))

    held_out = {sentence_key(s) for split in (treebank.dev, treebank.test) for s in split or ()}
    if settings.folds:
        held_out |= set(map(sentence_key, target))
    pool = [
        subsample(_unseen(corpus, held_out), settings.seed, None, options.cap or settings.cap)
        for corpus, options in named.items()
    ]
    usable = _usable_by(settings)
    guide = target
    if settings.zero_shot or settings.folds:  # these trees must stay unseen
        guide = Corpus.of(target.name, (Sentence.of(s.forms, s.upos) for s in target))
    supplements = [_only(c, usable) for c in run_strategies(strategies, guide, pool)]
    supplements = [corpus for corpus in supplements if corpus.sentences]
    text = Corpus.of(target.name, ()) if settings.zero_shot else target
    target = _only(text, usable)
    originals = {corpus.name: corpus for corpus in named}
    used = [originals[corpus.name] for corpus in supplements]
    mixture = Mixture(target, supplements, [named[corpus].weight for corpus in used])
    knows_trees = settings.init and mixture.words
    if not knows_trees and not any(has_arcs(corpus.sentences) for corpus in mixture.corpora):
        raise UserError(
            f"There are no trees to learn from: {treebank.name} gives none, and neither does a "
            "supplement. Annotate some heads, or name a treebank with supplements=."
        )
    if settings.recipe.network.delexicalized:
        require_tags(s for split in (treebank.dev, treebank.test) for s in split or ())
    earlier = describe(find_model(settings.init))["provenance"] if settings.init else {}
    data = Data(treebank, used, mixture, text, earlier, score)
    _warn_of_seen(treebank, data.seen_earlier.union(map(fingerprint, target)))
    return data


def _warn_of_seen(treebank: Treebank, seen: set[str]) -> None:
    for name, split in ("dev", treebank.dev), ("test", treebank.test):
        if shared := sum(fingerprint(sentence) in seen for sentence in split or ()):
            log.warning(
                "%d of the %s sentences are trained on too, which flatters the score.", shared, name
            )


def find_target(settings: Settings) -> Treebank:
    """The target, with the splits that `dev=` and `test=` replace or, as `none`, leave out."""
    found = find(settings.target)

    def split(name: str, given: str | None) -> Corpus | None:
        if given is None:
            return getattr(found, name)
        return None if given == "none" else find_split(given, name)

    return Treebank(
        found.name, found.train, split("dev", settings.dev), split("test", settings.test)
    )


def find_supplements(settings: Settings, target: Treebank) -> dict[Corpus, Supplement] | None:
    """The corpora that `supplements=` names, or None where they are still to be chosen."""
    create_scorer(settings.scorer)
    if settings.supplements in ("auto", "all"):
        return None if settings.reads_pool else {}
    entries = listed(settings.supplements) if settings.supplements != "none" else []
    wanted = [
        build(Supplement, e, "supplement key") if isinstance(e, dict) else Supplement(str(e))
        for e in entries or ()
    ]
    if any(not each.weight > 0 or (each.cap is not None and each.cap < 1) for each in wanted):
        raise UserError("A supplement's weight and cap must be above 0.")
    options = {corpus.files: each for each in wanted for corpus in find_all([each.corpus])}
    return {
        corpus: options[corpus.files]
        for corpus in find_all((each.corpus for each in wanted), [target.name])
    }


def pool_of(settings: Settings, target: Treebank) -> list[Corpus]:
    pool = find_pool(target, listed(settings.pool))
    return limited(pool, settings.licences, listed(settings.exclude) or [])


def listed(value: Any) -> list[Any] | None:
    return value if value is None or isinstance(value, list) else [value]


def _unseen(corpus: Corpus, held_out: set[Any]) -> Corpus:
    load(corpus)
    unseen = _only(corpus, lambda sentence: not held_out or sentence_key(sentence) not in held_out)
    if shared := len(corpus.sentences) - len(unseen.sentences):
        log.info(
            "Left out %d of %s's sentences, which the parser will be scored on.",
            shared,
            corpus.name,
        )
    return unseen


def _usable_by(settings: Settings) -> Callable[[Sentence], bool]:
    """Whether a sentence has anything that this kind of network can learn from."""
    network = settings.recipe.network
    if not network.has_arc_scorer:
        return lambda s: s.has_tree and (s.has_tags or not network.delexicalized)
    if network.delexicalized:
        return lambda s: s.has_tags and has_arcs([s])
    fields = [FIELDS[column] for column in settings.learned - TREE | {"upos"}]
    return lambda s: has_arcs([s]) or any(set(getattr(s, field)) != {BLANK} for field in fields)


def _only(corpus: Corpus, wanted: Callable[[Sentence], bool]) -> Corpus:
    return Corpus.of(corpus.name, filter(wanted, corpus.sentences))


def _facts(whole: Corpus | None, used: Corpus | None) -> dict[str, Any] | None:
    if whole is None or used is None:
        return None
    return {
        "name": whole.name,
        "files": [str(file.resolve()) for file in whole.files],
        "sha256": whole.tidy_digest,
        "licence": whole.licence,
        "sentences": len(used.sentences),
        "words": used.words,
    }
