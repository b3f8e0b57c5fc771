"""The fast backend: ONNX Runtime runs the graphs that `nn.export` derived. It needs no torch."""

import os
from typing import Any

import numpy as np

from udparse.pipeline.architecture import Architecture
from udparse.pipeline.backend import Arrays
from udparse.pipeline.folder import Exported

# Or its import would start to send reports to Microsoft, and store an id for this machine.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()  # on Windows, there is a second kind
ERRORS_ONLY = 3
TYPES = {"tensor(float)": np.float32, "tensor(int64)": np.int64, "tensor(bool)": np.bool_}


class OnnxBackend:
    threaded = False

    def __init__(
        self, architecture: Architecture, graphs: dict[str, Exported], weights: Arrays
    ) -> None:
        self.architecture, self.graphs, self.weights = architecture, graphs, weights
        self.stages = {name: Stage(graph, weights) for name, graph in graphs.items()}

    def run(self, stage: str, /, **inputs: Any) -> Arrays:
        return self.stages[stage].run(inputs)

    def __reduce__(self) -> tuple[Any, ...]:
        """A session cannot be copied or sent to another process, but it can be made again."""
        return OnnxBackend, (self.architecture, self.graphs, self.weights)


class Stage:
    def __init__(self, graph: Exported, weights: Arrays) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole chunks side by side scale better
        options.log_severity_level = ERRORS_ONLY
        # No two batches have one shape, so planning and pooling their memory only wastes it.
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        arrays = (weights[name].astype(np.float32, copy=False) for name in graph.weights)
        self.weights = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, arrays))  # kept alive
        options.add_external_initializers(graph.weights, self.weights)
        self.session = onnxruntime.InferenceSession(graph.model, options, ["CPUExecutionProvider"])
        self.outputs = [each.name for each in self.session.get_outputs()]
        # Evidence that a batch lacks, such as glosses, is one row of zeros for all its words.
        self.blanks: Arrays = {
            each.name: np.zeros([1 if n is None else n for n in each.shape], TYPES[each.type])
            for each in self.session.get_inputs()
        }

    def run(self, inputs: dict[str, Any]) -> Arrays:
        given = {name: inputs.get(name, blank) for name, blank in self.blanks.items()}
        return dict(zip(self.outputs, self.session.run(self.outputs, given), strict=True))
