"""The torch backend: it runs a network for the pipeline."""

from typing import Any

import numpy as np
import torch

from udparse.nn.layers import tensor
from udparse.nn.network import Network
from udparse.nn.stages import Stages, Tensors
from udparse.pipeline.backend import Arrays


class TorchBackend:
    threaded = True

    def __init__(self, network: Network) -> None:
        self.network = network
        self.architecture = network.architecture

    @torch.inference_mode()
    def run(self, stage: str, /, **inputs: Any) -> Arrays:
        like = next(self.network.parameters())
        tensors = {name: tensor(x, like) for name, x in inputs.items() if isinstance(x, np.ndarray)}
        found = self.call(stage, inputs | tensors)
        return {name: each.cpu().numpy() for name, each in found.items()}

    def call(self, stage: str, inputs: dict[str, Any]) -> Tensors:
        return getattr(Stages(self.network), stage)(**inputs)
