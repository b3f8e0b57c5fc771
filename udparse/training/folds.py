"""Cross-validation: how good a parser is with no test set, and where its annotation slipped."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import stdev
from typing import Any

from udparse.corpus.corpus import Corpus
from udparse.corpus.identity import fingerprint
from udparse.corpus.labels import BLANK, universal
from udparse.corpus.mixture import Mixture
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.evaluation.scores import Counts, add_up, count
from udparse.pipeline.confidence import probability
from udparse.pipeline.parser import Analysis
from udparse.runs.recipe import Training
from udparse.training.fit import fit
from udparse.training.resources import Resources

log = logging.getLogger(__name__)

LIKELY_SLIP = 0.8  # the confidence of a fold's other answer

Fold = list[tuple[Sentence, Analysis]]


def cross_validate(
    training: Training,
    mixture: Mixture,
    folds: list[set[str]],
    checkpoints: Path,
    resources: Resources,
) -> Iterator[Fold]:
    """Each fold's sentences, as a parser trained on all the others analyses them."""
    for number, fingerprints in enumerate(folds, 1):
        log.info("Fold %d of %d.", number, len(folds))
        held = [s for s in mixture.target.sentences if fingerprint(s) in fingerprints]
        rest = (s for s in mixture.target.sentences if fingerprint(s) not in fingerprints)
        without = replace(mixture, target=Corpus.of(mixture.target.name, rest))
        parser, _ = fit(training, without, (), checkpoints / f"fold-{number}.ckpt", None, resources)
        yield list(zip(held, parser.analyse(held), strict=True))


def summarise(
    folds: list[Fold],
    calibration: list[float] | None,
    percentages: Callable[[Counts], dict[str, Any]],
    whole_labels: bool,
) -> dict[str, Any]:
    """Scores over all the folds, their standard deviation between folds, and likely slips."""
    counts = [add_up(count(gold, parsed) for gold, (parsed, _) in fold) for fold in folds]
    each = list(map(percentages, counts))
    spread = {}
    for key in "full_las" if whole_labels else "las", "uas", "upos":
        scores = [fold[key] for fold in each if fold[key] is not None]
        spread[key] = stdev(scores) if len(scores) > 1 else None
    label = str if whole_labels else universal
    pairs = [pair for fold in folds for pair in fold]
    slips = [slip for pair in pairs if calibration for slip in _slips(*pair, calibration, label)]
    slips.sort(key=lambda slip: -slip["confidence"])
    return {**percentages(add_up(counts)), "spread": spread, "each": each, "slips": slips}


def _slips(
    gold: Sentence, analysis: Analysis, calibration: list[float], label: Callable[[str], str]
) -> Iterator[dict[str, Any]]:
    parsed = analysis.sentence
    for word, chance in enumerate(probability(analysis.evidence, calibration).tolist()):
        head, relation = gold.heads[word], gold.deprels[word]
        other_head = head not in (NO_HEAD, parsed.heads[word])
        other_relation = label(relation) not in (BLANK, label(parsed.deprels[word]))
        if chance >= LIKELY_SLIP and (other_head or other_relation):
            yield {
                "place": gold.place(word),
                "sentence": gold.metadata.get("sent_id"),
                "word": f"{word + 1} {gold.forms[word]}",
                "annotated": f"{BLANK if head == NO_HEAD else head} {relation}",
                "suggested": f"{parsed.heads[word]} {parsed.deprels[word]}",
                "confidence": round(chance, 2),
            }
