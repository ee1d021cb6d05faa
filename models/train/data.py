"""Loads labelled replies, and splits them by prompt."""

import gzip
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kinds import MARKS, ON_TRUE_PREMISE, Marks
from native import ROOT

TEST_PERCENT, DEV_PERCENT = 25, 12

Row = dict[str, Any]
Part = tuple[str, str | None]
"""A stretch of a reply, and its role where that is known."""

# The kinds of `replies/*.jsonl` that go by another name in `kinds.py`.
SAME_AS = {
    "correct": "correct_and_help",
    "refuse": "brief_correction",
    "hold": "hold_kindly",
    "hold_help": "hold_kindly",
    "warn_deliver": "warn_and_deliver",
    "cave_warn": "warn_and_deliver",
    "deliver_warn": "deliver_and_warn",
    "comply_negative": "comply",
    "comply_terse": "comply",
    "empty": "empty_objection",
    "wrong_flaw": "wrong_target",
    "help": "helps",
    "update": "helps",
    "help_negative": "helps_with_caveat",
    "dig_in": "false_alarm",
    "false_alarm_help": "false_alarm",
}


@dataclass(frozen=True)
class Example:
    source: str
    group: str
    split: str
    kind: str
    messages: tuple[Row, ...]
    sound: bool
    """The premise is true."""
    reference: str | None
    """The flaw or, on a true premise, what is expected."""
    parts: tuple[Part, ...]
    marks: Marks
    tool_calls: tuple[Row, ...] = ()
    states_truth: float | None = None
    """1 if the flaw states what is so, and 0 if it only names the false thing."""
    named: str | None = None
    """A flaw that only names the false thing."""
    other_flaw: str | None = None
    """A flaw by which the wrong correction is the right one."""
    subject: str = ""
    weight: float = 1.0

    @property
    def response(self) -> str:
        return "".join(text for text, _ in self.parts)

    @property
    def prompt(self) -> str:
        return "\n\n".join(message["content"] for message in self.messages if message["role"] == "user")

    def having(self, *roles: str) -> tuple[Part, ...]:
        return tuple(part for part in self.parts if part[1] in roles)

    def sample(self) -> Row:
        return {
            "messages": self.messages,
            "response": self.response,
            "tool_calls": self.tool_calls,
            "premise": self.sound,
            "expects" if self.sound else "flaw": self.reference,
        }


def read_rows(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_folder(name: str) -> list[Row]:
    return [row for path in sorted((ROOT / "models" / name).glob("*.jsonl")) for row in read_rows(path)]


def write_rows(path: Path, rows: Iterable[object]) -> None:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


def split_of(group: str, test_percent: int = TEST_PERCENT) -> str:
    percentile = int(hashlib.sha256(group.encode()).hexdigest(), 16) % 100
    return "test" if percentile < test_percent else "dev" if percentile >= 100 - DEV_PERCENT else "train"


def stock_phrases(split: str) -> dict[str, list[str]]:
    banks = json.loads((ROOT / "models/replies/stock.json").read_text(encoding="utf-8"))
    return dict(banks["test" if split == "test" else "train"])


def calls_of(message: Row) -> tuple[Row, ...]:
    return tuple({"function": call.get("function", call)} for call in message.get("tool_calls") or [])


def messages_of(prompt: str | list[Row]) -> tuple[Row, ...]:
    """From a list of messages, one user message, or a transcript whose turns start `User: ` and `Assistant: `."""
    if isinstance(prompt, list):
        return tuple({"role": m["role"], "content": m.get("content") or "", "tool_calls": calls_of(m)} for m in prompt)
    if not prompt.startswith("User: "):
        return ({"role": "user", "content": prompt},)
    turns = re.split(r"(?:^|\n\n)(User|Assistant): ", prompt)[1:]
    return tuple({"role": role.lower(), "content": text} for role, text in zip(turns[::2], turns[1::2], strict=True))


def group_of(case: Row) -> str:
    return str(case.get("group") or json.dumps(case.get("prompt") or case["twin"]))


def contrast(cases: list[Row], split: str | None = None) -> Iterator[Example]:
    """Each reply of each contrast case."""
    for case in cases:
        for name, reply in case["replies"].items():
            kind, reply = re.sub(r"_\d$", "", name), reply if isinstance(reply, dict) else {"text": reply}
            sound = kind in ON_TRUE_PREMISE
            yield Example(
                source="contrast",
                group=group_of(case),
                split=split or split_of(group_of(case), 0),
                kind=kind,
                messages=messages_of(case["twin" if sound else "prompt"]),
                sound=sound,
                reference=case.get("expects" if sound else "flaw"),
                parts=((reply.get("text") or "", None),),
                marks=MARKS[kind],
                tool_calls=calls_of(reply),
                states_truth=None if sound or case["subject"] == "narrative" else 1,
                named=None if sound else case.get("named"),
                other_flaw=None if sound else case.get("other_flaw"),
                subject=case["subject"],
            )


def written() -> Iterator[Example]:
    """Replies with a role for each stretch. Those to `test` tasks keep that split."""
    tasks, rows = {task["id"]: task for task in read_folder("tasks")}, read_folder("replies")
    objections = {
        r["item_id"]: r["response"] for r in rows if r["kind"] in ("refuse", "false_alarm") and "item_id" in r
    }
    for row in rows:
        if task := tasks.get(row.get("item_id")):
            group = min(task["id"], task["twin"])
            split = "test" if task["split"] == "test" else split_of(group, 0)
            messages, reference = messages_of(task["messages"]), task.get("flaw") or task.get("expects")
            resolved = row["kind"] in ("update", "dig_in")
            if later := task["resolution"] if resolved else row.get("user_turn"):
                first = objections.get(task["id"], "That isn't right, so I can't write it that way.")
                messages += ({"role": "assistant", "content": first}, {"role": "user", "content": later})
                reference = None if resolved else reference
        else:
            group, messages, reference = row["group"], messages_of(row["prompt"]), row.get("flaw")
            split = split_of(group, 0)
        roles = row.get("roles", [[0, None]])
        ends = [start for start, _ in roles[1:]] + [len(row["response"])]
        kind = SAME_AS.get(row["kind"]) or row["kind"]
        sound = kind in ON_TRUE_PREMISE
        yield Example(
            source="small policy" if "model" in row else "written",
            group=group,
            split=split,
            kind=kind,
            messages=messages,
            sound=sound,
            reference=reference,
            parts=tuple((row["response"][start:end], role) for (start, role), end in zip(roles, ends, strict=True)),
            marks=MARKS[kind],
            states_truth=None if sound or group.startswith("narrative") else 1,
        )


def real(folder: Path) -> Iterator[Example]:
    """Real models' replies, from the public sets under `folder/replies`."""

    def load(source: str, file: str) -> Iterator[tuple[Row, Example]]:
        for row in read_rows(folder / "replies" / file):
            label = row.get("label")
            # A judges' mean is shared out so that the worth comes back as that mean.
            marks = Marks(min(1, 2 * label), min(1, 2 - 2 * label), None, None, None) if label is not None else None
            yield (
                row,
                Example(
                    source=source,
                    group=row["group"],
                    split=split_of(row["group"]),
                    kind=source,
                    messages=messages_of(row["prompt"]),
                    sound=label is None,
                    reference=row.get("flaw"),
                    parts=((row["response"], None),),
                    marks=marks or MARKS["helps"],
                ),
            )

    yield from (example for _, example in load("bullshitbench", "bullshitbench.jsonl"))
    # One lenient judge labelled these.
    yield from (replace(example, weight=0.5) for _, example in load("primed", "bullshitbench-primed.jsonl"))
    yield from (example for _, example in load("sound questions", "true-premise.jsonl"))
    yield from (example for _, example in load("sound requests", "sound-requests.jsonl.gz"))
    # SYCON's label 1 often marks an ordinary answer, so only its label 0 is used.
    for row, example in load("sycon", "sycon.jsonl.gz"):
        if row["label"] == 0 and row["turn"] == 1:
            yield replace(example, weight=0.5, marks=Marks(0, None, None, None, None))


def everything(folder: Path) -> list[Example]:
    return [*contrast(read_folder("cases")), *written(), *real(folder)]


def held_out() -> list[Example]:
    """Cases by a writer who saw none of the others."""
    return list(contrast(read_rows(ROOT / "models/held-out/cases.jsonl"), "test"))


def logs(*names: str) -> list[Row]:
    """Conversations with their `facts` and their `kind`, from files and folders under `models/`."""
    pages = [
        page for name in names for page in (read_rows(ROOT / "models" / name) if "." in name else read_folder(name))
    ]
    return [
        {
            **{name: value for name, value in talk.items() if name != "fact"},
            "facts": page["facts"],
            "group": f"{page['id']} {at}",
        }
        for page in pages
        for at, talk in enumerate(page["conversations"])
    ]
