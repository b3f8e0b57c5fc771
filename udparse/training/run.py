"""One run, from its settings to a folder with a model and its scores."""

import hashlib
import logging
import shutil
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from udparse.errors import UserError
from udparse.files import user_path, write_text
from udparse.mixing.sources import Data, gather
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.folder import WEIGHTS, describe, find_model
from udparse.runs import folder
from udparse.runs.settings import Settings
from udparse.threads import limit_threads

log = logging.getLogger(__name__)

# What does not change the model, and the names of data, whose content counts instead.
NOT_IDENTITY = ("out", "threads", "device", "devices", "logger", "format", "dry_run", "sweep")
NAMES = (
    "target",
    "supplements",
    "pool",
    "licences",
    "exclude",
    "scorer",
    "budget",
    "dev",
    "test",
    "init",
)


def train(settings: Settings) -> tuple[Path, dict[str, Any]]:
    """Train, resume or find finished the run. Returns its folder and its results."""
    started = time.time()
    settings.check()
    threads = limit_threads(settings.threads)
    settings = wired(settings)
    data = gather(settings)
    out = user_path(settings.out) if settings.out else Path("runs", Path(data.treebank.name).name)
    if settings.init and find_model(settings.init).resolve() in (
        out.resolve(),
        out.resolve() / folder.MODEL,
    ):
        raise UserError(
            f"init= is the model in {out}, which must stay as it is. Name another out=."
        )
    with folder.claim(out, identity(settings, data)):
        if (out / folder.RESULTS).exists():
            log.info("The run in %s is finished.", out)
            return out, folder.read_json(out / folder.RESULTS)
        if (out / folder.CHECKPOINTS).exists():
            log.info("Resuming the run in %s.", out)
        started = folder.start_clock(out, started)
        write_text(out / folder.CONFIG, OmegaConf.to_yaml(asdict(settings)))

        from udparse.training.stages import carry_out  # only now is torch worth its import

        results = carry_out(settings, data, out, threads)
        results = {"seconds": round(time.time() - started, 2), **results}
        results |= {"sweep": settings.sweep} if settings.sweep else {}
        results = folder.write_json(out / folder.RESULTS, results)
        shutil.rmtree(out / folder.CHECKPOINTS)
    return out, results


def wired(settings: Settings) -> Settings:
    """The settings with all that shapes the network moved into the recipe."""
    old = describe(find_model(settings.init)) if settings.init else None
    columns = settings.learned
    if old and settings.columns is None:  # a quicker recipe is no reason to forget a column
        columns |= {name for name, known in old["vocabulary"]["inventory"].items() if known}
    network = _architecture(settings, Architecture(**old["architecture"]) if old else None)
    recipe = replace(settings.recipe, network=network, columns=sorted(columns))
    return replace(settings, recipe=recipe, columns=None)


def _architecture(settings: Settings, old: Architecture | None) -> Architecture:
    """The recipe's network, wired as the top-level keys say; or else that of `init=`."""
    pretrained = settings.pretrained
    if pretrained and user_path(pretrained).is_dir():
        pretrained = str(user_path(pretrained).resolve())
    if not old:
        wiring = {"delexicalized": settings.delexicalize, "pretrained": pretrained}
        return replace(settings.recipe.network, stack=settings.model["stack"], **wiring)  # type: ignore[arg-type]
    if (
        (settings.delexicalize and not old.delexicalized)
        or (pretrained and pretrained != old.pretrained)
        or (old.stack and not settings.model["stack"])
    ):
        raise UserError(
            "init= keeps its model's network. Drop model=, delexicalize= and pretrained=."
        )
    return old


def identity(settings: Settings, data: Data) -> dict[str, Any]:
    """What makes a run the same run. The settings are `wired`."""
    found = {k: v for k, v in asdict(settings).items() if k not in NOT_IDENTITY + NAMES}
    splits = {"target": data.treebank.train, "dev": data.treebank.dev, "test": data.treebank.test}
    found |= {f"the {name} data": corpus and corpus.tidy_digest for name, corpus in splits.items()}
    weighted = zip(data.mixture.supplements, data.mixture.weights, strict=True)
    found["the supplements"] = [[used.tidy_digest, weight] for used, weight in weighted]
    if settings.init:
        weights = (find_model(settings.init) / WEIGHTS).read_bytes()
        found["init"] = hashlib.sha256(weights).hexdigest()
    return found
