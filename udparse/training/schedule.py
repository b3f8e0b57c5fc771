"""From a recipe's phases to epochs, and from an epoch to its batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from udparse.corpus.corpus import Corpus
from udparse.corpus.mixture import Mixture, has_arcs
from udparse.errors import UserError, unknown
from udparse.runs.recipe import Phase, Recipe
from udparse.transitions.system import Ints

MOST_DROPOUT = 0.9
LENGTH_NOISE = 0.1  # so that batches of like length are not the same in every pass


@dataclass(frozen=True)
class Epoch:
    phase_name: str
    phase: Phase
    number: int  # within the phase
    mixture: Mixture
    passes: float
    batch_size: int  # in the phase's unit
    dropout: float
    words: float  # that it expects to draw

    def learning_rate(self, done: float) -> float:
        """`done` is the share of this epoch that is behind."""
        rate, warmup = self.phase.learning_rate, self.phase.warmup
        if warmup is None:
            return rate
        progress = (self.number + done) / self.phase.epochs
        return rate * (progress / warmup if progress < warmup else (1 - progress) / (1 - warmup))


def plan(recipe: Recipe, mixture: Mixture, fine_tune: bool, trained: bool) -> list[Epoch]:
    """Passes, batches and dropout fit the amount of data, by the recipe's exponents.

    A network that is `trained` already, and is given no supplement, needs only the target's phases.
    """
    fine_tune = fine_tune and has_arcs(mixture.target.sentences)
    phases = recipe.phases
    if trained and not mixture.supplements:
        phases = {name: p for name, p in phases.items() if p.data == "target"} or phases
    elif not (fine_tune and mixture.supplements):
        phases = {name: phase for name, phase in phases.items() if not phase.optional}
    epochs: list[Epoch] = []
    for name, phase in phases.items():
        data = _data(phase, mixture, fine_tune)
        if not data.words:
            continue
        scale = data.words / recipe.reference_words
        passes = min(
            phase.passes * scale**-recipe.passes_exponent, recipe.most_passes / max(phase.epochs, 1)
        )
        size = (phase.batch_words or phase.batch_sentences or 1) * scale**recipe.batch_exponent
        for number in range(phase.epochs):
            batch_size = max(1, int(size * recipe.batch_growth ** len(epochs)))
            dropout = 1 - (1 - recipe.dropout) ** scale**-recipe.dropout_exponent
            dropout = min(dropout + recipe.dropout_growth * len(epochs), MOST_DROPOUT)
            epochs.append(
                Epoch(name, phase, number, data, passes, batch_size, dropout, passes * data.words)
            )
    if not epochs:
        raise UserError("The recipe has no epoch for this data. Give one of its phases some.")
    return epochs


def _data(phase: Phase, mixture: Mixture, fine_tune: bool) -> Mixture:
    if not isinstance(phase.data, list):
        return Mixture(mixture.target) if phase.data == "target" and fine_tune else mixture
    names = ["target", *(corpus.name for corpus in mixture.corpora)]
    for name in phase.data:
        if name not in names:
            raise unknown("corpus of a phase", str(name), names)
    has_target = "target" in phase.data or mixture.target.name in phase.data
    target = mixture.target if has_target else Corpus.of(mixture.target.name, ())
    weighted = zip(mixture.supplements, mixture.weights, strict=True)
    weights = {corpus: weight for corpus, weight in weighted if corpus.name in phase.data}
    return Mixture(target, list(weights), list(weights.values()))


def learning_rates(epochs: Sequence[Epoch], ends: Sequence[int]) -> Iterator[float]:
    """One for each step. `ends` is the number of steps by the end of each epoch."""
    for epoch, steps in zip(epochs, np.diff([0, *ends]).tolist(), strict=True):
        yield from (epoch.learning_rate((step + 0.5) / steps) for step in range(steps))


def draw(
    epoch: Epoch, lengths: Ints, weights: np.ndarray, random: np.random.Generator
) -> list[Ints]:
    """The epoch's batches, as places among sentences of these lengths and weights."""
    expected = weights * epoch.words / (weights @ lengths)
    if epoch.phase.batch_sentences:
        drawn = random.choice(
            len(lengths), max(1, round(expected.sum())), p=weights / weights.sum()
        )
        return np.split(drawn, range(epoch.batch_size, len(drawn), epoch.batch_size))
    rounds = int(np.ceil(epoch.passes))
    batches = [
        batch
        for _ in range(rounds)
        for batch in _round(expected / rounds, lengths, epoch.batch_size, random)
    ]
    return batches or [random.choice(len(lengths), 1)]


def _round(
    expected: np.ndarray, lengths: Ints, batch_words: int, random: np.random.Generator
) -> Sequence[Ints]:
    """Each sentence about as often as expected, in shuffled batches of like length."""
    drawn = np.repeat(np.arange(len(lengths)), (expected + random.random(len(lengths))).astype(int))
    if not len(drawn):
        return []
    drawn = drawn[np.argsort(lengths[drawn] * random.lognormal(0, LENGTH_NOISE, len(drawn)))]
    ends = np.cumsum(lengths[drawn])
    count = max(1, round(ends[-1] / batch_words))
    batches = np.split(drawn, np.flatnonzero(np.diff((ends - 1) * count // ends[-1])) + 1)
    return [batches[place] for place in random.permutation(len(batches))]
