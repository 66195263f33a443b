"""Tokens a second in training a transformer on Brown: `TransformerLM` beside a plain torch loop.

    python -m benchmarks.transformer_training

Both run on the CPU with one thread, and have the default shape and dropout. Ours makes one epoch
over enough text for its default batches. The plain loop uses `plain_torch.Transformer`, the full
softmax and AdamW, for a few thousand tokens at each of several batch sizes, and its fastest counts.
"""

import time

import torch

from benchmarks.neural_training import compare
from coursekit.corpora import brown
from ref_impl.transformer import TransformerLM, TransformerRecipe, TransformerShape
from ref_impl.transformer.fast.training import STEPS_PER_EPOCH
from ref_impl.transformer.plain_torch import Transformer
from ref_impl.transformer.windows import read_stream

MIN_SPEED_UP = 3
PLAIN_BATCH_SIZES = (256, 2048)
PLAIN_TOKENS = 6144


def ours() -> float:
    torch.set_num_threads(1)
    text, recipe = brown(), TransformerRecipe(epochs=1)
    words = text.train[0][: STEPS_PER_EPOCH * recipe.batch_size]
    model = TransformerLM(len(text.vocabulary), recipe=recipe, device="cpu")
    (epoch,) = model.fit([words], valid=[]).history
    return len(words) / epoch.cpu_seconds


def plain(batch_size: int) -> float:
    torch.set_num_threads(1)
    text, shape, dropout = brown(), TransformerShape(), TransformerRecipe().dropout
    size = len(text.vocabulary)
    stream = read_stream([text.train[0][: batch_size + PLAIN_TOKENS]], size, shape.window)
    inputs, targets = (torch.tensor(ids).split(batch_size) for ids in stream[:2])
    network = Transformer(size, shape.width, shape.heads, shape.hidden_size, shape.layers, dropout)
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    finished = []
    for ids, words in zip(inputs, targets, strict=True):
        optimiser.zero_grad()
        scores = network(ids.view(-1, shape.window)).flatten(end_dim=1)
        torch.nn.functional.cross_entropy(scores, words).backward()
        optimiser.step()
        finished.append(time.process_time())
    return PLAIN_TOKENS / (finished[-1] - finished[0])  # The first batch only warms up.


if __name__ == "__main__":
    compare("TransformerLM", ours, plain, PLAIN_BATCH_SIZES, MIN_SPEED_UP)
