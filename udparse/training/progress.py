"""A bar with the time left on a terminal, and a line an epoch elsewhere."""

import logging
import time
from typing import Any

import numpy as np
import pytorch_lightning as pl
from rich import progress
from rich.console import Console

from udparse.training.schedule import Epoch

log = logging.getLogger(__name__)


class Progress(pl.Callback):
    def __init__(self, epochs: list[Epoch]) -> None:
        self.epochs = epochs

    def on_train_start(self, trainer: pl.Trainer, module: Any) -> None:
        console = Console(stderr=True)
        wanted = trainer.is_global_zero and log.isEnabledFor(logging.INFO)
        self.bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=console,
            transient=True,
            refresh_per_second=2,
            disable=not (console.is_terminal and wanted),
        )
        steps = np.diff([0, *module.ends])
        self.words = np.repeat([epoch.words for epoch in self.epochs] / steps, steps)  # a step
        self.total = self.words[trainer.global_step :].sum()
        self.task = self.bar.add_task("Training", total=self.total)
        self.done, self.started = 0.0, time.monotonic()
        self.bar.start()

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any, **__: Any) -> None:
        self.done += self.words[trainer.global_step - 1]
        self.bar.update(self.task, completed=self.done)

    def report(self, row: dict[str, Any]) -> None:
        phase = self.epochs[row["epoch"] - 1].phase_name
        line = f"Epoch {row['epoch']}/{len(self.epochs)} ({phase}): loss {row['loss']:.2f}"
        line += f", dev LAS {row['dev_las']:.1f}" if "dev_las" in row else ""
        self.bar.update(self.task, description=line)
        if self.bar.disable:
            left = (time.monotonic() - self.started) * abs(self.total / self.done - 1)
            log.info("%s, %d:%02d left", line, *divmod(round(left), 60))

    def on_train_end(self, *_: Any, **__: Any) -> None:
        if hasattr(self, "bar") and not self.bar.disable:
            self.bar.stop()

    on_exception = on_train_end
