"""Lightning's trainer, set up for a parser."""

import inspect
import logging
import signal
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pytorch_lightning as pl
import torch
from hydra.utils import instantiate
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException, SIGTERMException
from pytorch_lightning.utilities.warnings import PossibleUserWarning

from udparse.corpus.mixture import Mixture
from udparse.corpus.sentence import Sentence
from udparse.display import log_to_standard_error
from udparse.errors import UserError, unknown
from udparse.nn.backend import TorchBackend
from udparse.nn.devices import choose_device, torch_threads
from udparse.pipeline.parser import Parser
from udparse.runs.recipe import Recipe, Training
from udparse.signals import Stopped
from udparse.threads import cores, limit_threads
from udparse.training.batches import Batches
from udparse.training.callbacks import Checkpointer, Curve, Row, WholeCheckpoints, saved_curve
from udparse.training.data import Examples, TrainingData
from udparse.training.module import ParserModule
from udparse.training.progress import Progress
from udparse.training.schedule import Epoch
from udparse.training.tracking import Tracker

log = logging.getLogger(__name__)


class Course(NamedTuple):
    """What a network is trained on, step by step."""

    recipe: Recipe
    mixture: Mixture
    epochs: list[Epoch]
    batches: Batches


def train(
    course: Course,
    parser: Parser[TorchBackend],
    training: Training,
    dev: Sequence[Sentence],
    checkpoint: Path,
    tracker: Tracker | None,
) -> list[Row]:
    """Train the parser in place, from where its checkpoint left off. Returns the curve."""
    recipe, mixture, epochs, batches = course
    device, seed = choose_device(training.device), training.seed
    _remember_features(parser, [*(corpus.sentences for corpus in mixture.corpora), dev], device)
    module = ParserModule(parser, recipe, epochs, batches.ends, seed)
    examples = Examples(batches, parser.batcher, recipe, mixture, seed)
    # Episodes take longer to make than a GPU takes to learn from them.
    has_workers = recipe.episodes and device.type != "cpu"
    workers = (training.threads or cores()) // training.devices - 1 if has_workers else 0
    data = TrainingData(examples, dev, max(workers, 0))
    curve = _run_trainer(module, data, training, device, checkpoint, tracker)
    parser.backend.network.to(device).eval()
    return curve


def _run_trainer(
    module: ParserModule,
    data: TrainingData,
    training: Training,
    device: torch.device,
    checkpoint: Path,
    tracker: Tracker | None,
) -> list[Row]:
    progress = Progress(module.epochs)
    curve = Curve(progress.report)
    options = {
        "accelerator": device.type,
        **_processes(training.devices, device),
        "max_epochs": len(module.epochs),
        "reload_dataloaders_every_n_epochs": 1,
        "limit_val_batches": 1 if data.dev else 0,
        "num_sanity_val_steps": 0,
        "use_distributed_sampler": False,
        "deterministic": device.type != "cpu" or None,  # a CPU is so unasked
        "callbacks": [progress, *_callbacks(training.callbacks), curve, Checkpointer(checkpoint)],
        # Inside a Slurm job, requeueing is the launcher's business and not Lightning's.
        "plugins": [WholeCheckpoints(), LightningEnvironment()],
        "logger": tracker.loggers if tracker else False,
        "enable_progress_bar": False,
        "enable_model_summary": False,
    }
    # Steps are small: more threads gain little, and stall each other when the machine is busy.
    threads = max(1, (training.threads or 1) // training.devices) if device.type == "cpu" else 1
    with warnings.catch_warnings(), torch_threads(threads):
        _hush()
        trainer = _trainer(options, training.trainer)
        resumed = None if saved_curve(checkpoint) is None else checkpoint
        try:
            trainer.fit(module, datamodule=data, ckpt_path=resumed, weights_only=True)
        except SIGTERMException:  # it would end the process with status 0
            raise Stopped(signal.SIGTERM) from None
        finally:
            for process in getattr(trainer.strategy.launcher, "procs", ()):
                process.kill()
    # Only the weights come back from other processes.
    return curve.rows or saved_curve(checkpoint) or []


def _trainer(options: dict[str, Any], users: dict[str, Any]) -> pl.Trainer:
    known = inspect.signature(pl.Trainer).parameters.keys() - options.keys() | {"deterministic"}
    for name in users.keys() - known:
        raise unknown("option of the trainer", name, known)
    try:
        return pl.Trainer(**options | users)
    except (MisconfigurationException, TypeError, ValueError) as error:
        raise UserError(f"trainer: {error}") from None


def _callbacks(configs: dict[str, Any]) -> Iterator[pl.Callback]:
    for name, config in configs.items():
        callback = instantiate(config) if isinstance(config, dict) else None
        if not isinstance(callback, pl.Callback):
            raise UserError(f"callbacks.{name} needs a _target_ that is a Lightning callback.")
        yield callback


def _remember_features(
    parser: Parser[TorchBackend], sets: Sequence[Sequence[Sentence]], device: torch.device
) -> None:
    if transformer := getattr(parser.backend.network.encoder.embedders, "transformer", None):
        log.info("Computing the features of %s.", transformer.encoder.name)
        for sentences in filter(None, sets):
            transformer.encoder.remember(sentences, device)


def _processes(devices: int, device: torch.device) -> dict[str, Any]:
    if devices == 1:
        return {"devices": 1 if device.index is None else [device.index]}
    first = device.index or 0
    if device.type != "cpu" and first + devices > torch.accelerator.device_count():
        raise UserError(f"This machine has too few GPUs for devices={devices}. Name fewer.")
    limit_threads(torch.get_num_threads())
    return {
        "devices": devices if device.type == "cpu" else list(range(first, first + devices)),
        # Lightning's default way to start them would run the whole command again in each.
        "strategy": Spawned(start_method="spawn", find_unused_parameters=True),
    }


class Spawned(DDPStrategy):
    def __setstate__(self, state: dict[str, Any]) -> None:
        """A spawned process starts with none of its parent's logging."""
        log_to_standard_error()
        _hush()
        super().__setstate__(state)


def _hush() -> None:
    """Lightning's tips and hardware reports are for those who write the training loop."""
    for name in "pytorch_lightning", "lightning_fabric":
        logging.getLogger(name).setLevel(logging.ERROR)
    warnings.simplefilter("ignore", PossibleUserWarning)
    warnings.filterwarnings("ignore", module="(pytorch_lightning|lightning_fabric)")
    warnings.filterwarnings("ignore", "find_unused_parameters")
