"""MiniLM, and the cut-down copy of it that `stance` ships."""

import copy
import json
from itertools import pairwise

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

BASE = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH, HEADS, EPSILON = 384, 12, 1e-12


class Tokens:
    def __init__(self) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(BASE, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()

    def vocabulary(self) -> list[str]:
        ids = self.tokenizer.get_vocab()
        return sorted(ids, key=ids.__getitem__)

    def encode(self, texts: list[str]) -> list[Tensor]:
        return [torch.tensor(encoding.ids[:512]) for encoding in self.tokenizer.encode_batch(texts)]

    def json(self) -> str:
        return json.dumps(json.loads(self.tokenizer.to_str()), ensure_ascii=False, separators=(",", ":"))


class Layer(nn.Module):
    def __init__(self, inner: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.up, self.down = nn.Linear(WIDTH, inner), nn.Linear(inner, WIDTH)
        self.attention_norm, self.output_norm = nn.LayerNorm(WIDTH, EPSILON), nn.LayerNorm(WIDTH, EPSILON)

    def attend(self, states: Tensor, mask: Tensor) -> Tensor:
        heads = [part(states).unflatten(2, (HEADS, -1)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        context = functional.scaled_dot_product_attention(heads[0], heads[1], heads[2], mask[:, None, None])
        attended: Tensor = self.attention_norm(states + self.out(context.transpose(1, 2).flatten(2)))
        return attended

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        states = self.attend(states, mask)
        result: Tensor = self.output_norm(states + self.down(functional.gelu(self.up(states))))
        return result


class Encoder(nn.Module):
    def __init__(self, layers: int, inner: int) -> None:
        super().__init__()
        self.words = nn.Embedding(30522, WIDTH)
        self.positions = nn.Embedding(512, WIDTH).requires_grad_(False)
        self.token_types = nn.Embedding(2, WIDTH).requires_grad_(False)
        self.norm = nn.LayerNorm(WIDTH, EPSILON)
        self.layers = nn.ModuleList(Layer(inner) for _ in range(layers))

    def blocks(self) -> list[Layer]:
        return [layer for layer in self.layers if isinstance(layer, Layer)]

    def place(self, words: Tensor) -> Tensor:
        states: Tensor = self.norm(words + self.token_types.weight[0] + self.positions.weight[: words.shape[1]])
        return states

    def forward(self, sentences: list[Tensor]) -> Tensor:
        """Unit vectors. Sentences run in groups of like length, which wastes little on padding."""
        order = sorted(range(len(sentences)), key=lambda at: len(sentences[at]))
        cuts = [0]
        for at, index in enumerate(order):
            if len(sentences[index]) > 1.3 * len(sentences[order[cuts[-1]]]) + 3 or at - cuts[-1] == 128:
                cuts.append(at)
        groups = [pad([sentences[index] for index in order[start:end]]) for start, end in pairwise([*cuts, len(order)])]
        # One look-up for them all, since each makes a gradient the size of the table.
        words = self.words(torch.cat([ids.flatten() for ids, _ in groups])).split([ids.numel() for ids, _ in groups])
        pooled = []
        for (ids, mask), flat in zip(groups, words, strict=True):
            states = functional.dropout(self.place(flat.view(*ids.shape, WIDTH)), 0.1, self.training)
            for layer in self.layers:
                states = layer(states, mask)
            pooled.append((states * mask[..., None]).sum(1))
        return functional.normalize(torch.cat(pooled), dim=1)[torch.tensor(order).argsort()]

    @torch.no_grad()
    def embed(self, sentences: list[Tensor]) -> Tensor:
        return torch.cat([self.eval().forward(sentences[at : at + 4000]) for at in range(0, len(sentences), 4000)])


def pad(sentences: list[Tensor]) -> tuple[Tensor, Tensor]:
    ids = nn.utils.rnn.pad_sequence(sentences, batch_first=True)
    return ids, torch.arange(ids.shape[1]) < torch.tensor([len(sentence) for sentence in sentences])[:, None]


def pretrained() -> Encoder:
    renames = {
        "embeddings.word_embeddings": "words",
        "embeddings.position_embeddings": "positions",
        "embeddings.token_type_embeddings": "token_types",
        "embeddings.LayerNorm": "norm",
        "encoder.layer": "layers",
        "attention.self.": "",
        "attention.output.dense": "out",
        "attention.output.LayerNorm": "attention_norm",
        "intermediate.dense": "up",
        "output.dense": "down",
        "output.LayerNorm": "output_norm",
    }
    weights = load_file(hf_hub_download(BASE, "model.safetensors"))
    for theirs, ours in renames.items():
        weights = {name.replace(theirs, ours): tensor for name, tensor in weights.items()}
    encoder = Encoder(6, 1536)
    encoder.load_state_dict({name: weights[name] for name in encoder.state_dict()})
    return encoder


@torch.no_grad()
def cut_down(base: Encoder, layers: int, inner: int, sample: list[Tensor]) -> Encoder:
    """Keeps the first layers, and in each the feed-forward units that matter most on `sample`.

    The kept units' output weights are then fitted by least squares to what all the units gave.
    """
    small = copy.deepcopy(base)
    small.layers = nn.ModuleList(small.blocks()[:layers])
    ids, mask = pad(sample)
    states = small.place(small.words(ids))
    for layer in small.blocks():
        units = functional.gelu(layer.up(layer.attend(states, mask)[mask]))
        wanted = layer.down(units)
        kept = (units.std(0) * layer.down.weight.norm(dim=0)).topk(inner).indices.sort().values
        inputs = functional.pad(units[:, kept], (0, 1), value=1.0).double()
        fitted = torch.linalg.solve(inputs.T @ inputs + torch.eye(inner + 1), inputs.T @ wanted.double()).float()
        up, down = nn.Linear(WIDTH, inner), nn.Linear(inner, WIDTH)
        up.load_state_dict({"weight": layer.up.weight[kept], "bias": layer.up.bias[kept]})
        down.load_state_dict({"weight": fitted[:-1].T, "bias": fitted[-1]})
        layer.up, layer.down = up, down
        states = layer(states, mask)
    return small
