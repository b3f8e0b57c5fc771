"""Train one parser on a mixture, with Lightning, from where its checkpoint left off."""

import logging
import signal
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.plugins.io import TorchCheckpointIO
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import SIGTERMException
from pytorch_lightning.utilities.warnings import PossibleUserWarning

from udparse.corpus.mixture import Mixture
from udparse.corpus.sentence import Sentence
from udparse.display import log_to_standard_error
from udparse.errors import UserError
from udparse.files import whole
from udparse.nn.backend import TorchBackend
from udparse.nn.network import Network
from udparse.nn.pretrained import PretrainedEncoder
from udparse.nn.store import choose_device, load
from udparse.pipeline.parser import Parser
from udparse.pipeline.vocabulary import Vocabulary
from udparse.runs.recipe import Training
from udparse.signals import Stopped
from udparse.threads import limit_threads, torch_threads
from udparse.training.data import MixtureData
from udparse.training.module import ParserModule
from udparse.training.progress import Progress
from udparse.training.schedule import plan
from udparse.training.tracking import Tracker

log = logging.getLogger(__name__)


def fit(
    training: Training,
    mixture: Mixture,
    dev: Sequence[Sentence],
    checkpoint: Path,
    tracker: Tracker | None = None,
) -> tuple[Parser, list[dict[str, Any]]]:
    """The parser as the last epoch leaves it, and its curves. The dev set is only watched."""
    device = choose_device(training.device)
    parser = _untrained(training, mixture)
    if pretrained := parser.backend.network.encoder.transformer:
        log.info("Computing the features of %s.", pretrained.name)
        for sentences in filter(None, [*(corpus.sentences for corpus in mixture.corpora), dev]):
            pretrained.remember(sentences, device)
    epochs = plan(training.recipe, mixture, training.fine_tune, trained=bool(training.init))
    module = ParserModule(parser, training.recipe, epochs, training.seed)
    progress = Progress(epochs)
    # Steps are small: more threads gain little, and stall each other when the machine is busy.
    threads = max(1, (training.threads or 1) // training.devices)
    with warnings.catch_warnings(), torch_threads(threads):
        _hush()
        trainer = pl.Trainer(
            accelerator=device.type,
            **_processes(training.devices, device),
            max_epochs=len(epochs),
            reload_dataloaders_every_n_epochs=1,
            limit_val_batches=1 if dev else 0,
            num_sanity_val_steps=0,
            use_distributed_sampler=False,
            callbacks=[progress, Recorder(checkpoint, progress, tracker)],
            # Inside a Slurm job, requeueing is the launcher's business and not Lightning's.
            plugins=[WholeCheckpoints(), LightningEnvironment()],
            logger=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        try:
            trainer.fit(
                module,
                datamodule=MixtureData(parser, training.recipe, epochs, dev, training.seed),
                ckpt_path=checkpoint if checkpoint.exists() else None,
                weights_only=True,
            )
        except SIGTERMException:  # it would end the process with status 0
            raise Stopped(signal.SIGTERM) from None
        finally:
            if trainer.strategy.launcher:
                trainer.strategy.launcher.kill(signal.SIGKILL)
    if training.devices > 1:  # only the weights come back from the other processes
        module.on_load_checkpoint(torch.load(checkpoint, "cpu", weights_only=True))
    parser.backend.network.to(device).eval()
    return parser, module.curve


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


def _untrained(training: Training, mixture: Mixture) -> Parser[TorchBackend]:
    """A new parser, or that of `init=` with room for what is new in the mixture."""
    old = load(training.init, "cpu") if training.init else None
    architecture = training.recipe.network
    if architecture.pretrained:
        architecture = replace(
            architecture, pretrained_size=PretrainedEncoder(architecture.pretrained).size
        )
    supplements = [sentence for corpus in mixture.supplements for sentence in corpus.sentences]
    vocabulary = (old.vocabulary if old else Vocabulary()).extended(
        architecture,
        mixture.target.sentences,
        supplements,
        training.recipe.subtypes,
        training.recipe.columns,
    )
    torch.manual_seed(training.seed)
    network = Network(architecture, vocabulary)
    network.initialise()
    # A vocabulary grows at its end, so what was learned is a corner of each new table.
    learned = old.backend.network.state_dict() if old else {}
    for name, weights in network.state_dict().items():
        if name in learned:
            weights[tuple(map(slice, learned[name].shape))] = learned[name]
    return Parser(TorchBackend(network), vocabulary)


class Recorder(pl.callbacks.Checkpoint):
    """After each epoch: the checkpoint, the curves, and the progress line."""

    def __init__(self, path: Path, progress: Progress, tracker: Tracker | None) -> None:
        self.path, self.progress, self.tracker = path, progress, tracker

    def on_train_epoch_end(self, trainer: pl.Trainer, module: Any) -> None:
        trainer.save_checkpoint(self.path, weights_only=False)
        self.on_fit_end(trainer, module)
        if trainer.is_global_zero:
            self.progress.report(module.curve[-1])

    def on_fit_end(self, trainer: pl.Trainer, module: Any) -> None:
        """A run that resumes after its last epoch comes straight here."""
        if self.tracker and trainer.is_global_zero:
            self.tracker.record(module.curve)


class WholeCheckpoints(TorchCheckpointIO):
    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        with whole(Path(path)) as scratch, scratch.open("wb") as stream:
            torch.save(checkpoint, stream)


def _hush() -> None:
    """Lightning's tips and hardware reports are for those who write the training loop."""
    for name in "pytorch_lightning", "lightning_fabric":
        logging.getLogger(name).setLevel(logging.ERROR)
    warnings.simplefilter("ignore", PossibleUserWarning)
    warnings.filterwarnings("ignore", module="(pytorch_lightning|lightning_fabric)")
    warnings.filterwarnings("ignore", "find_unused_parameters")
