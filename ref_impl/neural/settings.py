"""What a network looks like, and how it is trained. Plain data, so no torch is needed here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    """The layers of a network. The defaults are those of MLP9 in Bengio et al. (2003)."""

    order: int = 5  # n: the network sees n − 1 words.
    embedding_size: int = 30  # m
    hidden_size: int = 100  # q, or 0 for no hidden layer.
    direct: bool = False  # Whether the embeddings also feed the output layer.
    tied: bool = False  # Whether a word's output weights are its embedding. It needs q = m.

    def __post_init__(self) -> None:
        if self.order < 2:
            raise ValueError("A network needs a word of context: use an order of 2 or more.")
        if self.embedding_size < 1 or self.hidden_size < 0:
            raise ValueError("The embedding size must be 1 or more, and the hidden size 0 or more.")
        if not self.feature_size:
            raise ValueError("A network without a hidden layer needs direct connections.")
        if self.tied and (self.direct or self.hidden_size != self.embedding_size):
            raise ValueError(
                "Tied embeddings need a hidden layer of the embeddings' size, "
                "and no direct connections."
            )

    @property
    def joined_size(self) -> int:
        """The length of e."""
        return (self.order - 1) * self.embedding_size

    @property
    def feature_size(self) -> int:
        """How many numbers the output layer sees."""
        return self.hidden_size + (self.joined_size if self.direct else 0)

    def parameter_count(self, vocab_size: int) -> int:
        """How many numbers the network learns.

        >>> Shape(order=4, embedding_size=24, hidden_size=48).parameter_count(4000)
        295528
        """
        embeddings = (vocab_size + 1) * self.embedding_size
        hidden = (self.joined_size + 1) * self.hidden_size
        output = vocab_size * (1 if self.tied else self.feature_size + 1)
        return embeddings + hidden + output


@dataclass(frozen=True)
class Recipe:
    """How to train. The defaults were chosen for MLP9 on Brown's validation text."""

    epochs: int = 5  # At most this many.
    batch_size: int = 2048  # At most: a short text gets smaller batches.
    step_size: float = 0.01  # Reached after 2% of AdamW's steps. It then falls in a line to 0.
    weight_decay: float = 0.3  # On the weights, not the biases.
    dropout: float = 0.1  # On e and f, rounded down to a multiple of 1/256.
    samples: int | None = 256  # Words drawn for the sampled softmax, or None for the full one.
    plain_ascent: bool = False  # The paper's update in place of AdamW. Its step is for one token.
    patience: int = 3  # Stop after this many epochs with no gain on the validation text.
    seed: int = 0  # Decides the first weights, the order of the tokens, dropout and the samples.

    def __post_init__(self) -> None:
        if min(self.epochs, self.batch_size, self.patience) < 1:
            raise ValueError("The epochs, batch size and patience must each be 1 or more.")
        check_update(self.samples, self.dropout, self.step_size, self.weight_decay)


def check_update(
    samples: int | None, dropout: float, step_size: float, weight_decay: float
) -> None:
    """Refuse settings with which no network can take a step."""
    if samples is not None and samples < 1:
        raise ValueError("Draw 1 sample or more, or give None for the full softmax.")
    if not 0 <= dropout < 1:
        raise ValueError("Dropout must be at least 0 and less than 1.")
    if not (step_size > 0 and weight_decay >= 0):
        raise ValueError("The step size must be above 0, and the weight decay 0 or more.")


@dataclass(frozen=True)
class Epoch:
    """One point on the learning curves. Perplexities are exact, on a fixed sample of tokens."""

    train_perplexity: float
    valid_perplexity: float | None
    cpu_seconds: float  # Spent on this epoch's updates.
