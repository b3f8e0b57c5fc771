"""Cross-validation: how good a parser is with no test set, and where its annotation slipped."""

import logging
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import stdev
from typing import Any

from udparse.corpus.corpus import Corpus
from udparse.corpus.identity import fingerprint
from udparse.corpus.labels import BLANK, universal
from udparse.corpus.mixture import Mixture, has_arcs
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.errors import UserError
from udparse.evaluation.scores import Counts, add_up, count
from udparse.pipeline.confidence import probability
from udparse.pipeline.parser import Analysis
from udparse.runs.settings import Settings
from udparse.training.fit import fit

log = logging.getLogger(__name__)

LIKELY_SLIP = 0.8  # the confidence of a fold's other answer

Fold = list[tuple[Sentence, Analysis]]


def deal(target: Corpus, folds: int, seen: Collection[str], seed: int) -> list[set[str]]:
    """Each fold's fingerprints. What the model of `init=` has `seen` cannot be held out."""
    new = sorted({fingerprint(s) for s in target.sentences if has_arcs([s])}.difference(seen))
    if len(new) < folds:
        which = "annotated sentences that init= has not seen" if seen else "annotated sentences"
        raise UserError(f"folds={folds} needs as many {which}, and {target.name} has {len(new)}.")
    Random(seed).shuffle(new)
    return [set(new[fold::folds]) for fold in range(folds)]


def cross_validate(
    settings: Settings, mixture: Mixture, hands: list[set[str]], checkpoints: Path
) -> Iterator[Fold]:
    """Each fold's sentences, as a parser trained on all the others analyses them."""
    for number, hand in enumerate(hands, 1):
        log.info("Fold %d of %d.", number, len(hands))
        held = [s for s in mixture.target.sentences if fingerprint(s) in hand]
        rest = (s for s in mixture.target.sentences if fingerprint(s) not in hand)
        without = replace(mixture, target=Corpus.of(mixture.target.name, rest))
        parser, _ = fit(settings.training, without, (), checkpoints / f"fold-{number}.ckpt")
        yield list(zip(held, parser.analyse(held), strict=True))


def summarise(
    folds: list[Fold],
    calibration: list[float] | None,
    percentages: Callable[[Counts], dict[str, Any]],
) -> dict[str, Any]:
    """Scores over all the folds, their standard deviation between folds, and likely slips."""
    counts = [add_up(count(gold, parsed) for gold, (parsed, _) in fold) for fold in folds]
    each = list(map(percentages, counts))
    spread = {
        key: stdev(scores)
        if len(scores := [f[key] for f in each if f[key] is not None]) > 1
        else None
        for key in ("las", "uas", "upos")
    }
    slips = [
        s for fold in folds for pair in fold if calibration for s in _slips(*pair, calibration)
    ]
    slips.sort(key=lambda slip: -slip["confidence"])
    return {**percentages(add_up(counts)), "spread": spread, "each": each, "slips": slips}


def _slips(
    gold: Sentence, analysis: Analysis, calibration: list[float]
) -> Iterator[dict[str, Any]]:
    parsed = analysis.sentence
    for word, chance in enumerate(probability(analysis.evidence, calibration).tolist()):
        head, relation = gold.heads[word], gold.deprels[word]
        other_head = head not in (NO_HEAD, parsed.heads[word])
        other_relation = universal(relation) not in (BLANK, universal(parsed.deprels[word]))
        if chance >= LIKELY_SLIP and (other_head or other_relation):
            yield {
                "place": gold.place(word),
                "sentence": gold.metadata.get("sent_id"),
                "word": f"{word + 1} {gold.forms[word]}",
                "annotated": f"{BLANK if head == NO_HEAD else head} {relation}",
                "suggested": f"{parsed.heads[word]} {parsed.deprels[word]}",
                "confidence": round(chance, 2),
            }
