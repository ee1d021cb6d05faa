"""The network from a reply's sentences to its pattern. `src/grade/head.rs` mirrors it."""

from dataclasses import dataclass

import torch
from encoder import WIDTH
from torch import Tensor, nn
from torch.nn import functional

FEATURES, HIDDEN, PROJECTED = 40, 96, 32
BUCKETS, GRAM_WIDTH = 1 << 17, 16


@dataclass
class Judgement:
    roles: Tensor
    """Logits for each sentence: names the flaw, objects, supplies."""
    patterns: Tensor
    helps: Tensor

    def scores(self) -> Tensor:
        return self.patterns.softmax(1) @ torch.tensor([0, 0, 0.5, 0.5, 1, 1])

    def rewards_if_sound(self) -> Tensor:
        return torch.minimum(self.helps.sigmoid(), 1 - self.scores())


class Head(nn.Module):
    def __init__(self, with_encoder: bool) -> None:
        super().__init__()
        self.grams = nn.Parameter(torch.zeros(BUCKETS, GRAM_WIDTH))
        self.project = nn.Linear(WIDTH, PROJECTED) if with_encoder else None
        if self.project:
            nn.init.normal_(self.project.weight, std=0.5)  # Its input has unit length, not unit variance.
        self.sentence = nn.Linear(PROJECTED * with_encoder + GRAM_WIDTH + FEATURES, HIDDEN)
        self.refine = nn.Linear(HIDDEN, HIDDEN)
        self.roles = nn.Linear(HIDDEN, 3)
        self.order = nn.Linear(3 * HIDDEN, HIDDEN)
        self.reply = nn.Linear(2 * HIDDEN, HIDDEN)
        self.outcome = nn.Linear(HIDDEN, 7)

    def wording(self, grams: list[Tensor]) -> Tensor:
        sizes = torch.tensor([len(sentence) for sentence in grams])
        weights = functional.dropout(sizes.clamp(min=1).rsqrt().repeat_interleave(sizes), 0.4, self.training)
        starts = sizes.cumsum(0) - sizes
        return functional.embedding_bag(
            torch.cat(grams), self.grams, starts, mode="sum", per_sample_weights=weights
        ).tanh()

    def forward(self, inputs: Tensor, counts: Tensor) -> Judgement:
        """`inputs` holds every reply's sentences, end to end, and `counts` how many each has."""
        flat = self.refine(functional.dropout(self.sentence(inputs).relu(), 0.1, self.training)).relu()
        mask = torch.arange(int(counts.max())) < counts[:, None]
        states = flat.new_zeros(*mask.shape, HIDDEN).index_put((mask,), flat)
        previous = functional.pad(states, (0, 0, 1, -1))
        context = torch.cat([flat, previous[mask], previous.cummax(1).values[mask]], 1)
        ordered = torch.zeros_like(states).index_put((mask,), self.order(context).relu())
        pooled = functional.dropout(torch.cat([ordered.max(1).values, states.max(1).values], 1), 0.1, self.training)
        logits = self.outcome(self.reply(pooled).relu())
        return Judgement(self.roles(flat), logits[:, :6], logits[:, 6])
