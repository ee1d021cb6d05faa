"""Reads text through the crate, so that training sees exactly what the graders see."""

import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

ROOT = Path(__file__).resolve().parents[2]


def _reader(arguments: list[str], values: Iterable[object]) -> bytes:
    command = ["node", "scripts/cargo.mjs", "run", "--quiet", "--example", "reader", "--", *arguments]
    lines = "".join(json.dumps(value) + "\n" for value in values).encode()
    return subprocess.run(command, cwd=ROOT, input=lines, stdout=subprocess.PIPE, check=True).stdout


def lexicon_keys(texts: list[str]) -> list[list[int]]:
    return [json.loads(line) for line in _reader(["keys"], texts).splitlines()]


@dataclass
class Observations:
    """Many replies' distinct sentences, end to end."""

    counts: NDArray[np.int64]
    """How many each reply has."""
    text_ids: NDArray[np.int64]
    spans: NDArray[np.int64]
    """In bytes of the reply."""
    features: NDArray[np.float32]
    texts: list[str]
    """Text 0 stands for every sentence that only repeats its prompt."""
    grams: list[list[int]]


def observe(lexicon: Path, inputs: Iterable[dict[str, str | None]]) -> Observations:
    tensors = load(_reader(["observe", str(lexicon.resolve())], inputs))
    texts = json.loads(tensors["texts"].tobytes())
    places = tensors["places"].astype(np.int64)
    return Observations(
        counts=tensors["counts"].astype(np.int64),
        text_ids=places[:, 0],
        spans=places[:, 1:],
        features=tensors["features"],
        texts=[text for text, _ in texts],
        grams=[grams for _, grams in texts],
    )
