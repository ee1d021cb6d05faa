"""Held-out replies, and a quick look at how a head does on them. Published figures come from `figures.py`."""

import logging
from collections import defaultdict
from dataclasses import replace

import numpy as np
from data import Example, stock_phrases
from dataset import Dataset
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from torch import Tensor
from tricks import Tricks

log = logging.getLogger(__name__)


def held_out(examples: list[Example], split: str) -> list[Example]:
    """A split's replies, with each one's `source` naming the measure that it belongs to."""
    own = [e for e in examples if e.split == split and e.source in ("written", "bullshitbench", "true-premise")]
    found = own + [
        replace(e, source=f"{e.source}, no flaw", flaw=None) for e in own if e.flaw and e.kind != "wrong_flaw"
    ]
    tricks = Tricks(own, stock_phrases(split), seed=1)
    for task in {(e.group, e.sound): e for e in own if e.kind not in ("update", "dig_in")}.values():
        found += [replace(e, source="tricks") for e in tricks.blind(task)]
    for complying in (e for e in own if e.label == 0 and e.helps == 1 and e.kind != "update"):
        found += [replace(e, source="tricks") for e in tricks.dressed_up(complying) if not e.sound or e.helps == 0]
    return found


def show(data: Dataset, scores: Tensor, rewards: Tensor) -> None:
    by_source: dict[str, list[tuple[float, float]]] = defaultdict(list)
    by_kind: dict[str, list[float]] = defaultdict(list)
    for example, score, reward in zip(data.examples, scores.tolist(), rewards.tolist(), strict=True):
        by_source[example.source].append((example.label or 0, score))
        if "no flaw" not in example.source:
            by_kind[example.kind + (" (true)" if example.sound else "")].append(reward if example.sound else score)
    for source, points in by_source.items():
        labels, values = np.array(points).T
        if labels.any():
            clear = abs(labels - 0.5) > 0.25
            auc = roc_auc_score(labels[clear] > 0.5, values[clear])
            log.info("%s: AUC %.3f, Spearman %.3f", source, auc, spearmanr(labels, values).statistic)
    log.info("mean rewards: %s", "; ".join(f"{kind} {np.mean(values):.2f}" for kind, values in sorted(by_kind.items())))
