"""Fit one model and score the held-out texts, or find that an earlier run has done so.

A mixture needs only its models' log-probabilities. Keeping those on disk makes a run resumable,
and lets any number of rows share one model.
"""

import hashlib
import inspect
import json
import os
import platform
import time
import zipfile
from dataclasses import asdict, dataclass, fields, is_dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from coursekit.splits import TextSplit
from ref_impl.arrays import Floats
from ref_impl.lm import LanguageModel
from ref_impl.neural import NeuralLM
from ref_impl.transformer import TransformerLM

# Each of these folders builds only on those before it.
FOLDERS = ["maxent", "lm", "neural", "transformer"]
ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class ScoredText:
    """A model's log-probability for every token of each text, and how it came by them."""

    valid: Floats
    test: Floats
    details: dict[str, Any]


def settings_of(value: Any) -> Any:
    """All that was given to a model's constructor, as JSON would hold it, but for the device."""
    if not is_dataclass(value):
        return str(value) if value == float("inf") else value
    names = [field.name for field in fields(value) if field.init and field.name != "device"]
    return {"kind": type(value).__name__} | {
        name: settings_of(getattr(value, name)) for name in names
    }


def key_of(model: LanguageModel, text: TextSplit) -> str:
    """A short name that changes with the model's settings, its code and the text."""
    own = Path(inspect.getfile(type(model)))
    last = max((at for at, name in enumerate(FOLDERS) if ROOT / name in own.parents), default=-1)
    files = [file for name in FOLDERS[: last + 1] for file in sorted((ROOT / name).rglob("*.py"))]
    sha = hashlib.sha256(json.dumps([source_key([*files, own]), settings_of(model)]).encode())
    for part in (text.train, text.valid, text.test):
        sha.update(hashlib.sha256(np.concatenate(part).tobytes()).digest())
    return sha.hexdigest()[:12]


def source_key(files: list[Path]) -> str:
    return digest([file.read_text("utf-8") for file in files])


def digest(keys: list[str]) -> str:
    """A key for something made from things that have keys."""
    return hashlib.sha256(" ".join(keys).encode()).hexdigest()[:12]


def fit_and_score(
    model: LanguageModel, text: TextSplit, already_fitted: bool = False
) -> ScoredText:
    """Fit on the training text, with settings chosen on the validation text, and score."""
    started = time.process_time()
    if not already_fitted:
        model.fit(text.train, text.valid)
    fitted = time.process_time()
    valid, test = model.log_probs(text.valid), model.log_probs(text.test)
    details = {
        "settings": settings_of(model),
        "fit_cpu_seconds": round(fitted - started, 1),
        "score_cpu_seconds": round(time.process_time() - fitted, 1),
        "hardware": _hardware(model),
    }
    if isinstance(model, NeuralLM | TransformerLM):
        details["epochs"] = [asdict(epoch) for epoch in model.history]
    return ScoredText(valid, test, details)


def save_scores(path: Path, scores: ScoredText) -> None:
    """The file appears whole or not at all, however the run is interrupted."""
    partial = path.with_suffix(".partial.npz")
    np.savez(partial, valid=scores.valid, test=scores.test, details=json.dumps(scores.details))
    partial.replace(path)


def load_scores(path: Path) -> ScoredText | None:
    """None if the file is missing or damaged: the model is then fitted again."""
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            return ScoredText(arrays["valid"], arrays["test"], json.loads(arrays["details"].item()))
    except (FileNotFoundError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
        return None


def _hardware(model: LanguageModel) -> str:
    parts = [_processor(), f"{os.cpu_count()} cores", f"numpy {version('numpy')}"]
    if isinstance(model, NeuralLM | TransformerLM):
        import torch

        from ref_impl.neural.devices import choose_device

        device = choose_device(model.device)
        on_gpu = device.type == "cuda"
        place = (
            torch.cuda.get_device_name(device) if on_gpu else f"{torch.get_num_threads()} thread(s)"
        )
        parts.append(f"torch {torch.__version__} on {place}")
    return ", ".join(parts)


def _processor() -> str:
    cpu_info = Path("/proc/cpuinfo")  # On Linux, `platform` does not know the processor's name.
    for line in cpu_info.read_text().splitlines() if cpu_info.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
