"""Works through the table, and keeps each result in a folder so that none is computed twice."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from coursekit.splits import TextSplit
from ref_impl.lm import ClassBased, LanguageModel
from ref_impl.lm.fast.class_cache import ClassCache
from ref_impl.reproduce.mixing import mix_scores
from ref_impl.reproduce.rows import Row
from ref_impl.reproduce.scored_text import (
    ScoredText,
    digest,
    fit_and_score,
    key_of,
    load_scores,
    save_scores,
    source_key,
)
from ref_impl.transformer import NeuralCache, TransformerLM

MIXING_CODE = [Path(__file__).with_name(name) for name in ("mixing.py", "context_features.py")]


@dataclass
class Experiment:
    """`announce` is told of each model or mixture that has to be fitted."""

    text: TextSplit
    models: dict[str, LanguageModel]
    folder: Path
    announce: Callable[[str], None]
    _fitted: list[LanguageModel] = field(default_factory=list)

    def row_scores(self, row: Row) -> ScoredText:
        """The row's log-probabilities, from whatever of its work is not yet done."""
        models = {name: self.model_scores(name) for name in row.models}
        if row.mixing == "none":
            return models[row.models[0]]
        keys = [key_of(self.models[name], self.text) for name in row.models]
        key = digest([row.mixing, source_key(MIXING_CODE), *keys])
        return self._kept(row.name, key, lambda: mix_scores(models, row.mixing, self.text))

    def model_scores(self, name: str) -> ScoredText:
        """One model's log-probabilities."""
        model = self.models[name]
        return self._kept(name, key_of(model, self.text), lambda: self._fit_and_score(model))

    def _fit_and_score(self, model: LanguageModel) -> ScoredText:
        # A model that caches are built on stays in memory, so that it is fitted only once.
        shared = model.model if isinstance(model, ClassCache | NeuralCache) else model
        if not isinstance(shared, ClassBased | TransformerLM):
            return fit_and_score(replace(model), self.text)  # A copy, which is freed afterwards.
        fitted = shared in self._fitted
        self._fitted.append(shared)
        return fit_and_score(model, self.text, already_fitted=fitted)

    def _kept(self, name: str, key: str, compute: Callable[[], ScoredText]) -> ScoredText:
        path = self.folder / f"{name}-{key}.npz"
        scores = load_scores(path)
        if scores is None:
            self.announce(name)
            scores = compute()
            save_scores(path, scores)
        return scores
