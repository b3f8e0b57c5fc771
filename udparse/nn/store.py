"""A saved model: a movable folder of JSON files and `weights.safetensors`."""

import json
import os
from dataclasses import asdict
from pathlib import Path

import safetensors.torch
import torch

from udparse.errors import UserError
from udparse.files import whole, write_text
from udparse.nn.backend import TorchBackend
from udparse.nn.network import Network
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.folder import (
    DESCRIPTION,
    FORMAT_VERSION,
    WEIGHTS,
    damaged,
    describe,
    find_model,
)
from udparse.pipeline.inventory import Inventory
from udparse.pipeline.parser import Parser
from udparse.pipeline.vocabulary import Vocabulary
from udparse.segmentation.segmenter import Segmenter


def save(parser: Parser[TorchBackend], folder: Path) -> None:
    weights = {
        name: t.cpu().contiguous().clone()
        for name, t in parser.backend.network.state_dict().items()
    }
    with whole(folder / WEIGHTS) as scratch:
        scratch.write_bytes(safetensors.torch.save(weights))
    parser.segmenter.save(folder)
    description = {
        "format_version": FORMAT_VERSION,
        "provenance": parser.provenance,
        "calibration": parser.calibration,
        "architecture": asdict(parser.architecture),
        "vocabulary": asdict(parser.vocabulary),
    }
    write_text(folder / DESCRIPTION, json.dumps(description, ensure_ascii=False))


def load(model: str | os.PathLike[str], device: str = "auto") -> Parser[TorchBackend]:
    folder = find_model(model)
    description = describe(folder)
    try:
        inventory = Inventory(**description["vocabulary"].pop("inventory"))
        vocabulary = Vocabulary(**description["vocabulary"], inventory=inventory)
        with torch.random.fork_rng(devices=[]):  # the caller's random numbers stay as they were
            network = Network(Architecture(**description["architecture"]), vocabulary)
        network.load_state_dict(safetensors.torch.load((folder / WEIGHTS).read_bytes()))
        facts = description["calibration"], description["provenance"]
        parser = Parser(TorchBackend(network.eval()), vocabulary, *facts, Segmenter.load(folder))
    except (OSError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        raise damaged(folder, error) from None
    network.to(choose_device(device))
    return parser


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError):
        raise UserError(f"This machine has no device '{name}'. Try device=cpu.") from None
