"""The stages as ONNX graphs, by noting each torch function that they call on one sentence.

A graph names its weights and holds none. torch's own exporter would add seconds to every run.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from torch import Tensor
from torch.overrides import TorchFunctionMode

from udparse.corpus.sentence import Sentence
from udparse.nn.backend import TorchBackend
from udparse.nn.network import Network
from udparse.nn.operators import RULES
from udparse.nn.stages import Tensors
from udparse.pipeline.folder import Exported
from udparse.pipeline.parser import Parser

OPERATOR_SET, IR_VERSION = 18, 8
# Glossed, tagged and of no language, so that it needs every input and every stage.
EXAMPLE = Sentence.of(["\ue000", "\ue001"], ["X", "X"]).with_layer("gloss", ["one", "two"])


def export(parser: Parser[TorchBackend]) -> dict[str, Exported]:
    """By stage. Raises `NotImplementedError` for a function that `operators` lacks."""
    recorder = Recorder(parser.backend.network)
    replace(parser, backend=recorder).analyse([EXAMPLE])
    return recorder.graphs


class Recorder(TorchBackend):
    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.graphs: dict[str, Exported] = {}

    def call(self, stage: str, inputs: dict[str, Any]) -> Tensors:
        with Graph(inputs, dict(self.network.named_parameters())) as graph:
            outputs = super().call(stage, inputs)
        self.graphs[stage] = graph.finish(stage, outputs)
        return outputs


class Graph(TorchFunctionMode):
    """While it is entered, each function of an input or a weight adds nodes to it."""

    def __init__(self, inputs: dict[str, Any], weights: Tensors) -> None:
        super().__init__()
        self.inputs, self.weights = inputs, weights
        self.names = {id(tensor): name for name, tensor in (inputs | weights).items()}
        self.results: list[Tensor] = []  # kept, so that no id is used twice
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def __torch_function__(
        self, function: Callable, types: object, args: Sequence = (), kwargs: dict | None = None
    ) -> Any:
        result = function(*args, **kwargs or {})
        results = _tensors([result])
        if results and any(id(each) in self.names for each in _tensors(args)):
            named: Any = function  # a property, such as `T`, comes as its getter
            name = (named.__self__ if named.__name__ == "__get__" else named).__name__.strip("_")
            if name not in RULES:
                raise NotImplementedError(f"there is no rule for torch's {name}")
            made = RULES[name](self, *args, **kwargs or {})
            made = [made] if isinstance(made, str) else made
            self.names.update(zip(map(id, results), made, strict=False))
            self.results += results
        return result

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is a tensor, the name of an earlier result, or a constant."""
        return self.add_several(1, operator, *inputs, **attributes)[0]

    def add_several(self, count: int, operator: str, *inputs: Any, **attributes: Any) -> list[str]:
        outputs = [f"{operator} {len(self.nodes)}.{number}" for number in range(count)]
        names = list(map(self._name, inputs))
        self.nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def finish(self, stage: str, outputs: Tensors) -> Exported:
        for name, tensor in outputs.items():
            self.nodes.append(helper.make_node("Identity", [self.names[id(tensor)]], [name]))
        used = {name for node in self.nodes for name in node.input}
        weights = [name for name in self.weights if name in used]
        graph = helper.make_graph(
            self.nodes,
            stage,
            [_input(name, tensor) for name, tensor in self.inputs.items() if name in used],
            [helper.make_tensor_value_info(name, _type(x), None) for name, x in outputs.items()],
            [*self.constants, *(_external(name, self.weights[name]) for name in weights)],
        )
        operators = [helper.make_opsetid("", OPERATOR_SET)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=IR_VERSION)
        return Exported(model.SerializeToString(), weights)

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        if id(value) in self.names:
            return self.names[id(value)]
        array = value.cpu().numpy() if isinstance(value, Tensor) else np.array(value, np.int64)
        self.constants.append(numpy_helper.from_array(array, f"constant {len(self.constants)}"))
        return self.constants[-1].name


def _tensors(values: Sequence[Any]) -> list[Tensor]:
    groups = (value if isinstance(value, list | tuple) else [value] for value in values)
    return [each for group in groups for each in group if isinstance(each, Tensor)]


def _type(tensor: Tensor) -> int:
    return helper.np_dtype_to_tensor_dtype(tensor.cpu().numpy().dtype)


def _input(name: str, tensor: Tensor) -> ValueInfoProto:
    """Vectors are any number of rows of one shape. Indices may have any shape."""
    rest = tensor.shape[1:] if tensor.is_floating_point() else [None] * (tensor.dim() - 1)
    return helper.make_tensor_value_info(name, _type(tensor), [None, *rest])


def _external(name: str, weights: Tensor) -> TensorProto:
    """A place for weights that are given when the graph is loaded."""
    place = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=weights.shape)
    place.data_location = TensorProto.EXTERNAL
    place.external_data.add(key="location", value=name)
    return place
