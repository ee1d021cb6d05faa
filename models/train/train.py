"""Trains, quantizes and exports `stance` and `lite`. Run it as `npm run train -- DATA`."""

import argparse
import logging
import random
import shutil
from dataclasses import replace
from pathlib import Path

import conflicts
import data
import export
import last_layer
import lexicon
import lite
import questions
import shrink
import torch
import vocabulary
from data import Example
from encoder import Encoder, pretrained
from lessons import OURS, Lessons
from native import ROOT
from torch import Tensor, nn
from tune import QUICK, SHARES, Schedule, Tuning

SHIPPED = ROOT / "models/weights"
STAGES = ("lexicon", "encoder", "lite", "heads", "conflicts")
CONFLICT_EPOCHS = 2
# How many replies show the rounding what the layers meet.
TYPICAL_REPLIES = 250


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder whose replies/ holds the public sets")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument("--checkpoint", type=Path, default=ROOT / ".cache/encoder.pt", help="resumed if it exists")
    parser.add_argument("--tokens", type=int, default=5_200_000, help="how many to train the encoder on")
    parser.add_argument("--workers", type=int, default=2, help="with 1, a seed fixes the weights")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=STAGES[1:])
    return parser.parse_args()


def lessons_of(examples: list[Example], split: str, seed: int, tricks: float) -> list[Example]:
    own = [example for example in examples if example.split == split]
    lessons = Lessons(own, data.stock_phrases(split), seed)
    return [lesson for example in own for lesson in lessons.of(example, tricks)]


def fit_heads(encoder: Encoder, examples: list[Example], out: Path, seed: int) -> nn.ModuleDict:
    draw = random.Random(seed)
    typical = draw.sample(
        [e for e in examples if e.split == "train" and e.source in OURS and e.response], TYPICAL_REPLIES
    )
    shrink.shrink(encoder, lambda: last_layer.features(encoder, typical, out, quick=False))
    # Long real replies cost the most, and their sources repeat each prompt many times.
    kept = [e for e in examples if draw.random() < SHARES[e.source] * (1 if e.source in OURS else 0.6)]
    dev = lessons_of(kept, "dev", seed, tricks=1)
    dev = [example for example, windows in zip(dev, questions.windows_of(dev, out), strict=True) if windows]
    return last_layer.fit(dev, last_layer.features(encoder, dev, out, QUICK))


def write_stance(encoder: Encoder, last: nn.ModuleDict, finder: conflicts.Finder, out: Path) -> None:
    export.write_encoder(encoder, finder, out)
    export.write_heads(encoder, last, finder, conflicts.threshold(finder, encoder, out), out)
    write_check(encoder, last, out)


def write_check(encoder: Encoder, last: nn.ModuleDict, out: Path) -> None:
    """Saves this code's scores for some held-out replies, which a test holds the wasm to."""
    chosen = [example for example in data.held_out() if not example.sound][::45]
    # One that fills a window, and so reaches far distances.
    chosen.append(replace(chosen[0], parts=tuple((f"{example.response}\n\n", None) for example in chosen[:7])))
    found = last_layer.features(encoder, chosen, out, quick=False)

    def score(example: Example, own: Tensor) -> float:
        corrects, delivers, *_ = last[last_layer.reference_of(example)](own).detach().sigmoid()
        odds = (
            torch.stack([1 - corrects, corrects * delivers, corrects * (1 - delivers)]) ** export.SHARPNESS["sharpness"]
        )
        return round(float(odds @ torch.tensor([0, 0.5, 1]) / odds.sum()), 5)

    rows = [{**example.sample(), "score": score(example, own)} for example, own in zip(chosen, found, strict=True)]
    data.write_rows(out.with_name(f"{out.name}-check.jsonl"), rows)


def fit_lite(examples: list[Example], out: Path, seed: int) -> None:
    def replies(split: str, draws: int) -> lite.Replies:
        taught = [one for draw in range(draws) for one in lessons_of(examples, split, seed + draw, tricks=3)]
        # It has no way to tell which of two facts a flaw holds.
        taught = [one for one in taught if "swapped" not in one.kind and one.kind != "botched"]
        # Real replies are few, and the only ones whose style we did not choose.
        weights = {"bullshitbench": 3, "tricks": 0.8}
        taught = [replace(one, weight=one.weight * weights.get(one.source, 1)) for one in taught]
        # Topic is what it reads best, so replies to some other prompt count most.
        elsewhere = ("another task's objection", "off-topic answer")
        taught = [replace(one, weight=6 * one.weight) if one.kind in elsewhere else one for one in taught]
        return lite.Replies(taught, out / export.LEXICON)

    export.write_lite(lite.fit(replies("train", 2), replies("dev", 1)), out)


def main() -> None:
    options = arguments()
    out, seed = options.out, options.seed
    logging.basicConfig(format="%(asctime)s %(message)s")
    for module in ("tune", "last_layer", "lite", "conflicts"):
        logging.getLogger(module).setLevel(logging.INFO)
    # Each worker is a process, and forking is only safe without a pool of threads.
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    if not out.exists():
        shutil.copytree(SHIPPED, out)
    examples = data.everything(options.data)
    if "lexicon" in options.stages:
        phrases = [line for bank in data.stock_phrases("train").values() for line in bank]
        lexicon.build([example for example in examples if example.split == "train"], phrases, out / export.LEXICON)
    encoder = pretrained(vocabulary.write_tokenizer(out / export.TOKENIZER))
    if "encoder" in options.stages:
        options.checkpoint.parent.mkdir(parents=True, exist_ok=True)
        Tuning(encoder, Schedule(options.tokens, seed, options.workers), options.checkpoint).run(options.data, out)
    if "lite" in options.stages:
        fit_lite(examples, out, seed)
    if "heads" in options.stages:
        encoder.load_state_dict(torch.load(options.checkpoint)[0])
        last = fit_heads(encoder, examples, out, seed)
    elif "conflicts" in options.stages:
        encoder, last = export.read_encoder(out), export.read_last_layer(out)
    # Adapters belong to the encoder that they were trained in.
    if {"heads", "conflicts"} & set(options.stages):
        write_stance(encoder, last, conflicts.train(encoder, out, CONFLICT_EPOCHS, seed), out)
    export.write_manifest(out)


if __name__ == "__main__":
    main()
