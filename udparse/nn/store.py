"""A saved model: a movable folder of JSON and safetensors files."""

import json
import logging
import os
from dataclasses import asdict
from pathlib import Path

import numpy as np
import safetensors.numpy
import safetensors.torch
import torch
from xxhash import xxh3_64_hexdigest

from udparse.files import whole, write_text
from udparse.nn.backend import TorchBackend
from udparse.nn.devices import choose_device
from udparse.nn.network import Network
from udparse.nn.pins import with_encoder_found
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.backend import Arrays
from udparse.pipeline.folder import (
    DESCRIPTION,
    FORMAT_VERSION,
    GRAPHS,
    GRAPHS_VERSION,
    TABLES,
    WEIGHTS,
    Exported,
    describe,
    find_model,
)
from udparse.pipeline.loading import read_parser
from udparse.pipeline.parser import Parser
from udparse.pipeline.stored import take_apart
from udparse.pipeline.vocabulary import Vocabulary

log = logging.getLogger(__name__)


def save(parser: Parser[TorchBackend], folder: Path) -> None:
    """A base model, which is only a start, is saved in half precision."""
    precision = torch.float16 if parser.vocabulary.word_orders else torch.float32
    state = parser.backend.network.state_dict()
    weights = {name: each.to("cpu", precision, copy=True) for name, each in state.items()}
    names, tables = take_apart(parser.vocabulary)
    files = {WEIGHTS: safetensors.torch.save(weights), TABLES: safetensors.numpy.save(tables)}
    if graphs := _graphs(parser):
        models = {stage: np.frombuffer(each.model, np.uint8) for stage, each in graphs.items()}
        files[GRAPHS] = safetensors.numpy.save(models)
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
    if graphs:
        needed = {stage: each.weights for stage, each in graphs.items()}
        description["graphs"] = {"version": GRAPHS_VERSION, "weights": needed}
    write_text(folder / DESCRIPTION, json.dumps(description, ensure_ascii=False))


def load(model: str | os.PathLike[str], device: str = "auto") -> Parser[TorchBackend]:
    """With the torch backend. `udparse.load` prefers the fast one."""
    folder = find_model(model)

    def make_backend(sizes: Architecture, vocabulary: Vocabulary, weights: Arrays) -> TorchBackend:
        with torch.random.fork_rng(devices=[]):  # the caller's random numbers stay as they were
            network = Network(with_encoder_found(sizes, folder), vocabulary)
        network.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()})
        return TorchBackend(network.eval())

    parser = read_parser(folder, describe(folder), make_backend)
    parser.backend.network.to(choose_device(device))
    return parser


def _graphs(parser: Parser[TorchBackend]) -> dict[str, Exported]:
    """None for a network with a transformer, which takes nearly all its time in torch anyway."""
    from udparse.nn.export import export

    try:
        return {} if parser.architecture.pretrained else export(parser)
    except NotImplementedError as error:
        log.warning("This model will parse in torch, which is slower: %s.", error)
        return {}
