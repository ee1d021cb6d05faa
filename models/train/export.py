"""Quantizes weights and writes the shipped files. Quantizing is done in place, so that what is
measured afterwards is what ships."""

import hashlib
import json
from pathlib import Path

import torch
from conflicts import Finder
from encoder import CLS, FARTHEST, LAYERS, Encoder, position_rows
from lite import Lite
from safetensors.numpy import save
from safetensors.torch import load_file
from torch import Tensor, nn

FORMAT_VERSION = 3
# Cloudflare serves no file over 25 MiB, and a Worker has room to unpack only a part at a time.
LAYERS_A_FILE = 4
ENCODER_FILES = {f"encoder_{at}": f"encoder-{at}.safetensors" for at in range(1 + LAYERS // LAYERS_A_FILE)}
LEXICON, TOKENIZER = "lexicon.safetensors", "tokenizer.json"
FILES = {
    "lite": {"lexicon": LEXICON, "head": "lite.safetensors"},
    "stance": {
        "lexicon": LEXICON,
        "head": "stance.safetensors",
        "lite": "lite.safetensors",
        "tokenizer": TOKENIZER,
        **ENCODER_FILES,
    },
}
# The reward raises calibrated chances to this power, so that a little doubt costs a right reply little.
SHARPNESS = {"sharpness": torch.tensor([2.0])}


def save_tensors(path: Path, tensors: dict[str, Tensor]) -> None:
    arrays = {name: tensor.detach().contiguous().numpy() for name, tensor in tensors.items()}
    path.write_bytes(save(arrays, {"format_version": str(FORMAT_VERSION)}))


@torch.no_grad()
def quantize(weights: Tensor, by_row: bool) -> tuple[Tensor, Tensor]:
    scale = (weights.abs().amax(1, keepdim=True) if by_row else weights.abs().max()).clamp(min=1e-8) / 127
    integers = (weights / scale).round()
    weights.copy_(integers * scale)
    return integers.to(torch.int8), scale.flatten()


def write_lite(lite: Lite, folder: Path) -> None:
    grams, scale = quantize(lite.grams, by_row=False)
    save_tensors(
        folder / FILES["lite"]["head"], {**lite.state_dict(), "grams": grams, "gram_scale": scale, **SHARPNESS}
    )


def read_lite(folder: Path) -> Lite:
    tensors, lite = load_file(folder / FILES["lite"]["head"]), Lite()
    tensors["grams"] = tensors["grams"].float() * tensors.pop("gram_scale")
    lite.load_state_dict({name: tensors[name] for name in lite.state_dict()})
    return lite.eval()


def integers_of(linear: nn.Linear, name: str) -> dict[str, Tensor]:
    """Of a layer that `shrink` has rounded, or else at the finest step that fits a byte."""
    if hasattr(linear, "step"):
        weight, scale = (linear.weight / linear.step[:, None]).round().to(torch.int8), linear.step
    else:
        weight, scale = quantize(linear.weight, by_row=True)
    return {f"{name}.weight": weight, f"{name}.scale": scale, f"{name}.bias": linear.bias}


def adapter_token(encoder: Encoder) -> Tensor:
    """It follows the vocabulary, and has the vector of `[CLS]`."""
    return torch.tensor([len(encoder.words.weight)], dtype=torch.uint32)


def write_encoder(encoder: Encoder, finder: Finder, folder: Path) -> None:
    first, *rest = ENCODER_FILES.values()
    embeddings = {
        "words": torch.cat([encoder.words.weight, encoder.words.weight[CLS, None]]).to(torch.int8),
        "adapter_token": adapter_token(encoder),
        "distances": encoder.positions,
        "distance_rows": position_rows(FARTHEST + 1).flip(0).to(torch.uint32),
        "layer_count": torch.tensor([LAYERS], dtype=torch.uint32),
    }
    save_tensors(folder / first, embeddings | encoder.norm.state_dict(prefix="norm."))
    for part, name in enumerate(rest):
        tensors: dict[str, Tensor] = {}
        for at in range(part * LAYERS_A_FILE, (part + 1) * LAYERS_A_FILE):
            tensors |= encoder.layers[at].state_dict(prefix=f"layers.{at}.")
            modules = dict(encoder.layers[at].named_children())
            if str(at) in finder.adapters:
                modules["adapter_up"], _, modules["adapter_down"] = finder.adapters[str(at)]
            for own, module in modules.items():
                if isinstance(module, nn.Linear):
                    tensors |= integers_of(module, f"layers.{at}.{own}")
        save_tensors(folder / name, tensors)


def read_encoder(folder: Path) -> Encoder:
    """The exported encoder with its two heads, and without its adapters."""
    tensors: dict[str, Tensor] = {}
    for name in (*ENCODER_FILES.values(), FILES["stance"]["head"]):
        tensors |= load_file(folder / name)
    for name in [name.removesuffix(".scale") for name in tensors if name.endswith(".scale")]:
        tensors[f"{name}.weight"] = tensors[f"{name}.weight"] * tensors[f"{name}.scale"][:, None]
    words = tensors["words.weight"] = tensors["words"][
        : int(tensors.get("adapter_token", len(tensors["words"])))
    ].float()
    encoder = Encoder(words, tensors["distances"])
    encoder.load_state_dict({name: tensors[name] for name in encoder.state_dict()})
    for name, module in encoder.named_modules():
        if f"{name}.scale" in tensors:
            module.step = tensors[f"{name}.scale"]
    return encoder


def read_last_layer(folder: Path) -> nn.ModuleDict:
    tensors, last = load_file(folder / FILES["stance"]["head"]), nn.ModuleDict()
    for name in [name.split(".")[1] for name in tensors if name.startswith("last.") and name.endswith(".bias")]:
        last[name] = nn.Linear(*reversed(tensors[f"last.{name}.weight"].shape))
    last.load_state_dict({name: tensors[f"last.{name}"] for name in last.state_dict()})
    return last


def write_heads(encoder: Encoder, last: nn.ModuleDict, finder: Finder, threshold: float, folder: Path) -> None:
    heads = nn.ModuleDict({"sentence": encoder.sentence, "entailment": encoder.entailment, "conflict": finder.head})
    # The bits that bfloat16 drops hardly move a grade, and would not compress.
    heads.bfloat16().float()
    conflict = {"conflict_threshold": torch.tensor([threshold]), "conflict_token": adapter_token(encoder)}
    tensors = heads.state_dict() | last.state_dict(prefix="last.") | conflict | SHARPNESS
    save_tensors(folder / FILES["stance"]["head"], tensors)


def write_manifest(folder: Path) -> None:
    def describe(name: str) -> dict[str, object]:
        content = (folder / name).read_bytes()
        return {"name": name, "bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}

    graders = {grader: {part: describe(name) for part, name in files.items()} for grader, files in FILES.items()}
    (folder / "manifest.json").write_text(json.dumps({"format_version": FORMAT_VERSION, **graders}, indent=2) + "\n")
