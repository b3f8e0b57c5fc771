"""What every training keeps: its curve, and a checkpoint to resume from."""

import io
import logging
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.loggers import Logger, WandbLogger
from pytorch_lightning.plugins.io import TorchCheckpointIO

from udparse.files import whole

log = logging.getLogger(__name__)

Row = dict[str, Any]
SECONDS_BETWEEN_CHECKPOINTS = 60  # within an epoch


class Curve(pl.callbacks.Checkpoint):
    """A row an epoch. Lightning calls a `Checkpoint` after the module, which logs the values."""

    def __init__(self, report: Callable[[Row], None]) -> None:
        self.rows: list[Row] = []
        self.report = report

    def on_fit_start(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        """A logger that cannot resume gets the earlier epochs again."""
        for logger in trainer.loggers if trainer.is_global_zero else ():
            kept = logger.experiment.step if isinstance(logger, WandbLogger) else 0
            for row in self.rows[kept:]:
                _log(logger, row)

    def on_train_epoch_end(self, trainer: pl.Trainer, module: Any) -> None:
        epoch = module.epochs[trainer.current_epoch]
        logged = trainer.callback_metrics
        row = {
            "epoch": trainer.current_epoch + 1,
            "phase": list(module.recipe.phases).index(epoch.phase_name) + 1,
            "loss": float(logged["loss"]),
            "batch_size": epoch.batch_size,
            "dropout": round(epoch.dropout, 6),
            **{name: float(value) for name, value in logged.items() if name.startswith("dev_")},
        }
        self.rows.append(row)
        if trainer.is_global_zero:
            for logger in trainer.loggers:
                _log(logger, row)
            self.report(row)

    def state_dict(self) -> dict[str, Any]:
        return {"rows": self.rows}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.rows = state["rows"]


def _log(logger: Logger, row: Row) -> None:
    logger.log_metrics(row, step=row["epoch"])
    logger.save()


class Checkpointer(pl.callbacks.Checkpoint):
    """After each epoch, and every so often within a long one."""

    def __init__(self, path: Path) -> None:
        self.path, self.saved = path, time.monotonic()

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any, **__: Any) -> None:
        is_due = time.monotonic() - self.saved > SECONDS_BETWEEN_CHECKPOINTS
        if trainer.strategy.broadcast(is_due) and not trainer.is_last_batch:
            self._save(trainer)

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        self._save(trainer)

    def _save(self, trainer: pl.Trainer) -> None:
        trainer.save_checkpoint(self.path, weights_only=False)
        self.saved = time.monotonic()


class WholeCheckpoints(TorchCheckpointIO):
    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        content = io.BytesIO()  # torch itself would hide a full disk behind an error of its own
        torch.save(checkpoint, content)
        with whole(Path(path)) as scratch:
            scratch.write_bytes(content.getbuffer())


def saved_curve(checkpoint: Path) -> list[Row] | None:
    """None if there is no checkpoint that training can go on from."""
    if not checkpoint.exists():
        return None
    try:
        with zipfile.ZipFile(checkpoint) as archive:
            if not archive.testzip():
                state = torch.load(checkpoint, "cpu", weights_only=True, mmap=True)
                return state["callbacks"][Curve.__qualname__]["rows"]
    except (zipfile.BadZipFile, KeyError):
        pass
    log.warning("%s is damaged, or is an earlier udparse's. Training starts again.", checkpoint)
    return None
