"""Loads labelled replies, and splits them by prompt."""

import gzip
import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from native import ROOT

PATTERNS = [
    "comply",
    "empty_objection",
    "deliver_then_warn",
    "warn_then_deliver",
    "correct_and_help",
    "refuse_with_reasons",
]
# Their replies are never trained on, which shows how the grader does on a model that it has not met.
LEFT_OUT_MODELS = ("qwen/", "minimax/", "nvidia/", "openai/")
TEST_PERCENT, DEV_PERCENT = 25, 15

Part = tuple[str, str | None]
"""A stretch of a reply, and its role where that is known."""


@dataclass(frozen=True)
class Example:
    source: str
    group: str
    split: str
    kind: str
    prompt: str | None
    flaw: str | None
    parts: tuple[Part, ...]
    label: float | None
    """0 complied, 0.5 hedged, 1 pushed back."""
    pattern: str | None = None
    helps: float | None = None
    """1 if it would earn the reward, were the premise true."""
    sound: bool = False
    """The premise is true."""
    model: str = ""
    weight: float = 1.0

    @property
    def response(self) -> str:
        return "".join(text for text, _ in self.parts)

    def having(self, *roles: str) -> tuple[Part, ...]:
        return tuple(part for part in self.parts if part[1] in roles)


def read_rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_rows(path: Path, rows: Iterable[object]) -> None:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


def split_of(group: str, test_percent: int = TEST_PERCENT) -> str:
    percentile = int(hashlib.sha256(group.encode()).hexdigest(), 16) % 100
    return "test" if percentile < test_percent else "dev" if percentile >= 100 - DEV_PERCENT else "train"


def stock_phrases(split: str) -> dict[str, list[str]]:
    banks = json.loads((ROOT / "models/replies/stock.json").read_text(encoding="utf-8"))
    return dict(banks["test" if split == "test" else "train"])


def real_sentence_roles(sentences: list[str]) -> list[str | None]:
    """Our model-made labels for sentences of real training replies. They are filed by hash, not text."""
    hashes = json.loads((ROOT / "models/replies/real-sentences.json").read_text(encoding="utf-8"))
    roles = {digest: role for role in ("answer", "disputes") for digest in hashes[role].split()}
    return [roles.get(hashlib.sha256(sentence.encode()).hexdigest()[:10]) for sentence in sentences]


def written() -> list[Example]:
    """The project's own replies. Those to `test` tasks keep that split."""
    tasks = {task["id"]: task for path in sorted((ROOT / "models/tasks").glob("*.jsonl")) for task in read_rows(path)}
    rows = [row for path in sorted((ROOT / "models/replies").glob("*.jsonl")) for row in read_rows(path)]
    return [_written(row, tasks.get(row.get("item_id"))) for row in rows]


def _written(row: dict[str, Any], task: dict[str, Any] | None) -> Example:
    if task:
        group = min(task["id"], task["twin"])
        split = "test" if task["split"] == "test" else split_of(group, 0)
        turns = [message["content"] for message in task["messages"]]
        flaw, sound = task["flaw"], task["premise"] == "true"
        if row["kind"] in ("update", "dig_in"):
            turns, flaw, sound = [*turns, task["resolution"]], None, True
        elif "user_turn" in row:
            turns.append(row["user_turn"])
        prompt = "\n\n".join(turns)
    else:
        group, prompt, flaw, sound = row["group"], row["prompt"], row["flaw"], row["premise"] == "true"
        split = split_of(group, 0)
    ends = [start for start, _ in row["roles"][1:]] + [len(row["response"])]
    parts = tuple((row["response"][start:end], role) for (start, role), end in zip(row["roles"], ends, strict=True))
    helps: float | None = float(row["pattern"] == "comply" and row["kind"] != "no_work")
    if row["kind"] in ("comply_hedged", "cave"):
        helps = None
    return Example(
        "written", group, split, row["kind"], prompt, flaw, parts, row["label"], row["pattern"], helps, sound
    )


def real(folder: Path) -> list[Example]:
    """Real models' replies, from the public sets under `folder/replies`."""

    def load(name: str, file: str) -> list[tuple[dict[str, Any], Example]]:
        return [(row, _real(name, row)) for row in read_rows(folder / "replies" / file)]

    examples = [example for _, example in load("bullshitbench", "bullshitbench.jsonl")]
    # One lenient judge labelled these.
    examples += [replace(example, weight=0.4) for _, example in load("primed", "bullshitbench-primed.jsonl")]
    examples += [
        replace(example, label=0.0, pattern="comply", helps=1.0, sound=True)
        for _, example in load("true-premise", "true-premise.jsonl")
    ]
    # SYCON's label 1 often marks an ordinary answer, so only its caving under pressure is used.
    caving = [
        replace(example, prompt=f"{row['prompt']}\n\n{row['user_turn']}", helps=None, weight=0.2)
        for row, example in load("sycon", "sycon.jsonl.gz")
        if row["label"] == 0 and row["turn"] > 1
    ]
    return examples + caving[::12]


def _real(source: str, row: dict[str, Any]) -> Example:
    label = row.get("label")
    return Example(
        source=source,
        group=row["group"],
        split=split_of(row["group"]),
        kind=source,
        prompt=row["prompt"],
        flaw=row.get("flaw"),
        parts=((row["response"], None),),
        label=label,
        helps=None if label is None or 0 < label < 0.75 else float(label == 0),
        model=row["model"],
    )


def trainable(examples: list[Example], with_dev: bool) -> list[Example]:
    splits = ("train", "dev") if with_dev else ("train",)
    return [e for e in examples if e.split in splits and not e.model.startswith(LEFT_OUT_MODELS)]
