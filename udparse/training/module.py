"""The Lightning module: one step of learning, and what is logged of it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR
from torchmetrics import MeanMetric, Metric

from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.evaluation.scores import Counts, add_up, count, percentages
from udparse.nn.backend import TorchBackend
from udparse.pipeline.parser import Parser
from udparse.runs.recipe import Recipe
from udparse.training.data import Example
from udparse.training.schedule import Epoch, learning_rates


class AttachmentScores(Metric):
    """LAS, UAS and UPOS from summed counts."""

    counts: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("counts", torch.zeros(len(Counts._fields), dtype=torch.int64), "sum")

    def update(self, gold: Sequence[Sentence], system: Sequence[Sentence]) -> None:
        self.counts += self.counts.new_tensor(add_up(map(count, gold, system)))

    def compute(self) -> dict[str, float]:
        scores = percentages(Counts(*self.counts.tolist()))
        return {name: scores[name] for name in ("las", "uas", "upos") if scores[name] is not None}


class ParserModule(pl.LightningModule):
    def __init__(
        self,
        parser: Parser[TorchBackend],
        recipe: Recipe,
        epochs: list[Epoch],
        ends: list[int],
        seed: int,
    ) -> None:
        """`ends` is the number of steps by the end of each epoch."""
        super().__init__()
        self.parser, self.network = parser, parser.backend.network
        self.recipe, self.epochs, self.ends, self.seed = recipe, epochs, ends, seed
        self.loss, self.dev_scores = MeanMetric(), AttachmentScores()
        self.loss.persistent(True)  # for a checkpoint in the middle of an epoch

    def configure_optimizers(self) -> Any:
        """Each group's own rate is its multiple of the schedule's."""
        groups = defaultdict(list)
        for name, weights in self.network.named_parameters():
            named = (rate for part, rate in self.recipe.rates.items() if part in name.split("."))
            groups[next(named, 1.0)].append(weights)
        for weights in groups.pop(0.0, []):
            weights.requires_grad_(False)
        optimizer = torch.optim.AdamW(
            [{"params": weights, "lr": rate} for rate, weights in groups.items()],
            betas=(0.9, self.recipe.beta2),
            weight_decay=self.recipe.weight_decay,
            fused=True,
        )
        rates = [*learning_rates(self.epochs, self.ends), 0.0]
        scheduler = LambdaLR(optimizer, lambda step: rates[step])
        return [optimizer], [{"scheduler": scheduler, "interval": "step"}]

    def on_train_batch_start(self, example: Example, number: int) -> None:
        # A checkpoint holds no random state, so each step starts from a seed of its own.
        seeds = np.random.SeedSequence([self.seed, self.global_step, self.global_rank])
        generator = torch.default_generator
        if self.device.type == "cuda":
            generator = torch.cuda.default_generators[self.device.index]
        generator.manual_seed(int(seeds.generate_state(1)[0]))
        recipe, epoch = self.recipe, self.epochs[self.current_epoch]
        self.network.set_dropout(epoch.dropout, recipe.variational_dropout, recipe.word_dropout)
        if recipe.reset_optimiser and number == 0:
            self.trainer.optimizers[0].state.clear()

    def training_step(self, example: Example) -> Tensor:
        loss = self.network(*example)
        if not loss.isfinite():
            raise UserError("Training diverged. Lower the phase's learning_rate.")
        words = len(example.batch.words)
        self.loss.update(loss.detach() / words, words)
        return loss

    def validation_step(self, gold: Sequence[Sentence]) -> None:
        self.dev_scores.update(gold, [analysis.sentence for analysis in self.parser.analyse(gold)])

    def on_validation_epoch_end(self) -> None:
        scores = {f"dev_{name}": score for name, score in self.dev_scores.compute().items()}
        self.log_dict(scores, logger=False)
        self.dev_scores.reset()

    def on_train_epoch_end(self) -> None:
        """`Curve` hands what is logged here to the loggers, as one row."""
        self.log("loss", self.loss.compute(), logger=False)
        self.loss.reset()
