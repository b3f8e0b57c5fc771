"""Finding a saved model and reading its description, which needs no torch."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from udparse.errors import UserError
from udparse.files import user_path

FORMAT_VERSION = 2
DESCRIPTION, WEIGHTS, TABLES = "model.json", "weights.safetensors", "tables.safetensors"
GRAPHS = "graphs.safetensors"
GRAPHS_VERSION = 1  # of the stages' inputs and outputs. torch runs a model whose own is another.
BASE = Path(__file__).parents[1] / "base"  # the shipped base model


class Exported(NamedTuple):
    """A stage of the network as an ONNX model, and the names of the weights that it needs."""

    model: bytes
    weights: list[str]


def find_model(model: str | os.PathLike[str]) -> Path:
    """The model's own folder, given that or its run's. `base` is the shipped one."""
    given = user_path(os.fspath(model))
    for folder in given / "model", given:
        if (folder / DESCRIPTION).is_file():
            return folder
    if model == BASE.name:
        return BASE
    if (given / "results.json").exists():
        raise UserError(f"The model of the run in {given} is gone. Restore it, or train again.")
    if (given / "config.yaml").exists():
        raise UserError(f"The run in {given} has no model yet. Repeat its command to finish it.")
    raise UserError(f"There is no model in {given}. Name the out= folder of `udparse train`.")


def describe(folder: Path) -> dict[str, Any]:
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        later = description["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(folder, error) from None
    if later:
        raise UserError(
            f"The model in {folder} has format {description['format_version']}, and this udparse "
            f"reads up to {FORMAT_VERSION}. Upgrade udparse."
        )
    return description


def has_graphs(folder: Path, description: dict[str, Any]) -> bool:
    version = description.get("graphs", {}).get("version")
    return version == GRAPHS_VERSION and (folder / GRAPHS).exists()


def damaged(folder: Path, error: Exception) -> UserError:
    cause = str(error).partition("\n")[0]
    return UserError(f"The model in {folder} is damaged or cut short ({cause}). Copy it again.")
