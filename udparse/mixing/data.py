"""From a choice of corpora to the very sentences that a run trains on."""

import logging
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from random import Random

from udparse.corpus.columns import FIELDS, TREE, blanked
from udparse.corpus.corpus import Corpus
from udparse.corpus.identity import fingerprint, sentence_key
from udparse.corpus.labels import BLANK
from udparse.corpus.limits import require_tags
from udparse.corpus.mixture import Mixture, has_arcs, subsample
from udparse.corpus.seen import Seen
from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import Treebank, no_training_set
from udparse.errors import UserError
from udparse.mixing.choice import Choice
from udparse.mixing.library import Library, splits
from udparse.mixing.request import Request
from udparse.mixing.schemes import same_scheme
from udparse.mixing.selection import create_strategies, run_strategies
from udparse.pipeline.architecture import Architecture

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Learner:
    """What the data is for."""

    network: Architecture
    columns: frozenset[str]
    seen: Seen  # what it was trained on before

    def can_use(self, sentence: Sentence) -> bool:
        if not self.network.has_arc_scorer:
            return sentence.has_tree and (sentence.has_tags or not self.network.delexicalized)
        if self.network.delexicalized:
            return sentence.has_tags and has_arcs([sentence])
        cells = (getattr(sentence, FIELDS[column]) for column in self.columns - TREE | {"upos"})
        return has_arcs([sentence]) or any(set(column) != {BLANK} for column in cells)


@dataclass(frozen=True)
class Data:
    mixture: Mixture
    originals: list[Corpus]  # of the mixture's supplements, as they are on disk
    text: Corpus  # the target's sentences, with those that have no annotation
    dev: tuple[Sentence, ...]
    test: tuple[Sentence, ...]
    folds: list[set[str]]  # the fingerprints that each holds out


def gather(request: Request, choice: Choice, learner: Learner, library: Library) -> Data:
    treebank = choice.treebank
    train, dev, test = (library.read(each).sentences if each else () for each in splits(treebank))
    if learner.network.delexicalized:
        require_tags(dev + test)
    sample = library.sample(request.target)
    text = Corpus.of(sample.name, ()) if request.target.zero_shot else sample
    target = _only(text, learner.can_use)

    withheld = set(map(sentence_key, dev + test + (train if request.withholds_target else ())))
    pool = [
        subsample(_without(library.read(corpus), withheld), request.seed, None, each.cap)
        for corpus, each in choice.supplements.items()
    ]
    guide = sample
    if request.target.zero_shot or request.folds:  # these trees must stay unseen
        guide = Corpus.of(sample.name, (Sentence.of(s.forms, s.upos) for s in sample))
    selected = run_strategies(create_strategies(request.selection, request.seed), guide, pool)

    by_name = {corpus.name: corpus for corpus in choice.supplements}
    supplements = []
    for corpus in selected:
        if _is_other_scheme(by_name[corpus.name], request, treebank, library):
            log.warning(
                "%s follows another scheme, so only its tags and words are learned.", corpus.name
            )
            corpus = Corpus.of(corpus.name, (blanked(sentence, TREE) for sentence in corpus))
        if (usable := _only(corpus, learner.can_use)).sentences:
            supplements.append(usable)
    originals = [by_name[corpus.name] for corpus in supplements]
    mixture = Mixture(target, supplements, [choice.supplements[c].weight for c in originals])
    _require_something(mixture, treebank)
    folds = _deal(target, request.folds, learner.seen, request.seed) if request.folds else []
    return Data(mixture, originals, text, dev, test, folds)


def is_foreseeable(request: Request, choice: Choice, learner: Learner, library: Library) -> bool:
    """Whether `gather` is sure to succeed, and to offer every supplement to the strategies.

    Gathering takes too long to do for each job of a sweep, so it settles only the doubts.
    """
    treebank = choice.treebank
    own = [library.facts(split) for split in splits(treebank) if split]
    needs_tags = request.selection or learner.network.delexicalized
    if request.folds or (needs_tags and not all(facts.all_tagged for facts in own)):
        return False
    if not choice.supplements:
        trains = treebank.train and not request.target.zero_shot
        return bool(trains and own[0].all_trees)
    supplements = {corpus: library.facts(corpus) for corpus in choice.supplements}
    return all(
        facts.all_trees
        and facts.all_tagged
        and facts.texts.difference(*(split.texts for split in own))
        and not _is_other_scheme(corpus, request, treebank, library)
        for corpus, facts in supplements.items()
    )


def _is_other_scheme(corpus: Corpus, request: Request, target: Treebank, library: Library) -> bool:
    if request.target.zero_shot or not target.train:
        return False
    return not same_scheme(library.facts(target.train).relations, library.facts(corpus).relations)


def _require_something(mixture: Mixture, treebank: Treebank) -> None:
    if not treebank.train and not mixture.words:
        raise UserError(no_training_set(treebank))
    if not mixture.words:
        raise UserError(
            f"There are no trees to learn from: {treebank.name} gives none, and neither does a "
            "supplement. Annotate some heads, or name a treebank with supplements=."
        )


def _without(corpus: Corpus, withheld: set[Hashable]) -> Corpus:
    kept = _only(corpus, lambda sentence: not withheld or sentence_key(sentence) not in withheld)
    if shared := len(corpus.sentences) - len(kept.sentences):
        log.info(
            "Left out %d of %s's sentences, which are scored on or withheld.", shared, corpus.name
        )
    return kept


def _only(corpus: Corpus, wanted: Callable[[Sentence], bool]) -> Corpus:
    return Corpus.of(corpus.name, filter(wanted, corpus.sentences))


def _deal(target: Corpus, folds: int, seen: Seen, seed: int) -> list[set[str]]:
    """What the network has `seen` before cannot be held out."""
    annotated = [s for s in target.sentences if has_arcs([s])] or target.sentences
    unseen = [sentence for sentence in annotated if sentence not in seen]
    new = sorted(set(map(fingerprint, unseen)))
    if len(new) < folds:
        which = "annotated sentences"
        if len(unseen) < len(annotated):
            which += " that init= has not seen"
        raise UserError(f"folds={folds} needs as many {which}, and {target.name} has {len(new)}.")
    Random(seed).shuffle(new)
    return [set(new[fold::folds]) for fold in range(folds)]
