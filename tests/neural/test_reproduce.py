"""`maxent reproduce` on a tiny stand-in for Brown, and the record of the real run."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from coursekit import corpora
from coursekit.splits import TextSplit
from coursekit.vocabulary import Vocabulary
from ref_impl.cli import main
from ref_impl.lm import ClassBased, InterpolatedTrigram, KneserNey, Mixture
from ref_impl.lm.fast.class_cache import ClassCache
from ref_impl.neural import NeuralLM, Recipe
from ref_impl.reproduce import load_record, models
from ref_impl.reproduce.context_features import context_features
from ref_impl.reproduce.rows import ON_REQUEST, ROWS
from ref_impl.reproduce.scored_text import load_scores, settings_of

V = 20


def stream(length, seed):
    steps = np.random.default_rng(seed).geometric(0.5, length)
    return [steps.cumsum() % V]


TEXT = TextSplit(
    Vocabulary(tuple(map(str, range(V)))), stream(400, 0), stream(90, 1), stream(80, 2)
)


@pytest.fixture
def reproduce(monkeypatch, tmp_path):
    """Runs the command, and gives its rows by name and what it had to fit."""
    monkeypatch.setattr(corpora, "brown", lambda: TEXT)
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        result = CliRunner().invoke(
            main, ["reproduce", "--json", *arguments], catch_exceptions=False
        )
        fitted = [line.split()[1] for line in result.stderr.splitlines() if "Fitting" in line]
        return {row["name"]: row for row in json.loads(result.stdout)["rows"]}, fitted

    return run


def test_the_whole_table_runs_and_a_second_run_fits_nothing(reproduce, tmp_path):
    rows, fitted = reproduce()
    assert list(rows) == [row.name for row in ROWS if row.name not in ON_REQUEST]
    assert len(fitted) == len(set(fitted))
    assert all(1 < row["test"] < V for row in rows.values())
    assert load_record(tmp_path / "maxent-reproduce/record.json")["rows"] == list(rows.values())
    assert reproduce() == (rows, [])

    (path,) = tmp_path.glob("*/class-cache-*.npz")  # It borrowed a fitted class model.
    alone = ClassCache(ClassBased(V, 3), half_life=500, k=2).fit(TEXT.train)
    assert load_scores(path).test == pytest.approx(alone.log_probs(TEXT.test))


def test_the_rows_are_what_the_models_give_by_themselves(reproduce):
    rows, _ = reproduce("MLP10", "tied-kn")
    assert list(rows) == ["kn5", "mlp10", "tied-kn"]
    baseline = KneserNey(V, 5).fit(TEXT.train).perplexity(TEXT.test)
    for name, mixture in {
        "mlp10": Mixture([NeuralLM(V), InterpolatedTrigram(V)], [0.5, 0.5]),
        "tied-kn": Mixture([NeuralLM(V, *models.NETWORKS["tied"]), KneserNey(V, 5)]),
    }.items():
        perplexity = mixture.fit(TEXT.train, TEXT.valid).perplexity(TEXT.test)
        assert rows[name]["test"] == pytest.approx(perplexity, abs=0.006)
        assert rows[name]["test_ratio"] == pytest.approx(perplexity / baseline, abs=1e-4)
        assert list(rows[name]["weights"].values()) == pytest.approx(mixture.alpha, abs=1e-4)


def test_the_test_text_has_no_say_in_the_weights(reproduce, monkeypatch):
    first, _ = reproduce("best")
    monkeypatch.setattr(corpora, "brown", lambda: replace(TEXT, test=stream(80, 3)))
    second, _ = reproduce("best")
    assert first["best"]["weights"] == second["best"]["weights"]
    assert first["best"]["test"] != second["best"]["test"]


def test_a_contexts_features_are_its_training_counts_and_ignore_the_next_word():
    features, _ = context_features(TEXT)
    train, valid = ([V] * 4 + part[0].tolist() for part in (TEXT.train, TEXT.valid))
    for i, row in enumerate(features, start=4):
        expected = [1]
        for n in range(1, 5):
            after = [train[j] for j in range(4, len(train)) if train[j - n : j] == valid[i - n : i]]
            expected += [len(after) > 0, np.log1p(len(after)), np.log1p(len(set(after)))]
        assert row == pytest.approx(np.array(expected))


def test_an_interrupted_run_goes_on_from_the_last_finished_model(reproduce, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(NeuralLM, "fit", interrupt)
        assert CliRunner().invoke(main, ["reproduce", "--quick"]).exit_code == 1
    assert reproduce("--quick")[1] == ["mlp9", "mlp10"]


def test_a_damaged_file_or_a_changed_setting_means_fitting_again(reproduce, monkeypatch, tmp_path):
    reproduce("mlp10")
    (path,) = tmp_path.glob("*/kn5-*.npz")
    path.write_bytes(path.read_bytes()[:300])
    monkeypatch.setitem(models.NETWORKS, "mlp9", (models.NETWORKS["mlp9"][0], Recipe(seed=1)))
    assert reproduce("mlp10")[1] == ["kn5", "mlp9", "mlp10"]


def test_an_edit_to_the_networks_code_refits_them_and_not_the_counts(reproduce, monkeypatch):
    reproduce("mlp10")
    read = Path.read_text

    def edited(path, *args, **kwargs):
        return read(path, *args, **kwargs) + "# An edit.\n" * path.match("neural/fast/gradients.py")

    monkeypatch.setattr(Path, "read_text", edited)
    assert reproduce("mlp10")[1] == ["mlp9", "mlp10"]


@pytest.mark.parametrize(
    ("arguments", "message"), [(["mlp11"], "No row is called"), (["--device", "abacus"], "abacus")]
)
def test_a_wrong_name_gets_one_line_before_any_work(reproduce, tmp_path, arguments, message):
    result = CliRunner().invoke(main, ["reproduce", *arguments])
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr and not list(tmp_path.iterdir())


def test_a_newer_record_gets_a_message(tmp_path):
    (tmp_path / "record.json").write_text('{"version": 99}')
    with pytest.raises(ValueError, match="newer"):
        load_record(tmp_path / "record.json")


def test_the_transformer_of_the_record_trained_within_half_an_hour():
    assert load_record()["models"]["transformer"]["fit_cpu_seconds"] < 30 * 60


def test_the_table_shows_our_figures_beside_the_papers():
    row = next(row for row in load_record()["rows"] if row["name"] == "mlp10")
    table = CliRunner().invoke(main, ["reproduce", "--recorded", "mlp10"]).stdout.splitlines()
    figures = f"{row['valid']:.1f} {row['test']:.1f} {row['test_ratio']:.3f} 252 0.785"
    assert figures in " ".join(table[2].split())


def test_the_shipped_record_was_made_with_todays_rows_and_settings():
    record = load_record()
    described = [(row["name"], row["label"], row["note"], row["models"]) for row in record["rows"]]
    assert described == [(row.name, row.label, row.note, list(row.models)) for row in ROWS]
    today = models.table_models(record["vocab_size"])
    recorded = {name: model["settings"] for name, model in record["models"].items()}
    assert recorded == {name: settings_of(model) for name, model in today.items()}


def test_the_shipped_record_meets_the_targets():
    ratios = {row["name"]: row["valid_ratio"] for row in load_record()["rows"]}
    targets = {"maxent3": 1.0, "mlp9": 0.85, "mlp10": 0.79, "four-back": 0.70, "best": 0.50}
    targets |= {"transformer": 0.66, "best-transformer": 0.43}
    assert [name for name in targets if ratios[name] > targets[name]] == []
