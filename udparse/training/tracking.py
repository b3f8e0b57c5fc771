"""Where a run's curves and scores go: always a CSV file, and Weights & Biases if asked."""

import logging
import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from udparse.display import Row
from udparse.errors import UserError
from udparse.files import write_text
from udparse.runs.folder import LOGS

if TYPE_CHECKING:
    from pytorch_lightning.loggers import Logger
    from wandb import Run

log = logging.getLogger(__name__)

# Unless told otherwise, wandb describes the machine, the checkout and the console.
DISCREET: dict[str, Any] = {
    "console": "off",
    "host": "",
    "disable_git": True,
    "disable_code": True,
    "save_code": False,
    "x_save_requirements": False,
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_disable_machine_info": True,
    "sagemaker_disable": True,
}


@dataclass
class Tracker:
    logs: Path
    run: "Run | None" = None

    @property
    def loggers(self) -> list["Logger"]:
        from pytorch_lightning.loggers import CSVLogger, WandbLogger

        table = CSVLogger(self.logs, name="", version="")
        return [table, WandbLogger(experiment=self.run)] if self.run else [table]

    def summarise(self, results: Row) -> None:
        if self.run:
            self.run.summary["score"] = results["score"]
            for split in results.keys() & {"dev", "test", "folds"}:
                scores = {f"{split}/{key}": results[split][key] for key in ("las", "uas", "upos")}
                self.run.summary.update(scores)


@contextmanager
def tracking(options: Row, out: Path, sweep: Path | None, config: Row) -> Iterator[Tracker]:
    if options["name"] != "wandb":
        yield Tracker(out / LOGS)
        return
    with _wandb_run(options, out, sweep, "train", config) as run:
        yield Tracker(out / LOGS, run)


def track_plan(options: Row, sweep: Path, conditions: Sequence[Row]) -> None:
    """A sweep's plan, as a table in a run of its own in the sweep's group."""
    with _wandb_run(options, sweep, sweep.resolve(), "plan", {}) as run:
        rows = [{**row, "supplements": ", ".join(row["supplements"])} for row in conditions]
        cells = [list(row.values()) for row in rows]
        run.log({"plan": _wandb().Table(columns=list(rows[0]), data=cells)})


def wandb_mode(options: Row) -> str:
    """With no key, wandb would prompt for one for ever."""
    if mode := options["mode"] or os.environ.get("WANDB_MODE"):
        return mode
    with _explained():
        if _wandb().login(prompt=False, verify=False):
            return "online"
    log.info("No Weights & Biases key, so logging offline. To upload: wandb login; wandb sync")
    return "offline"


@contextmanager
def _wandb_run(
    options: Row, folder: Path, sweep: Path | None, job_type: str, config: Mapping[str, Any]
) -> Iterator["Run"]:
    wandb, mode = _wandb(), wandb_mode(options)
    kept = folder / LOGS / "wandb-id"
    if not kept.exists():
        write_text(kept, secrets.token_hex(8))
    with _explained():
        run = wandb.init(
            project=options["project"],
            entity=options["entity"],
            group=options["group"] or (sweep and sweep.name),
            name=folder.resolve().name,
            job_type=job_type,
            id=kept.read_text(encoding="utf-8"),
            # Offline there is no resuming: the same id starts empty, and gets every epoch again.
            resume="allow" if mode == "online" else None,
            mode=mode,
            dir=folder / LOGS,
            config=config,
            reinit="create_new",
            settings=wandb.Settings(**DISCREET),
        )
    status = 1
    try:
        yield run
        status = 0
    finally:
        run.finish(status)


def _wandb() -> ModuleType:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    os.environ.setdefault("WANDB_SILENT", "true")
    import wandb

    return wandb


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except _wandb().Error as error:
        way_out = "Mend that, or add logger.mode=offline."
        raise UserError(f"Weights & Biases: {error}\n{way_out}") from None
