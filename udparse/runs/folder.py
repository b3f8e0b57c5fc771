"""A run's folder: whose it is, who may write it, and whether it is finished."""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from udparse.errors import UserError
from udparse.files import SCRATCH, write_text

FORMAT_VERSION = 1
IDENTITY, CONFIG, RESULTS = "run.json", "config.yaml", "results.json"
MODEL, PARSED, LOGS, CHECKPOINTS = "model", "parsed", "logs", "checkpoints"
WAY_OUT = "Choose another out=, or delete that folder to train there again."


@contextmanager
def claim(out: Path, identity: dict[str, Any]) -> Iterator[None]:
    """Hold the folder for the run with this identity, which may have been started before."""
    if out.exists() and not out.is_dir():
        raise UserError(f"out={out} is a file. A run needs a folder.")
    lock = FileLock(out / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another process is training in {out}. Wait for it, or stop it.") from None
    try:
        if (out / IDENTITY).exists():
            require_same(out, identity)
        elif taken := [
            n for n in (CONFIG, RESULTS, MODEL, PARSED, LOGS, CHECKPOINTS) if (out / n).exists()
        ]:
            raise UserError(f"{out} is not a run, but holds {taken[0]}. Choose another out=.")
        if not _has_learned(out):
            shutil.rmtree(out / CHECKPOINTS, ignore_errors=True)
            write_json(out / IDENTITY, {"identity": identity})
        for part in ".", MODEL, PARSED, LOGS:  # what a killed process was writing
            for leftover in out.glob(f"{part}/.*{SCRATCH}"):
                shutil.rmtree(leftover)
        yield
    finally:
        lock.release()


def require_same(out: Path, identity: dict[str, Any]) -> None:
    """A run that failed before it learned anything does not stand in its correction's way."""
    changed = _differences(read_json(out / IDENTITY)["identity"], identity)
    if changed and _has_learned(out):
        shown = ", ".join(changed[:4]) + ", ..." * (len(changed) > 4)
        raise UserError(f"{out} holds a different run (it differs in {shown}). {WAY_OUT}")


def _has_learned(out: Path) -> bool:
    return (
        (out / RESULTS).exists() or (out / MODEL).exists() or any(out.glob(f"{CHECKPOINTS}/*.ckpt"))
    )


def start_clock(out: Path, started: float) -> float:
    """When the run would have started, had it never lost the work since a checkpoint."""
    clock = out / CHECKPOINTS / "clock.json"
    if clock.exists():
        saved = max(file.stat().st_mtime for file in [clock, *clock.parent.glob("*.ckpt")])
        started -= read_json(clock)["seconds"] + saved - clock.stat().st_mtime
    write_json(clock, {"seconds": time.time() - started})
    return started


def read_json(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
        later = document["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged, or is not a run's. {WAY_OUT}") from None
    if later:
        raise UserError(f"{path} was written by a later udparse. Upgrade to read it.")
    return document


def write_json(path: Path, document: dict[str, Any]) -> dict[str, Any]:
    document = {"format_version": FORMAT_VERSION, **document}
    lines = (f" {json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in document.items())
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")
    return document


def _differences(old: Any, new: Any, key: str = "") -> list[str]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [key]
    return [
        found
        for name in {**old, **new}
        for found in _differences(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
    ]
