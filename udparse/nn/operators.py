"""The ONNX operators that stand for each torch function of the stages.

A rule takes the graph, then the function's own arguments, and returns the name of its result.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from onnx import TensorProto
from torch import Tensor

if TYPE_CHECKING:
    from udparse.nn.export import Graph

Rule = Callable[..., Any]
GATES = 0, 3, 1, 2  # torch's input, output, forget and cell gates, in ONNX's order


def _unary(operator: str) -> Rule:
    return lambda graph, x: graph.add(operator, x)


def _binary(operator: str) -> Rule:
    def rule(graph: "Graph", x: Tensor, y: Tensor | float) -> str:
        return graph.add(operator, x, y if isinstance(y, Tensor) else x.new_tensor(y))

    return rule


def _along(operator: str, **attributes: int) -> Rule:
    return lambda graph, x, axis: graph.add(operator, x, axis=axis, **attributes)


def _linear(graph: "Graph", x: Tensor, weight: Tensor, bias: Tensor | None = None) -> str:
    return graph.add("Gemm", x, weight, *([] if bias is None else [bias]), transB=1)


def _split(graph: "Graph", x: Tensor, sizes: int | list[int], dim: int) -> list[str]:
    sizes = [part.shape[dim] for part in x.split(sizes, dim)]
    return graph.add_several(len(sizes), "Split", x, sizes, axis=dim)


def _flatten(graph: "Graph", x: Tensor, first: int, last: int = -1) -> str:
    """To a matrix: either all axes but the first become one, or all but the last do."""
    return graph.add("Flatten", x, axis=first or last + 1)


def _transpose(graph: "Graph", x: Tensor) -> str:
    *others, rows, columns = range(x.dim())
    return graph.add("Transpose", x, perm=[*others, columns, rows])


def _item(graph: "Graph", x: Tensor, index: int | tuple[slice, slice]) -> str:
    """A row, or a range of columns."""
    if isinstance(index, int):
        return graph.add("Gather", x, index)
    return graph.add("Slice", x, [index[1].start], [index[1].stop], [1])


def _sum(graph: "Graph", x: Tensor | str, axis: int) -> str:
    return graph.add("ReduceSum", x, [axis], keepdims=0)


def _bags(graph: "Graph", index: Tensor, table: Tensor, **_: object) -> str:
    """Sums. A row for padding needs no care, as it is zero and never learns."""
    return _sum(graph, graph.add("Gather", table, index), 1)


def _greatest(graph: "Graph", values: Tensor, owners: Tensor, like: Tensor) -> str:
    shape = graph.add("Concat", graph.add("Shape", like, end=1), [values.shape[1]], axis=0)
    zeros, places = graph.add("ConstantOfShape", shape), graph.add("Unsqueeze", owners, [1])
    return graph.add("ScatterND", zeros, places, values, reduction="max")


def _lstm(graph: "Graph", x: Tensor, _: object, weights: list[Tensor], *__: object) -> list[str]:
    """One layer in one direction, from a state of zeros."""
    size = weights[1].shape[1]
    order = np.arange(4 * size).reshape(4, size)[GATES, :].reshape(1, -1)
    inputs, recurrent, *biases = (graph.add("Gather", each, order) for each in weights)
    bias = graph.add("Concat", *biases, axis=1)
    states = graph.add("LSTM", x, inputs, recurrent, bias, hidden_size=size)
    return [graph.add("Squeeze", states, [1])]


RULES: dict[str, Rule] = {
    "add": _binary("Add"),
    "addcmul": lambda graph, x, y, z: graph.add("Add", x, graph.add("Mul", y, z)),
    "addmm": lambda graph, x, y, z: graph.add("Add", x, graph.add("MatMul", y, z)),
    "argmax": _along("ArgMax", keepdims=0),
    "cat": lambda graph, parts, axis=0: graph.add("Concat", *parts, axis=axis),
    "chunk": lambda graph, x, chunks, dim: _split(graph, x, x.shape[dim] // chunks, dim),
    "embedding": lambda graph, index, table, **_: graph.add("Gather", table, index),
    "embedding_bag": _bags,
    "eq": _binary("Equal"),
    "flatten": _flatten,
    "float": lambda graph, x: graph.add("Cast", x, to=TensorProto.FLOAT),
    "gather": lambda graph, x, axis, index: graph.add("GatherElements", x, index, axis=axis),
    "getitem": _item,
    "greatest": _greatest,
    "leaky_relu": lambda graph, x, negative_slope, **_: graph.add(
        "LeakyRelu", x, alpha=negative_slope
    ),
    "linear": _linear,
    "log_softmax": _along("LogSoftmax"),
    "lstm": _lstm,
    "lt": _binary("Less"),
    "masked_fill": lambda graph, x, mask, value: graph.add("Where", mask, x.new_tensor(value), x),
    "matmul": _binary("MatMul"),
    "mT": _transpose,
    "mul": _binary("Mul"),
    "or": _binary("Or"),
    "relu": lambda graph, x, **_: graph.add("Relu", x),
    "sigmoid": _unary("Sigmoid"),
    "softmax": _along("Softmax"),
    "split": _split,
    "sum": _sum,
    "T": _transpose,
    "tanh": _unary("Tanh"),
    "unflatten": lambda graph, x, _, sizes: graph.add("Reshape", x, [0, *sizes]),
    "unsqueeze": lambda graph, x, axis: graph.add("Unsqueeze", x, [axis]),
    "where": lambda graph, *arguments: graph.add("Where", *arguments),
}
