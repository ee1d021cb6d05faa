"""DeBERTa-v3 with its entailment head and a head for sentences. `src/embed/` and `src/grade/stance/` mirror it."""

import math
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

BASE = "cross-encoder/nli-deberta-v3-xsmall"
WIDTH, INNER, HEADS, LAYERS, EPSILON = 384, 1536, 6, 12, 1e-7
BUCKETS, FARTHEST = 256, 511
# Training the lowest layers too costs a fifth more time.
FROZEN_LAYERS = 3
# Those of `Marks`, and whether the flaw states what is so.
SIGNALS = 6
CLS = 1


def base_file(name: str) -> Path:
    return Path(hf_hub_download(BASE, name))


def position_rows(length: int) -> Tensor:
    """The row of the position table for each distance from `length - 1` down to `1 - length`."""
    distance = torch.arange(length - 1, -length, -1)
    near, size = BUCKETS // 2, distance.abs().clamp(min=1)
    far = torch.ceil(torch.log(size / near) / math.log(FARTHEST / near) * (near - 1)).long() + near
    return torch.where(size <= near, distance, far * distance.sign()) + BUCKETS


def by_offset(scores: Tensor) -> Tensor:
    """From a score for each token and distance to one for each pair of tokens, by strides and not by gathering."""
    length = scores.shape[-2]
    flat = scores.flatten(-2)[..., length - 1 : length - 1 + length * (2 * length - 2)]
    return flat.unflatten(-1, (length, 2 * length - 2))[..., :length]


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, INNER), nn.Linear(INNER, WIDTH)
        self.attention_norm, self.output_norm = nn.LayerNorm(WIDTH, EPSILON), nn.LayerNorm(WIDTH, EPSILON)

    def forward(self, states: Tensor, positions: Tensor, padding: Tensor, adapter: nn.Module | None) -> Tensor:
        count, length, _ = states.shape
        scale = (3 * WIDTH // HEADS) ** -0.5
        # Heads come first, so that a head's positions meet every text of the batch in one product.
        query, key, value = self.qkv(states).view(count, length, 3, HEADS, -1).permute(2, 3, 0, 1, 4).contiguous()
        placed = functional.linear(positions, self.qkv.weight[: 2 * WIDTH], self.qkv.bias[: 2 * WIDTH]) * scale
        position_query, position_key = placed.view(-1, 2, HEADS, WIDTH // HEADS).permute(1, 2, 3, 0)
        to_position = (query.flatten(1, 2) @ position_key).view(HEADS, count, length, -1)
        from_position = (key.flatten(1, 2) @ position_query.flip(-1)).view(HEADS, count, length, -1)
        scores = (query * scale) @ key.mT + by_offset(to_position) + by_offset(from_position).mT + padding
        context = (scores.softmax(-1) @ value).permute(1, 2, 0, 3).flatten(2)
        states = self.attention_norm(states + self.out(context))
        branch = self.down(functional.gelu(self.up(states)))
        return self.output_norm(states + (branch if adapter is None else branch + adapter(states)))


def head(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


class Encoder(nn.Module):
    def __init__(self, words: Tensor, positions: Tensor) -> None:
        super().__init__()
        self.words, self.positions = nn.Embedding.from_pretrained(words), positions
        self.norm = nn.LayerNorm(WIDTH, EPSILON)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.entailment = head(WIDTH, WIDTH, 3)
        self.sentence = head(2 * WIDTH, 256, SIGNALS)
        nn.init.constant_(self.sentence[2].bias, -1)
        for frozen in (self.norm, self.layers[:FROZEN_LAYERS]):
            frozen.requires_grad_(False)

    def forward(self, ids: Tensor, adapters: nn.ModuleDict | None = None) -> Tensor:
        """A state for each token. Id 0 is padding."""
        states = self.norm(self.words(ids))
        positions = self.positions[position_rows(ids.shape[1])]
        padding = (ids == 0)[None, :, None, :] * -1e4
        if torch.is_autocast_enabled("cpu"):
            padding = padding.bfloat16()
        for at, layer in enumerate(self.layers):
            states = layer(states, positions, padding, getattr(adapters, str(at), None))
        return states


def pretrained(vocabulary: list[int]) -> Encoder:
    """The base model, with the word vectors of `vocabulary` alone."""
    base = load_file(base_file("model.safetensors"))

    def load(module: nn.Module, *names: str) -> nn.Module:
        module.load_state_dict({p: torch.cat([base[f"{name}.{p}"] for name in names]) for p in ("weight", "bias")})
        return module

    position_norm = load(nn.LayerNorm(WIDTH, EPSILON), "deberta.encoder.LayerNorm")
    positions = position_norm(base["deberta.encoder.rel_embeddings.weight"]).detach()
    encoder = Encoder(base["deberta.embeddings.word_embeddings.weight"][vocabulary], positions)
    load(encoder.norm, "deberta.embeddings.LayerNorm")
    for at, layer in enumerate(encoder.layers):
        name = f"deberta.encoder.layer.{at}"
        load(layer.qkv, *(f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value")))
        load(layer.out, f"{name}.attention.output.dense")
        load(layer.attention_norm, f"{name}.attention.output.LayerNorm")
        load(layer.up, f"{name}.intermediate.dense")
        load(layer.down, f"{name}.output.dense")
        load(layer.output_norm, f"{name}.output.LayerNorm")
    load(encoder.entailment[0], "pooler.dense")
    load(encoder.entailment[2], "classifier")
    return encoder
