"""Rounds a trained encoder's weights coarsely, in place, so that the package is small."""

from collections.abc import Callable

import torch
from encoder import Encoder
from torch import Tensor, nn

# Steps in a row's standard deviation. Coarser weights still take a byte, but gzip to fewer bits.
LAYER_STEPS, COMMON_WORD_STEPS, RARE_WORD_STEPS = 10, 16, 6
COMMON_WORDS = 6000
DAMPING = 0.01
# The distances' vectors pass through a layer's queries and keys too.
DISTANCES_SHARE = 0.2

Moments = dict[nn.Module, Tensor]
"""For each linear layer, the mean of its input's outer product, with a 1 appended for the bias."""


def moments_of(encoder: Encoder, read: Callable[[], object]) -> Moments:
    """Of the tokens that `read` puts through the encoder."""
    sums: Moments = {}
    shown: list[Tensor] = []

    def add(module: nn.Module, inputs: tuple[Tensor]) -> None:
        rows = nn.functional.pad(inputs[0][shown[-1]].float(), (0, 1), value=1)
        sums[module] = sums.get(module, 0) + rows.T @ rows

    linears = [module for module in encoder.layers.modules() if isinstance(module, nn.Linear)]
    hooks = [module.register_forward_pre_hook(add) for module in linears]
    hooks.append(encoder.register_forward_pre_hook(lambda _, inputs: shown.append(inputs[0] != 0)))
    read()
    for hook in hooks:
        hook.remove()
    moments = {module: total / total[-1, -1] for module, total in sums.items()}
    distances = nn.functional.pad(encoder.positions, (0, 1), value=1)
    for layer in encoder.layers:
        moments[layer.qkv] += DISTANCES_SHARE * distances.T @ distances / len(distances)
    return moments


def damped_inverse(moments: Tensor) -> Tensor:
    moments = moments.double()
    return torch.linalg.inv(moments + DAMPING * moments.diag().mean() * torch.eye(len(moments)))


def step_of(weights: Tensor, steps: float | Tensor) -> Tensor:
    return torch.maximum(weights.std(1) / steps, weights.abs().amax(1) / 120).clamp(min=1e-8)


@torch.no_grad()
def round_linear(linear: nn.Linear, moments: Tensor) -> None:
    """Rounds a column at a time, and passes its error on to the rest (GPTQ). It gains each row's `step`."""
    step = step_of(linear.weight, LAYER_STEPS)
    columns = torch.cat([linear.weight.T, linear.bias[None]])
    spread = torch.linalg.cholesky(damped_inverse(moments), upper=True).float()
    errors = torch.zeros_like(columns)
    for at in range(len(columns)):
        columns[at] -= spread[:at, at] @ errors[:at]
        if at < len(columns) - 1:
            rounded = (columns[at] / step).round().clamp(-127, 127) * step
            errors[at], columns[at] = (columns[at] - rounded) / spread[at, at], rounded
    linear.weight.copy_(columns[:-1].T)
    linear.bias.copy_(columns[-1])
    linear.step = step


@torch.no_grad()
def round_words(words: Tensor) -> None:
    """To whole numbers. A word's vector is normalised at once, so its scale does not matter."""
    steps = torch.where(torch.arange(len(words)) < COMMON_WORDS, COMMON_WORD_STEPS, RARE_WORD_STEPS)
    words.copy_((words / step_of(words, steps)[:, None]).round())


def shrink(encoder: Encoder, read: Callable[[], object]) -> None:
    """`read` puts typical questions through the encoder."""
    for linear, moments in moments_of(encoder, read).items():
        round_linear(linear, moments)
    round_words(encoder.words.weight)
