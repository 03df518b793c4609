"""Rewrite a network from OpenVINO's format as ONNX, so that one runtime serves every network.

It knows only the layers of the identity network, whose files are checked by their hashes first. The `onnx` package
could write the result, but every robot would have to install it. Field numbers are those of its onnx.proto.
"""

from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np

from cbr_tracker_ros.core.frame import Floats

_OPERATORS = {
    "Add": "Add",
    "AvgPool": "GlobalAveragePool",  # each covers its whole input
    "Convolution": "Conv",
    "GroupConvolution": "Conv",
    "Multiply": "Mul",
    "PReLU": "LeakyRelu",  # each has one slope; in this form the runtime fuses it with the convolution
    "Result": "Identity",
    "Sigmoid": "Sigmoid",
}
_IR_VERSION, _OPSET = 7, 13
_FLOAT, _INT, _INTS = 1, 2, 7  # types of attributes; the first is also that of a tensor
#: The name of the converted network's input.
INPUT = "input"


def to_onnx(layers: bytes, weights: bytes) -> bytes:
    """From the contents of the .xml and the .bin file."""
    graph = b"".join(_graph(ElementTree.fromstring(layers), weights))
    return _field(1, _IR_VERSION) + _field(7, graph) + _field(8, _field(2, _OPSET))


def _graph(net: ElementTree.Element, weights: bytes) -> Iterator[bytes]:
    sources: dict[str, list[str]] = {}
    for edge in sorted(net.iterfind("edges/edge"), key=lambda edge: int(edge.attrib["to-port"])):
        sources.setdefault(edge.attrib["to-layer"], []).append(edge.attrib["from-layer"])
    constants: dict[str, Floats] = {}
    for layer in net.iterfind("layers/layer"):
        name, kind = layer.attrib["id"], layer.attrib["type"]
        data = {key: value for element in layer.iterfind("data") for key, value in element.items()}
        inputs = sources.get(name, [])
        if kind == "Parameter":
            yield _field(11, _declaration(INPUT, _numbers(data["shape"])))
            yield _node("Identity", [INPUT], name)
        elif kind == "Const":
            values = np.frombuffer(weights, "<f2", int(data["size"]) // 2, int(data["offset"]))
            constants[name] = values.reshape(_numbers(data["shape"])).astype(np.float32)
        elif kind == "Convert":
            constants[name] = constants[inputs[0]]
        elif kind == "PReLU":
            yield _node(_OPERATORS[kind], inputs[:1], name, alpha=constants[inputs[1]].item())
        elif _OPERATORS[kind] == "Conv":
            kernel = constants[inputs[1]]
            group = len(kernel) if kind == "GroupConvolution" else 1
            pads = _numbers(data["pads_begin"]) + _numbers(data["pads_end"])
            yield _tensor(inputs[1], kernel.reshape(-1, *kernel.shape[-3:]))
            yield _node("Conv", inputs, name, group=group, pads=pads, strides=_numbers(data["strides"]))
        else:
            yield from (_tensor(source, constants[source]) for source in inputs if source in constants)
            yield _node(_OPERATORS[kind], inputs, name)
            if kind == "Result":
                yield _field(12, _declaration(name, [int(dim.text or 0) for dim in layer.iter("dim")]))


def _node(operator: str, inputs: list[str], output: str, **attributes: float | list[int]) -> bytes:
    described = b"".join(_field(5, _field(1, name) + _attribute(value)) for name, value in attributes.items())
    return _field(1, _field(1, *inputs) + _field(2, output) + _field(4, operator) + described)


def _attribute(value: float | list[int]) -> bytes:
    if isinstance(value, list):
        return _field(8, *value) + _field(20, _INTS)
    if isinstance(value, int):
        return _field(3, value) + _field(20, _INT)
    return _varint(2 << 3 | 5) + np.array(value, "<f4").tobytes() + _field(20, _FLOAT)


def _tensor(name: str, values: Floats) -> bytes:
    return _field(5, _field(1, *values.shape) + _field(2, _FLOAT) + _field(8, name) + _field(9, values.tobytes()))


def _declaration(name: str, shape: list[int]) -> bytes:
    dimensions = _field(1, *(_field(1, size) for size in shape))
    return _field(1, name) + _field(2, _field(1, _field(1, _FLOAT) + _field(2, dimensions)))


def _numbers(text: str) -> list[int]:
    return [int(word) for word in text.split(",")]


def _field(number: int, *values: int | str | bytes) -> bytes:
    """A protobuf field, repeated for each value."""
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
