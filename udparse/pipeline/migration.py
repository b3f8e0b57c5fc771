"""A model of format 1, as format 2 has it."""

from typing import Any

import numpy as np

from udparse.evidence.keys import key
from udparse.pipeline.stored import Tables

RENAMED = {
    "encoder.spelling.": "encoder.embedders.spelling.",
    "encoder.given_tags.": "encoder.embedders.tags.tags.",
    "encoder.pretrained.": "encoder.embedders.transformer.project.",
}
MOST_ZEROS = 0.01  # of a matrix


def from_format_1(names: dict[str, Any], weights: Tables) -> Tables:
    """Changes the vocabulary's names and the weights in place, and returns the hashed tables."""
    del weights["encoder.sources"]  # only training read it
    for name in list(weights):
        # It has no checksum, but training leaves no matrix with many exact zeros.
        if name.rpartition(".")[2].startswith("weight") and _zeros(weights[name]) > MOST_ZEROS:
            raise ValueError(f"{name} is partly blank")
        for old, new in RENAMED.items():
            if name.startswith(old):
                weights[new + name.removeprefix(old)] = weights.pop(name)
    names |= {"glossary": {}, "scheme": {}}
    features = np.array(list(map(key, names["features"])), np.uint64)
    return {"features": features, "gloss_features": features[:0]}


def _zeros(weights: np.ndarray) -> float:
    return int((weights == 0).sum()) / max(weights.size, 1)
