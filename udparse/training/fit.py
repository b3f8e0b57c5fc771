"""Fit one parser to a mixture: where it starts, and what it is trained on."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from udparse.corpus.mixture import Mixture
from udparse.corpus.sentence import Sentence
from udparse.nn.backend import TorchBackend
from udparse.nn.store import load
from udparse.pipeline.parser import Parser
from udparse.runs.recipe import Training
from udparse.training.batches import EpisodeBatches, MixtureBatches
from udparse.training.callbacks import Row
from udparse.training.episodes.start import prepare
from udparse.training.resources import Resources
from udparse.training.schedule import plan
from udparse.training.self_training import model_labelled
from udparse.training.start import new_parser, starting_parser
from udparse.training.tracking import Tracker
from udparse.training.trainer import Course, train

log = logging.getLogger(__name__)


def fit(
    training: Training,
    mixture: Mixture,
    dev: Sequence[Sentence],
    checkpoint: Path,
    tracker: Tracker | None = None,
    resources: Resources | None = None,
) -> tuple[Parser[TorchBackend], list[Row]]:
    """The parser as the last epoch leaves it, and its curve. The dev set is only watched."""
    recipe, seed, resources = training.recipe, training.seed, resources or Resources()
    if recipe.episodes:
        vocabulary, sampler = prepare(recipe, mixture.corpora, seed)
        parser = new_parser(recipe.network, vocabulary, seed)
        epochs = plan(recipe, mixture, fine_tune=False, trained=False)
        course = Course(recipe, mixture, epochs, EpisodeBatches(sampler, epochs))
        return parser, train(course, parser, training, dev, checkpoint, tracker)
    origin = training.init or training.base
    old = load(origin, "cpu") if origin else None
    if old and old.architecture.is_from_base:
        training = replace(training, recipe=recipe.for_base())
    if resources.text and recipe.self_training and not recipe.network.delexicalized:
        log.info("Training a first parser, to label the text.")
        first = checkpoint.with_stem(f"{checkpoint.stem}-first")
        old, _ = _fit_from(old, training, mixture, resources, (), first, None)
        labelled = model_labelled(old, resources.text, recipe.self_training, seed)
        weights = [*mixture.weights, 1.0]
        mixture = Mixture(mixture.target, [*mixture.supplements, labelled], weights)
        training = replace(training, recipe=training.recipe.for_self_training())
        resources = replace(resources, entries=())  # the first parser has them
    return _fit_from(old, training, mixture, resources, dev, checkpoint, tracker)


def _fit_from(
    old: Parser[TorchBackend] | None,
    training: Training,
    mixture: Mixture,
    resources: Resources,
    dev: Sequence[Sentence],
    checkpoint: Path,
    tracker: Tracker | None,
) -> tuple[Parser[TorchBackend], list[Row]]:
    parser = starting_parser(old, training, mixture, resources)
    recipe = training.recipe
    epochs = plan(recipe, mixture, training.fine_tune, trained=bool(old))
    batches = MixtureBatches(mixture, parser.vocabulary, recipe, epochs, training.seed)
    course = Course(recipe, mixture, epochs, batches)
    return parser, train(course, parser, training, dev, checkpoint, tracker)
