"""A saved model: a movable folder of JSON and safetensors files."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.numpy
import safetensors.torch
import torch
from xxhash import xxh3_64_hexdigest

from udparse.files import whole, write_text
from udparse.nn.backend import TorchBackend
from udparse.nn.devices import choose_device
from udparse.nn.migration import from_format_1
from udparse.nn.network import Network
from udparse.nn.pins import with_encoder_found
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.folder import (
    DESCRIPTION,
    FORMAT_VERSION,
    TABLES,
    WEIGHTS,
    damaged,
    describe,
    find_model,
)
from udparse.pipeline.parser import Parser
from udparse.pipeline.stored import put_together, take_apart
from udparse.segmentation.segmenter import Segmenter

DAMAGE = OSError, KeyError, TypeError, ValueError, RuntimeError, safetensors.SafetensorError


def save(parser: Parser[TorchBackend], folder: Path) -> None:
    """A base model, which is only a start, is saved in half precision."""
    precision = torch.float16 if parser.vocabulary.word_orders else torch.float32
    state = parser.backend.network.state_dict()
    weights = {name: each.to("cpu", precision, copy=True) for name, each in state.items()}
    names, tables = take_apart(parser.vocabulary)
    files = {WEIGHTS: safetensors.torch.save(weights), TABLES: safetensors.numpy.save(tables)}
    for name, content in files.items():
        with whole(folder / name) as scratch:
            scratch.write_bytes(content)
    parser.segmenter.save(folder)
    description = {
        "format_version": FORMAT_VERSION,
        "checksums": {name: xxh3_64_hexdigest(content) for name, content in files.items()},
        "provenance": parser.provenance,
        "calibration": parser.calibration,
        "architecture": asdict(parser.architecture),
        "vocabulary": names,
    }
    write_text(folder / DESCRIPTION, json.dumps(description, ensure_ascii=False))


def load(model: str | os.PathLike[str], device: str = "auto") -> Parser[TorchBackend]:
    folder = find_model(model)
    description = describe(folder)
    try:
        names = description["vocabulary"]
        if description["format_version"] == 1:
            weights = safetensors.torch.load((folder / WEIGHTS).read_bytes())
            tables = from_format_1(names, weights)
        else:
            weights = safetensors.torch.load(_intact(folder / WEIGHTS, description))
            tables = safetensors.numpy.load(_intact(folder / TABLES, description))
        vocabulary = put_together(names, tables)
        architecture = with_encoder_found(Architecture(**description["architecture"]), folder)
        with torch.random.fork_rng(devices=[]):  # the caller's random numbers stay as they were
            network = Network(architecture, vocabulary)
        network.load_state_dict(weights)
        facts = description["calibration"], description["provenance"]
        parser = Parser(TorchBackend(network.eval()), vocabulary, *facts, Segmenter.load(folder))
    except DAMAGE as error:
        raise damaged(folder, error) from None
    network.to(choose_device(device))
    return parser


def _intact(file: Path, description: dict[str, Any]) -> bytes:
    content = file.read_bytes()
    if xxh3_64_hexdigest(content) != description["checksums"][file.name]:
        raise ValueError(f"{file.name} is not as it was saved")
    return content
