"""Dependency parsers for languages with tiny Universal Dependencies treebanks."""

from os import PathLike
from typing import TYPE_CHECKING

from udparse.errors import UserError

if TYPE_CHECKING:
    from udparse.pipeline.parser import Parser

__all__ = ["UserError", "load"]


def load(model: str | PathLike[str], device: str = "auto") -> "Parser":
    """Open a run's folder or its `model/`. `device` is `auto`, `cpu`, `cuda`, `cuda:1`..."""
    from udparse.nn.store import load

    return load(model, device)
