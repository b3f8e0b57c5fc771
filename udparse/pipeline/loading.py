"""From a saved model's files to a parser, with either backend."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import safetensors.numpy
from xxhash import xxh3_64_hexdigest

from udparse.pipeline.architecture import Architecture
from udparse.pipeline.backend import Arrays, Backend
from udparse.pipeline.folder import GRAPHS, TABLES, WEIGHTS, Exported, damaged
from udparse.pipeline.migration import from_format_1
from udparse.pipeline.parser import AnyBackend, Parser
from udparse.pipeline.stored import put_together
from udparse.pipeline.vocabulary import Vocabulary
from udparse.segmentation.segmenter import Segmenter

DAMAGE = OSError, KeyError, TypeError, ValueError, RuntimeError, safetensors.SafetensorError


def read_parser(
    folder: Path,
    description: dict[str, Any],
    make_backend: Callable[[Architecture, Vocabulary, Arrays], AnyBackend],
) -> Parser[AnyBackend]:
    try:
        names = description["vocabulary"]
        if description["format_version"] == 1:
            weights = safetensors.numpy.load((folder / WEIGHTS).read_bytes())
            tables = from_format_1(names, weights)
        else:
            weights = _intact(folder / WEIGHTS, description)
            tables = _intact(folder / TABLES, description)
        vocabulary = put_together(names, tables)
        backend = make_backend(Architecture(**description["architecture"]), vocabulary, weights)
        facts = description["calibration"], description["provenance"]
        return Parser(backend, vocabulary, *facts, Segmenter.load(folder))
    except DAMAGE as error:
        raise damaged(folder, error) from None


def read_fast_parser(folder: Path, description: dict[str, Any]) -> Parser:
    """Of a model that `has_graphs`."""
    from udparse.pipeline.runtime import OnnxBackend

    def make_backend(architecture: Architecture, _: Vocabulary, weights: Arrays) -> Backend:
        models = _intact(folder / GRAPHS, description)
        weights_of = description["graphs"]["weights"]
        graphs = {name: Exported(models[name].tobytes(), weights_of[name]) for name in weights_of}
        return OnnxBackend(architecture, graphs, weights)

    return read_parser(folder, description, make_backend)


def _intact(file: Path, description: dict[str, Any]) -> Arrays:
    content = file.read_bytes()
    if xxh3_64_hexdigest(content) != description["checksums"][file.name]:
        raise ValueError(f"{file.name} is not as it was saved")
    return safetensors.numpy.load(content)
