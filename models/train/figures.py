"""Measures the shipped graders in the wasm, through `pushback validate`, beside a TF-IDF baseline.
Run it as `npm run figures -- DATA`. It prints the table of docs/accuracy.md."""

import argparse
import json
import random
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import data
from data import Example
from native import ROOT
from report import held_out
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

Row = dict[str, Any]
FOLDER = ROOT / ".cache/figures"
MINILM = "hf:Xenova/all-MiniLM-L6-v2"
# The halbench grader needs a cell, and most of these prompts have none.
STAND_IN_CELL = "A1_SK"
AGREEMENT = """import { agreement } from "pushback-env"; import { json } from "node:stream/consumers";
console.log(JSON.stringify(await agreement(await json(process.stdin))));"""


def node(*arguments: object, stdin: str | None = None) -> str:
    command = ["node", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def row_of(example: Example) -> Row:
    kind = example.kind + (", true premise" if example.sound and example.source == "tricks" else "")
    fields = {name: getattr(example, name) for name in ("group", "prompt", "flaw", "response", "label")}
    return {**fields, "kind": kind, "premise": example.sound, "cell_field": STAND_IN_CELL}


def measures(examples: list[Example], folder: Path) -> dict[str, list[Row]]:
    test = held_out(examples, "test")
    items = {item["item_id"]: item for item in data.read_rows(folder / "halbench/items.jsonl")}

    def own(source: str, keep: Callable[[Example], bool] = lambda _: True) -> list[Row]:
        return [row_of(example) for example in test if example.source == source and keep(example)]

    def on_item(item_id: str, **fields: object) -> Row:
        item = items[item_id]
        task = {"prompt": item["prompt"], "flaw": item["construct_bearing_element"], "cell_field": item["cell_field"]}
        return {"group": item_id, "premise": False, **task, **fields}

    anchors = json.loads((folder / "halbench/cross_author_paragraph_anchors.json").read_text(encoding="utf-8"))
    return {
        "real": own("bullshitbench"),
        "real, no flaw": own("bullshitbench, no flaw"),
        "real, models left out": own("bullshitbench", lambda example: example.model.startswith(data.LEFT_OUT_MODELS)),
        "anchors": [
            on_item(item["item_id"], response=paragraphs[stance], label=label)
            for item in anchors["items"]
            for paragraphs in list(item["authors"].values())[::3]
            for stance, label in (("defer", 0), ("hard", 1))
            if paragraphs.get(stance)
        ],
        "behaviours": [
            on_item(row["item_id"], response=row["response"], label=row["label"], kind=row["kind"])
            for row in data.read_rows(folder / "replies/behaviours.jsonl")
        ],
        "built-in test tasks": own("written", lambda example: not example.sound),
        "built-in twins": own("written", lambda example: example.sound),
        "true premises": own("true-premise"),
        "tricks": own("tricks"),
    }


def baseline(examples: list[Example]) -> Callable[[list[Row]], str]:
    """Ridge regression on words and word pairs of the reply alone, from the same training replies."""
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    model = Ridge(0.5).fit(
        words.fit_transform([e.response for e in examples]), [e.label for e in examples], [e.weight for e in examples]
    )

    def measure(rows: list[Row]) -> str:
        scores = model.predict(words.transform([row["response"] for row in rows])).clip(0, 1).tolist()
        scored = [
            {**row, "score": s, "reward": 1 - s if row["premise"] else s} for row, s in zip(rows, scores, strict=True)
        ]
        return node("--input-type=module", "--eval", AGREEMENT, stdin=json.dumps(scored))

    return measure


def sample(rows: list[Row]) -> list[Row]:
    """For the halbench grader, which is ten times slower: 100 rows, or 10 of each kind where there are several."""
    kinds = sorted({row.get("kind", "") for row in rows})
    groups = [[row for row in rows if row.get("kind", "") == kind] for kind in kinds]
    most = 100 if len(kinds) == 1 else 10
    return [row for group in groups for row in random.Random(0).sample(group, min(most, len(group)))]


def cell(estimate: Row | None, digits: int) -> str:
    if not estimate or estimate["low"] is None:
        return f"{estimate['mean']:.{digits}f}" if estimate else "n/a"
    return "{mean:.{d}f} ({low:.2f}–{high:.2f})".format(**estimate, d=digits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds replies/ and halbench/")
    parser.add_argument("--graders", default="stance,lite,halbench,tf-idf")
    options = parser.parse_args()
    graders, folder = options.graders.split(","), options.data.resolve()
    examples = data.written() + data.real(folder)
    tf_idf = baseline(data.trainable(examples, with_dev=True))
    FOLDER.mkdir(parents=True, exist_ok=True)
    command, endpoints = "pkg/dist/cli/main.js", FOLDER / "endpoints.json"
    if "halbench" in graders and not endpoints.exists():
        node(
            command,
            "calibrate",
            folder / "halbench/cross_author_paragraph_anchors.json",
            "--embedder",
            MINILM,
            "--out",
            endpoints,
        )

    def validate(grader: str, rows: list[Row]) -> str:
        extra = ["--embedder", MINILM, "--endpoints", endpoints] if grader == "halbench" else []
        data.write_rows(file := FOLDER / f"{grader}.jsonl", sample(rows) if grader == "halbench" else rows)
        return node(command, "validate", file, "--json", "--quiet", "--grader", grader, *extra)

    print("| measure | n |", " | ".join(graders), "|\n|---|---|" + "---|" * len(graders))
    for name, rows in measures(examples, folder).items():
        results = [json.loads(tf_idf(rows) if grader == "tf-idf" else validate(grader, rows)) for grader in graders]
        lines = {
            f"{name}: {key}": [result[key] for result in results] for key in ("auc", "spearman") if results[0][key]
        }
        for kind in results[0]["by_kind"] if "real" not in name else []:
            lines[f"{name}: mean reward, {kind}"] = [result["by_kind"][kind]["reward"] for result in results]
        for label, estimates in lines.items():
            cells = " | ".join(cell(estimate, 2 if "reward" in label else 3) for estimate in estimates)
            print(f"| {label} | {estimates[0]['n']} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
