import json
import os
from pathlib import Path

import pytest
import torch
import yaml

import aspectum
from aspectum.data.named import named_files
from aspectum.experiment.record import read_run
from aspectum.models.base import Model
from aspectum.training import callbacks

QUICK = ["hops=2", "epochs=3", "plots=false"]
SAMPLE = named_files("sample")["train"]


def weights(folder):
    return Path(folder, "weights.safetensors").read_bytes()


def test_the_default_run_is_quiet_and_points_to_the_benchmark(command):
    code, out, err = command("train", "epochs=2")
    (run,), (model,) = Path("outputs").iterdir(), Path("checkpoints").iterdir()
    assert (code, err) == (0, "")
    assert out.splitlines()[-1].endswith("train model=memnet hops=7 data=restaurant")
    assert sorted(os.listdir()) == ["checkpoints", "outputs"]
    assert sorted(os.listdir(run)) == [
        ".aspectum.json",
        "config.yaml",
        "confusion.png",
        "curves.png",
        "learning.png",
        "metrics.json",
        "predictions.csv",
        "run.json",
    ]
    assert yaml.safe_load((run / "config.yaml").read_text())["epochs"] == 2
    record = read_run(run).record
    assert len(record.data.files["train"]["sha256"]) == 64
    assert torch.__version__.startswith(record.versions["torch"])
    assert record.seconds["total"] > record.seconds["training"] > 0
    assert aspectum.load(model).labels == ["negative", "neutral", "positive"]


def test_the_kept_epoch_is_the_best_on_dev_and_patience_ends_the_run(trained):
    run = read_run(trained / "run")
    best = min(run.record.history, key=lambda epoch: epoch["dev_loss"])
    assert run.metrics.dev.accuracy == pytest.approx(best["dev_accuracy"])
    assert len(run.record.history) == best["epoch"] + 5 < 30


def test_the_same_seed_gives_the_same_model_and_a_new_folder(cli):
    for seed in (1, 1, 2):
        cli("train", *QUICK, f"seed={seed}")
    first, again, other = sorted(Path("checkpoints").iterdir())
    assert again.name == f"{first.name}-2"
    assert weights(first) == weights(again) != weights(other)


def test_own_files_with_own_labels_and_an_awkward_name(cli):
    renamed = SAMPLE.read_text().replace(",positive", ",Yay").replace(",negative", ",nay")
    Path("my (é), v2.csv").write_text(renamed.replace("text,", "Body,", 1))
    arguments = [
        "data=files",
        "data.train=my (é), v2.csv",
        "data.columns.text=Body",
        "vectors=learned",
    ]
    assert cli("train", *QUICK, *arguments, "run_dir=ü x", "checkpoint=ü x/model").code == 0
    assert aspectum.load("ü x/model").labels == ["Yay", "nay", "neutral"]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("hops=0", "'hops': Expected int >= 1"),
        ("hops=1000", "'hops': Expected int <= 100"),
        ("location=5", "choose from 1, 2, 3, 4, none"),
        ("model=majority hops=7", "'hops' is not a setting"),
        ("model=majority +hops=7", "model=majority has no setting 'hops'"),
        ("model=svm +epochs=7", "only the MLP classifier has epochs"),
        ("+model.hops=2", "both at the top level and under model"),
        ("+data.colour=red", "no setting 'data.colour'"),
        ("model=memnot", "There is no model=memnot. Choose from"),
        ("hops=1,2", "--multirun"),
        ("hops", "hops"),
        ("data=files", "needs a training file"),
        ("data=files data.train=none.csv", "none.csv: No such file"),
        ("data=files data.train=one.csv model=svm", "Training needs a second label"),
        ("vectors.path=none.txt", "none.txt: No such file"),
        ("data=sample_reviews", "The model judges aspects, but"),
        ("data=sample_reviews model=svm features=index", "the data has no aspects"),
        ("model=naive_bayes features=word2vec", "naive Bayes counts its features"),
        ("model=svm features=pretrained", "need pretrained vectors"),
        ("model=svm search=grid search.grid.classifier.C=[-1]", "search.grid: bad value"),
        ("model=svm trainer=ddp", "Only neural models"),
        ("model=lstm model.residual=true", "'model.residual' is not a setting"),
        ("model=lstm +model.residual=true", "no use for the setting 'residual'"),
        ("model=svm monitor=loss", "Only neural models use monitor"),
        ("model=memnet task=review", "cannot learn task=review"),
        ("model.score=cosin", "Choose from paper, bilinear"),
        ("+trainer.max_epoch=1", "no argument 'max_epoch'"),
        ("trainer.max_epochs=1", "write +trainer.max_epochs="),
        ("trainer.precision=17", "Lightning refuses"),
        ("+callbacks.a._target_=nowhere.Callback", "Cannot make nowhere.Callback"),
        ("~model", "needs a model"),
        ("run_dir=x checkpoint=x", "run_dir must not be the checkpoint folder"),
        ("model.learning_rate=1e9 model.optimizer=sgd", "Training diverged"),
    ],
)
def test_mistakes_get_one_line_and_leave_no_file(refused, overrides, message):
    Path("one.csv").write_text("text,label\na,x\nb,x\n")
    assert message in refused("train", *overrides.split())
    assert [path.name for path in Path().rglob("*") if path.is_file()] == ["one.csv"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["train", "--help"],
        ["train", "hops=0"],
        ["train", "model=svm", "classifier.C=0"],
    ],
)
def test_help_and_mistakes_load_no_heavy_library(command, arguments):
    imports = command(*arguments, python=["-X", "importtime"]).err
    assert "aspectum.cli.main" in imports
    assert not [
        name
        for name in ("torch", "sklearn", "polars", "matplotlib", "wandb")
        if f" {name}\n" in imports
    ]


def test_nothing_is_overwritten_unasked_and_never_a_folder_that_is_not_ours(cli, refused):
    folders = ["model=majority", "plots=false", "run_dir=run", "checkpoint=model"]
    cli("train", *folders)
    assert "add overwrite=true" in refused("train", *folders, "seed=1")
    assert cli("train", *folders, "seed=1", "overwrite=true").code == 0
    assert read_run(Path("run")).record.seed == 1
    Path("mine").mkdir()
    Path("mine/thesis.tex").touch()
    assert "holds other files" in refused("train", "checkpoint=mine", "overwrite=true")


def test_a_failed_save_leaves_the_earlier_run(cli, refused, monkeypatch):
    folders = ["model=majority", "plots=false", "run_dir=run", "checkpoint=model", "overwrite=true"]
    cli("train", *folders)
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def full_disk(model, folder):
        (folder / "half").touch()
        raise OSError(28, "No space left on device", str(folder))

    monkeypatch.setattr(Model, "save_without_vectors", full_disk)
    assert "No space left" in refused("train", *folders, "seed=1")
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("finds_opinions", [False, True])
def test_an_interrupted_run_resumes_to_the_same_model(cli, monkeypatch, cases, finds_opinions):
    settings = ["hops=2", "epochs=6", "plots=false"]
    if finds_opinions:
        settings += ["experiment=quads", "model.hidden=8", "vectors=learned", "data=files"]
        settings.append(f"data.train={cases}/opinions/quads.csv")
    cli("train", *settings, "run_dir=whole", "checkpoint=whole/model")
    monkeypatch.setattr(callbacks, "SAVE_INTERVAL", 0)
    epochs = []

    def watch(self, trainer, module):
        epochs.append(trainer.current_epoch + 1)
        if epochs == [1, 2, 3, 4]:
            raise KeyboardInterrupt

    monkeypatch.setattr(callbacks.Progress, "on_train_epoch_start", watch)
    assert cli("train", *settings, "run_dir=run", "checkpoint=run/model").code == 130
    assert not Path("run").exists()
    assert "Resuming" in cli("train", *settings, "run_dir=run", "checkpoint=run/model").err
    assert epochs == [1, 2, 3, 4, 4, 5, 6]
    assert weights("run/model") == weights("whole/model")
    assert sorted(os.listdir()) == ["run", "whole"]


@pytest.mark.parametrize("model", ["model=memnet epochs=2", "model=logreg"])
def test_cross_validation(cli, sample, model):
    assert "3 folds" in cli("train", *model.split(), "folds=3", "run_dir=run", "plots=false").out
    metrics = json.loads(Path("run/metrics.json").read_text())
    assert metrics["cv"]["examples"] == len(sample.train + sample.dev)
    assert len(metrics["folds"]) == 3


def test_a_search_keeps_its_table_and_a_linear_model_its_pictures(cli, vector_file):
    out = cli(
        "train",
        "model=svm",
        "search=grid",
        "search.folds=2",
        f"vectors.path={vector_file}",
        "run_dir=run",
    ).out
    table = Path("run/search.csv").read_text().splitlines()
    (chosen,) = (row.split(",")[0] for row in table if ",true," in row)
    assert (len(table), f"chose classifier.C={chosen}" in out) == (6, True)
    pictures = {path.stem for path in Path("run").glob("*.png")}
    assert pictures == {"confusion", "curves", "search", "clouds", "strongest", "vectors"}


def test_two_processes_train_the_model_that_one_does(command, cli):
    # 885 examples leave a last batch of one, so one process has no row of its own.
    settings = [*QUICK, "batch_size=17", "model.dropout=0", "model.aspect_dropout=0"]
    cli("train", *settings, "trainer=cpu", "run_dir=one")
    code, out, err = command(
        "train", *settings, "trainer=ddp", "trainer.accelerator=cpu", "run_dir=two"
    )
    one, two = read_run(Path("one")), read_run(Path("two"))
    assert (code, err, out.count("Run:"), len(os.listdir("checkpoints"))) == (0, "", 1, 2)
    assert two.metrics.test.confusion == one.metrics.test.confusion
    for ours, theirs in zip(two.record.history, one.record.history, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-4)


@pytest.mark.skipif(
    torch.cuda.is_available() or torch.backends.mps.is_available(), reason="has a GPU"
)
def test_a_gpu_that_is_not_there(refused):
    assert "finds 0. Use trainer=cpu" in refused("train", "trainer=gpu")


@pytest.mark.parametrize(
    ("trainer", "tolerance"),
    [
        ("trainer=cpu trainer.precision=bf16-mixed", 0.02),
        ("trainer=gpu trainer.precision=32-true", 1e-3),
        ("trainer=gpu", 0.02),
    ],
)
@pytest.mark.parametrize("model", ["model=memnet", "model=memnet location=4", "model=context_avg"])
def test_other_devices_and_precisions_agree_with_the_cpu(cli, sample, model, trainer, tolerance):
    if "gpu" in trainer and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    # Dropout is off because each device draws its own random numbers.
    settings = [*model.split(), "epochs=1", "plots=false", "model.dropout=0"]
    settings += ["model.aspect_dropout=0"] * ("memnet" in model)
    cli("train", *settings, "trainer=cpu", "checkpoint=plain")
    assert cli("train", *settings, *trainer.split(), "checkpoint=other").code == 0
    plain, other = (aspectum.load(name).predict_proba(sample.dev) for name in ("plain", "other"))
    assert abs(plain - other).max() < tolerance


def test_a_folder_of_own_configs(cli):
    Path("mine/model").mkdir(parents=True)
    own = (
        "defaults: [/shared/word_network, _self_]\nepochs: 1\nmodel: {name: own, kind: context_avg}"
    )
    Path("mine/model/own.yaml").write_text(f"# @package _global_\n{own}")
    assert cli("train", "--config-dir", "mine", "model=own", "plots=false").code == 0


def test_the_papers_settings(new_job):
    job = new_job("experiment=paper")
    settings = job.model_settings
    assert (settings.optimizer, settings.learning_rate, settings.location) == ("sgd", 0.01, "none")
    assert (job.run.vectors.name, settings.tune_embeddings) == ("glove.42B.300d", False)
