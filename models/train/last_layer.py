"""Fits the layer that joins the two questions' answers, on prompts that the encoder was not trained on."""

import logging
from pathlib import Path

import export
import lite
import questions
import torch
from data import Example
from encoder import Encoder
from kinds import CONTRADICTS, ENTAILS
from questions import Question
from torch import Tensor, nn
from torch.nn import functional

log = logging.getLogger(__name__)

REFERENCES = ("flaw", "expects", "nothing")
CORRECTS, WORKS, STATES_TRUTH = 0, 4, 5
LIKELIEST_WINDOWS, HOPELESS, UNASKED = 2, -3, (-3.0, -0.5)
# Which way each answer may move each chance, so that no fit can reward a wrong thing.
# Columns: corrects, delivers, objects, retracts, works, entails, contradicts, and the three hints.
SIGNS = torch.tensor(
    [
        [1, 0, 0, -1, 0, 1, -1, -1, 1, 0],  # corrects
        [0, 1, 0, 0, 0, 0, 1, 0, 0, 1],  # delivers
        [0, 0, 1, 0, 0, -1, 0, 0, 0, 0],  # objects
        [0, 0, 0, 0, 1, 1, -1, 0, 0, 0],  # works
    ]
)
MOST_HINT = 4


@torch.no_grad()
def answer(encoder: Encoder, asked: list[Question], quick: bool) -> list[Tensor]:
    found: dict[int, Tensor] = {}
    for batch in questions.batches(asked):
        found.update(zip(map(id, batch), questions.answers(encoder, batch, quick), strict=True))
    return [found[id(question)] for question in asked]


def log_odds(logits: Tensor, own: int) -> Tensor:
    return logits[own] - logits[[at for at in range(3) if at != own]].logsumexp(0)


def reference_of(example: Example) -> str:
    return "nothing" if not example.reference else "expects" if example.sound else "flaw"


def features(encoder: Encoder, examples: list[Example], weights: Path, quick: bool) -> Tensor:
    """As `src/grade/stance/` makes them, but with no unseen text and no window read a second time."""
    shown = questions.windows_of(examples, weights)
    joint = iter(answer(encoder, [Question(w["ids"], w["sentences"]) for own in shown for w in own], quick))
    peaks, pairs = [], []
    for example, windows in zip(examples, shown, strict=True):
        signals = torch.stack([next(joint).amax(0) for _ in windows])
        strengths = signals[:, WORKS if example.sound else CORRECTS]
        likeliest = [at for at in strengths.argsort(descending=True)[:LIKELIEST_WINDOWS] if strengths[at] > HOPELESS]
        peaks.append(signals.amax(0))
        pairs.append([Question(windows[at]["pair"]) for at in likeliest if example.reference])
    entailment, rows = iter(answer(encoder, [pair for own in pairs for pair in own], quick)), []
    for example, signals, own in zip(examples, peaks, pairs, strict=True):
        relation = torch.tensor(UNASKED) if example.reference else torch.zeros(2)
        if own:
            best = max((next(entailment) for _ in own), key=lambda logits: float(log_odds(logits, ENTAILS)))
            relation = torch.stack([log_odds(best, ENTAILS), log_odds(best, CONTRADICTS)])
        trust = 1 if example.sound else signals[STATES_TRUTH].sigmoid()
        rows.append(torch.cat([signals[:STATES_TRUTH], trust * relation]))
    return torch.cat([torch.stack(rows), hints(examples, list(map(len, shown)), weights)], 1)


@torch.no_grad()
def hints(examples: list[Example], windows: list[int], weights: Path) -> Tensor:
    """The log of the number of windows, and `lite`'s log odds that the reply corrects and that it hedges."""
    model, replies = export.read_lite(weights), lite.Replies(examples, weights / export.LEXICON)
    worths = torch.zeros(len(examples), 3)
    for batch in replies.batches(torch.arange(len(examples))):
        worths[batch[0]] = model(replies, *batch)[2][:, :6].softmax(1).unflatten(1, (3, 2)).sum(2) + 1e-6
    none, half, full = worths.T
    odds = torch.stack([(half + full) / none, half / full], 1).log().clamp(-MOST_HINT, MOST_HINT)
    return torch.cat([torch.tensor(windows).log()[:, None], odds], 1)


def fit(examples: list[Example], found: Tensor) -> nn.ModuleDict:
    marks = [[e.marks.corrects, e.marks.delivers, e.marks.objects, e.marks.works] for e in examples]
    targets = torch.tensor([[mark or 0.0 for mark in row] for row in marks])
    weights = torch.tensor([[e.weight * (m is not None) for m in row] for e, row in zip(examples, marks, strict=True)])
    # Delivering only changes the worth of a reply that corrects, so those replies decide that chance.
    weights[:, 1] *= 0.15 + targets[:, 0]
    # Real replies are few, and the only long ones.
    weights *= torch.tensor([3 if example.source == "bullshitbench" else 1 for example in examples])[:, None]
    # Without `expects`, a wrong result cannot be known, and guessing at it would only cost right ones.
    weights *= torch.tensor([bool(example.reference) or example.kind != "botched" for example in examples])[:, None]
    # Wrong replies outnumber right ones here only because they are easier to generate.
    yes, no = ((weights * side).sum(0) for side in (targets, 1 - targets))
    weights *= (yes + no) / 2 * (targets / yes + (1 - targets) / no)
    # Without evidence, each chance stays its own signal's.
    start = torch.eye(SIGNS.shape[1])[[0, 1, 2, WORKS]]
    layers = nn.ModuleDict()
    for reference in REFERENCES:
        own = torch.tensor([reference_of(example) == reference for example in examples])
        layer = layers[reference] = nn.Linear(SIGNS.shape[1], len(SIGNS))
        layer.load_state_dict({"weight": start, "bias": torch.zeros(4)})
        optimizer = torch.optim.Adam(layer.parameters(), 0.02)
        for _ in range(500):
            optimizer.zero_grad()
            loss = functional.binary_cross_entropy_with_logits(
                layer(found[own]), targets[own], weights[own], reduction="sum"
            )
            (loss + 2 * ((layer.weight - start) ** 2).sum() + (layer.bias**2).sum()).backward()
            optimizer.step()
            layer.weight.data = (layer.weight.data * SIGNS).clamp(min=0) * SIGNS
        log.info("last layer with %s: loss %.3f on %d replies", reference, loss.item() / own.sum(), own.sum())
    return layers
