"""Quantizes weights and writes the shipped files. Quantizing is done in place, so that what is
measured afterwards is what ships."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from encoder import EPSILON, HEADS, WIDTH, Encoder, Layer
from head import Head
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save
from torch import Tensor, nn

FORMAT_VERSION = 1
FILES = {
    "lite": {"lexicon": "lexicon.safetensors", "head": "lite.safetensors"},
    "stance": {
        "lexicon": "lexicon.safetensors",
        "head": "stance.safetensors",
        "encoder": "encoder.onnx",
        "tokenizer": "tokenizer.json",
    },
}


def save_tensors(path: Path, tensors: dict[str, NDArray[Any]]) -> None:
    path.write_bytes(save(tensors, {"format_version": str(FORMAT_VERSION)}))


@torch.no_grad()
def quantize(weights: Tensor, by_row: bool) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scale = (weights.abs().amax(1, keepdim=True) if by_row else weights.abs().max()).clamp(min=1e-8) / 127
    integers = (weights / scale).round()
    weights.copy_(integers * scale)
    return integers.numpy().astype(np.int8), scale.squeeze().numpy()


def write_head(head: Head, path: Path) -> None:
    grams, scale = quantize(head.grams, by_row=False)
    tensors = {name: tensor.numpy() for name, tensor in head.state_dict().items()}
    save_tensors(path, {**tensors, "grams": grams, "gram_scale": scale.reshape(1)})


def write_manifest(folder: Path) -> None:
    def describe(name: str) -> dict[str, object]:
        content = (folder / name).read_bytes()
        return {"name": name, "bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}

    graders = {grader: {part: describe(name) for part, name in files.items()} for grader, files in FILES.items()}
    (folder / "manifest.json").write_text(json.dumps({"format_version": FORMAT_VERSION, **graders}, indent=2) + "\n")


class Graph:
    """BERT in the standard operators of a dynamically quantized export, which any ONNX runtime reads."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def constant(self, value: object, kind: type = np.float32) -> str:
        self.weights.append(numpy_helper.from_array(np.asarray(value, kind), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [f"v{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def table(self, table: nn.Embedding, index: str) -> str:
        integers, scale = quantize(table.weight, by_row=False)
        rows = self.op("Gather", self.constant(integers, np.int8), index)
        return self.op("DequantizeLinear", rows, self.constant(scale), self.constant(0, np.int8))

    def norm(self, norm: nn.LayerNorm, value: str) -> str:
        gain, bias = (self.constant(tensor.detach().numpy()) for tensor in (norm.weight, norm.bias))
        return self.op("LayerNormalization", value, gain, bias, axis=-1, epsilon=EPSILON)

    def linear(self, linear: nn.Linear, value: str) -> str:
        integers, scales = quantize(linear.weight, by_row=True)
        quantized, scale, zero = (f"v{len(self.nodes)}{part}" for part in "qsz")
        self.nodes.append(helper.make_node("DynamicQuantizeLinear", [value], [quantized, scale, zero]))
        product = self.op(
            "MatMulInteger", quantized, self.constant(integers.T, np.int8), zero, self.constant(0, np.int8)
        )
        scaled = self.op(
            "Mul", self.op("Cast", product, to=TensorProto.FLOAT), self.op("Mul", scale, self.constant(scales))
        )
        return self.op("Add", scaled, self.constant(linear.bias.detach().numpy()))

    def layer(self, layer: Layer, states: str, mask: str) -> str:
        def heads(linear: nn.Linear, order: list[int]) -> str:
            shape = self.constant([0, 0, HEADS, WIDTH // HEADS], np.int64)
            return self.op("Transpose", self.op("Reshape", self.linear(linear, states), shape), perm=order)

        scores = self.op("MatMul", heads(layer.query, [0, 2, 1, 3]), heads(layer.key, [0, 2, 3, 1]))
        scores = self.op("Add", self.op("Div", scores, self.constant(math.sqrt(WIDTH // HEADS))), mask)
        context = self.op("MatMul", self.op("Softmax", scores, axis=-1), heads(layer.value, [0, 2, 1, 3]))
        context = self.op(
            "Reshape", self.op("Transpose", context, perm=[0, 2, 1, 3]), self.constant([0, 0, WIDTH], np.int64)
        )
        states = self.norm(layer.attention_norm, self.op("Add", self.linear(layer.out, context), states))
        inner = self.linear(layer.up, states)
        gate = self.op("Add", self.op("Erf", self.op("Div", inner, self.constant(math.sqrt(2)))), self.constant(1))
        inner = self.op("Mul", self.op("Mul", inner, gate), self.constant(0.5))
        return self.norm(layer.output_norm, self.op("Add", self.linear(layer.down, inner), states))


def write_encoder(encoder: Encoder, path: Path) -> None:
    graph = Graph()
    op, constant = graph.op, graph.constant
    zero, one = constant([0], np.int64), constant([1], np.int64)
    length = op("Gather", op("Shape", "input_ids"), one)
    positions = op("Slice", constant([range(encoder.positions.num_embeddings)], np.int64), zero, length, one)
    states = op("Add", graph.table(encoder.words, "input_ids"), graph.table(encoder.token_types, "token_type_ids"))
    states = graph.norm(encoder.norm, op("Add", states, graph.table(encoder.positions, positions)))
    present = op("Cast", op("Unsqueeze", "attention_mask", constant([1, 2], np.int64)), to=TensorProto.FLOAT)
    mask = op("Mul", op("Sub", constant(1), present), constant(-1e9))
    for layer in encoder.blocks():
        states = graph.layer(layer, states, mask)
    graph.nodes[-1].output[0] = "last_hidden_state"
    names = ["input_ids", "attention_mask", "token_type_ids"]
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in names]
    output = helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["batch", "tokens", WIDTH])
    proto = helper.make_graph(graph.nodes, "encoder", inputs, [output], graph.weights)
    model = helper.make_model(proto, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.checker.check_model(model)
    onnx.save(model, path)
