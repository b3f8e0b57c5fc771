"""What a run does with its data: cross-validate, fit, calibrate, save and score."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch

from udparse.corpus.checks import other_scheme
from udparse.corpus.columns import FIELDS
from udparse.corpus.mixture import has_arcs
from udparse.corpus.seen import Seen
from udparse.corpus.sentence import Sentence
from udparse.evaluation.scores import OPTIONAL, Counts, add_up, count, percentages
from udparse.files import write_text
from udparse.mixing import text
from udparse.nn.store import save
from udparse.pipeline.parser import Analysis, Parser
from udparse.runs import folder
from udparse.runs.card import CARD, model_card, provenance
from udparse.runs.plan import Plan
from udparse.segmentation.segmenter import Segmenter
from udparse.threads import limit_threads
from udparse.training import calibration, folds
from udparse.training.fit import fit
from udparse.training.resources import Resources
from udparse.training.tracking import tracking

log = logging.getLogger(__name__)

TREE_SCORES = ("las", "full_las", "uas")


def train_and_score(plan: Plan) -> dict[str, Any]:
    torch.set_num_threads(limit_threads(plan.training.threads))
    out, data, mixture = plan.out, plan.data, plan.data.mixture
    sizes = (f"{c.name} ({len(c.sentences):,} sentences)" for c in mixture.corpora if c.sentences)
    log.info("Training on %s%s.", ", ".join(sizes), ", from the base model" * bool(plan.start.base))
    segmenter = _segmenter(plan)
    resources = _resources(plan, segmenter)
    learned_from = provenance(plan)
    seen = Seen(learned_from)
    overlaps = {"dev": _overlap(data.dev, seen, "dev"), "test": _overlap(data.test, seen, "test")}
    whole_labels = other_scheme(mixture.target.sentences)
    results: dict[str, Any] = {
        "target": plan.choice.treebank.name,
        "supplements": [corpus.name for corpus in mixture.supplements],
        "base": bool(plan.start.base),
        "seed": plan.training.seed,
        "score": plan.score,
        "main_score": "full_las" if whole_labels else "las",
    }
    details: dict[str, Any] = {"data": plan.describe_data()}

    with tracking(plan.logger, out, plan.sweep, plan.config) as tracker:
        checkpoints = out / folder.CHECKPOINTS
        held_out = list(
            folds.cross_validate(plan.training, mixture, data.folds, checkpoints, resources)
        )
        parser, details["curve"] = fit(
            plan.training, mixture, data.dev, checkpoints / "last.ckpt", tracker, resources
        )
        parser.provenance = learned_from
        parser.segmenter = segmenter
        if "head" not in parser.columns:
            log.warning("There were no trees to learn from: the model will only tag and lemmatise.")
        parsed_dev = parser.analyse(data.dev)
        if parser.architecture.has_arc_scorer and "head" in parser.columns:
            pairs = [*zip(data.dev, parsed_dev, strict=True), *(p for f in held_out for p in f)]
            parser.calibration = _calibration(parser, pairs)
        save(parser, out / folder.MODEL)

        scores = partial(_scores, parser, results["main_score"])
        splits = ("dev", data.dev, parsed_dev), ("test", data.test, parser.analyse(data.test))
        for name, gold, analyses in splits:
            if parsed := [analysis.sentence for analysis in analyses]:
                lines = "".join(sentence.to_conllu() for sentence in parsed)
                write_text(out / folder.PARSED / f"{name}.conllu", lines)
                counts = list(map(count, gold, parsed))
                results[name] = scores(add_up(counts)) | {"seen": overlaps[name]}
                main = (each.score(results["main_score"]) for each in counts)
                details[f"{name}_counts"] = [[score.gold, score.correct] for score in main]
        if held_out:
            results["folds"] = folds.summarise(held_out, parser.calibration, scores, whole_labels)
        write_text(out / folder.MODEL / CARD, model_card(learned_from, results, parser.columns))
        tracker.summarise(results)
    return results | details


def _resources(plan: Plan, segmenter: Segmenter) -> Resources:
    data = plan.data
    treeless = [sentence for sentence in data.text.sentences if not has_arcs([sentence])]
    if not plan.texts and not treeless:
        return Resources(plan.entries)
    words, glossary = text.read(plan.texts, segmenter, data.dev + data.test, treeless)
    return Resources(plan.entries, words, glossary if plan.training.glosses else {})


def _overlap(split: Sequence[Sentence], seen: Seen, name: str) -> int:
    if shared := sum(sentence in seen for sentence in split):
        log.warning(
            "%d of the %s sentences are trained on too, which flatters the score.", shared, name
        )
    return shared


def _scores(parser: Parser, main: str, counts: Counts) -> dict[str, Any]:
    """The main one first, and none for a column that the parser has not learned."""
    unlearned = set(OPTIONAL).difference(FIELDS[column] for column in parser.columns)
    scores = {key: score for key, score in percentages(counts).items() if key not in unlearned}
    if "head" not in parser.columns:
        scores |= dict.fromkeys(TREE_SCORES)
    return {main: scores[main]} | scores


def _segmenter(plan: Plan) -> Segmenter:
    """That of `init=` stays if it saw more sentences, and suits the target as well as a new one."""
    training, sentences = plan.training, plan.data.text.sentences
    init = plan.start.init
    old = Segmenter.load(init.folder) if init else Segmenter()
    if not training.recipe.segmentation:
        return old
    if init and len(sentences) < len(init.provenance.get("target_sentences", ())):
        new, held_out = Segmenter.learn(sentences[1::2], training.seed), sentences[::2]
        if old.words_found(held_out) >= new.words_found(held_out):
            return old
    return Segmenter.learn(sentences, training.seed)


def _calibration(parser: Parser, held_out: Sequence[tuple[Sentence, Analysis]]) -> list[float]:
    prior = calibration.usual(parser)
    if not held_out:
        return prior
    whole_labels = not parser.vocabulary.scheme.universal
    return calibration.refit(prior, *calibration.outcomes(held_out, whole_labels=whole_labels))
