"""Training one's own way: from Python, with Lightning's parts, and with one's own classes."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import torch
import yaml
from pytorch_lightning import Callback
from torch import nn

import aspectum
from aspectum.data.named import named_files
from aspectum.experiment.record import find_runs, read_run
from aspectum.models import registry
from aspectum.models.checks import check_model
from aspectum.networks.attention import PaperAttention
from aspectum.networks.memnet import MemNet
from aspectum.networks.network import aspect_mean
from aspectum.networks.settings import MemNetSettings, WordSettings
from aspectum.runtime import devices
from aspectum.runtime.engines import TorchEngine
from aspectum.runtime.fold import FoldEngine
from aspectum.training.trainer import _accelerator

EXAMPLES = Path(__file__).parents[2] / "examples"
SAMPLE = named_files("sample")["train"]
QUICK = ("epochs=2", "plots=false")
TEXT = "The screen is nice but the battery is terrible"


@pytest.fixture(autouse=True)
def _own_registry():
    kinds = dict(registry.KINDS)
    yield
    registry.registered.clear()
    registry.KINDS.clear()
    registry.KINDS.update(kinds)


class Watch(Callback):
    def __init__(self):
        self.rates, self.sizes = [], []

    def on_train_epoch_start(self, trainer, module):
        self.rates.append(trainer.optimizers[0].param_groups[1]["lr"])
        self.sizes.append(len(trainer.datamodule.train.lengths))

    def on_train_end(self, trainer, module):
        self.folded, self.logged = module.folds, set(trainer.callback_metrics)


def python(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, env=os.environ | environment
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("name", "printed"),
    [("attention_score", "terrible"), ("own_model", "negative"), ("study", "spread")],
)
def test_the_examples_run(name, printed):
    assert printed in python(EXAMPLES / f"{name}.py")


def test_a_users_file_sweeps_in_other_processes_and_is_reported(cli):
    sweep = ["train", "-m", "model=gated", "seed=0,1", "epochs=1", "hydra/launcher=joblib"]
    assert "2 of 2 jobs" in python(EXAMPLES / "own_model.py", *sweep, "run_dir=runs")
    assert "gated" in cli("report", "runs", "-o", "report").out
    with pytest.raises(aspectum.AspectumError, match=r"aspectum\.register"):
        aspectum.load(next(Path("checkpoints/runs").iterdir()))


def test_an_entry_point_adds_a_model(command):
    Path("site/mine-1.dist-info").mkdir(parents=True)
    Path("site/mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    Path("site/mine-1.dist-info/entry_points.txt").write_text(
        "[aspectum.models]\ngated = own_model"
    )
    path = os.pathsep.join([os.path.abspath("site"), str(EXAMPLES)])
    assert command("train", "model=gated", *QUICK, "checkpoint=model", PYTHONPATH=path).code == 0
    asked = command("predict", "model", "--text", TEXT, "--aspect", "screen", PYTHONPATH=path)
    assert (asked.code, "screen" in asked.out) == (0, True)


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
def test_a_frame_trains_as_its_file_does(read):
    settings = ("model=logreg", "vectors=learned", "plots=false")
    frame = read(SAMPLE)
    run = aspectum.train(*settings, train=frame)
    assert run.metrics == aspectum.train(*settings, train=SAMPLE).metrics
    assert run.metrics == json.loads((run.folder / "metrics.json").read_text())
    assert len(run.model.predict_many(zip(frame["text"], frame["aspect"], strict=True))) == 1229
    with pytest.raises(aspectum.AspectumError, match="the train frame, row 1: the text is empty"):
        aspectum.train(
            *settings, train=type(frame)({"text": ["a", None], "aspect": "a", "label": "b"})
        )


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("predict", (None, "tea"), "text is missing"),
        ("predict", ("tea", [float("nan")]), r"aspects\[0\] is missing"),
        ("predict_many", ([("tea", "tea"), (pd.NA, "tea")],), r"items\[1\] is missing"),
        ("predict_many", ([("tea", None)],), r"aspect of items\[0\] is missing"),
        ("predict_many", (pd.DataFrame({"text": ["a"]}),), "whole data frame"),
        ("analyze_many", (pl.DataFrame({"text": ["a"]}),), "whole data frame"),
        ("analyze_many", (pd.Series(["a", None]),), r"texts\[1\] is missing"),
        ("analyze_many", ("one text",), "must be a list"),
        ("analyze", (pd.Series(["a"]),), "must be one string"),
    ],
)
def test_what_is_no_text_is_named(analyzer, method, arguments, message):
    with pytest.raises(aspectum.AspectumError, match=message):
        getattr(aspectum.load(analyzer / "model"), method)(*arguments)


class Unsquashed(PaperAttention):
    """At the small weights that training starts from, this hardly differs from the paper's."""

    def score(self, memory, query):
        return self.memory(memory).squeeze(2) + self.query(query)


class Edited(MemNet):
    def __init__(self, width, classes, settings):
        super().__init__(width, classes, settings)
        self.attention = Unsquashed(width)


class EditedInTraining(MemNet):
    def forward(self, states, batch):
        return super().forward(nn.functional.dropout(states, 0.1, self.training), batch)


class Unchanged(MemNet):
    pass


@pytest.mark.parametrize(
    ("head", "trains_folded", "predicts_folded"),
    [(Unchanged, True, True), (Edited, False, False), (EditedInTraining, False, True)],
)
def test_the_fold_stands_in_only_while_it_agrees(head, trains_folded, predicts_folded):
    aspectum.register("mine", head, settings=MemNetSettings)
    run = aspectum.train("model=mine", *QUICK, callbacks=[watch := Watch()])
    assert watch.folded == trains_folded
    assert isinstance(aspectum.load(run.checkpoint).network.engine, FoldEngine) == predicts_folded
    check_model(run.model)


def test_a_change_to_a_class_or_a_module_takes_effect_at_once(trained, monkeypatch):
    def confidence(model):
        return model.predict(TEXT, "battery")[0].confidence

    before = confidence(model := aspectum.load(trained / "model"))
    batch, _ = model.encode(TEXT, "battery")
    logits = model.module(batch) / model.temperature
    assert logits.softmax(1).max().item() == pytest.approx(before, abs=1e-5)
    nn.init.zeros_(model.module.head.classify.weight)
    assert confidence(model) < before
    monkeypatch.setattr(PaperAttention, "score", lambda _, memory, query: memory[..., 0] * 0)
    assert confidence(aspectum.load(trained / "model")) != pytest.approx(before, abs=1e-3)


class Normed(nn.Module):
    def __init__(self, width, classes, settings: WordSettings):
        super().__init__()
        self.layers = nn.Sequential(nn.BatchNorm1d(width), nn.Linear(width, classes))

    def forward(self, states, batch):
        return self.layers(aspect_mean(states[batch.passage], batch))


def test_buffers_are_those_of_the_best_epoch_and_are_saved():
    aspectum.register("normed", Normed)
    run = aspectum.train("model=normed", "patience=2", "model.learning_rate=0.05", "plots=false")
    best = min(run.history, key=lambda epoch: epoch["dev_loss"])
    counted = aspectum.load(run.checkpoint).module.head.layers[0].num_batches_tracked
    assert counted == 28 * best["epoch"] < 28 * len(run.history)
    check_model(run.model)


class Branching(Normed):
    def forward(self, states, batch):
        return super().forward(states, batch) * (2 if batch.lengths.max() > 200 else 1)


def test_python_that_looks_at_values_is_not_traced():
    aspectum.register("branching", Branching)
    run = aspectum.train("model=branching", "epochs=1", "plots=false")
    assert isinstance(aspectum.load(run.checkpoint).network.engine, TorchEngine)


@pytest.mark.parametrize("score", ["bilinear", "additive", "dot"])
def test_other_scores_learn_and_explain(score):
    run = aspectum.train(f"model.score={score}", "hops=2", "epochs=8", "plots=false")
    assert run.metrics["test"]["accuracy"] > 0.65
    assert run.model.explain(TEXT, "battery")[0].attention.shape == (2, 8)


def test_schedules_callbacks_and_the_monitor():
    rates = "+callbacks.rates._target_=pytorch_lightning.callbacks.LearningRateMonitor"
    settings = ("epochs=4", "plots=false", "monitor=macro_f1", "logger=csv", rates)
    run = aspectum.train(*settings, "scheduler=cosine", callbacks=[watch := Watch()])
    assert watch.rates == pytest.approx([0.003, 0.00256, 0.0015, 0.00044], abs=1e-5)
    assert watch.logged >= {"train_loss", "dev_loss", "dev_accuracy", "dev_macro_f1"}
    best = max(epoch["dev_macro_f1"] for epoch in run.history)
    assert run.metrics["dev"]["macro_f1"] == pytest.approx(best)
    with open(run.folder / "metrics.csv") as file:
        rows = list(csv.DictReader(file))
    assert len([row for row in rows if row["dev_loss"]]) == 4
    assert float(rows[-1]["test/accuracy"]) == run.metrics["test"]["accuracy"]
    assert any(name.startswith("lr-") for name in rows[0])


@pytest.mark.parametrize(
    ("overrides", "epochs"),
    [
        ("+trainer.fast_dev_run=true +trainer.gradient_clip_val=1 logger=csv", 1),
        ("+trainer.max_steps=30 +trainer.accumulate_grad_batches=2 logger=tensorboard", 2),
        ("+trainer.limit_val_batches=0 +trainer.max_epochs=1", 0),
        ("+trainer.barebones=true patience=null", 3),
        ("+trainer.check_val_every_n_epoch=2 +trainer.num_sanity_val_steps=1", 1),
        ("+trainer.overfit_batches=2 scheduler=plateau trainer.precision=64-true", 3),
    ],
)
def test_trainer_arguments_pass_through(overrides, epochs):
    run = aspectum.train("epochs=3", "plots=false", *overrides.split())
    assert len(run.history) >= epochs
    assert run.model.predict(TEXT, "screen")[0].confidence > 1 / 3
    assert bool(list(run.folder.glob("events.out.tfevents*"))) == ("tensorboard" in overrides)


@pytest.mark.parametrize(
    "model", ["model=memnet epochs=3", "model=svm", "tagger=words tagger.epochs=1 epochs=1"]
)
def test_a_refit_learns_from_dev_too_and_reports_the_dev_score_from_before(sample, model):
    plain, again = (
        aspectum.train(*model.split(), "plots=false", f"refit={x}") for x in (False, True)
    )
    assert again.metrics["dev"] == plain.metrics["dev"]
    assert again.model.temperature == plain.model.temperature
    assert sum(again.model.label_counts.values()) == len(sample.train + sample.dev)
    assert again.model.predict(TEXT, "screen") != plain.model.predict(TEXT, "screen")


@pytest.mark.parametrize("fixture", ["trained", "analyzer"])
def test_a_saved_model_goes_on_training_on_new_words(request, fixture, sample):
    folder = request.getfixturevalue(fixture) / "model"
    words = {"positive": "zorbish", "negative": "blargy"}
    rows = [
        (f"The {e.aspect} is {words[k]}", e.aspect, k) for e in sample.train[:200] for k in words
    ]
    frame = pd.DataFrame(rows, columns=["text", "aspect", "label"])
    run = aspectum.train(f"init={folder}", "epochs=4", "plots=false", train=frame)
    model = aspectum.load(run.checkpoint)
    assert [model.predict(f"The tea is {w}", "tea")[0].label for w in words.values()] == [*words]
    assert model.predict("The staff were rude", "staff")[0].label == "negative"
    assert model.seen.among(each.text for each in sample.train).all()
    assert model.task.name == aspectum.load(folder).task.name
    with pytest.raises(aspectum.AspectumError, match="keeps the saved model's text"):
        aspectum.train(f"init={folder}", "text.lowercase=false", train=frame)


@pytest.mark.parametrize(
    "model", ["memnet", "context_avg", "lstm", "td_lstm", "ram", "encoder_pair"]
)
def test_every_network_takes_augmentation_extra_data_a_teacher_and_init(model, trained, request):
    Path("extra.csv").write_text("text,aspect,label\nA zorbish tea,tea,positive\n")
    options = ["epochs=1", "plots=false", "model.augment.join=0.5", "data.extra=extra.csv"]
    own = [f"model.encoder={request.getfixturevalue('tiny_encoder')}"] if "encoder" in model else []
    plain, taught = Watch(), Watch()
    first = aspectum.train(f"model={model}", *own, "epochs=1", "plots=false", callbacks=[plain])
    teacher = f"model.teacher={trained}/model"
    second = aspectum.train(f"init={first.checkpoint}", *options, teacher, callbacks=[taught])
    assert taught.sizes[0] > 1.5 * plain.sizes[0]
    assert second.model.seen.among(["A zorbish tea"]).all()


def test_optuna_optimises_a_dev_score(cli):
    search = ["hydra/sweeper=optuna", "hydra.sweeper.n_trials=3", "hydra.sweeper.n_jobs=1"]
    finished = cli(
        "train", "-m", *search, "model=logreg", "classifier.C=interval(0.001,1)", "run_dir=runs"
    )
    assert (finished.code, "3 of 3 jobs" in finished.out) == (0, True)
    best = yaml.safe_load(Path("runs/optimization_results.yaml").read_text())["best_value"]
    assert best == max(read_run(each).metrics.dev.accuracy for each in find_runs(Path("runs")))


def test_lightning_brings_no_transformers_and_prediction_no_lightning(analyzer):
    program = "import sys, aspectum; {}; print(sorted(set(sys.modules) & {{{}}}))"
    training = program.format("aspectum.train('epochs=1', 'plots=false')", "'transformers'")
    assert python("-c", training) == "[]\n"
    analysis = f"aspectum.load({str(analyzer / 'model')!r}).analyze('Good tea')"
    assert python("-c", program.format(analysis, "'pytorch_lightning'")) == "[]\n"
    assert python("-c", program.format(analysis, "'torch'")) == "[]\n"  # the graph is kept


def test_an_encoder_whose_layers_are_shared_is_not_frozen_whole(refused, cli, tiny_encoder):
    import transformers

    transformers.AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained("albert")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    transformers.AlbertModel(
        transformers.AlbertConfig(vocab_size=2000, embedding_size=8, **sizes)
    ).save_pretrained("albert")
    settings = ["train", "model=encoder_pair", "model.encoder=albert", "+trainer.fast_dev_run=true"]
    assert "share their weights" in refused(*settings)
    assert cli(*settings, "model.frozen_layers=0", "plots=false").code == 0


def test_a_taggers_own_size_of_vectors_is_refused_beside_pretrained_ones(refused, vector_file):
    settings = ["tagger=words", "tagger.embedding_dim=4", f"vectors.path={vector_file}"]
    assert "tagger.embedding_dim is for vectors=learned" in refused("train", *settings)


def test_a_gpu_is_taken_only_if_it_works_and_gains(monkeypatch, new_job, refused, trained):
    monkeypatch.setattr(devices, "version", lambda _: "2.13.0")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)  # as with a driver that is too old
    if not (torch.cuda.is_available() or torch.backends.mps.is_available()):
        assert devices.working_gpus.__wrapped__() == ("cpu", 0)
        assert "no working device" in refused(
            "evaluate", trained / "model", "sample", "--device=cuda"
        )
    monkeypatch.setattr("aspectum.training.trainer.working_gpus", lambda: ("cuda", 1))
    models = ("memnet", "memnet_plus", "memnet_encoder")
    chosen = [_accelerator("auto", 1, new_job(f"model={name}").model_settings) for name in models]
    assert chosen == ["cpu", "cuda", "cuda"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_predicts_what_the_cpu_does(analyzer, sample):
    cpu, gpu = (aspectum.load(analyzer / "model", device=each) for each in ("cpu", "cuda"))
    np.testing.assert_allclose(
        gpu.predict_proba(sample.test), cpu.predict_proba(sample.test), atol=2e-3
    )


def test_a_text_with_thousands_of_aspects_is_read_in_bounded_batches(trained):
    aspects = [f"w{n}" for n in range(3000)]
    model, text = aspectum.load(trained / "model"), " is good and ".join(aspects)
    batches = model._batches(model.examples(text, aspects), model.network.tokenise)
    assert max(batch.offset.size for _, batch in batches) <= 32_768
    assert len(model.predict(text, aspects)) == 3000
