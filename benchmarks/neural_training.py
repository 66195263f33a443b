"""Tokens a second in training MLP9 on Brown: `NeuralLM` beside a plain torch loop.

    python -m benchmarks.neural_training

Both run on the CPU with one thread, use AdamW, and have the same shape. Ours makes one whole epoch
with its default recipe. The plain loop uses the full softmax, for a few thousand tokens at each
of several batch sizes, and its fastest counts.
"""

import sys
import time
from collections.abc import Callable

import torch

from benchmarks.measure import hardware, measure
from coursekit.corpora import brown
from ref_impl.lm import context_windows
from ref_impl.neural import NeuralLM, Recipe, Shape
from ref_impl.neural.plain_torch import WindowNetwork, train_epoch

MIN_SPEED_UP = 10
PLAIN_BATCH_SIZES = (256, 1024)
PLAIN_TOKENS = 10_240


def ours() -> float:
    torch.set_num_threads(1)
    text = brown()
    model = NeuralLM(len(text.vocabulary), recipe=Recipe(epochs=1), device="cpu")
    (epoch,) = model.fit(text.train, valid=[]).history
    return len(text.train[0]) / epoch.cpu_seconds


def plain(batch_size: int) -> float:
    torch.set_num_threads(1)
    text, shape = brown(), Shape()
    vocab_size = len(text.vocabulary)
    contexts, targets = map(torch.tensor, context_windows(text.train, shape.order, vocab_size))
    rows = torch.randperm(len(targets))[: batch_size + PLAIN_TOKENS].split(batch_size)
    warm_up, *batches = [(contexts[batch], targets[batch]) for batch in rows]
    network = WindowNetwork(vocab_size, shape.order, shape.embedding_size, shape.hidden_size)
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    train_epoch(network, optimiser, [warm_up])
    started = time.process_time()
    train_epoch(network, optimiser, batches)
    return PLAIN_TOKENS / (time.process_time() - started)


def compare(
    model: str,
    tuned: Callable[[], float],
    loop: Callable[[int], float],
    batch_sizes: tuple[int, ...],
    target: float,
) -> None:
    """Print each side's tokens a second, and fail if the speed-up is under the target."""
    print(hardware())
    runs = {f"plain loop, batches of {size}": measure(loop, size) for size in batch_sizes}
    fastest_plain = max(run.result for run in runs.values())
    runs[model] = measure(tuned)
    for name, run in runs.items():
        print(f"{name:28} {run.result:8,.0f} tokens a CPU second {run.peak_mb:6,.0f} MB")
    speed_up = runs[model].result / fastest_plain
    print(f"Speed-up: {speed_up:.1f} (the target is {target})")
    sys.exit(speed_up < target)


if __name__ == "__main__":
    compare("NeuralLM", ours, plain, PLAIN_BATCH_SIZES, MIN_SPEED_UP)
