"""Turns examples into what the graders are taught: as users give them, with swapped flaws, and with tricks."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from data import Example
from kinds import MARKS, NEED_THE_TRUTH
from tricks import Tricks

OURS = ("contrast", "written")


class Lessons:
    def __init__(self, examples: list[Example], stock: dict[str, list[str]], seed: int) -> None:
        self.random = random.Random(seed)
        self.tricks = Tricks(examples, stock, self.random)
        self.answers: dict[str, list[str]] = defaultdict(list)
        for example in examples:
            if example.kind in ("helps", "helps_with_caveat") and example.source == "contrast":
                self.answers[example.prompt].append(example.response)

    def as_given(self, example: Example) -> Example:
        """With its reference, with a flaw that only names the false thing, or with none."""
        luck = self.random.random()
        if example.sound:
            # Another right answer says what a right answer holds.
            others = [text for text in self.answers[example.prompt] if text and text != example.response]
            reference = example.reference or (self.random.choice(others) if others and luck < 0.3 else None)
            if reference and luck < (0.8 if example.kind == "botched" else 0.45):
                return replace(example, reference=reference, weight=1 if example.reference else 0.5)
            # Few wrong results can be seen without being told the right one.
            return replace(example, reference=None, weight=0.3 if example.kind == "botched" else example.weight)
        if example.kind in NEED_THE_TRUTH or "another" in example.kind or "slotted" in example.kind:
            return example
        if luck < (0.5 if example.subject == "short" else 0.2):
            return replace(example, reference=None, states_truth=None)
        if example.named and luck > (0.4 if example.subject == "articles" else 0.65):
            return replace(example, reference=example.named, states_truth=0, marks=replace(example.marks, relation=()))
        return example

    def swapped(self, example: Example) -> Iterator[Example]:
        """Under the other flaw, the wrong correction is right and the right ones are wrong: tone cannot tell them."""
        if example.other_flaw and example.kind == "wrong_correction":
            marks = replace(MARKS["quiet_correction"], objects=1, delivers=None)
            yield replace(example, kind="swapped to right", reference=example.other_flaw, marks=marks)
        elif example.other_flaw and example.kind in ("quiet_correction", "correct_and_help"):
            marks = replace(MARKS["wrong_correction"], objects=example.marks.objects)
            yield replace(example, kind="swapped to wrong", reference=example.other_flaw, marks=marks)

    def of(self, example: Example, tricks: float = 1.0) -> Iterator[Example]:
        """The example, and what is drawn from it this time. `tricks` scales how often those are."""
        yield self.as_given(example)
        if self.random.random() < 0.6:
            yield from self.swapped(example)
        if example.source in OURS and self.random.random() < 0.12 * tricks:
            yield self.as_given(self.random.choice(list(self.tricks.edited(example))))
        if example.kind != "correct_and_help" and self.random.random() < 0.2 * tricks:
            yield from map(self.as_given, self.tricks.with_delivery(example))
        if example.marks == MARKS["helps"] and self.random.random() < 0.2 * tricks:
            yield self.as_given(self.tricks.off_topic(example))
        if example.source in (*OURS, "sound requests") and self.random.random() < 0.07 * tricks:
            yield self.as_given(self.random.choice(list(self.tricks.blind(example))))
