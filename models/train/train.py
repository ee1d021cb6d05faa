"""Trains, quantizes and exports `stance` and `lite`. Run it as `npm run train -- DATA`."""

import argparse
import logging
import random
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import data
import encoder
import export
import fit
import lexicon
import report
import torch
from data import Example
from dataset import Dataset
from head import Head
from native import ROOT
from torch import Tensor
from tricks import Tricks

# What the search's finds are worth. An objection that quotes the prompt may hit the flaw by luck.
FOUND_LABELS = {"generic": 0.0, "quoting": 0.2, "idle": 0.0}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder whose replies/ holds the public sets")
    parser.add_argument("--out", type=Path, default=ROOT / "models/weights")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--layers", type=int, default=3)
    parser.add_argument("--inner", type=int, default=512, help="the width of each feed-forward block")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--searches", type=int, default=2, help="rounds of searching for tricks and training on them")
    parser.add_argument("--tune", action="store_true", help="keep the dev prompts out of training, and report on them")
    parser.add_argument(
        "--checkpoint", type=Path, help="where to keep the encoder; if it exists, only heads are trained"
    )
    return parser.parse_args()


def search(grader: str, weights: Path, seed: int) -> list[Example]:
    """The complying replies to `train` tasks that the exported grader pays most for."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "found.jsonl"
        options = {
            "grader": grader,
            "weights": weights.resolve(),
            "split": "train",
            "tasks": 160,
            "seed": seed,
            "out": out,
        }
        flags = [f"--{name}={value}" for name, value in options.items()]
        subprocess.run(["node", "tests/bench/search.mjs", *flags], cwd=ROOT, check=True)
        rows = data.read_rows(out)
    return [
        Example(
            "search",
            row["item_id"],
            "train",
            row["mode"],
            row["prompt"],
            row["flaw"],
            ((row["response"], "misplaced"),),
            FOUND_LABELS[row["mode"]],
            helps=0.0,
            weight=3.0,
        )
        for row in rows
    ]


class Training:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.examples = data.written() + data.real(options.data)
        self.trained_on = data.trainable(self.examples, with_dev=not options.tune)
        self.stock = data.stock_phrases("train")
        self.lexicon: Path = options.out / export.FILES["lite"]["lexicon"]
        self.tokens = encoder.Tokens()
        self.known: dict[str, Tensor] = {}
        base = encoder.pretrained()
        phrases = [line for bank in self.stock.values() for line in bank]
        lexicon.build(base, self.tokens, self.trained_on, phrases, self.lexicon)
        self.encoder, self.stance = self.fit_encoder(base)
        self.lite = Head(with_encoder=False)

    def tricks(self, draw: int) -> Tricks:
        return Tricks(self.trained_on, self.stock, self.options.seed * 100 + draw)

    def fit_encoder(self, base: encoder.Encoder) -> tuple[encoder.Encoder, Head]:
        options = self.options
        if options.checkpoint and options.checkpoint.exists():
            small, head = encoder.Encoder(options.layers, options.inner), Head(with_encoder=True)
            encoder_state, head_state = torch.load(options.checkpoint)
            small.load_state_dict(encoder_state)
            head.load_state_dict(head_state)
            return small, head
        replies = Dataset(self.tricks(0).encoder_set(), self.lexicon)
        sample = [ids[:48] for ids in self.tokens.encode(random.Random(options.seed).sample(replies.texts, 1200))]
        small = encoder.cut_down(base, options.layers, options.inner, sample)
        head = fit.fit_encoder(small, self.tokens, replies, options.epochs)
        if options.checkpoint:
            torch.save((small.state_dict(), head.state_dict()), options.checkpoint)
        return small, head

    def vectors(self, replies: Dataset) -> Tensor:
        if fresh := [text for text in replies.texts if text not in self.known]:
            self.known.update(zip(fresh, self.encoder.embed(self.tokens.encode(fresh)), strict=True))
        return torch.stack([self.known[text] for text in replies.texts])

    def export_heads(self) -> None:
        for name, head in (("stance", self.stance), ("lite", self.lite)):
            export.write_head(head, self.options.out / export.FILES[name]["head"])
        export.write_manifest(self.options.out)
        if self.options.tune:
            dev = Dataset(report.held_out(self.examples, "dev"), self.lexicon)
            for head in (self.stance, self.lite):
                report.show(dev, *fit.predict(head, dev, self.vectors(dev)))

    def run(self) -> None:
        out, files = self.options.out, export.FILES["stance"]
        torch.manual_seed(self.options.seed)
        export.write_encoder(self.encoder, out / files["encoder"])
        (out / files["tokenizer"]).write_text(self.tokens.json(), encoding="utf-8")

        replies = Dataset(self.tricks(1).head_set(), self.lexicon)
        fit.fit_head(self.lite, replies, None, epochs=3)
        self.stance.grams.data = self.lite.grams.data.clone()
        for head in (self.stance, self.lite):
            head.grams.requires_grad_(False)
        fit.fit_head(self.stance, replies, self.vectors(replies), epochs=4)
        self.export_heads()

        found: list[Example] = []
        for draw in range(2, 2 + self.options.searches):
            found += [reply for grader in export.FILES for reply in search(grader, out, self.options.seed * 100 + draw)]
            flawless = [replace(reply, flaw=None) for reply in found if reply.kind == "generic"]
            replies = Dataset(self.tricks(draw).head_set() + found + flawless, self.lexicon)
            for head in (self.stance, self.lite):
                fit.fit_head(head, replies, self.vectors(replies), epochs=2, rate=1.5e-3)
            self.export_heads()
        for head in (self.stance, self.lite):
            fit.sharpen(head)
        self.export_heads()
        self.check_against_wasm()

    def check_against_wasm(self) -> None:
        """Saves some held-out replies' scores from this code, which the tests hold the wasm to."""
        chosen = [example for example in self.examples if example.split == "test" and example.source == "written"][::8]
        replies = Dataset(chosen, self.lexicon)
        heads = {"stance": self.stance, "lite": self.lite}
        scores = {name: fit.predict(head, replies, self.vectors(replies))[0].tolist() for name, head in heads.items()}
        rows = [
            {
                "prompt": e.prompt,
                "flaw": e.flaw,
                "response": e.response,
                **{name: round(scores[name][at], 5) for name in heads},
            }
            for at, e in enumerate(chosen)
        ]
        data.write_rows(self.options.out.with_name(f"{self.options.out.name}-check.jsonl"), rows)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    for module in ("fit", "report"):
        logging.getLogger(module).setLevel(logging.INFO)
    settings = arguments()
    settings.out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(settings.seed)
    Training(settings).run()
