"""Writes what the benchmark's peer runs: the shipped encoder by the stock route, through transformers, ONNX and
onnxruntime's q8 quantizer, and the token ids that it reads of each reply."""

import argparse
import json
from pathlib import Path

import data
import export
import native
import torch
from encoder import BASE, LAYERS, Encoder
from last_layer import LIKELIEST_WINDOWS
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from transformers import AutoConfig, DebertaV2Model

SHIPPED = native.ROOT / "models/weights"
NAMES = {
    "out": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "output_norm": "output.LayerNorm",
}


class Stock(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        # Our table of distances is stored normalised.
        config = AutoConfig.from_pretrained(BASE, vocab_size=len(encoder.words.weight), norm_rel_ebd="none")
        self.model = DebertaV2Model(config).eval()
        tensors = encoder.norm.state_dict(prefix="embeddings.LayerNorm.")
        tensors["embeddings.word_embeddings.weight"] = encoder.words.weight
        tensors["encoder.rel_embeddings.weight"] = encoder.positions
        for at in range(LAYERS):
            layer, prefix = encoder.layers[at], f"encoder.layer.{at}"
            for own, name in NAMES.items():
                tensors |= getattr(layer, own).state_dict(prefix=f"{prefix}.{name}.")
            for kind, joined in layer.qkv.state_dict().items():
                for part, tensor in zip(("query", "key", "value"), joined.chunk(3), strict=True):
                    tensors[f"{prefix}.attention.self.{part}_proj.{kind}"] = tensor
        self.model.load_state_dict(tensors)

    def forward(self, ids: Tensor) -> Tensor:
        return self.model(ids).last_hidden_state


def write_model(path: Path) -> None:
    encoder, ids, whole = export.read_encoder(SHIPPED), torch.arange(1, 200)[None], path.with_name("float.onnx")
    stock = Stock(encoder).eval()
    torch.testing.assert_close(stock(ids), encoder(ids), atol=0.01, rtol=0)
    axes = {"ids": {1: "tokens"}}
    torch.onnx.export(stock, (ids,), whole, input_names=["ids"], dynamic_axes=axes, opset_version=17, dynamo=False)
    quantize_dynamic(whole, path, weight_type=QuantType.QInt8)
    whole.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path, help="JSONL")
    parser.add_argument("model", type=Path, help="made unless it exists")
    parser.add_argument("sequences", type=Path)
    options = parser.parse_args()
    if not options.model.exists():
        write_model(options.model)
    files = [SHIPPED / export.LEXICON, SHIPPED / export.TOKENIZER]
    sequences = [
        [window["ids"] for window in own] + [window["pair"] for window in own[:LIKELIEST_WINDOWS] if window["pair"]]
        for own in native.ask(["windows", *files], data.read_rows(options.samples))
    ]
    options.sequences.write_text(json.dumps(sequences))


if __name__ == "__main__":
    main()
