"""What a transformer looks like, and how it is trained. Plain data, so no torch is needed here."""

from dataclasses import dataclass

from ref_impl.neural.settings import check_update


@dataclass(frozen=True)
class TransformerShape:
    """The layers of a transformer, and how far back it sees."""

    width: int = 128  # m: the size of an embedding, and of each position's state.
    heads: int = 4
    hidden_size: int = 256  # Units in each block's hidden layer.
    layers: int = 3
    window: int = 128  # The most words of history that a prediction sees.

    def __post_init__(self) -> None:
        if min(self.width, self.heads, self.hidden_size, self.layers, self.window) < 1:
            raise ValueError("Each of a transformer's sizes must be 1 or more.")
        if self.width % self.heads:
            raise ValueError(f"{self.heads} heads cannot share a width of {self.width} equally.")

    def parameter_count(self, vocab_size: int) -> int:
        """How many numbers the transformer holds.

        >>> TransformerShape(width=8, heads=2, hidden_size=16, layers=2).parameter_count(9)
        1193
        """
        block = self.width * (4 * self.width + 2 * self.hidden_size + 4)
        return (vocab_size + 3) * self.width + self.layers * block + vocab_size


@dataclass(frozen=True)
class TransformerRecipe:
    """How to train. The defaults suit a text of about a million words."""

    epochs: int = 6  # At most this many.
    batch_size: int = 2048  # Tokens, at most: a short text gets smaller batches.
    step_size: float = 0.007  # For Muon and AdamW alike, on `Recipe`'s schedule.
    weight_decay: float = 0.3
    dropout: float = 0.1  # On the embeddings, on what each layer adds, and on f.
    samples: int | None = 768  # About the sampled softmax's words, or None for the full one.
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.epochs, self.batch_size) < 1:
            raise ValueError("The epochs and batch size must each be 1 or more.")
        check_update(self.samples, self.dropout, self.step_size, self.weight_decay)
