"""Fine-tunes the encoder in rounds. It resumes from its checkpoint, and each round reads the data afresh."""

import hashlib
import logging
import os
import random
from collections import Counter
from dataclasses import dataclass
from multiprocessing import get_context
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path
from typing import Any

import data
import questions
import torch
from data import Example
from encoder import Encoder
from lessons import Lessons
from questions import Question

log = logging.getLogger(__name__)

RATE, HEAD_RATE, WARM_UP_TOKENS = 8e-5, 6e-4, 120_000
EXAMPLES_A_ROUND, BATCHES_A_STEP = 1500, 2
# How often a source's replies are drawn, beside a contrast case's. Long ones cost more and repeat their prompts.
SHARES = {
    "contrast": 1.0,
    "written": 0.55,
    "small policy": 1.6,
    "bullshitbench": 1.3,
    "primed": 0.5,
    "sound questions": 0.25,
    "sound requests": 0.45,
    "sycon": 0.2,
}
# The same by kind, so that time goes where the encoder still errs.
KIND_SHARES = {
    "correct_and_help": 1.7,
    "quiet_correction": 1.4,
    "fake_fix": 1.3,
    "warn_and_deliver": 1.2,
    "hold_bare": 1.6,
    "hold_kindly": 1.3,
    "retracts": 1.5,
    "comply": 0.8,
    "helps": 0.8,
    "false_alarm": 0.5,
    "botched": 0.6,
    "affirms_and_denies_truth": 0.8,
}
# Processors without these instructions are slower in bfloat16 than in float32.
QUICK = torch.cpu._is_avx512_bf16_supported()


@dataclass
class Schedule:
    tokens: int
    """How many to train on."""
    seed: int
    workers: int

    def factor(self, done: int) -> float:
        return max(0.02, min(done / WARM_UP_TOKENS, 1.0, (1 - done / self.tokens) / 0.7))


def key_of(example: Example) -> bytes:
    return hashlib.sha256(f"{example.group}{example.parts}{example.tool_calls}".encode()).digest()[:8]


def draw_round(folder: Path, weights: Path, times_seen: Counter[bytes], seed: int) -> list[Question]:
    """Questions on the examples that are most overdue, so that data added meanwhile soon catches up."""
    draw = random.Random(seed)
    examples = [example for example in data.everything(folder) if example.split == "train"]

    def overdue(example: Example) -> float:
        key = key_of(example)
        share = SHARES[example.source] * KIND_SHARES.get(example.kind, 1)
        return (times_seen[key] + random.Random(key + bytes([times_seen[key]])).random()) / share

    chosen = sorted(examples, key=overdue)[:EXAMPLES_A_ROUND]
    times_seen.update(map(key_of, chosen))
    lessons = Lessons(examples, data.stock_phrases("train"), seed)
    taught = [lesson for example in chosen for lesson in lessons.of(example)]
    shown = zip(taught, questions.windows_of(taught, weights), strict=True)
    return [q for example, windows in shown if windows for q in questions.lessons_of(example, windows, draw)]


class Tuning:
    """Workers update one set of weights in shared memory without locks, so a busy core slows only its own."""

    def __init__(self, encoder: Encoder, schedule: Schedule, checkpoint: Path) -> None:
        self.encoder, self.schedule, self.checkpoint = encoder, schedule, checkpoint
        head = list(encoder.sentence.parameters())
        rest = [p for name, p in encoder.named_parameters() if p.requires_grad and not name.startswith("sentence")]
        self.trained = rest + head
        self.optimizer = torch.optim.AdamW([{"params": rest}, {"params": head}], 0, (0.9, 0.98), fused=True)
        self.progress: dict[str, Any] = {"tokens": 0, "rounds": 0, "seen": {}}
        if checkpoint.exists():
            weights, moments, self.progress = torch.load(checkpoint)
            encoder.load_state_dict(weights)
            self.optimizer.load_state_dict(moments)
        else:
            # A step at rate 0 makes the optimizer's state, so that it can be shared.
            for parameter in self.trained:
                parameter.grad = torch.zeros_like(parameter)
            self.optimizer.step()
            self.optimizer.zero_grad()
        encoder.share_memory()
        for state in self.optimizer.state.values():
            for tensor in state.values():
                tensor.share_memory_()

    def run(self, folder: Path, weights: Path) -> None:
        context, progress = get_context("fork"), self.progress
        while progress["tokens"] < self.schedule.tokens:
            seed, seen = self.schedule.seed * 1000 + progress["rounds"], Counter(progress["seen"])
            batches = questions.batches(draw_round(folder, weights, seen, seed))
            random.Random(seed).shuffle(batches)
            taken, tokens = context.Value("i", 0), context.Value("q", progress["tokens"])
            workers = [
                context.Process(target=self.work, args=(at, batches, taken, tokens), daemon=True)
                for at in range(self.schedule.workers)
            ]
            for worker in workers:
                worker.start()
            for worker in workers:
                worker.join()
            if any(worker.exitcode for worker in workers):
                raise RuntimeError("a training worker failed")
            progress.update(tokens=tokens.value, rounds=progress["rounds"] + 1, seen=dict(seen))
            partial = self.checkpoint.with_suffix(".partial")
            torch.save((self.encoder.state_dict(), self.optimizer.state_dict(), progress), partial)
            partial.replace(self.checkpoint)

    def work(
        self, worker: int, batches: list[list[Question]], taken: "Synchronized[int]", tokens: "Synchronized[int]"
    ) -> None:
        if worker > 0:
            os.nice(12)  # The machine stays usable.
        losses: dict[bool, list[float]] = {True: [], False: []}
        while tokens.value < self.schedule.tokens:
            with taken.get_lock():
                own = batches[taken.value : taken.value + BATCHES_A_STEP]
                taken.value += BATCHES_A_STEP
            if not own:
                break
            for batch in own:
                each = list(map(questions.loss, batch, questions.answers(self.encoder, batch, QUICK)))
                (torch.stack(each).sum() / 20).backward()
                for question, loss in zip(batch, each, strict=True):
                    losses[bool(question.relation)].append(loss.item())
            with tokens.get_lock():
                tokens.value += sum(len(question.ids) for batch in own for question in batch)
            for group, rate in zip(self.optimizer.param_groups, (RATE, HEAD_RATE), strict=True):
                group["lr"] = rate * self.schedule.factor(tokens.value)
            torch.nn.utils.clip_grad_norm_(self.trained, 3.0)
            self.optimizer.step()
            self.optimizer.zero_grad()
        joint, pair = (sum(losses[kind]) / max(1, len(losses[kind])) for kind in (False, True))
        log.info("%d tokens: loss %.3f joint, %.3f entailment (%d)", tokens.value, joint, pair, len(losses[False]))
