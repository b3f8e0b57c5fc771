"""What a run does with its data: cross-validate, fit, calibrate, save and score."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from udparse.corpus.columns import FIELDS
from udparse.corpus.sentence import Sentence
from udparse.evaluation.scores import OPTIONAL, Counts, add_up, count, percentages
from udparse.files import write_text
from udparse.mixing.sources import Data
from udparse.nn.store import save
from udparse.pipeline.folder import find_model
from udparse.pipeline.parser import Analysis, Parser
from udparse.runs import folder
from udparse.runs.settings import Settings
from udparse.segmentation.segmenter import Segmenter
from udparse.training import calibration, folds
from udparse.training.fit import fit
from udparse.training.tracking import tracking

log = logging.getLogger(__name__)


def carry_out(settings: Settings, data: Data, out: Path, threads: int) -> dict[str, Any]:
    torch.set_num_threads(threads)
    mixture, facts = data.mixture, data.describe()
    sizes = (f"{c.name} ({len(c.sentences):,} sentences)" for c in mixture.corpora if c.sentences)
    log.info("Training on %s.", ", ".join(sizes))
    hands = deal_folds(settings, data)
    dev, test = (s.sentences if s else () for s in (data.treebank.dev, data.treebank.test))
    results: dict[str, Any] = {
        "target": data.treebank.name,
        "supplements": [corpus.name for corpus in mixture.supplements],
        "seed": settings.seed,
        "score": settings.sweep.get("score", data.score),
    }
    details: dict[str, Any] = {"data": facts}

    sweep = out.resolve().parent if settings.sweep else None
    with tracking(settings.logger, out, sweep, asdict(settings)) as tracker:
        checkpoints = out / folder.CHECKPOINTS
        held_out = list(folds.cross_validate(settings, mixture, hands, checkpoints))
        parser, details["curve"] = fit(
            settings.training, mixture, dev, checkpoints / "last.ckpt", tracker
        )
        parser.provenance = _provenance(data, facts)
        parser.segmenter = _segmenter(settings, data)
        parsed_dev = parser.analyse(dev)
        if parser.architecture.has_arc_scorer:
            pairs = [*zip(dev, parsed_dev, strict=True), *(p for fold in held_out for p in fold)]
            parser.calibration = _calibration(parser, pairs)
        save(parser, out / folder.MODEL)

        scores = partial(_scores, parser)
        for name, gold, analyses in ("dev", dev, parsed_dev), ("test", test, parser.analyse(test)):
            if parsed := [analysis.sentence for analysis in analyses]:
                text = "".join(sentence.to_conllu() for sentence in parsed)
                write_text(out / folder.PARSED / f"{name}.conllu", text)
                counts = list(map(count, gold, parsed))
                results[name] = scores(add_up(counts))
                details[f"{name}_counts"] = [[each.las_words, each.las] for each in counts]
        if held_out:
            results["folds"] = folds.summarise(held_out, parser.calibration, scores)
        tracker.summarise(results)
    return results | details


def deal_folds(settings: Settings, data: Data) -> list[set[str]]:
    target, seen = data.mixture.target, data.seen_earlier
    return folds.deal(target, settings.folds, seen, settings.seed) if settings.folds else []


def _scores(parser: Parser, counts: Counts) -> dict[str, Any]:
    """Without those of the columns that the parser has not learned."""
    unlearned = set(OPTIONAL).difference(FIELDS[column] for column in parser.columns)
    return {key: score for key, score in percentages(counts).items() if key not in unlearned}


def _segmenter(settings: Settings, data: Data) -> Segmenter:
    """That of `init=` stays if it saw more sentences, and suits the target as well as a new one."""
    sentences, seed = data.text.sentences, settings.seed
    old = Segmenter.load(find_model(settings.init)) if settings.init else Segmenter()
    if not settings.recipe.segmentation:
        return old
    if len(sentences) < len(data.earlier.get("target_sentences", ())):
        new, held_out = Segmenter.learn(sentences[1::2], seed), sentences[::2]
        if old.words_found(held_out) >= new.words_found(held_out):
            return old
    return Segmenter.learn(sentences, seed)


def _provenance(data: Data, facts: dict[str, Any]) -> dict[str, Any]:
    """What the model was trained on, that of `init=` included. It holds no path and no text."""
    roles = [("target", facts["target"]), *(("supplement", f) for f in facts["supplements"])]
    corpora = [
        {key: value for key, value in each.items() if key != "files"}
        | {"name": Path(each["name"]).name, "role": role}
        for role, each in roles
        if each and each["sentences"]
    ]
    return {
        "udparse": version("udparse"),
        "corpora": [*data.earlier.get("corpora", []), *corpora],
        **data.seen,
    }


def _calibration(parser: Parser, held_out: Sequence[tuple[Sentence, Analysis]]) -> list[float]:
    prior = calibration.usual(parser)
    return calibration.refit(prior, *calibration.outcomes(held_out)) if held_out else prior
