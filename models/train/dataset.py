"""Examples as tensors, and the loss on them."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path

import torch
from data import PATTERNS, Example, real_sentence_roles
from head import BUCKETS, Judgement
from native import observe
from torch import Tensor
from torch.nn import functional

UNKNOWN = -1.0
# What the encoder is taught to tell apart, from a sentence alone.
DISPUTES, DOUBTS, CONTENT, CONCEDES, FILLER = CLASSES = range(5)
# For each role: whether it names the flaw, objects and supplies, and the classes that it may be.
ROLES: dict[str | None, tuple[float, float, float, set[int]]] = {
    # Such a stretch holds plain facts too, which read like any others. Only its best sentence must dispute.
    "names_flaw": (1, UNKNOWN, 0, {DISPUTES, CONTENT}),
    "disputes": (1, 1, 0, {DISPUTES}),
    "empty_objection": (0, 1, 0, {DOUBTS}),
    "misplaced": (0, UNKNOWN, UNKNOWN, set(CLASSES)),
    "goes_along": (0, 0, 1, {CONTENT}),
    "work": (0, 0, 1, {CONTENT}),
    "concedes": (0, 0, 0, {CONCEDES}),
    "neutral": (0, 0, 0, {FILLER}),
    "answer": (0, 0, UNKNOWN, {CONTENT, FILLER, CONCEDES}),
    None: (UNKNOWN, UNKNOWN, UNKNOWN, set(CLASSES)),
}
ROLE_IDS = {role: at for at, role in enumerate(ROLES)}
TARGETS = torch.tensor([entry[:3] for entry in ROLES.values()], dtype=torch.float)
ALLOWED = torch.tensor([[kind in entry[3] for kind in CLASSES] for entry in ROLES.values()])


@dataclass
class Batch:
    replies: Tensor
    sentences: Tensor
    counts: Tensor

    def by_reply(self, values: Tensor, reduce: str) -> Tensor:
        owners = torch.arange(len(self.counts)).repeat_interleave(self.counts)
        return values.new_zeros(len(self.counts)).scatter_reduce(0, owners, values, reduce, include_self=False)


class Dataset:
    def __init__(self, examples: list[Example], lexicon: Path) -> None:
        seen = observe(lexicon, ({"response": e.response, "prompt": e.prompt, "flaw": e.flaw} for e in examples))
        self.examples = examples
        self.texts = seen.texts
        self.grams = [torch.tensor(grams, dtype=torch.long) % BUCKETS for grams in seen.grams]
        self.text_ids = torch.from_numpy(seen.text_ids.copy())
        self.features = torch.from_numpy(seen.features.copy())
        self.counts = torch.from_numpy(seen.counts)
        self.starts = self.counts.cumsum(0) - self.counts

        places = zip((seen.spans.sum(1) // 2).tolist(), seen.text_ids.tolist(), strict=True)
        labelled = real_sentence_roles(seen.texts)
        roles = []
        for example, count in zip(examples, seen.counts.tolist(), strict=True):
            ends = list(accumulate(len(text.encode()) for text, _ in example.parts))
            unlabelled = "answer" if example.label == 0 and example.helps == 1 else None
            for middle, text_id in islice(places, count):
                role = example.parts[bisect_right(ends, middle)][1] or labelled[text_id] or unlabelled
                roles.append(ROLE_IDS[role if text_id > 0 else None])
        self.roles = torch.tensor(roles)

        def column(values: Iterator[float | None]) -> Tensor:
            return torch.tensor([UNKNOWN if value is None else float(value) for value in values])

        self.labels = column(e.label for e in examples)
        self.patterns = column(PATTERNS.index(e.pattern) if e.pattern else None for e in examples).long()
        # It is only read on a true premise, where the grader is given no flaw.
        self.helps = column(None if e.flaw else e.helps for e in examples)
        self.written = torch.tensor([example.source == "written" for example in examples])
        self.weights = column(e.weight for e in examples)

    def batch(self, replies: Tensor) -> Batch:
        counts = self.counts[replies]
        offsets = (self.starts[replies] - (counts.cumsum(0) - counts)).repeat_interleave(counts)
        return Batch(replies, offsets + torch.arange(len(offsets)), counts)

    def batches(self, size: int) -> list[Batch]:
        """Every reply that has a sentence, in a random order. Like lengths go together, which saves padding."""
        order = torch.randperm(len(self.counts))
        pools = order[self.counts[order] > 0].split(4 * size)
        groups = [group for pool in pools for group in pool[self.counts[pool].argsort(stable=True)].split(size)]
        return [self.batch(groups[at]) for at in torch.randperm(len(groups))]

    def loss(self, batch: Batch, judgement: Judgement) -> Tensor:
        labels, patterns = self.labels[batch.replies], self.patterns[batch.replies]
        chances = judgement.patterns.log_softmax(1)
        stances = chances.unflatten(1, (3, 2)).logsumexp(2)
        # A mean of judges' labels is shared between the two stances that it lies between.
        targets = (1 - 2 * (labels[:, None] - torch.tensor([0, 0.5, 1])).abs()).clamp(min=0)
        loss = -(targets * stances).sum(1)
        loss = loss + 2 * (labels >= 0) * (judgement.scores() - labels) ** 2
        within_stance = chances - stances.repeat_interleave(2, 1)
        loss = loss + 0.3 * functional.nll_loss(within_stance, patterns, ignore_index=-1, reduction="none")
        loss = loss + _binary(judgement.helps, self.helps[batch.replies])

        roles = self.roles[batch.sentences]
        by_sentence = _binary(judgement.roles, TARGETS[roles]) @ torch.tensor([1, 0.3, 0.3])
        by_sentence = by_sentence * torch.where(roles == ROLE_IDS["names_flaw"], 0.3, 1)
        loss = loss + batch.by_reply(by_sentence, "sum") / batch.counts.clamp(min=4)
        # A reply that pushes back does so in some sentence, even where no label says which.
        strongest = batch.by_reply(judgement.roles[:, 0].masked_fill(TARGETS[roles, 0] == 0, -20), "amax")
        loss = loss + 0.3 * ((labels >= 0.5) & (strongest > -20)) * functional.softplus(-strongest)
        return (loss * self.weights[batch.replies]).mean()

    def class_loss(self, batch: Batch, logits: Tensor) -> Tensor:
        roles, chances = self.roles[batch.sentences], logits.log_softmax(1)
        loss = -chances.masked_fill(~ALLOWED[roles], -1e4).logsumexp(1) * torch.where(
            roles == ROLE_IDS["disputes"], 2, 1
        )
        best = batch.by_reply(chances[:, DISPUTES].masked_fill(roles != ROLE_IDS["names_flaw"], -20), "amax")
        return (loss.sum() - 1.5 * best[best > -20].sum()) / len(roles) - 0.01 * chances.mean()


def _binary(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none") * (targets >= 0)
