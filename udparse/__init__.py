"""Dependency parsers for languages with tiny Universal Dependencies treebanks."""

from os import PathLike
from typing import TYPE_CHECKING

from udparse.errors import UserError

if TYPE_CHECKING:
    from udparse.pipeline.parser import Parser

__all__ = ["UserError", "load"]


def load(model: str | PathLike[str], device: str = "auto") -> "Parser":
    """Open a run's folder or its `model/`. `device` is `auto`, `cpu`, `cuda`, `cuda:1`..."""
    from udparse.nn.devices import is_cpu
    from udparse.pipeline.folder import describe, find_model, has_graphs
    from udparse.pipeline.loading import read_fast_parser

    folder = find_model(model)
    description = describe(folder)
    if has_graphs(folder, description) and is_cpu(device):
        return read_fast_parser(folder, description)
    from udparse.nn import store

    return store.load(folder, device)
