"""One run, from its settings to a folder with a model and its scores."""

import hashlib
import logging
import shutil
import time
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from udparse.evaluation.scores import add_up, count, percentages
from udparse.files import write_text
from udparse.model.folder import WEIGHTS, describe, find_model
from udparse.threads import limit_threads
from udparse.training import folder
from udparse.training.settings import Settings
from udparse.training.sources import Data, gather

log = logging.getLogger(__name__)

# What does not change the model, and the names of data, whose content counts instead.
NOT_IDENTITY = ("out", "threads", "device", "logger", "format")
NAMES = ("target", "supplements", "pool", "scorer", "dev", "test", "init")


def train(settings: Settings) -> tuple[Path, dict[str, Any]]:
    """Train, resume or find finished the run. Returns its folder and its results."""
    started = time.monotonic()
    settings.check()
    threads = limit_threads(settings.threads)
    if settings.pretrained and Path(settings.pretrained).is_dir():
        settings.pretrained = str(Path(settings.pretrained).resolve())
    data = gather(settings)
    out = Path(settings.out or Path("runs", data.treebank.name)).expanduser()
    with folder.claim(out, _identity(settings, data)):
        if (out / folder.RESULTS).exists():
            log.info("The run in %s is finished.", out)
            return out, folder.read_json(out / folder.RESULTS)
        if (out / folder.CHECKPOINTS).exists():
            log.info("Resuming the run in %s.", out)
        write_text(out / folder.CONFIG, OmegaConf.to_yaml(asdict(settings)))
        results = _train(settings, data, out, threads)
        results = {"seconds": round(time.monotonic() - started, 2), **results}
        results = folder.write_json(out / folder.RESULTS, results)
        shutil.rmtree(out / folder.CHECKPOINTS)
    return out, results


def _identity(settings: Settings, data: Data) -> dict[str, Any]:
    identity = {k: v for k, v in asdict(settings).items() if k not in NOT_IDENTITY + NAMES}
    splits = {"target": data.treebank.train, "dev": data.treebank.dev, "test": data.treebank.test}
    identity |= {f"the {name} data": corpus and corpus.digest for name, corpus in splits.items()}
    weighted = zip(data.supplements, data.mixture.weights, data.mixture.supplements, strict=True)
    identity["the supplements"] = [[whole.digest, weight, used.words] for whole, weight, used in weighted]
    if settings.init:
        model = find_model(settings.init)
        describe(model)
        identity["init"] = hashlib.sha256((model / WEIGHTS).read_bytes()).hexdigest()
    return identity


def _train(settings: Settings, data: Data, out: Path, threads: int) -> dict[str, Any]:
    import torch

    from udparse.model.store import save
    from udparse.training.fit import fit
    from udparse.training.tracking import tracking

    torch.set_num_threads(threads)
    treebank, mixture, facts = data.treebank, data.mixture, data.describe()
    sizes = (f"{c.name} ({len(c.sentences):,} sentences)" for c in mixture.corpora if c.sentences)
    log.info("Training on %s.", ", ".join(sizes))
    results: dict[str, Any] = {
        "target": treebank.name,
        "supplements": [corpus.name for corpus in mixture.supplements],
        "seed": settings.seed,
        "score": data.score,
    }
    details: dict[str, Any] = {"data": facts}
    with tracking(settings.logger, out) as loggers:
        dev = treebank.dev.sentences if treebank.dev else ()
        checkpoint = out / folder.CHECKPOINTS / "last.ckpt"
        parser, details["curve"] = fit(settings, mixture, dev, checkpoint, loggers)
        trained_on = [f for f in (facts["target"], *facts["supplements"]) if f and f["sentences"]]
        parser.provenance = {
            "udparse": version("udparse"),
            "corpora": [{k: v for k, v in each.items() if k != "files"} for each in trained_on],
        }
        save(parser, out / folder.MODEL)
        for name, gold in ("dev", treebank.dev), ("test", treebank.test):
            if gold:
                parsed = list(parser.stream(gold.sentences))
                write_text(out / folder.PARSED / f"{name}.conllu", "".join(s.to_conllu() for s in parsed))
                counts = list(map(count, gold.sentences, parsed))
                results[name] = percentages(add_up(counts))
                details[f"{name}_counts"] = [[each.las_words, each.las] for each in counts]
    return results | details
