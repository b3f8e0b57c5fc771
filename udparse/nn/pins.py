"""Which encoder a model was trained with: a download's revision, or the hash of a folder."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from udparse.errors import UserError
from udparse.pipeline.architecture import Architecture

HASHED = "sha256:"
PARTS = "config.json *.safetensors pytorch_model*.bin tokenizer* vocab* merges.txt *.model"
LEVELS = 4  # above a model's folder, in which a moved encoder is looked for
VARIABLE = "UDPARSE_ENCODERS"


def folder_pin(folder: Path) -> str:
    """The size and the hash of an encoder's files, wherever they are."""
    files = _files(folder)
    written = tuple(file.stat().st_mtime_ns for file in files)
    return f"{HASHED}{_size(folder)}:{_digest(files, written)}"


def with_encoder_found(architecture: Architecture, model: Path) -> Architecture:
    """The architecture of the model in this folder, naming the place where its encoder now is."""
    name, pin = architecture.pretrained, architecture.pretrained_pin
    if not name or not pin.startswith(HASHED):
        return architecture
    return replace(architecture, pretrained=str(find_encoder(name, pin, model)))


def find_encoder(name: str, pin: str, model: Path) -> Path:
    for folder in _places(name, model.resolve()):
        # The size rules out other encoders without reading them.
        same_size = os.access(folder, os.R_OK) and pin.startswith(f"{HASHED}{_size(folder)}:")
        if same_size and folder_pin(folder) == pin:
            return folder
    state = "has changed since" if Path(name).is_dir() else "is no longer there"
    raise UserError(
        f"This model was trained with the encoder in {name}, which {state}. Put that encoder's "
        f"folder, as it was, in or beside {model}, or set {VARIABLE} to where it is."
    )


def _places(name: str, model: Path) -> Iterator[Path]:
    """Where it was, and where it may be if it was moved with the model, renamed or copied."""
    yield Path(name)
    named = [Path(place) for place in os.environ.get(VARIABLE, "").split(os.pathsep) if place]
    yield from named
    parts = PureWindowsPath(name).parts[1:]  # either kind of slash
    for near in (*named, model, *model.parents[:LEVELS], Path.cwd(), Path(name).parent):
        yield from (near.joinpath(*parts[start:]) for start in range(len(parts)))
        if os.access(near, os.R_OK):
            yield from (each for each in near.glob("*") if os.access(each / "config.json", os.R_OK))


def _files(folder: Path) -> tuple[Path, ...]:
    found = {file for pattern in PARTS.split() for file in folder.glob(pattern)}
    return tuple(sorted(filter(Path.is_file, found), key=lambda file: file.name))


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in _files(folder))


@lru_cache(maxsize=8)
def _digest(files: tuple[Path, ...], written: tuple[int, ...]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            while chunk := stream.read(1 << 20):
                digest.update(chunk)
    return digest.hexdigest()
