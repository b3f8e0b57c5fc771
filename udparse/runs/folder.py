"""A run's folder: its files, who may write it, and whether it is finished."""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from udparse.errors import UserError
from udparse.files import SCRATCH, write_text
from udparse.pipeline.folder import DESCRIPTION, WEIGHTS

FORMAT_VERSION = 2
IDENTITY, CONFIG, RESULTS = "run.json", "config.yaml", "results.json"
MODEL, PARSED, LOGS, CHECKPOINTS = "model", "parsed", "logs", "checkpoints"
PLAN, PLAN_VERSION = "plan.json", 1  # in a screened sweep's folder
WAY_OUT = "Choose another out=, or delete that folder to train there again."
DAMAGED = f"is damaged, or is not a run's. {WAY_OUT}"


def require_fit(out: Path) -> None:
    """Refuse a place where a run would overwrite something that is not its own."""
    if out.exists() and not out.is_dir():
        raise UserError(f"out={out} is a file. A run needs a folder.")
    names = CONFIG, RESULTS, MODEL, PARSED, LOGS, CHECKPOINTS
    taken = [name for name in names if (out / name).exists()]
    if taken and not (out / IDENTITY).exists():
        raise UserError(f"{out} is not a run, but holds {taken[0]}. Choose another out=.")


@contextmanager
def claim(out: Path) -> Iterator[None]:
    """Keep other processes out of the folder."""
    lock = FileLock(out / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another process is training in {out}. Wait for it, or stop it.") from None
    try:
        for part in ".", MODEL, PARSED, LOGS:  # what a killed process was writing
            for leftover in out.glob(f"{part}/.*{SCRATCH}"):
                shutil.rmtree(leftover)
        yield
    finally:
        lock.release()


def begin(out: Path, identity: dict[str, Any], config: dict[str, Any]) -> None:
    """Say whose the folder is. Its checkpoints stay if this network can go on from them."""
    if not has_learned(out) or is_format_1(out):
        shutil.rmtree(out / CHECKPOINTS, ignore_errors=True)
    write_json(out / IDENTITY, identity)
    write_text(out / CONFIG, yaml.safe_dump(config, allow_unicode=True, sort_keys=False))


def finish(out: Path, results: dict[str, Any]) -> dict[str, Any]:
    results = write_json(out / RESULTS, results)
    shutil.rmtree(out / CHECKPOINTS)
    return results


def has_learned(out: Path) -> bool:
    learned = (out / RESULTS).exists() or (out / MODEL).exists()
    return learned or any(out.glob(f"{CHECKPOINTS}/*.ckpt"))


def has_model(out: Path) -> bool:
    return all((out / MODEL / name).exists() for name in (DESCRIPTION, WEIGHTS))


def is_finished(out: Path) -> bool:
    """A run whose model was deleted is trained again, unless that would give other results."""
    return (out / RESULTS).exists() and (has_model(out) or is_format_1(out))


def is_format_1(out: Path) -> bool:
    return (out / IDENTITY).exists() and read_json(out / IDENTITY)["format_version"] == 1


def is_finished_in_format_1(out: Path) -> bool:
    return is_format_1(out) and is_finished(out)


def start_clock(out: Path, started: float) -> float:
    """When the run would have started, had it never lost the work since a checkpoint."""
    clock = out / CHECKPOINTS / "clock.json"
    if clock.exists():
        saved = max(file.stat().st_mtime for file in [clock, *clock.parent.glob("*.ckpt")])
        started -= read_json(clock)["seconds"] + saved - clock.stat().st_mtime
    write_json(clock, {"seconds": time.time() - started})
    return started


class Later(UserError):
    """A file's format is newer than this udparse."""


def read_config(out: Path) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load((out / CONFIG).read_bytes()))
    except (yaml.YAMLError, TypeError, ValueError):
        raise UserError(f"{out / CONFIG} {DAMAGED}") from None


def read_json(path: Path, version: int = FORMAT_VERSION) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
        later = document["format_version"] > version
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} {DAMAGED}") from None
    if later:
        raise Later(f"{path} was written by a later udparse. Upgrade to read it.")
    return document


def write_json(
    path: Path, document: dict[str, Any], version: int = FORMAT_VERSION
) -> dict[str, Any]:
    document = {"format_version": version, **document}
    lines = (f" {json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in document.items())
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")
    return document
