"""The Lightning module: one step of learning, and the curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor
from torchmetrics import MeanMetric, Metric

from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.evaluation.scores import Counts, add_up, count, percentages
from udparse.pipeline.parser import Parser
from udparse.runs.recipe import Recipe
from udparse.training.data import Lesson
from udparse.training.schedule import Epoch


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
    def __init__(self, parser: Parser, recipe: Recipe, epochs: list[Epoch], seed: int) -> None:
        super().__init__()
        self.parser, self.network = parser, parser.backend.network
        self.recipe, self.epochs, self.seed = recipe, epochs, seed
        self.loss, self.dev_scores = MeanMetric(), AttachmentScores()
        self.curve: list[dict[str, Any]] = []  # a row an epoch

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(
            self.parameters(),
            betas=(0.9, self.recipe.beta2),
            weight_decay=self.recipe.weight_decay,
            fused=True,
        )

    def on_train_epoch_start(self) -> None:
        seeds = np.random.SeedSequence([self.seed, self.current_epoch, self.global_rank])
        torch.manual_seed(seeds.generate_state(1)[0])
        epoch = self.epochs[self.current_epoch]
        self.network.set_dropout(
            epoch.dropout, self.recipe.variational_dropout, self.recipe.word_dropout
        )
        if self.recipe.reset_optimiser:
            self.trainer.optimizers[0].state.clear()

    def training_step(self, lesson: Lesson) -> Tensor:
        self.trainer.optimizers[0].param_groups[0]["lr"] = lesson.learning_rate
        loss = self.network(lesson.spellings, lesson.batch, self.recipe.exploratory_oracle)
        if not loss.isfinite():
            raise UserError("Training diverged. Lower the phase's learning_rate.")
        words = len(lesson.batch.words)
        self.loss.update(loss.detach() / words, words)
        return loss

    def validation_step(self, gold: Sequence[Sentence]) -> None:
        self.dev_scores.update(gold, [analysis.sentence for analysis in self.parser.analyse(gold)])

    def on_train_epoch_end(self) -> None:
        epoch = self.epochs[self.current_epoch]
        dev = self.dev_scores.compute() if self.dev_scores.update_called else {}
        self.curve.append(
            {
                "epoch": self.current_epoch + 1,
                "phase": list(self.recipe.phases).index(epoch.phase_name) + 1,
                "loss": float(self.loss.compute()),
                "batch_size": epoch.batch_size,
                "dropout": round(epoch.dropout, 6),
                **{f"dev_{name}": score for name, score in dev.items()},
            }
        )
        self.loss.reset()
        self.dev_scores.reset()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["curve"] = self.curve

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.curve = checkpoint["curve"]
