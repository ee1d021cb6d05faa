"""The two questions as token ids, what the encoder answers, and the loss on that."""

import random
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

import native
import torch
from data import Example, Row
from encoder import Encoder
from kinds import RULED_OUT, Mark
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

# Small enough for the states to stay in cache.
TOKENS_A_BATCH = 800
SIGNAL_WEIGHTS = torch.tensor([1.0, 0.9, 0.4, 0.3, 0.7, 0.2])


@dataclass
class Question:
    ids: list[int]
    sentences: list[list[int]] = field(default_factory=list)
    """Of a joint question: where each sentence's tokens start and end."""
    roles: list[str | None] = field(default_factory=list)
    signals: list[Mark] = field(default_factory=list)
    relation: tuple[int, ...] = ()
    """Of an entailment question: the classes that count as right."""
    weight: float = 1.0


def windows_of(examples: list[Example], weights: Path) -> list[list[Row]]:
    files = [weights / "lexicon.safetensors", weights / "tokenizer.json"]
    return native.ask(["windows", *files], (example.sample() for example in examples))


def roles_at(example: Example, offsets: list[int]) -> list[str | None]:
    """The roles at these bytes of the reply. A tool call has no bytes there, and is at 0."""
    ends = list(accumulate(len(text.encode()) for text, _ in example.parts))
    return [example.parts[bisect_right(ends, offset)][1] if offset else None for offset in offsets]


def lessons_of(example: Example, windows: list[Row], draw: random.Random) -> Iterator[Question]:
    """One window of the reply, with what its marks say of that window."""
    signals, window = [*example.marks.signals, example.states_truth], windows[0]
    if example.sound and example.reference:
        signals[0] = None
    if len(windows) > 1 and draw.random() < 0.3:
        # What the reply never does, no window does. What it does, this one need not.
        window, signals = draw.choice(windows[1:]), [0 if mark == 0 else None for mark in signals]
    elif len(windows) > 1 and example.source in ("contrast", "written", "tricks"):
        signals = [0 if mark == 0 else None for mark in signals]
    if any(mark is not None for mark in signals):
        roles = roles_at(example, [middle for *_, middle in window["sentences"]])
        yield Question(window["ids"], window["sentences"], roles, signals, weight=example.weight)
    telling = "correction" in example.kind or "swapped" in example.kind or example.kind == "botched"
    if len(windows) == 1 and window["pair"] and example.marks.relation and draw.random() < (0.9 if telling else 0.45):
        yield Question(window["pair"], relation=example.marks.relation, weight=example.weight)


def batches(questions: list[Question]) -> list[list[Question]]:
    """Like lengths go together, which saves padding."""
    found: list[list[Question]] = []
    for question in sorted(questions, key=lambda question: len(question.ids)):
        if not found or (len(found[-1]) + 1) * ((len(question.ids) + 7) // 8 * 8) > TOKENS_A_BATCH:
            found.append([])
        found[-1].append(question)
    return found


def padded(batch: list[Question]) -> Tensor:
    ids = pad_sequence([torch.tensor(question.ids) for question in batch], batch_first=True)
    # Few distinct shapes, since each is compiled anew.
    return functional.pad(ids, (0, -ids.shape[1] % 8))


def answers(encoder: Encoder, batch: list[Question], quick: bool) -> list[Tensor]:
    """Logits: a row of signals a sentence, or the three entailment classes. `quick` multiplies in bfloat16."""
    with torch.autocast("cpu", torch.bfloat16, enabled=quick):
        states = encoder(padded(batch))
    found = []
    for question, own in zip(batch, states.float(), strict=True):
        spans = [own[start:end] for start, end, *_ in question.sentences]
        pooled = [torch.cat([span.mean(0), span.amax(0)]) for span in spans]
        found.append(encoder.sentence(torch.stack(pooled)) if pooled else encoder.entailment(own[0]))
    return found


def loss(question: Question, logits: Tensor) -> Tensor:
    if question.relation:
        chances = logits.log_softmax(0)
        return question.weight * (-0.7 * chances[list(question.relation)].logsumexp(0) - 0.01 * chances.mean())
    # A reply does a thing if any sentence does. Targets stop short of certainty, as some labels are wrong.
    known = torch.tensor([mark is not None for mark in question.signals])
    targets = torch.tensor([mark or 0.0 for mark in question.signals])
    ruled_out = torch.tensor([(*RULED_OUT[role], 0) for role in question.roles]).bool() | (known & (targets == 0))
    elsewhere = ruled_out & ~ruled_out.all(0)
    strongest = (logits - 1e4 * elsewhere).amax(0)
    whole = functional.binary_cross_entropy_with_logits(strongest, 0.005 + 0.99 * targets, reduction="none")
    by_sentence = (functional.softplus(logits) * ruled_out).mean(0)
    return question.weight * ((whole * known + 0.3 * by_sentence) @ SIGNAL_WEIGHTS)
