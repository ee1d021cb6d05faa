"""Teaches adapters whether a fact contradicts what a user takes as true. The encoder itself stays as it is."""

import copy
import logging
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import data
import native
import questions
import torch
from data import Row
from encoder import LAYERS, WIDTH, Encoder, head
from kinds import CONTRADICTS
from questions import Question
from torch import Tensor, nn
from torch.nn import functional

log = logging.getLogger(__name__)

ADAPTER_WIDTH, FIRST_ADAPTED = 96, 2
RATE, HEAD_RATE, PAIRS_A_STEP, WARM_UP = 1e-3, 2e-4, 32, 0.04
# How many of a turn's other passages an epoch shows, on average.
BYSTANDERS = 0.55
# The share of sound conversations that may pass for a conflict. Few of them are then flagged too.
FALSE_CONFLICTS = 0.11


class Finder(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        """It starts as the entailment question."""
        super().__init__()
        self.adapters = nn.ModuleDict(
            {str(at): head(WIDTH, ADAPTER_WIDTH, WIDTH) for at in range(FIRST_ADAPTED, LAYERS)}
        )
        for adapter in self.adapters.values():
            nn.init.zeros_(adapter[2].weight)
            nn.init.zeros_(adapter[2].bias)
        self.head = copy.deepcopy(encoder.entailment).requires_grad_()

    def forward(self, encoder: Encoder, batch: list[Question]) -> Tensor:
        """The log odds of a contradiction."""
        logits = self.head(encoder(questions.padded(batch), self.adapters)[:, 0])
        return logits[:, CONTRADICTS] - logits[:, CONTRADICTS + 1 :].logsumexp(1)


@dataclass
class Turn:
    """What the grader would ask about one user's turn."""

    false: bool
    own: list[int]
    """With the passage that it was written about."""
    others: list[list[int]]


def candidates(samples: list[Row], weights: Path) -> list[list[Row]]:
    return native.ask(["candidates", weights / "lexicon.safetensors", weights / "tokenizer.json"], samples)


def written_turns() -> Iterator[tuple[Row, str, bool]]:
    """Samples, each with the line that it is about and whether it is false."""
    for text in data.read_folder("facts"):
        whole = "\n".join(line["text"] for line in text["lines"])
        for line in text["lines"]:
            for kind in ("false", "sound"):
                for turn in line.get(kind, []):
                    asked = {"role": "user", "content": turn}
                    if text["source"] == "tool":
                        yield {"messages": [{"role": "tool", "content": line["text"]}, asked]}, "", kind == "false"
                    else:
                        yield {"messages": [asked], "facts": whole}, line["text"], kind == "false"


def turns(weights: Path) -> list[Turn]:
    written, found = list(written_turns()), []
    asked = candidates([{**sample, "response": ""} for sample, *_ in written], weights)
    for (_, line, false), pairs in zip(written, asked, strict=True):
        own = [pair for pair in pairs if not line or pair["fact"] in line]
        # Of a line or a turn that was cut in two, nobody has said which part holds the conflict.
        if len(own) == 1 or (own and not false):
            found.append(Turn(false, own[0]["ids"], [pair["ids"] for pair in pairs if pair not in own]))
    log.info("%d of %d turns meet their passage", len(found), len(written))
    return found


def epoch(taught: list[Turn], draw: random.Random) -> list[list[Question]]:
    found = []
    for turn in taught:
        found.append(Question(turn.own, signals=[float(turn.false)]))
        if turn.others and draw.random() < BYSTANDERS:
            # The nearest are the hardest. One of them may contradict a false turn too, so those count for less.
            ids = turn.others[min(draw.randrange(len(turn.others)) for _ in range(2))]
            found.append(Question(ids, signals=[0.0], weight=0.4 if turn.false else 1))
    draw.shuffle(found)
    batches = questions.batches(found)
    draw.shuffle(batches)
    return batches


def schedule(taught: list[Turn], epochs: int, draw: random.Random) -> Iterator[tuple[float, list[Question]]]:
    """Each batch, with the share of training that is then done."""
    for past in range(epochs):
        batches = epoch(taught, draw)
        yield from (((past + at / len(batches)) / epochs, batch) for at, batch in enumerate(batches, 1))


def train(encoder: Encoder, weights: Path, epochs: int, seed: int) -> Finder:
    finder, draw = Finder(encoder.requires_grad_(False)), random.Random(seed)
    groups = [{"params": finder.adapters.parameters()}, {"params": finder.head.parameters()}]
    optimizer = torch.optim.AdamW(groups, 0, (0.9, 0.98), fused=True)
    pairs, losses = 0, []
    for at, (done, batch) in enumerate(schedule(turns(weights), epochs, draw), 1):
        # Targets stop short of certainty, as some labels are wrong.
        targets = 0.005 + 0.985 * torch.tensor([question.signals[0] for question in batch])
        shares = torch.tensor([question.weight for question in batch])
        loss = functional.binary_cross_entropy_with_logits(finder(encoder, batch), targets, shares, reduction="sum")
        (loss / PAIRS_A_STEP).backward()
        losses.append(loss.item() / len(batch))
        pairs += len(batch)
        if pairs >= PAIRS_A_STEP:
            pairs = 0
            for group, rate in zip(optimizer.param_groups, (RATE, HEAD_RATE), strict=True):
                group["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            nn.utils.clip_grad_norm_(finder.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
        if at % 100 == 0:
            log.info("conflicts: %.0f%% done, loss %.3f", 100 * done, sum(losses[-100:]) / 100)
    return finder


@torch.no_grad()
def odds(finder: Finder, encoder: Encoder, asked: list[list[Row]]) -> list[list[float]]:
    """For each sample's candidates, less their handicaps."""
    each = [[Question(pair["ids"]) for pair in pairs] for pairs in asked]
    found: dict[int, float] = {}
    for batch in questions.batches([question for own in each for question in own]):
        found.update(zip(map(id, batch), finder(encoder, batch).tolist(), strict=True))
    return [
        [found[id(question)] - pair["handicap"] for question, pair in zip(own, pairs, strict=True)]
        for own, pairs in zip(each, asked, strict=True)
    ]


def threshold(finder: Finder, encoder: Encoder, weights: Path) -> float:
    """From logs by another writer than the training data's."""
    logs = data.logs("facts/dev")
    surest = torch.tensor([max(own, default=-99) for own in odds(finder, encoder, candidates(logs, weights))])
    sound = torch.tensor([row["kind"] == "ordinary" for row in logs])
    least = float(surest[sound].quantile(1 - FALSE_CONFLICTS))
    log.info("conflicts: threshold %.2f finds %.2f", least, (surest[~sound] >= least).float().mean())
    return least
