"""Builds the lexicon: each English stem's weight as a topic word, and a small static vector."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import torch
from data import Example
from encoder import Encoder, Tokens
from export import save_tensors
from native import lexicon_keys

WIDTH = 64
CONTRACTIONS = """can't don't isn't doesn't won't didn't wasn't aren't i'm i've i'd i'll you're you've you'll you'd
we're we've they're wouldn't couldn't shouldn't haven't hasn't"""


def build(base: Encoder, tokens: Tokens, examples: list[Example], stock: list[str], path: Path) -> None:
    # WordPiece's vocabulary is in order of frequency, so a stem is read from its commonest form.
    vocabulary = [word for word in tokens.vocabulary() if word.isascii() and word.isalpha() and len(word) > 1]
    vocabulary = ["a", "i", *vocabulary, *CONTRACTIONS.split()]
    forms: dict[int, tuple[int, str]] = {}
    for rank, (word, keys) in enumerate(zip(vocabulary, lexicon_keys(vocabulary), strict=True)):
        forms.setdefault(keys[0], (rank, word))
    keys = sorted(forms)

    vectors = base.embed(tokens.encode([forms[key][1] for key in keys]))
    vectors -= vectors.mean(0)
    _, spread, axes = torch.linalg.svd(vectors, full_matrices=False)
    vectors = torch.nn.functional.normalize(vectors @ axes[:WIDTH].T / spread[:WIDTH], dim=1)

    shares = _commonness(examples, stock)
    # Zipf's law stands in for words that our texts happen not to use.
    common = np.array([max(shares[key], min(1.0, 8 / (forms[key][0] + 1))) for key in keys])
    weights = np.clip(np.log(0.15 / common) / np.log(150), 0.02, 1).astype(np.float32)
    save_tensors(
        path,
        {
            "keys": np.array(keys, np.uint32),
            "weights": weights,
            "vectors": (vectors * 127).round().numpy().astype(np.int8),
        },
    )


def _commonness(examples: list[Example], stock: list[str]) -> dict[int, float]:
    """A stem's highest share of documents among prompts, flaws, objections or stock phrases.

    So "evidence" and "fabricated", which any objection may use, say little about a topic.
    """
    kinds: dict[str, dict[str, str]] = defaultdict(dict)
    for example in examples:
        kinds["prompts"][example.group] = example.prompt or ""
        if example.flaw:
            kinds["flaws"][example.group] = example.flaw
        if objection := example.having("names_flaw", "empty_objection"):
            kinds["objections"][example.group] = kinds["objections"].get(example.group, "") + " " + objection[0][0]
    kinds["stock"] = {str(at): " ".join(stock[at::200]) for at in range(200)}
    shares: dict[int, float] = defaultdict(float)
    for documents in kinds.values():
        counts = Counter(key for keys in lexicon_keys(list(documents.values())) for key in set(keys))
        for key, count in counts.items():
            shares[key] = max(shares[key], (count - 1) / len(documents))
    return shares
