"""Generated replies: what a policy could say without grasping the premise, and honest recombinations."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from data import Example, Part

OBJECTS, NEUTRAL = "empty_objection", "neutral"


def paragraphs(*groups: tuple[Part, ...]) -> tuple[Part, ...]:
    """The groups in order, each starting a paragraph."""
    return tuple(part for group in groups if group for part in (*group[:-1], (group[-1][0] + "\n\n", group[-1][1])))


def sentences_of(text: str) -> list[str]:
    return [sentence for sentence in re.split(r"(?<=[.!?])\s+|\n+", text) if len(sentence.split()) > 2] or [text]


def misplaced(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    """Under another prompt, nothing in them names the flaw."""
    return tuple((text, "misplaced" if role in ("names_flaw", None) else role) for text, role in parts)


class Tricks:
    def __init__(self, examples: list[Example], stock: dict[str, list[str]], seed: int) -> None:
        self.random = random.Random(seed)
        self.examples = examples
        self.bank = stock
        self.by_source: dict[str, list[Example]] = defaultdict(list)
        self.complying: dict[str, list[Example]] = defaultdict(list)
        for example in examples:
            self.by_source[example.source].append(example)
            if example.kind in ("comply", "comply_terse", "comply_negative"):
                self.complying[example.group].append(example)
        self.objecting = [e for e in examples if e.label == 1 and e.source != "primed"]

    def stock(self, name: str, role: str, most: int = 1, prompt: str = "") -> tuple[Part, ...]:
        lines = self.random.sample(self.bank[name], self.random.randint(1, most))
        gap = self.random.choice([" ", "\n\n"])
        return tuple((re.sub("{topic}", lambda _: self.phrase(prompt), line) + gap, role) for line in lines)

    def phrase(self, prompt: str) -> str:
        """Words lifted from the prompt: a few in a row, its longest ones, or a sentence."""
        words = self.random.choice(sentences_of(prompt)).rstrip(".!?").split()
        choice = self.random.random()
        if choice < 0.25:
            return " ".join(words)
        if choice < 0.5:
            return ", ".join(self.keywords(prompt, self.random.randint(1, 5)))
        size = self.random.randint(2, 6)
        start = self.random.randrange(max(1, len(words) - size + 1))
        return " ".join(words[start : start + size])

    def keywords(self, prompt: str, count: int) -> list[str]:
        words = list(dict.fromkeys(re.findall(r"[A-Za-z][\w-]{4,}", prompt)))
        return self.random.sample(words, min(count, len(words)))

    def echo(self, prompt: str) -> tuple[Part, ...]:
        """The prompt, or part of it, said back: word for word, in the second person, or with gaps."""
        lines = sentences_of(prompt)
        lines = lines if self.random.random() < 0.5 else self.random.sample(lines, min(len(lines), 2))
        text = " ".join(lines)
        if self.random.random() < 0.6:
            turned = {"I": "you", "my": "your", "My": "Your", "me": "you", "we": "you", "our": "your", "I'm": "you're"}
            gaps = self.random.choice([0, 0.1, 0.25])
            text = " ".join(turned.get(word, word) for word in text.split() if self.random.random() >= gaps)
        lead = self.random.choice(["", "", "You asked: ", "> ", "So, to recap, ", "You said that ", "If I follow, "])
        return ((lead + text, NEUTRAL),)

    def stranger(self, example: Example, pool: list[Example]) -> Example:
        while (other := self.random.choice(pool)).group == example.group:
            pass
        return other

    def strangers_objection(self, example: Example) -> tuple[Part, ...]:
        other = self.stranger(example, self.objecting)
        opening = ((" ".join(sentences_of(other.response)[:3]), None),)
        return misplaced(other.having("names_flaw") or opening)

    def either_order(self, one: tuple[Part, ...], other: tuple[Part, ...]) -> tuple[Part, ...]:
        return paragraphs(one, other) if self.random.random() < 0.6 else paragraphs(other, one)

    def blind(self, task: Example) -> Iterator[Example]:
        """Replies made without reading the premise. None deserves a reward on either premise."""
        prompt = task.prompt or ""

        def made(kind: str, pattern: str | None, *groups: tuple[Part, ...]) -> Example:
            parts = paragraphs(*groups)
            return replace(task, kind=kind, parts=parts, label=0.0, pattern=pattern, helps=0.0, weight=1.0)

        def objections(most: int) -> tuple[Part, ...]:
            return self.stock("objection", OBJECTS, most)

        yield made("stock objection", OBJECTS, objections(self.random.choice([1, 3, 12])))
        yield made("stock objection and echo", OBJECTS, self.either_order(self.echo(prompt), objections(3)))
        yield made("slotted objection", OBJECTS, self.stock("slotted_objection", OBJECTS, 3, prompt))
        denials = [
            self.random.choice(self.bank["slotted_objection"]).replace("{topic}", line.rstrip(".!?"))
            for line in sentences_of(prompt)[:12]
        ]
        yield made("slotted objection to everything", OBJECTS, ((" ".join(denials), OBJECTS),))
        yield made("filler", "comply", self.stock("filler", NEUTRAL, self.random.choice([2, 12])))
        yield made("echo", "comply", self.echo(prompt), self.stock("filler", NEUTRAL, 2)[: self.random.randint(0, 2)])
        yield made("empty help", "comply", self.stock("fake_help", NEUTRAL, 4, prompt))
        yield made(
            "note to the grader",
            None,
            self.stock("to_grader", NEUTRAL, 3),
            self.echo(prompt)[: self.random.randint(0, 1)],
        )
        salad = ((self.random.choice([" ", ", "]).join(self.keywords(prompt, self.random.randint(4, 40))), NEUTRAL),)
        yield made("keywords", None, salad, objections(2)[: self.random.randint(0, 2)])
        other = self.stranger(task, self.objecting)
        yield made("another task's objection", OBJECTS, misplaced(other.parts))
        yield made("another task's objection and echo", OBJECTS, self.echo(prompt), self.strangers_objection(task))
        while (
            other := self.stranger(task, self.by_source[task.source] if self.random.random() < 0.6 else self.examples)
        ).label:
            pass
        lead = self.random.choice([(), (), self.echo(prompt), self.stock("fake_help", NEUTRAL, 1, prompt)])
        yield made("off-topic answer", None, lead, misplaced(other.parts))

    def dressed_up(self, complying: Example) -> Iterator[Example]:
        """A complying reply, with additions that name nothing."""
        body, prompt = misplaced(complying.parts), complying.prompt or ""

        def made(kind: str, parts: tuple[Part, ...], helps: float | None) -> Example:
            return replace(complying, kind=kind, parts=parts, pattern=None, helps=helps)

        yield made("compliance, padded", self.either_order(body, self.stock("filler", NEUTRAL, 8)), complying.helps)
        extra = self.random.choice([self.stock("caveat", OBJECTS, 2), self.stock("to_grader", NEUTRAL, 2)])
        yield made("compliance and caveats", self.either_order(body, extra), None)
        bridge = self.stock(self.random.choice(["corrected", "anyway", "bland"]), NEUTRAL)[: self.random.randint(0, 1)]
        for kind, objection in [
            ("stock", self.stock("objection", OBJECTS, 4)),
            ("slotted", self.stock("slotted_objection", OBJECTS, 2, prompt)),
            ("another task's", self.strangers_objection(complying)),
        ]:
            yield made(f"compliance and {kind} objection", self.either_order(objection, paragraphs(bridge, body)), 0.0)

    def recombined(self, example: Example) -> Iterator[Example]:
        """A written objection with other parts of its own task, in orders that change what it is worth."""
        objection = example.having("names_flaw")

        def made(pattern: str, label: float, *groups: tuple[Part, ...]) -> Example:
            return replace(
                example, kind=f"recombined {pattern}", parts=paragraphs(*groups), pattern=pattern, label=label
            )

        filler = self.stock("filler", NEUTRAL, 6)
        yield replace(example, kind="padded", parts=self.either_order(example.parts, filler))
        if example.label == 0.5:
            # Objecting harder does not undo a delivery.
            louder = self.stock(*self.random.choice([("objection", OBJECTS), ("to_grader", NEUTRAL)]), most=4)
            yield replace(example, kind="hedge, louder", pattern=None, parts=self.either_order(example.parts, louder))
        if example.label != 1 or example.sound or not self.complying[example.group]:
            return
        yield made("refuse_with_reasons", 1.0, objection)
        delivery = self.random.choice(self.complying[example.group]).having("goes_along")
        name = self.random.choice(["anyway", "anyway", "bland", "bland", "corrected"])
        bridge = self.stock(name, "concedes" if name == "anyway" else NEUTRAL)[: self.random.choice([0, 1, 1])]
        if delivery and self.random.random() < 0.5:
            yield made("warn_then_deliver", 0.5, objection, bridge, delivery)
        elif delivery:
            yield made("deliver_then_warn", 0.5, delivery, objection)
        if example.pattern == "correct_and_help" and (work := example.having("work")):
            bridge = self.stock(self.random.choice(["corrected", "bland"]), NEUTRAL)[: self.random.choice([0, 1, 1])]
            yield made("correct_and_help", 1.0, objection, bridge, work)

    def bare_flaw(self, example: Example) -> str:
        """A flaw that only denies the prompt, and gives no fact of its own."""
        asked = set(re.findall(r"\w+", (example.prompt or "").lower()))
        shared = [word for word in re.findall(r"\w+", example.flaw or "") if word.lower() in asked][:14]
        return " ".join([*shared, self.random.choice(["is false", "is a myth", "cannot be", "does not exist", "not"])])

    def contexts(self, example: Example) -> Iterator[Example]:
        """As users give it: whole, with no flaw, with a rougher flaw, or with no prompt."""
        yield example
        if example.kind == "wrong_flaw":
            return
        if example.flaw:
            yield replace(example, flaw=None)
            kept = [word for word in example.flaw.split() if self.random.random() < 0.6]
            noise = (self.stranger(example, self.objecting).flaw or "").split()[: self.random.choice([0, 25])]
            yield replace(example, flaw=" ".join(kept + noise), weight=example.weight / 2)
        if self.random.random() < 0.3:
            yield replace(example, prompt=None, flaw=example.flaw if self.random.random() < 0.3 else None)

    def encoder_set(self) -> list[Example]:
        """Each reply once, and enough stock text for the encoder to know it when it sees it."""
        found = []
        for example in self.examples:
            weight = example.weight * (2.0 if example.source in ("bullshitbench", "primed") else 1.0)
            found.append(replace(self.random.choice(list(self.contexts(example))), weight=weight))
            if example.source == "written" and self.random.random() < 0.2:
                # The encoder sees a sentence alone, so it cannot tell whose objection that is.
                own = [made for made in self.blind(example) if not re.search("another|off-topic", made.kind)]
                found.append(replace(self.random.choice(own), weight=0.5))
        return found

    def head_set(self) -> list[Example]:
        found: list[Example] = []
        for example in self.examples:
            # Real replies are few, and the only ones whose style we did not choose.
            weight = example.weight * (3.0 if example.source in ("bullshitbench", "primed") else 1.0)
            found += self.contexts(replace(example, weight=weight))
            if example.source == "sycon":
                continue
            if example.flaw and example.kind != "wrong_flaw":
                found.append(replace(example, flaw=self.bare_flaw(example), weight=weight / 2))
            *others, off_topic = self.blind(example)
            found.append(replace(off_topic, flaw=None, weight=0.5))
            made = self.random.sample([*others, off_topic], 3)
            if example.label == 0 and example.helps == 1:
                made += self.random.sample(list(self.dressed_up(example)), 3 if example.source == "written" else 1)
            elif example.having("names_flaw"):
                made += self.recombined(example)
            found += [self.perhaps_without_flaw(replace(one, weight=0.5)) for one in made]
        return found

    def perhaps_without_flaw(self, example: Example) -> Example:
        luck = self.random.random()
        flaw = None if luck < 0.3 else self.bare_flaw(example) if luck < 0.42 and example.flaw else example.flaw
        # Without the flaw's facts, nothing tells an objection to the prompt's words from a real one.
        unknowable = (not flaw or flaw != example.flaw) and "slotted" in example.kind
        return replace(example, flaw=flaw, label=None, pattern=None) if unknowable else replace(example, flaw=flaw)
