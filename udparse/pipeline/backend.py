"""All that the pipeline knows of a network. NumPy arrays go in, and NumPy arrays come out."""

from typing import Any, Protocol

import numpy as np

from udparse.pipeline.architecture import Architecture

Arrays = dict[str, np.ndarray]


class Backend(Protocol):
    architecture: Architecture
    threaded: bool  # whether it shares out each call among torch's threads

    def run(self, stage: str, /, **inputs: Any) -> Arrays:
        """A method of `nn.stages.Stages`. Several threads may call this at once."""
