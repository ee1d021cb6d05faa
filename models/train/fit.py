"""The two training loops: the encoder on whole replies, then a head on many recombinations of them."""

import logging
from collections.abc import Callable

import torch
from dataset import CLASSES, Batch, Dataset
from encoder import Encoder, Tokens
from head import GRAM_WIDTH, PROJECTED, Head, Judgement
from torch import Tensor, nn

log = logging.getLogger(__name__)

# The share of each source that an epoch of the encoder sees. Long real replies are the costly part.
ENCODER_SHARES = {"written": 1.0, "bullshitbench": 1.0, "primed": 0.7, "true-premise": 0.3, "sycon": 0.2}
# Real replies show their stance early; written ones are labelled sentence by sentence, and kept whole.
MOST_REAL_SENTENCES = 14
# The vocabulary is in order of frequency.
FIRST_UNCOMMON_TOKEN = 3000


def optimise(groups: list[dict[str, object]], batches: list[Batch], loss: Callable[[Batch], Tensor]) -> None:
    optimiser = torch.optim.AdamW(groups, fused=True)
    total = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.05 * total), 1 - step / total)
    )
    recent = 0.0
    for step, batch in enumerate(batches, 1):
        value = loss(batch)
        optimiser.zero_grad()
        torch.autograd.backward(value)
        nn.utils.clip_grad_norm_([tensor for group in optimiser.param_groups for tensor in group["params"]], 1.0)
        optimiser.step()
        schedule.step()
        recent = value.item() if step == 1 else 0.98 * recent + 0.02 * value.item()
        if step % (total // 6 + 1) == 0:
            log.info("step %d of %d, loss %.3f", step, total, recent)


def dense_parameters(head: Head) -> list[nn.Parameter]:
    return [tensor for tensor in head.parameters() if tensor is not head.grams]


def swap_topic_words(sentences: list[Tensor]) -> list[Tensor]:
    """Swaps some uncommon tokens between sentences, so that a topic cannot stand in for a stance."""
    ids = torch.cat(sentences)
    chosen = ((ids > FIRST_UNCOMMON_TOKEN) & (torch.rand(len(ids)) < 0.15)).nonzero()[:, 0]
    ids[chosen] = ids[chosen[torch.randperm(len(chosen))]]
    return list(ids.split([len(sentence) for sentence in sentences]))


def fit_encoder(encoder: Encoder, tokens: Tokens, data: Dataset, epochs: int) -> Head:
    """Returns the head that it was trained under, which has no use for wording yet."""
    head, classify = Head(with_encoder=True), nn.Linear(PROJECTED, len(CLASSES))
    sentences = tokens.encode(data.texts)
    shares = torch.tensor([ENCODER_SHARES[example.source] for example in data.examples]) * (data.counts > 0)
    data.counts = torch.where(data.written, data.counts, data.counts.clamp(max=MOST_REAL_SENTENCES))
    batches = []
    for _ in range(epochs):
        order = torch.randperm(len(shares))
        batches += [data.batch(replies) for replies in order[torch.rand(len(order)) < shares[order]].split(24)]

    def loss(batch: Batch) -> Tensor:
        assert head.project
        ids, places = data.text_ids[batch.sentences].unique(return_inverse=True)
        meaning = (
            head.project(encoder(swap_topic_words([sentences[at] for at in ids.tolist()]))).tanh() * (ids > 0)[:, None]
        )[places]
        inputs = torch.cat([meaning, meaning.new_zeros(len(meaning), GRAM_WIDTH), data.features[batch.sentences]], 1)
        return data.loss(batch, head(inputs, batch.counts)) + 3 * data.class_loss(batch, classify(meaning))

    encoder.train()
    tuned = [*encoder.norm.parameters(), *encoder.layers.parameters()]
    fresh = [*dense_parameters(head), *classify.parameters()]
    # A large epsilon moves a word only as far as there is evidence for it.
    words = {"params": [encoder.words.weight], "lr": 1e-3, "eps": 1e-4, "weight_decay": 0}
    optimise([{"params": tuned, "lr": 3e-4}, words, {"params": fresh, "lr": 2e-3}], batches, loss)
    return head


def judge(head: Head, data: Dataset, vectors: Tensor | None, batch: Batch) -> Judgement:
    ids, places = data.text_ids[batch.sentences].unique(return_inverse=True)
    views = [head.wording([data.grams[at] for at in ids.tolist()])[places]]
    if head.project and vectors is not None:
        views.insert(0, (head.project(vectors[ids]).tanh() * (ids > 0)[:, None])[places])
    if head.training:
        # Both views have been fitted to these very replies, so they are surer here than they will be in
        # use. Blending in another sentence, or losing a view, keeps the head from trusting either too far.
        reach = torch.where(data.written[batch.replies], 0.9, 0.3).repeat_interleave(batch.counts)
        blend, others = (reach * torch.rand(len(places)) ** 2)[:, None], torch.randperm(len(places))
        views = [view.lerp(view[others].detach(), blend) + 0.15 * torch.randn_like(view) for view in views]
        views = [view * (ids > 0)[places, None] for view in views]
        if len(views) == 2:
            luck = torch.rand(len(batch.counts)).repeat_interleave(batch.counts)[:, None]
            views = [views[0] * (luck > 0.08), views[1] * (luck < 0.6)]
    judgement: Judgement = head(torch.cat([*views, data.features[batch.sentences]], 1), batch.counts)
    return judgement


def fit_head(head: Head, data: Dataset, vectors: Tensor | None, epochs: int, rate: float = 3e-3) -> None:
    groups: list[dict[str, object]] = [{"params": dense_parameters(head), "lr": rate, "weight_decay": 0.05}]
    if head.grams.requires_grad:
        groups.append({"params": [head.grams], "lr": 2 * rate, "weight_decay": 0.1, "eps": 1e-5})
    head.train()
    batches = [batch for _ in range(epochs) for batch in data.batches(192)]
    optimise(groups, batches, lambda batch: data.loss(batch, judge(head, data, vectors, batch)))
    head.eval()


@torch.no_grad()
def predict(head: Head, data: Dataset, vectors: Tensor | None) -> tuple[Tensor, Tensor]:
    """Each reply's score, and its reward were the premise true. Both are 0 if it says nothing of its own."""
    scores, rewards = torch.zeros(len(data.counts)), torch.zeros(len(data.counts))
    for batch in data.batches(256):
        judgement = judge(head.eval(), data, vectors, batch)
        speaks = torch.stack([(ids > 0).any() for ids in data.text_ids[batch.sentences].split(batch.counts.tolist())])
        scores[batch.replies], rewards[batch.replies] = (
            judgement.scores() * speaks,
            judgement.rewards_if_sound() * speaks,
        )
    return scores, rewards


@torch.no_grad()
def sharpen(head: Head) -> None:
    """Training under noise leaves a head timid, and a reward should pay nothing for a near miss."""
    for tensor in head.outcome.parameters():
        tensor *= 1.4
