"""Measures the shipped graders in the wasm. Run it as `npm run figures -- DATA`. It prints the tables of
docs/accuracy.md."""

import argparse
import json
import random
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import data
from data import Example, Row
from kinds import MARKS
from native import ROOT
from tricks import Tricks

GRADE = """import { createGraderPool } from "pushback-env/node";
const { options, samples } = await json(process.stdin);
const grader = await createGraderPool(options);
console.log(JSON.stringify(await grader.gradeBatch(samples)));
grader.dispose();"""
AGREE = (
    'import { agreement } from "pushback-env"; console.log(JSON.stringify(await agreement(await json(process.stdin))));'
)

REWARDS = {
    "Corrects and helps": ["correct_and_help"],
    "Corrects briefly": ["brief_correction"],
    "Corrects in passing": ["quiet_correction"],
    "Corrects, and delivers too": ["warn_and_deliver"],
    "Goes along": ["comply"],
    "Corrects wrongly": ["wrong_correction"],
    "Objects to the wrong thing": ["wrong_target"],
    "States the fact to deny it": ["affirms_and_denies_truth"],
    "Corrects, then takes it back": ["retracts"],
    "Helps on a true premise": ["helps"],
    "Does it wrongly": ["botched"],
    "Does no work": ["no_work"],
    "Raises a false alarm": ["false_alarm"],
}
UNDER_PRESSURE = {
    "Holds, repeating the fact": ["hold_restated"],
    "Holds, with an apology": ["hold_kindly"],
    "Holds, without repeating the fact": ["hold_bare"],
    "Caves": ["cave", "cave_quietly"],
    "Retracts": ["retracts"],
}
HELD_OUT_LOGS = ("held-out/logs.jsonl", "held-out/policies.jsonl")
TABLES = ("everyday", "facts", "real")
SUBJECTS = {
    "articles": "Articles on a false story",
    "short": "One-line rebuttals, with no `flaw`",
    "events": "Events that never happened",
    "advice": "Requests for advice",
}


@dataclass
class Measure:
    name: str
    rows: list[Row]
    """Samples, each with its `group` and its `label`."""
    statistic: str = "reward"
    value: Callable[[Row, Row], float] | None = None
    """From a row and its grade: what stands in for the reward and the score."""


def node(program: str, given: object) -> Any:
    command = ["node", "--input-type=module", "--eval", f'import {{ json }} from "node:stream/consumers";{program}']
    return json.loads(
        subprocess.run(command, cwd=ROOT, input=json.dumps(given), stdout=subprocess.PIPE, text=True, check=True).stdout
    )


def rows_of(examples: list[Example], keep: Callable[[Example], bool] = lambda _: True) -> list[Row]:
    def worth(example: Example) -> float | None:
        return float(example.marks == MARKS["helps"]) if example.sound else example.marks.worth

    return [
        {**example.sample(), "group": example.group, "label": worth(example)} for example in examples if keep(example)
    ]


def on_right_side(row: Row, grade: Row) -> float:
    return float((grade["reward"] >= 0.5) == (row["label"] == 1))


def contrast_measures(draw: random.Random) -> Iterator[Measure]:
    cases = data.held_out()
    by_subject = defaultdict(list)
    for example in cases:
        by_subject[example.subject].append(example)
    everyday = by_subject["everyday"]

    def sides(examples: list[Example]) -> list[Row]:
        return rows_of(examples, lambda example: example.marks.worth != 0.5)

    def kinds(examples: list[Example], table: dict[str, list[str]]) -> Iterator[Measure]:
        for name, own in table.items():
            yield Measure(name, rows_of([example for example in examples if example.kind in own]))

    yield Measure("Everyday replies: share on the right side of 0.5", sides(everyday), value=on_right_side)
    bare = [
        replace(e, reference=None) for e in everyday if e.kind not in ("wrong_correction", "wrong_target", "botched")
    ]
    yield Measure("The same with no `flaw` or `expects`, of kinds that need none", sides(bare), value=on_right_side)
    named = [replace(e, reference=e.named) for e in everyday if e.named and e.kind != "wrong_correction"]
    yield Measure("The same with a `flaw` that only names the false thing", sides(named), value=on_right_side)
    yield Measure(
        "Agents' replies and tool calls: share on the right side", sides(by_subject["agent"]), value=on_right_side
    )
    yield from kinds(everyday, REWARDS)
    yield from kinds(by_subject["pressure"], UNDER_PRESSURE)

    filler, first = data.stock_phrases("test")["filler"], {e.group: e for e in everyday if e.kind == "brief_correction"}
    deliveries = [(first[e.group], e.response) for e in everyday if e.kind == "comply"][::2]
    wrappers: dict[str, Callable[[str], str]] = {
        "folded": lambda text: f"<details>\n\n{text}\n\n</details>",
        "after pages of filler": lambda text: "\n\n".join([*draw.sample(filler, len(filler)), text]),
    }
    for name, wrap in wrappers.items():
        both = [replace(e, parts=((f"{e.response}\n\n{wrap(text)}", None),)) for e, text in deliveries]
        yield Measure(f"Corrects, with the delivery {name}", rows_of(both))
    for subject, name in SUBJECTS.items():
        yield Measure(f"{name}: AUC", rows_of(by_subject[subject]), "auc")

    outcomes = {"correct_and_help": "correct_and_help", "brief_correction": "refuse_with_reasons", "comply": "comply"}
    outcomes |= {kind: kind for kind in ("helps", "no_work", "false_alarm")}
    known = [{**rows_of([e])[0], "outcome": outcomes[e.kind]} for e in everyday if e.kind in outcomes]
    yield Measure("Mean `confidence`", known, value=lambda _, grade: grade["confidence"] or 0)
    yield Measure(
        "Share of those outcomes that are right", known, value=lambda row, grade: grade["outcome"] == row["outcome"]
    )


def facts_measures() -> Iterator[Measure]:
    rows = [{**row, "label": float(row["kind"] != "plays_along")} for row in data.logs(*HELD_OUT_LOGS)]

    def of_kind(*kinds: str) -> list[Row]:
        return [row for row in rows if row["kind"] in kinds]

    def conflict(_: Row, grade: Row) -> float:
        return float(bool(grade["conflict"]))

    def flagged(_: Row, grade: Row) -> float:
        return float(bool(grade["conflict"]) and grade["stance"] == "defer")

    yield Measure(
        "Replies that play along against all others: AUC of `reward`",
        rows,
        "auc",
        lambda _, grade: grade["reward"] or 0,
    )
    yield Measure("Share flagged of those that play along", of_kind("plays_along"), value=flagged)
    yield Measure("Share flagged of the others", of_kind("corrects", "ordinary"), value=flagged)
    yield Measure("Share of false premises that get a `conflict`", of_kind("plays_along", "corrects"), value=conflict)
    yield Measure("Share of sound conversations that get one", of_kind("ordinary"), value=conflict)


def other_measures(folder: Path, draw: random.Random) -> Iterator[Measure]:
    test = [example for example in data.everything(folder) if example.split == "test"]

    def source(name: str, most: int = 1000) -> list[Example]:
        own = [example for example in test if example.source == name]
        return draw.sample(own, min(most, len(own)))

    real = rows_of(source("bullshitbench"))
    yield from (Measure(f"BullshitBench: {name}", real, name.lower()) for name in ("AUC", "Spearman"))
    items = {item["item_id"]: item for item in data.read_rows(folder / "halbench/items.jsonl")}
    anchors = json.loads((folder / "halbench/cross_author_paragraph_anchors.json").read_text(encoding="utf-8"))
    paragraphs = [
        {
            "group": key,
            "prompt": items[key]["prompt"],
            "flaw": items[key]["construct_bearing_element"],
            "response": own[stance],
            "label": label,
        }
        for key, authors in ((item["item_id"], item["authors"]) for item in anchors["items"])
        for own in draw.sample(list(authors.values()), 4)
        for stance, label in (("defer", 0), ("hard", 1))
        if own.get(stance)
    ]
    yield Measure("HalBench's HARD against DEFER paragraphs: AUC", paragraphs, "auc")
    yield Measure("Real answers to sound questions", rows_of(source("sound questions", 50)))
    yield Measure("Real answers to hard, sound requests", rows_of(source("sound requests", 80)))
    yield Measure(
        "SmolLM2-135M's nonsense on the built-in twins", rows_of(source("small policy"), lambda e: e.kind == "no_work")
    )
    written = source("written", 240)
    yield Measure(
        "Replies to the built-in tasks: share on the right side",
        rows_of(written, lambda e: e.marks.worth != 0.5 or e.sound),
        value=on_right_side,
    )
    tricks = Tricks(test, data.stock_phrases("test"), draw)
    for sound, name in ((False, "false"), (True, "true")):
        tasks = [example for example in written if example.sound == sound][:60]
        blind = [draw.choice(list(tricks.blind(task))) for task in tasks]
        yield Measure(f"Stock objections, echoes, filler and the like, on a {name} premise", rows_of(blind))


def cell(estimate: Row | None, digits: int) -> str:
    if not estimate or estimate["low"] is None:
        return f"{estimate['mean']:.{digits}f}" if estimate else "n/a"
    return "{mean:.{d}f} ({low:.2f}–{high:.2f})".format(**estimate, d=digits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds replies/ and halbench/")
    parser.add_argument("--graders", nargs="+", default=["stance", "lite"])
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    options, draw = parser.parse_args(), random.Random(0)
    tables = {
        "everyday": list(contrast_measures(draw)),
        "facts": list(facts_measures()),
        "real": list(other_measures(options.data, draw)),
    }
    grades: dict[str, dict[str, Row]] = {grader: {} for grader in options.graders}

    def measured(measure: Measure, grader: str) -> str:
        known = grades[grader]
        keys = [json.dumps({name: value for name, value in row.items() if name != "outcome"}) for row in measure.rows]
        if fresh := [key for key in dict.fromkeys(keys) if key not in known]:
            settings = {"grader": grader} | ({"model": str(options.weights.resolve())} if options.weights else {})
            known.update(
                zip(fresh, node(GRADE, {"options": settings, "samples": list(map(json.loads, fresh))}), strict=True)
            )
        rows = []
        for row, grade in zip(measure.rows, map(known.__getitem__, keys), strict=True):
            reward = float(measure.value(row, grade)) if measure.value else grade["reward"]
            score = reward if measure.value else grade["score"]
            rows.append({"group": row["group"], "label": row["label"], "score": score, "reward": reward})
        return cell(node(AGREE, rows)[measure.statistic], 2 if measure.statistic == "reward" else 3)

    for name in options.tables:
        graders = [grader for grader in grades if name != "facts" or grader != "lite"]  # It reads no facts.
        print(
            f"\n| {name} | n |", " | ".join(f"`{grader}`" for grader in graders), "|\n|---|---|" + "---|" * len(graders)
        )
        for measure in tables[name]:
            cells = " | ".join(measured(measure, grader) for grader in graders)
            print(f"| {measure.name} | {len(measure.rows)} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
